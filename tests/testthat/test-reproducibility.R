run_large_job <- function() {
  data <- generate_gaussians(12000, 0.05, noise = 4)
  data$g <- sample(letters, 12000, TRUE)
  learners <- c("logit", "cart", "c45")
  list(
    assess(
      y ~ .,
      data,
      learners,
      c("under", "rose"),
      list("holdout", estimator_cv(2, 1))
    ),
    lapply(learners, function(learner) {
      fit_balanced(y ~ ., data, learner, "none")$models
    }),
    fit_balanced(y ~ ., data, "cart", "under", bags = 20)$models
  )
}

test_that("assess() and fit_balanced() ignore the thread count", {
  expected <- with_threads(1, seeded(run_large_job()))
  for (threads in get_test_thread_counts()) {
    expect_identical(
      with_threads(threads, seeded(run_large_job())),
      expected,
      info = paste(threads, "threads")
    )
  }
})

test_that("assess() gives the same estimates in a forked process", {
  skip_on_os("windows")
  data <- seeded(generate_gaussians(3000, 0.05))
  compute_estimates <- function(seed) {
    seeded(assess(y ~ ., data, "logit", "rose"), seed)$estimate
  }
  expected <- lapply(1:2, compute_estimates)
  expect_identical(
    parallel::mclapply(1:2, compute_estimates, mc.cores = 2),
    expected
  )
  expect_false(expected[[1]] == expected[[2]])
})

test_that("assess() draws one key from the caller's RNG, and keeps its kind", {
  random_learner <- learner(
    function(formula, data) runif(1),
    function(model, newdata) {
      runif(nrow(newdata))
    }
  )
  data <- make_small_data()
  draw_after <- function(code) {
    seeded(code)
    runif(1)
  }
  expect_identical(
    draw_after(assess(y ~ x, data, random_learner, "rose")),
    draw_after(balance(y ~ x, data))
  )
  expect_identical(
    seeded(assess(y ~ x, data, random_learner, "rose")),
    seeded(assess(y ~ x, data, random_learner, "rose"))
  )

  kinds <- RNGkind("L'Ecuyer-CMRG")
  on.exit(RNGkind(kinds[[1]]))
  assess(y ~ x, data, random_learner, "rose")
  expect_identical(RNGkind()[[1]], "L'Ecuyer-CMRG")
})

test_that("assess() ignores the order of a predictor's levels", {
  data <- seeded(generate_gaussians(400, 0.15))
  data$g <- sample(letters[1:4], 400, TRUE)
  reversed <- transform(data, g = factor(g, rev(letters)))
  compute_estimates <- function(data) {
    seeded(assess(
      y ~ .,
      data,
      c("logit", "cart", "c45"),
      c("rose", "smote")
    ))$estimate
  }
  expect_equal(compute_estimates(reversed), compute_estimates(data))
})

test_that("estimator_rose() breaks ties equally for R and built-in learners", {
  data <- seeded(generate_gaussians(300, 0.2))
  data$x1 <- round(data$x1, 1)
  compute_estimate <- function(learner) {
    estimator <- estimator_rose(4)
    seeded(assess(y ~ ., data, learner, "rose", estimator, bags = 1))$estimate
  }
  expect_equal(compute_estimate(new_glm_learner()), compute_estimate("logit"))
})
