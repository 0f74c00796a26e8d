test_that("read_scores() drops zero-weight rows and keeps the input indices", {
  scored <- read_scores(c(0, 1, 0, 1), 1:4, NULL, weights = c(1, 0, 2, 3))
  expect_equal(scored$scores, c(1, 3, 4))
  expect_equal(scored$source_rows, c(1, 3, 4))
  expect_equal(as.integer(scored$labels), c(0, 0, 1))
})

test_that("check_risks() reports the range of scores outside [0, 1]", {
  expect_no_error(check_risks(c(0, 1), "A curve"))
  expect_input_error(check_risks(c(-1, 2), "A curve"), "from -1 to 2")
})
