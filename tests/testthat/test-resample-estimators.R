test_that("create_resamples() limits the folds to the minority class's size", {
  dataset <- new_dataset(list(), 20, as.raw(1:20 <= 3))
  resamples <- create_resamples(estimator_cv(10, 2), dataset, 1)
  expect_equal(c(resamples$folds, resamples$count), c(3, 6))
  test_indices <- unlist(lapply(get_splits(resamples, dataset), `[[`, "test"))
  expect_identical(tabulate(test_indices), rep(2L, 20))
})

test_that("create_resamples() needs 2 rows of each class to hold out rows", {
  dataset <- new_dataset(list(), 20, as.raw(1:20 == 1))
  create_resamples(estimator_cv(), dataset, 1) |>
    expect_input_error("at least 2 rows")
  expect_equal(create_resamples(estimator_rose(4), dataset, 1)$count, 4)
})

test_that("create_resamples() rejects the time estimator without times", {
  dataset <- new_dataset(list(), 20, as.raw(1:20 <= 5))
  expect_input_error(create_resamples(estimator_time(), dataset, 1), "`time`")
})

test_that("read_gap() converts a duration to the unit of the times", {
  week <- as.difftime(1, units = "weeks")
  expect_identical(read_gap(week, "days"), 7)
  expect_identical(read_gap(3, NULL), 3)
  expect_input_error(read_gap(week, NULL), "`gap` is a duration")
})
