# `code` must pass a field named `unknown`.
expect_unknown_field <- function(code) {
  testthat::expect_error(
    code,
    "Unknown field.*unknown",
    class = "rosebud_fault"
  )
}

expect_wrong_type <- function(code, field) {
  pattern <- paste0("Field\\W+", field, "\\W+of")
  testthat::expect_error(code, pattern, class = "rosebud_fault")
}
