separated_data <- data.frame(
  ward = rep(c("a", "b", "c"), each = 40),
  y = c(rep(c(TRUE, FALSE, FALSE, FALSE), 20), rep(FALSE, 40))
)

test_that("fit_balanced() names a separated term and reports Firth's method", {
  expect_message(
    fit_balanced(y ~ ward, separated_data, "logit"),
    "`wardc`.*Firth's method",
    class = "rosebud_separation"
  )
})

test_that("fit_balanced() reports arbitrary estimates with firth = FALSE", {
  expect_message(
    fit_balanced(y ~ ward, separated_data, learner_logit(firth = FALSE)),
    "arbitrary large values",
    class = "rosebud_separation"
  )
})

test_that("describe_separation() is NULL for overlapping classes or a tree", {
  logit <- fit_balanced(y ~ x, generate_risk_data(400), "logit")
  expect_null(describe_separation(logit))
  tree <- fit_balanced(y ~ ward, separated_data, "cart")
  expect_null(describe_separation(tree))
})
