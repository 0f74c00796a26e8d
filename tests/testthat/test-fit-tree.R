test_that("print() of a tree marks the branch that takes missing values", {
  data <- data.frame(x = c(1:60, rep(NA, 20)), y = rep(0:1, each = 40))
  fit_tree <- function(...) {
    suppressMessages(fit_balanced(y ~ x, data, ..., "none"))
  }
  cart <- fit_tree("cart")
  expect_output(print(cart), "x < 40.5: .*x >= 40.5 or missing: ")
  expect_identical(tidy(cart)$missing, c(NA, 0, 1))
  expect_output(
    print(fit_tree("c45")),
    "67% of missing"
  )
})

test_that("tidy() of a tree formats a threshold with enough digits", {
  get_left_split <- function(start, learner) {
    data <- data.frame(x = start + 1:60, y = rep(0:1, each = 30))
    tidy(fit_balanced(y ~ x, data, learner, "none"))$split[[2]]
  }
  expect_identical(get_left_split(1e8, "cart"), "x < 100000030.5")
  expect_identical(get_left_split(1e8, "c45"), "x <= 100000030")
  expect_identical(get_left_split(-30, "c45"), "x <= 0")
  noon <- as.POSIXct("2024-01-01 12:00:00", "UTC")
  expect_identical(
    get_left_split(noon, "cart"),
    "x < 2024-01-01 12:00:30.5 UTC"
  )
  expect_identical(get_left_split(noon, "c45"), "x <= 2024-01-01 12:00:30 UTC")
})

test_that("tidy() of a tree formats splits by the type of the column", {
  format_splits <- function(x) {
    tidy(fit_balanced(
      y ~ x,
      data.frame(x = rep(x, each = 20), y = rep(0:1, each = 20)),
      "cart",
      "none"
    ))$split[-1]
  }
  expect_identical(
    format_splits(as.Date("2020-01-01") + 0:1),
    c("x <= 2020-01-01", "x > 2020-01-01")
  )
  expect_identical(format_splits(ordered(c("a", "b"))), c("x <= a", "x > a"))
  expect_identical(format_splits(c(1, NA)), c("x is known", "x is missing"))
  expect_identical(format_splits(c("a", NA)), c("x = a", "x is missing"))
})
