test_that("print() of a rule gives class counts, and coefficients or splits", {
  data <- make_small_data()
  expect_output(
    print(fit_balanced(y ~ x, data, "logit", "over", bags = 1)),
    '"yes".*16 negative and 4 positive.*16 negative and 16 positive.*Intercept'
  )
  tree <- fit_balanced(y ~ x, data, "cart", "over")
  expect_output(print(tree), "x < 18.5.*: 0 of 16 .*x >= 18.5: 16 of 16")
})
