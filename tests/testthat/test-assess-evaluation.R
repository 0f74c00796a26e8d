test_that("assign_repeat_indices() starts a repeat when a row recurs", {
  test_rows <- list(1:2, 3:4, c(1L, 3L), c(2L, 4L))
  expect_identical(assign_repeat_indices(test_rows, 4), c(1L, 1L, 2L, 2L))
  expect_identical(assign_repeat_indices(list(1:4, 1:4), 4), 1:2)
})

test_that("new_measurement() averages the defined terms, or returns NA", {
  expect_equal(new_measurement(1:3, c(0.2, NA, 0.4))$estimate, 0.3)
  expect_identical(new_measurement(NA_real_, NA_real_)$estimate, NA_real_)
})

test_that("new_evaluation() drops the predictors, and validates its fields", {
  dataset <- encode_training_data(y ~ x, make_small_data(), NULL)$dataset
  evaluation <- new_evaluation(
    kind = "rule",
    truth = dataset,
    test_rows = list(1:20),
    training_counts = 20
  )
  expect_length(evaluation$truth$columns, 0)
  expect_identical(evaluation$truth$labels, dataset$labels)
  expect_error(update_evaluation(evaluation, kind = 1), class = "rosebud_fault")
  expect_error(update_evaluation(evaluation, rows = 1), class = "rosebud_fault")
})
