skip_on_cran()
skip_if_not_installed("future")
skip_unless_installed()

test_that("future workers give results identical to a sequential run", {
  eval_in_global_env(rosebud_test_jitter <- 0.3)
  on.exit(rm("rosebud_test_jitter", envir = globalenv()))
  noisy_learner <- eval_in_global_env(rosebud::learner(
    function(formula, data) coef(glm(formula, binomial, data))[[2]] + rnorm(1),
    function(model, newdata) {
      model * newdata$x1 + rnorm(nrow(newdata), 0, rosebud_test_jitter)
    }
  ))
  generator <- eval_in_global_env(function(n, share) {
    transform(rosebud::generate_ring(n, share), x1 = x1 + rosebud_test_jitter)
  })
  data <- seeded(generate_gaussians(200, 0.15))
  run <- function() {
    set.seed(2)
    list(
      assess(
        y ~ .,
        data,
        list(noisy_learner, "cart"),
        c("none", "rose"),
        list(estimator_cv(3, 1), "holdout"),
        bags = 2
      ),
      sweep_share(y ~ ., data, noisy_learner, c(0.3, 0.5), folds = 3),
      predict(
        fit_balanced(y ~ ., data, noisy_learner, bags = 3, sampler = "rose"),
        data
      ),
      simulate_remedies(100, 0.1, 2, 2, generator = generator, replicates = 25),
      simulate_estimators(
        100,
        0.2,
        list(noisy_learner, "logit"),
        truth_size = 100,
        replicates = 12
      ),
      runif(1)
    )
  }
  expect_identical(with_workers(run()), run())
})

test_that("map_jobs() sends two chunks to each single-threaded worker", {
  shared <- new.env()
  job_logs <- with_workers(map_jobs(
    1:40,
    shared = shared,
    eval_in_global_env(function(job, shared) {
      shared$jobs <- c(shared$jobs, job)
      c(Sys.getpid(), getOption("rosebud.threads"), length(shared$jobs))
    })
  ))
  job_logs <- do.call(rbind, job_logs)
  expect_length(setdiff(job_logs[, 1], Sys.getpid()), 2)
  expect_equal(unique(job_logs[, 2]), 1)
  # Each chunk has its own copy of `shared`, so its job count restarts at 1.
  expect_equal(sum(job_logs[, 3] == 1), 4)
})

test_that("assess() reports a learner error or a killed worker", {
  data <- make_small_data()
  failing_learner <- eval_in_global_env(rosebud::learner(
    function(formula, data) stop("test failure"),
    identity
  ))
  crashing_learner <- eval_in_global_env(rosebud::learner(
    function(formula, data) tools::pskill(Sys.getpid(), tools::SIGKILL),
    identity
  ))
  with_workers({
    expect_input_error(
      assess(y ~ x, data, failing_learner, "rose"),
      "test failure"
    )
    expect_equal(assess(y ~ x, data, new_glm_learner("link"))$estimate, 1)
    # Newer versions of future also warn when a worker terminates.
    suppressWarnings(
      expect_input_error(
        assess(y ~ x, data, crashing_learner, "rose"),
        "worker stopped"
      )
    )
  })
})
