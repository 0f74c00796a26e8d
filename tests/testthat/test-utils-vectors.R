test_that("thin_evenly() keeps both ends and returns no duplicates", {
  expect_identical(subsample_evenly(1:9, 3), c(1L, 5L, 9L))
  expect_identical(subsample_evenly(1:4, 10), 1:4)
  expect_identical(subsample_evenly(integer(), 3), integer())
})

test_that("split_into_batches() keeps order; only the last batch is short", {
  expect_identical(split_into_batches(25:1, 12), list(25:14, 13:2, 1L))
  expect_identical(split_into_batches(integer(), 2), list())
})

test_that("unused_name() avoids existing names case-insensitively", {
  expect_identical(make_unique_name("x", "y"), "x")
  expect_identical(make_unique_name("x", c("X", "x_1")), "x_2")
})
