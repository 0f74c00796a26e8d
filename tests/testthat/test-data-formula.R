test_that("read_formula() returns the raw predictors and the `plain` flag", {
  data <- data.frame(a = 1:5, b = 1, c = 1, d = 1, e = 1, y = 1)
  degree <- 2
  expect_design <- function(formula, predictors, plain) {
    parsed_formula <- read_formula(formula, data)
    expect_setequal(parsed_formula$predictors, predictors)
    expect_identical(parsed_formula$plain, plain)
  }
  expect_design(y ~ ., letters[1:5], TRUE)
  expect_design(y ~ b + a + b, c("a", "b"), TRUE)
  expect_design(y ~ . - (a + b), c("c", "d", "e"), TRUE)
  expect_design(y ~ . - a + log(a), letters[1:5], FALSE)
  expect_design(y ~ (. - a)^2, letters[2:5], FALSE)
  expect_design(y ~ I(a / b) + poly(c, degree), c("a", "b", "c"), FALSE)
  expect_design(a > 2 ~ ., c("b", "c", "d", "e", "y"), TRUE)
})

test_that("balance() and assess() name the invalid part of formula or data", {
  data <- make_small_data()
  outside <- 1:20
  expect_input_error(balance(y ~ z, data), '"z"')
  expect_input_error(balance(z ~ x, data), '"z"')
  expect_input_error(balance(y ~ . - z, data), '"z"')
  expect_input_error(balance(y ~ log(outside), data), '"outside"')
  expect_input_error(balance(y ~ y + x, data), "both sides")
  expect_input_error(balance(y ~ 1, data), "no predictors")
  expect_input_error(balance(~x, data), "`formula`")
  expect_input_error(balance("y ~ x", data), "`formula`")
  expect_input_error(balance(y ~ x, as.matrix(data)), "`data`")
  expect_input_error(balance(y ~ x, data[0, ]), "has 0")
  expect_input_error(balance(y ~ x, data[1:16, ]), '"no" \\(16\\)')
  expect_input_error(
    balance(y ~ ., cbind(data, x = 1)),
    'more than one column named "x"'
  )
  expect_input_error(assess(y ~ x - 1, data, "logit", "rose"), "intercept")
  expect_input_error(assess(y ~ x - 1, data, "logit"), "intercept")
})

test_that("fit_balanced() accepts a formula with 1,200 explicit terms", {
  data <- data.frame(seeded(matrix(rnorm(40 * 1200), 40)), y = 0:1)
  formula <- reformulate(c("exp(X1)", names(data)[2:1200]), "y")
  rule <- fit_balanced(formula, data, "cart", "none")
  expect_length(rule$models[[1]]$schema, 1200)
})
