test_that("format_c_string() escapes quotes, comment ends and trigraphs", {
  expect_identical(format_c_string("a\"*/?"), r"("a\042\052/\077")")
})

test_that("format_c_double() formats integers and non-finite values", {
  expect_identical(
    format_c_double(c(1, 0.5, -Inf, NA)),
    c("1.0", "0.5", "-HUGE_VAL", "NAN")
  )
})

test_that("format_c_array() puts a placeholder in an empty array", {
  expect_identical(
    format_c_array("double", "x", character()),
    c("static const double x[] = {", "  0,", "};")
  )
})
