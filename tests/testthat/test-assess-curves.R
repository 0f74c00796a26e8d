truth <- c(0, 0, 1, 1)
score <- c(0.1, 0.4, 0.35, 0.8)

compute_trapezoid_area <- function(x, y) {
  sum(diff(x) * (y[-1] + y[-length(y)]) / 2)
}

test_that("each curve of four scores has its hand-computed points", {
  roc <- curve_roc(truth, score)
  expect_equal(roc$threshold, c(0.8, 0.4, 0.35, 0.1, -Inf))
  expect_equal(roc$fpr, c(0, 0, 0.5, 0.5, 1))
  expect_equal(roc$tpr, c(0, 0.5, 0.5, 1, 1))
  pr <- curve_pr(truth, score)
  expect_equal(pr$precision, c(1, 1 / 2, 2 / 3, 1 / 2))
  expect_equal(
    sum(diff(c(0, pr$recall)) * pr$precision),
    measure(truth, score, "pr_auc")[[1]]
  )
  cost <- curve_cost(truth, score)
  expect_equal(
    cost$expected_cost,
    pmin(cost$probability_cost, 1 - cost$probability_cost) / 2
  )
  expect_equal(max(curve_cost(truth, rep(1, 4))$expected_cost), 0.5)
  calibration <- curve_calibration(truth, score, bins = 2)
  expect_equal(calibration$predicted, c(0.225, 0.6))
  expect_equal(calibration$observed, c(0.5, 0.5))
  expect_equal(curve_calibration(truth, rep(0.3, 4))$n, 4)
})

test_that("curve_roc() of an assessment has an area equal to its AUC", {
  data <- seeded(generate_gaussians(1000, 0.1))
  result <- assess(
    y ~ .,
    data,
    c("logit", "cart"),
    metric = c("auc", "f"),
    sampler = "rose"
  )
  roc <- curve_roc(result)
  areas <- sapply(split(roc, roc$learner), function(x) {
    compute_trapezoid_area(x$fpr, x$tpr)
  })
  expect_near(
    areas[c("logit", "cart")],
    result$estimate[result$metric == "auc"],
    0.003
  )
  expect_identical(
    unique(curve_pr(result[result$learner == "cart", ])$learner),
    "cart"
  )
  expect_between(curve_cost(result)$expected_cost, 0, 0.35)
})

for (metric in c("auc", "brier")) {
  test_that(paste("curve_calibration() is diagonal after assessing", metric), {
    data <- seeded(generate_gaussians(4000, 0.1))
    curve <- curve_calibration(
      assess(y ~ ., data, metric = metric, learner = "logit", sampler = "rose"),
      bins = 4
    )
    expect_equal(curve$n, rep(1000, 4))
    expect_near(curve$predicted, curve$observed, 0.04)
  })
}

test_that("the curves reject invalid `truth` and `score`", {
  expect_input_error(curve_roc(truth), "`score`")
  expect_input_error(curve_roc(c(0, 0), 1:2), "both classes")
  expect_input_error(curve_calibration(truth, 1:4), "`score`")
})

test_that("curve_gain() with `value` ranks by risk times value", {
  truth <- c(1, 0, 1, 0)
  gain <- curve_gain(truth, c(0.9, 0.6, 0.3, 0.1), value = c(1, 2, 9, 1))
  # By risk times value, the order is 3, 2, 1, 4.
  expect_equal(gain$recall[match(1:4 / 4, gain$flagged)], c(0.9, 0.9, 1, 1))
  expect_input_error(curve_gain(truth, 1:4, value = 1:4), "risks from 0 to 1")
  expect_input_error(curve_gain(truth, 1:4 / 5, value = -1:2), "negative")
  expect_input_error(curve_gain(truth, 1:4 / 5, value = 1:3), "3 values")
  expect_input_error(curve_gain(truth, 1:4 / 5, value = 1 - truth), "is 0 for")
})

test_that("curve_calibration() fits a spline within 15% of the true risk", {
  risks <- seeded(plogis(rnorm(40000, -3)))
  compute_true_risk <- function(risk) plogis(-0.5 + 0.7 * qlogis(risk))
  curve <- curve_calibration(rbinom(40000, 1, compute_true_risk(risks)), risks)
  layers <- get_details(curve)$layers
  smooth <- layers$smooth[layers$smooth$predicted > 0.01, ]
  expect_near(smooth$observed / compute_true_risk(smooth$predicted), 1, 0.15)
  expect_near(
    sum(layers$spread$share * layers$spread$predicted),
    mean(risks),
    0.001
  )
})

test_that("curve_benefit() returns the net benefit at each threshold", {
  truth <- c(1, 1, 0, 1, 0, 0, 0, 0, 1, 0)
  risks <- 10:1 / 11
  curve <- curve_benefit(truth, risks, thresholds = c(0.2, risks[[5]]))
  compute_benefit <- function(threshold, is_flagged = risks > threshold) {
    mean(is_flagged * (truth - (1 - truth) * threshold / (1 - threshold)))
  }
  expect_equal(curve$benefit, sapply(curve$threshold, compute_benefit))
  expect_equal(curve$treat_all, sapply(curve$threshold, compute_benefit, TRUE))
  expect_input_error(curve_benefit(truth, 10:1), "risks from 0 to 1")
})
