skip_if_not_installed("ggplot2")

data <- generate_risk_data(400)
rule <- fit_balanced(y ~ x + z + g, data, "logit")

test_that("autoplot() of drift marks PSI 0.1 and 0.25 on a square-root axis", {
  report <- drift(rule, generate_risk_data(400, 2))
  lines <- get_layer_data(ggplot2::autoplot(report), "GeomVline")
  expect_equal(lines$xintercept, sqrt(c(0.1, 0.25)))
})

test_that("autoplot() of an unlabelled shortlist draws the cumulative risk", {
  top_rows <- shortlist(rule, data[c("x", "z", "g")], 5)
  line <- get_layer_data(ggplot2::autoplot(top_rows), "GeomLine")
  expect_equal(line$x, 0:5)
  expect_equal(line$y, c(0, cumsum(top_rows$.risk)))
})
