# Format 1 results with every kind of metric and estimator.
fixture <- readRDS(test_path("fixtures", "format-1-metrics.rds"))

test_that("a format 1 assessment reproduces its estimates and curves", {
  expect_output(
    print(fixture$metrics),
    "Positive class.*precision.*learner's sample"
  )
  expect_equal(
    pluck_field(get_measurements(fixture$metrics), "estimate", 0),
    fixture$metrics$estimate
  )
  # The bootstrap's test has been corrected since.
  comparison <- tidy(compare_samplers(fixture$metrics))
  is_unchanged <- comparison$estimator != "boot"
  expect_equal(
    comparison[is_unchanged, ],
    tidy(fixture$comparison)[is_unchanged, ]
  )
  expect_equal(comparison$difference, fixture$comparison$difference)
  expect_equal(tidy(curve_pr(fixture$auc)), tidy(fixture$pr))
  curve <- curve_calibration(
    fixture$metrics[fixture$metrics$estimator == "cv", ],
    bins = 3
  )
  expect_equal(curve$predicted, fixture$calibration$predicted)
})

test_that("a format 1 assessment cross-fits risks only for random splits", {
  curve <- curve_calibration(
    fixture$auc[fixture$auc$estimator == "cv", ],
    bins = 3
  )
  for (sampler in c("none", "over")) {
    bins <- curve[curve$sampler == sampler, ]
    expect_equal(nrow(bins), 3, info = sampler)
    expect_near(weighted.mean(bins$predicted, bins$n), 0.25, 0.03, sampler)
    # A constant risk at the prevalence, or a reversed one, would fail these.
    expect_gt(min(diff(bins$predicted)), 0.05, label = sampler)
    expect_near(bins$predicted, bins$observed, 0.16, sampler)
  }
  expect_between(choose_threshold(fixture$auc), 0.01, 0.99)
  attr(fixture$auc, "details")$cells[[3]]$kind <- "rset"
  expect_input_error(curve_calibration(fixture$auc), "assess\\(\\)` again")
})

test_that("a format 1 rule predicts the same, and reports no validation", {
  expect_equal(
    predict(fixture$rule, fixture$newdata),
    fixture$risks,
    tolerance = 1e-12
  )
  expect_identical(
    predict(fixture$rule, fixture$newdata, "class"),
    fixture$classes
  )
  expect_output(print(summary(fixture$rule)), "Not measured")
  expect_no_error(assess_rule(fixture$rule, fixture$newdata))
  expect_input_error(choose_threshold(fixture$rule), "Fit it again")
})
