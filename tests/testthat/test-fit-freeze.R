test_that("fit_balanced() does not capture its caller's variables", {
  measure_rule_size <- function(formula) {
    unused_vector <- runif(1e5)
    environment(formula) <- environment()
    rule <- fit_balanced(
      formula,
      generate_gaussians(200, 0.15),
      "logit",
      "rose"
    )
    length(serialize(rule, NULL))
  }
  environment(measure_rule_size) <- asNamespace("rosebud")
  expect_lt(measure_rule_size(y ~ .), 2e4)
  expect_lt(measure_rule_size(y ~ poly(x1, 2)), 1e5)
})
