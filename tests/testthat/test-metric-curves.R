test_that("compute_risk_histogram() bins risks on the square-root scale", {
  histogram <- compute_risk_histogram(
    c(0.01, 0.16, 0.36, 1),
    1:4,
    bin_count = 2
  )
  expect_equal(histogram$predicted, c(0.25, 0.75)^2)
  expect_equal(histogram$share, c(0.3, 0.7))
})

test_that("gain_along() interpolates the recall at each percent flagged", {
  gain <- interpolate_gain(list(flagged = c(0, 0.5, 1), recall = c(0, 1, 1)))
  expect_equal(gain$flagged, 1:100 / 100)
  expect_equal(gain$recall, pmin(2 * gain$flagged, 1))
})

test_that("curve_calibration() merges a small bin next to tied risks", {
  count_bin_rows <- function(risks) {
    curve_calibration(rep_len(c(0, 0, 1), length(risks)), risks)$n
  }
  distinct <- seq(0.1, 0.4, length.out = 603)
  expect_equal(
    count_bin_rows(c(rep(0, 397), distinct)),
    c(397, 103, rep(100, 5))
  )
  expect_equal(
    count_bin_rows(c(distinct, rep(1, 397))),
    c(rep(100, 5), 103, 397)
  )
  expect_equal(count_bin_rows(rep(1:3 / 4, c(600, 2, 398))), c(600, 400))
  expect_equal(count_bin_rows(rep(c(0.01, 0.4), c(960, 40))), c(960, 40))
})
