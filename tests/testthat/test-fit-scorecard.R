test_that("describe_numeric_bins() labels left-closed intervals", {
  field <- list(type = "number")
  expect_identical(
    describe_numeric_bins(c(1, 2.5), field),
    c("< 1", "1 to < 2.5", ">= 2.5")
  )
  expect_identical(describe_numeric_bins(numeric(), field), "any value")
})

test_that("describe_category_bins() quotes commas and marks the unseen bin", {
  expect_identical(
    describe_category_bins(c("a", "b,c", "d"), c(1, 0, 0, 1)),
    c('a, "b,c"', "d, (other)")
  )
})

test_that("describe_category_bins() omits over 10 levels of the unseen bin", {
  expect_identical(
    describe_category_bins(letters[1:12], c(1, 0, rep(1, 11))),
    c("a", "(other)")
  )
})

test_that("format_edges() rounds dates up and appends units", {
  expect_identical(format_edges(0.5, list(type = "date")), "1970-01-02")
  duration <- list(type = "duration", units = "days")
  expect_identical(format_edges(3, duration), "3 days")
})

test_that("predict() rejects type = 'points' for a logit", {
  data <- generate_risk_data(400)
  rule <- fit_balanced(y ~ x, data, "logit")
  expect_input_error(predict(rule, data, "points"), "learner_scorecard")
})
