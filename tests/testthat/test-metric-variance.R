test_that("compute_effective_trials() of unweighted rows is the row count", {
  expect_equal(
    compute_effective_trials(list(labels = as.raw(c(0, 0, 0, 1))), 1:4),
    4
  )
})

test_that("core_square_effects() treats a row tested twice in a set as one", {
  truth <- new_dataset(list(), 4, as.raw(c(0, 0, 1, 1)))
  compute_squares <- function(row_indices, influence) {
    core_sum_squared_influence(
      truth,
      list(row_indices),
      list(influence),
      c(1, 1),
      FALSE
    )$apart
  }
  expect_equal(
    compute_squares(c(1, 1, 3), c(1, 2, 4)),
    compute_squares(c(1, 3), c(3, 4))
  )
})
