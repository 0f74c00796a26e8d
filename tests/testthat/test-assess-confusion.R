test_that("confusion() of a rule's assessment tabulates its predictions", {
  data <- seeded(generate_logistic_data(400))
  rule <- drop_row_sketch(fit_balanced(y ~ x, data, "logit"))
  counts <- confusion(assess_rule(rule, data, threshold = 0.2))
  expect_equal(c(counts), c(table(data$y, predict(rule, data) > 0.2)))
  expect_named(dimnames(counts), c("truth", "called"))
})
