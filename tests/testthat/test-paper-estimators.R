test_that("simulate_estimators() on noise shows bias only for estimator rose", {
  generate_noise <- function(n, share) {
    transform(
      generate_gaussians(n, share, 10)[-(1:2)],
      y = ifelse(y == "positive", "a", "b")
    )
  }
  result <- seeded(simulate_estimators(
    300,
    0.05,
    "logit",
    c("rose", "cv", "boot"),
    generate_noise,
    truth_size = 1000,
    replicates = 30
  ))
  expect_gt(result$bias[[1]], 0.15)
  expect_near(result$bias[2:3], 0, 0.06)
})

test_that("summarize_errors() excludes and counts NA estimates", {
  summary <- summarize_errors(c(0.8, NA, 0.6, 0.7), c(0.7, 0.7, 0.7, 0.4))
  expect_equal(
    unlist(summary[c("bias", "sd", "rmse", "bias_se", "undefined")]),
    c(
      bias = 0.1,
      sd = 0.1,
      rmse = sqrt(0.11 / 3),
      bias_se = 0.2 / sqrt(3),
      undefined = 1
    )
  )
})

test_that("simulate_estimators() counts undefined replicates at n = 20", {
  result <- seeded(simulate_estimators(
    20,
    0.1,
    "logit",
    c("holdout", "cv"),
    truth_size = 50,
    replicates = 30
  ))
  expect_between(result$undefined, 10, 29)
})


test_that("simulate_estimators() reproduces the paper's RMSE at share 0.01", {
  estimators <- seeded(simulate_estimators(
    shares = 0.01,
    truth_size = 4000,
    replicates = 60
  ))
  expect_named(
    estimators[1:6],
    c("learner", "share", "estimator", "bias", "sd", "rmse")
  )
  expect_near(
    estimators$rmse,
    c(0.419, 0.111, 0.088, 0.073, 0.132, 0.052),
    0.05
  )
  expect_identical(estimators$undefined > 0, estimators$estimator == "holdout")
})
