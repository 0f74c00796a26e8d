skip_if_not_installed("ggplot2")

data <- generate_risk_data(400)
rule <- fit_balanced(y ~ x + z + g, data, "logit")

test_that("autoplot() of importances draws each estimate and interval", {
  importance <- seeded(variable_importance(rule, data))
  result_plot <- ggplot2::autoplot(importance)
  expect_equal(
    get_layer_data(result_plot, "GeomPoint")$x,
    importance$importance
  )
  intervals <- get_layer_data(result_plot, "GeomLinerange")
  expect_equal(intervals$xmin, importance$lower)
})

test_that("autoplot() of a logit's partial effect draws a line and intervals", {
  effect <- partial_effect(rule, data, "x", -1:1)
  result_plot <- ggplot2::autoplot(effect)
  expect_equal(get_layer_data(result_plot, "GeomLine")$y, effect$risk)
  expect_equal(get_layer_data(result_plot, "GeomLinerange")$ymax, effect$upper)
})

test_that("autoplot() of a tree's partial effect has no interval caption", {
  tree <- seeded(fit_balanced(y ~ x + g, data, "cart"))
  result_plot <- ggplot2::autoplot(partial_effect(tree, data, "g"))
  expect_null(result_plot$labels$caption)
  expect_identical(nrow(get_layer_data(result_plot, "GeomPoint")), 3L)
})
