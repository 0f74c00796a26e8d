expect_input_error <- function(code, pattern, info = NULL) {
  testthat::expect_error(code, pattern, class = "rosebud_error", info = info)
}

# Fails on empty input, for which max() would satisfy any `tolerance`.
expect_near <- function(actual, expected, tolerance, info = NULL) {
  differences <- abs(actual - expected)
  testthat::expect_lt(
    if (length(differences) > 0) max(differences) else Inf,
    tolerance,
    label = paste(c("Maximum absolute difference", info), collapse = " for ")
  )
}

expect_between <- function(actual, lower, upper, info = NULL) {
  testthat::expect(
    length(actual) > 0 && isTRUE(all(actual >= lower & actual <= upper)),
    paste(toString(actual, 60), "is not between", lower, "and", upper),
    info = info
  )
}

# CRAN allows two threads. Elsewhere, 7 threads also test an uneven division of
# work.
get_test_thread_counts <- function() {
  if (identical(Sys.getenv("NOT_CRAN"), "true")) c(2, 7) else 2
}

with_threads <- function(threads, code) {
  rlang::with_options(code, rosebud.threads = threads)
}

# A subprocess can load only an installed package.
skip_unless_installed <- function() {
  package_path <- getNamespaceInfo("rosebud", "path")
  testthat::skip_if_not(
    dir.exists(file.path(package_path, "Meta")),
    "not installed"
  )
}

expect_includes <- function(values, expected) {
  expect_setequal(intersect(values, expected), expected)
}

# Formats loop variables as "name = value", for an expectation's `info` or
# `label`. A learner or sampler is identified by its kind.
describe_loop_case <- function(...) {
  values <- vapply(
    rlang::dots_list(..., .named = TRUE),
    function(value) {
      if (is.list(value) && is.character(value[["kind"]])) {
        value <- value[["kind"]]
      }
      strtrim(deparse1(value), 60)
    },
    ""
  )
  toString(paste(names(values), "=", values))
}
