test_that("parse_column() trims numeric text and reads blanks as NA", {
  actual <- parse_column(c(" 1.5", "", "2", " 1.5"), list(type = "number"), "x")
  expect_identical(actual, c(1.5, NA, 2, 1.5))
})

test_that("parse_column() names the column and the invalid text", {
  expect_input_error(
    parse_column(c("2024-01-31", "31/01/2024"), list(type = "date"), "day"),
    '"day".*"31/01/2024"'
  )
})

test_that("parse_dates() returns NA for trailing text or an invalid day", {
  actual <- parse_dates(c("2024-02-29", "2024-02-29x", "2023-02-29"))
  expect_identical(actual, as.Date(c("2024-02-29", NA, NA)))
})

test_that("parse_times() uses `zone` only for text without an offset", {
  text <- c("2024-01-31 09:00", "2024-01-31T00:00Z", "2024-01-31T01:00+01:00")
  expected <- as.double(as.POSIXct("2024-01-31", "UTC"))
  expect_identical(as.double(parse_times(text, "Asia/Tokyo")), rep(expected, 3))
})

test_that("parse_durations() reads H:MM:SS, and returns NA for a number", {
  expected <- as.difftime(c(5400.5, NA), units = "secs")
  expect_identical(parse_durations(c("1:30:00.5", "90")), expected)
})
