skip_if_not_installed("ggplot2")

test_that("autoplot() of a logit draws a gain curve from (0, 0) to (1, 1)", {
  rule <- fit_balanced(y ~ x + z, generate_risk_data(400), "logit")
  line <- get_layer_data(ggplot2::autoplot(rule), "GeomLine")
  expect_equal(range(line$x), c(0, 1))
  expect_equal(range(line$y), c(0, 1))
  expect_false(is.unsorted(line$y))
})

test_that("autoplot() of a scorecard labels each bin with its points", {
  rule <- seeded(fit_balanced(y ~ x + z, generate_risk_data(1000), "scorecard"))
  labels <- get_layer_data(ggplot2::autoplot(rule), "GeomText")
  expect_equal(labels$label, tidy(rule)$points[-1])
})
