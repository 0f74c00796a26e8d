test_that("ROSE.eval() applies control.rose$seed per call, not per replicate", {
  run_bootstrap <- function() {
    control <- list(seed = 1)
    eval_glm(y ~ x, loans, "F", NULL, "BOOT", B = 4, control.rose = control)
  }
  result <- run_bootstrap()
  expect_gt(length(unique(result$acc)), 1)
  expect_identical(run_bootstrap()$acc, result$acc)
  expect_equal(summary(result)$acc, summary(result$acc))
  expect_output(print(summary(result)), "distribution of F")
})

test_that("ROSE.eval() draws one sample per iteration, in the input types", {
  data <- data.frame(y = rep(c(1, 0), c(150, 60)), x = 1:210)
  samples <- list()
  spy_learner <- function(data, newdata) {
    samples[[length(samples) + 1]] <<- data
    ifelse(newdata$x == 1, NA, -newdata$x)
  }
  run_eval <- function(...) {
    control <- list(N = 400, p = 0.2)
    ROSE.eval(
      y ~ x,
      data,
      spy_learner,
      control.rose = control,
      seed = 1,
      ...
    )$acc
  }
  expect_message(
    expect_output(
      expect_equal(run_eval(method.assess = "LKOCV", trace = TRUE), 1),
      paste0("^Iteration: \n", toString(1:21 * 10), "$")
    ),
    "1 row with a missing prediction"
  )
  expect_length(unique(samples), 210)
  expect_equal(unique(lapply(samples, dim)), list(c(400, 2)))
  expect_near(mean(do.call(rbind, samples)$y), 0.8, 0.01)
})

test_that("ROSE.eval() defaults to cross-validation and validates arguments", {
  data <- seeded(generate_gaussians(200, 0.1, noise = 20))
  run_eval <- function(...) {
    ROSE.eval(
      y ~ . - x3,
      data,
      glm,
      control.learn = list(family = binomial),
      seed = 1,
      ...
    )
  }
  cv_result <- suppressWarnings(run_eval())
  expect_named(cv_result, c("Call", "method", "measure", "acc"))
  holdout <- suppressWarnings(run_eval(method.assess = "hold"))
  expect_gt(holdout$acc, cv_result$acc + 0.05)
  expect_output(print(holdout), "reuses the training rows")
  fit <- suppressWarnings(glm(
    y ~ .,
    binomial,
    ROSE(y ~ . - x3, data, seed = 1)$data
  ))
  expect_equal(holdout$acc, measure(data$y, predict(fit, data))[[1]])
  expect_input_error(run_eval(B = 0), "`B`")
  expect_input_error(run_eval(K = 201), "`K`")
  expect_input_error(run_eval(K = 1.5), "`K`")
  expect_input_error(run_eval(control.rose = list(p = 2)), "`p`")
  expect_input_error(run_eval(control.rose = 1), "`control.rose`")
})
