test_that("format_sql_range() uses the shortest condition for each range", {
  lower <- c(0, 2, 2, 2)
  upper <- c(3, 3, 5, 10)
  expect_identical(
    format_sql_range("b", lower, upper, 9, rep(TRUE, 4)),
    c("b < 3", "b = 2", "b BETWEEN 2 AND 4", "b >= 2")
  )
  expect_identical(
    format_sql_range("b", lower, upper, 9, rep(FALSE, 4)),
    c("b >= 3", "b <> 2", "b NOT BETWEEN 2 AND 4", "b < 2")
  )
})

test_that("format_sql_less_than() replaces a subnormal bound with `<= 0`", {
  expect_identical(
    format_sql_less_than("x", get_next_double(0), new_mock_engine()),
    paste("x <=", format_sql_number(0))
  )
})
