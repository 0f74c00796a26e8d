test_that("get_source_type() distinguishes data frames from lazy tables", {
  expect_s3_class(get_source_type(make_small_data()), "rosebud_frame")
  table <- structure(list(), class = "tbl_lazy")
  expect_s3_class(get_source_type(table), "rosebud_lazy")
  expect_length(get_source_type(table), 0)
})

test_that("get_column_names() returns names, and rejects a vector", {
  expect_identical(get_column_names(data.frame(a = 1), "newdata"), "a")
  expect_input_error(get_column_names(1:3, "newdata"), "`newdata`")
})

test_that("for_each_batch() passes a data frame as a single batch", {
  batches <- list()
  for_each_batch(make_small_data(), "x", NULL, function(batch) {
    batches <<- c(batches, list(batch))
  })
  expect_identical(batches, list(make_small_data()))
})

test_that("collect_test_rows() returns a data frame unchanged", {
  expect_identical(
    collect_test_rows(make_small_data(), NULL, NULL, NULL, "x", TRUE),
    list(data = make_small_data(), factors = NULL)
  )
})
