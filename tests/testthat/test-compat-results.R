test_that("summary() of a script result summarizes vectors only once", {
  roc <- roc.curve(c(0, 0, 1, 1), c(0.1, 0.4, 0.35, 0.8), plotit = FALSE)
  actual <- summary(roc)
  expect_identical(actual$auc, roc$auc)
  expect_identical(actual$true.positive.rate, summary(roc$true.positive.rate))
  expect_identical(summary(actual), actual)
})

test_that("print() of an estimate notes only the in-sample methods", {
  make_result <- function(method) {
    new_script_result(
      "eval",
      Call = quote(f()),
      method = method,
      measure = "auc",
      acc = 0.8
    )
  }
  expect_output(print(make_result("holdout")), "reuses the training rows")
  expect_output(print(make_result("CV")), "estimate of auc: 0.800$")
})

test_that("match_choice() accepts a unique prefix, and rejects a shared one", {
  choices <- c("over", "other")
  expect_identical(match_choice("ov", choices), "over")
  expect_input_error(match_choice("o", choices, "method"), "`method`")
})
