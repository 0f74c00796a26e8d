skip_if_not_installed("ggplot2")

data <- generate_risk_data(400)
rule <- fit_balanced(y ~ x + z + g, data, "logit")

test_that("autoplot() of the reasons of six rows draws one panel per row", {
  result <- reasons(rule, data[1:6, ])
  bars <- get_layer_data(ggplot2::autoplot(result), "GeomCol")
  expect_identical(nlevels(bars$PANEL), 6L)
  expect_equal(sort(bars$xmin + bars$xmax), sort(result$contribution))
})

test_that("autoplot() of the reasons of seven rows draws box plots", {
  result <- reasons(rule, data[1:7, ])
  boxes <- get_layer_data(ggplot2::autoplot(result), "GeomBoxplot")
  expect_identical(nrow(boxes), length(unique(result$variable)))
})

test_that("autoplot() rejects an empty table of reasons", {
  result <- reasons(rule, data[1, ])
  expect_input_error(ggplot2::autoplot(result[0, ]), "at least one reason")
})
