test_that("coef() rejects a tree, and names the learner to use", {
  tree <- fit_balanced(y ~ x, make_small_data(), "cart", "over")
  expect_input_error(coef(tree), 'learner = "logit".*sampler = "rose"')
})

test_that("coef() of a bagged logit averages the estimates from tidy()", {
  data <- seeded(generate_gaussians(300, 0.1))
  rule <- seeded(fit_balanced(y ~ ., data, "logit", "rose", bags = 3))
  terms <- tidy(rule)
  expect_identical(terms$bag, rep(1:3, each = 3))
  expect_named(coef(rule), c("(Intercept)", "x1", "x2"))
  expect_equal(unname(coef(rule)), rowMeans(matrix(terms$estimate, 3)))
})

test_that("coef() keeps separate two terms with the same name", {
  data <- with(generate_risk_data(400), data.frame(y, g, gb = x))
  expected <- coef(glm(y ~ ., binomial, transform(data, y = y == "bad")))
  actual <- coef(fit_balanced(y ~ ., data, "logit"))
  expect_equal(actual, expected, tolerance = 1e-5)
})
