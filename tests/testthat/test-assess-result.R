test_that("a serialized assessment with risks has an identical curve", {
  data <- seeded(generate_logistic_data(600))
  result <- assess(y ~ x, data, "logit", "rose", estimator_cv(3, 1), "brier")
  reloaded <- unserialize(serialize(result, NULL))
  expect_identical(
    tidy(curve_calibration(reloaded, bins = 5)),
    tidy(curve_calibration(result, bins = 5))
  )
})

test_that("get_evaluations() returns the evaluation of each selected row", {
  data <- seeded(generate_logistic_data(300, -1))
  result <- assess(y ~ x, data, c("logit", "cart"), "none", "holdout")
  evaluations <- get_evaluations(result[2:1, ])
  expect_identical(pluck_field(evaluations, "learner"), c("cart", "logit"))
  expect_input_error(get_evaluations(result[0, ]), "at least one row")
  expect_input_error(get_evaluations(data), "`assessment`")
})
