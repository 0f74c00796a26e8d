test_that("new_baseline() stores each predictor's bin proportions", {
  data <- generate_risk_data(400)
  data$x[1:40] <- NA
  baseline <- fit_balanced(y ~ x + g, data, "logit")$baseline
  expect_named(baseline, c("x", "g"))
  expect_equal(sum(baseline$x$proportions), 1)
  expect_equal(tail(baseline$x$proportions, 1), 0.1)
  expect_equal(baseline$x$size, 400)
  expect_equal(baseline$g$proportions[3:5], as.vector(table(data$g)) / 400)
})

test_that("compute_category_bins() pools rare categories of many levels", {
  codes <- rep(1:3, c(30, 9, 10))
  expect_identical(compute_category_bins(codes, 4)$common, 1:3)
  expect_identical(compute_category_bins(codes, 21)$common, c(1L, 3L))
})

test_that("compute_kish_size() accounts for weights and counts", {
  expect_equal(compute_kish_size(list(row_count = 5)), 5)
  expect_equal(compute_kish_size(list(weights = c(1, 3))), 1.6)
  expect_equal(compute_kish_size(list(weights = c(1, 3), counts = c(1, 3))), 4)
})

test_that("estimate_equating_variance() grows with disagreement and optimism", {
  dataset <- new_dataset(list(), 110, as.raw(rep(0:1, c(100, 10))))
  fit <- list(fit_scores = as.double(core_select_reference_rows(dataset)))
  estimate_variance <- function(scores) {
    oof_scores <- list(
      row_indices = 1:110,
      scores = scores,
      fit_count = 5,
      repeats = 1
    )
    estimate_equating_variance(dataset, oof_scores, fit)
  }
  expect_equal(estimate_variance(1:110), 0)
  expect_equal(estimate_variance(101 - 1:110), 2 / 100)
  expect_gt(estimate_variance(1:110 + 30), 0.002)
})
