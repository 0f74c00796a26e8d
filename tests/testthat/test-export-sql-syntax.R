test_that("sql_number() writes exponents, parenthesized negatives and NULL", {
  expect_identical(
    format_sql_number(c(1, -250, NA)),
    c("1e+00", "(-2.5e+02)", "NULL")
  )
  expect_identical(as.double(format_sql_number(pi)), pi)
})

test_that("sql_case() returns `otherwise` alone if there are no branches", {
  expect_identical(build_sql_case(character(), character(), "0"), "0")
  expect_identical(
    build_sql_case(1, 2, 3, "x"),
    "CASE x WHEN 1 THEN 2 ELSE 3 END"
  )
})

test_that("sql_sum() nests more than 32 terms, and keeps their sum", {
  expect_identical(build_sql_sum(c("a", "b")), "(a + b)")
  sql <- build_sql_sum(as.character(1:100))
  expect_match(sql, "^\\(\\(")
  expect_equal(eval(str2lang(sql)), 5050)
})

test_that("zone_steps() gives the standard and daylight saving offsets", {
  steps <- compute_zone_offsets("America/New_York")
  local_times <- as.double(as.POSIXct(c("2024-01-15", "2024-07-15"), "UTC"))
  offsets <- steps$values[findInterval(local_times, steps$edges) + 1]
  expect_equal(offsets, c(5, 4) * 3600)
})

test_that("is_utc() accepts aliases of UTC, and no other time zone", {
  expect_true(is_utc("Etc/GMT"))
  expect_false(is_utc("Europe/London"))
})
