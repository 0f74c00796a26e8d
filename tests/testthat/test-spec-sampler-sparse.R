test_that("check_sparse() rejects a sampler that generates values", {
  expect_input_error(check_sparse(sampler_rose(), 10, 10), '"rose".*synthetic')
})

test_that("check_sparse() limits the cell count only for neighbor searches", {
  row_count <- limits$searched_cells / 100
  expect_no_error(check_sparse(sampler_enn(), row_count, 100))
  expect_input_error(check_sparse(sampler_enn(), row_count, 101), "dense copy")
  expect_no_error(check_sparse(sampler_over(), row_count, 101))
})

test_that("reads_predictors() is FALSE for a sampler that uses only labels", {
  expect_false(reads_predictors(sampler_under()))
  expect_true(reads_predictors(sampler_tomek()))
  expect_true(reads_predictors(sampler_rose()))
})
