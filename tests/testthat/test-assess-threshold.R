truth <- c(1, 1, 0, 1, 0, 0, 0, 0, 1, 0)
score <- 10:1

test_that("choose_threshold() meets a capacity, a recall or a precision", {
  get_threshold <- function(...) as.double(choose_threshold(truth, score, ...))
  expect_equal(get_threshold(capacity = 0.35), 7.5)
  expect_equal(get_threshold(min_recall = 0.75), 6.5)
  expect_equal(get_threshold(min_precision = 0.7), 6.5)
  expect_equal(
    unlist(tidy(choose_threshold(truth, score, min_recall = 0.6))),
    c(threshold = 6.5, flagged = 0.4, recall = 0.75, precision = 0.75)
  )
  expect_input_error(
    choose_threshold(rev(truth), score, min_precision = 0.9),
    "`min_precision` must be at most 0.5"
  )
  expect_input_error(get_threshold(capacity = 0.05), "`capacity`.*at least 10%")
  expect_input_error(
    get_threshold(capacity = 0.2, min_recall = 0.5),
    "not both"
  )
  expect_input_error(get_threshold(min_recall = 2), "`min_recall`")
})

test_that("choose_threshold() rejects invalid `costs` and `metric`", {
  choose_with <- function(...) choose_threshold(truth, score, ...)
  expect_input_error(choose_with(costs = c(-1, 2)), "`costs`")
  expect_input_error(choose_with(costs = c(a = 1, b = 2)), "`costs`")
  expect_input_error(choose_with(costs = c(0, 0)), "`costs`")
  expect_input_error(choose_with(costs = 1:2, metric = "f"), "not both")
  expect_input_error(choose_with(metric = "auc"), "`metric`")
})

test_that("measure() and curve_gain() share ties equally in any row order", {
  tied <- c(3, 2, 2, 2, 2, 1, 1, 1, 1, 1)
  for (row_order in list(1:10, 10:1)) {
    expect_equal(
      measure(
        truth[row_order],
        tied[row_order],
        c("recall", "precision"),
        positive = 1,
        capacity = 0.3
      ),
      c(recall = 2 / 4, precision = 2 / 3),
      info = toString(row_order)
    )
  }
  gain <- curve_gain(truth, tied)
  expect_equal(
    unlist(gain[gain$flagged == 0.3, ]),
    c(flagged = 0.3, recall = 0.5, lift = 5 / 3)
  )
})

test_that("predict() transfers an assessment's threshold to the final tree", {
  new_data <- seeded(generate_gaussians(5000, 0.1, 3))
  excess_errors <- replicate(10, {
    data <- generate_gaussians(1500, 0.1, 3)
    result <- assess(y ~ ., data, "cart", c("rose", "over"), estimator_cv(5, 1))
    threshold <- choose_threshold(result, metric = "f")[["rose"]]
    rule <- fit_balanced(y ~ ., data, "cart")
    risks <- predict(rule, new_data)
    # The nonzero fractions of rows that this tree can flag.
    attainable <- vapply(unique(risks), function(risk) mean(risks >= risk), 0)
    flagged <- mean(predict(rule, new_data, "class", threshold) == "positive")
    abs(flagged - tidy(threshold)$flagged) -
      min(abs(attainable - tidy(threshold)$flagged))
  })
  expect_between(excess_errors, 0, 0.02)
})

test_that("choose_threshold() matches an exhaustive search", {
  truth <- seeded(rbinom(300, 1, 0.2))
  score <- round(rnorm(300, truth), 1)
  candidates <- c(-Inf, unique(score))
  compute_cost <- function(threshold) {
    sum(score > threshold & truth == 0) +
      4 * sum(score <= threshold & truth == 1)
  }
  chosen <- choose_threshold(truth, score, costs = c(fn = 4, fp = 1))
  expect_equal(compute_cost(chosen), min(sapply(candidates, compute_cost)))
  for (metric in c("f", "g_mean", "error")) {
    compute_metric <- function(threshold) {
      measure(truth, score, metric, threshold)[[1]]
    }
    find_optimum <- if (metric == "error") min else max
    expect_equal(
      compute_metric(choose_threshold(truth, score, metric = metric)),
      find_optimum(sapply(candidates, compute_metric)),
      info = metric
    )
  }
  expect_equal(as.double(choose_threshold(c(0, 1), c(0.2, 0.4))), 0.3)
  expect_equal(as.double(choose_threshold(c(0, 1), c(-Inf, Inf))), -Inf)
})

test_that("choose_threshold() of an assessment is on the scale of risks", {
  data <- seeded(generate_gaussians(20000, 0.05))
  result <- assess(
    y ~ .,
    data,
    "logit",
    c("none", "rose"),
    list(estimator_cv(3, 1), "rose")
  )
  thresholds <- choose_threshold(result, costs = c(1, 14))
  expect_named(thresholds, c("none", "rose"))
  expect_near(thresholds, 1 / 15, 0.025)
  expect_input_error(
    choose_threshold(result[result$estimator == "rose", ]),
    "out-of-fold"
  )
  expect_input_error(choose_threshold(result, c(1, 9)), "by name")
})

test_that("`min_precision` ignores a peak that the risks do not support", {
  set.seed(1)
  rule <- fit_balanced(y ~ ., generate_gaussians(300, share = 0.1), "logit")
  scored <- list(
    labels = as.raw(c(1, 1, 1, rep(c(rep(0, 9), 1), 10))),
    scores = seq(0.2, 0.05, length.out = 103)
  )
  points <- downsample_operating_points(scored, 103)
  rule <- update_validation(rule, points = points)
  expect_error(
    choose_threshold(rule, min_precision = 0.7),
    "`min_precision` must be at most 0.1"
  )
})
