make_weighted_dataset <- function() {
  new_dataset(
    list(x = c(1.5, 2.5, 3.5, 4.5)),
    4L,
    as.raw(c(0, 0, 0, 1)),
    weights = c(1, 2, 3, 4),
    groups = c(0L, 0L, 1L, 1L)
  )
}

test_that("new_dataset() rejects an unknown field or a wrong type", {
  expect_error(
    new_dataset(list(), 1L, typo = 1),
    "typo",
    class = "rosebud_fault"
  )
  expect_error(
    new_dataset(list(), 1L, labels = 1),
    "labels",
    class = "rosebud_fault"
  )
})

test_that("slice_dataset() slices the columns and every row field", {
  sliced <- slice_dataset(make_weighted_dataset(), c(4L, 1L, 4L))
  expect_identical(sliced$columns, list(x = c(4.5, 1.5, 4.5)))
  expect_identical(sliced$labels, as.raw(c(1, 0, 1)))
  expect_identical(sliced$weights, c(4, 1, 4))
  expect_identical(sliced$groups, c(1L, 0L, 1L))
  expect_identical(sliced$row_count, 3L)
})

test_that("drop_columns() removes the predictors and keeps the row fields", {
  dataset <- drop_columns(make_weighted_dataset())
  expect_length(dataset$columns, 0)
  expect_length(dataset$kinds, 0)
  expect_identical(dataset$weights, c(1, 2, 3, 4))
})

test_that("compute_class_priors() uses weights and count_classes() does not", {
  expect_equal(compute_class_priors(make_weighted_dataset()), c(0.6, 0.4))
  expect_equal(count_classes(make_weighted_dataset()), c(3, 1))
})

test_that("reweight_to_prevalence() rescales only the negatives' weights", {
  dataset <- make_weighted_dataset()
  expect_equal(reweight_to_prevalence(dataset, 0.1), c(6, 12, 18, 4))
  expect_input_error(
    reweight_to_prevalence(update_dataset(dataset, class_count = 3L), 0.1),
    "two classes, not 3"
  )
})

test_that("subsample_classes() limits each class, whatever the seed", {
  dataset <- new_dataset(list(), 100L, as.raw(rep(0:1, c(95, 5))))
  subsample <- function() subsample_classes(dataset, 1:100, function(counts) 10)
  row_indices <- seeded(subsample())
  expect_equal(c(sum(row_indices <= 95), sum(row_indices > 95)), c(10, 5))
  expect_identical(seeded(subsample(), 2), row_indices)
})
