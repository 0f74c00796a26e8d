data <- seeded(generate_gaussians(300, 0.15))
predictors <- as.matrix(data[c("x1", "x2")])
expected <- predict(fit_balanced(y ~ ., data, "logit"), data)

test_that("fit_balanced() takes predictors and labels, or the data first", {
  for (x in list(predictors, unname(predictors), data[c("x1", "x2")])) {
    rule <- fit_balanced(x, data$y, "logit")
    expect_equal(predict(rule, x), expected, info = class(x)[[1]])
  }
  expect_equal(predict(data |> fit_balanced(y ~ ., "logit"), data), expected)
})

test_that("assess() and balance() take predictors and labels", {
  expect_equal(
    seeded(assess(predictors, data$y, "logit"))$estimate,
    seeded(assess(y ~ ., data, "logit"))$estimate
  )
  expect_equal(
    seeded(balance(predictors, data$y))$x1,
    seeded(balance(y ~ ., data))$x1
  )
})

test_that("a predictor named y is not replaced by the labels", {
  rule <- fit_balanced(data.frame(y = data$x1), data$y, "logit")
  expect_named(coef(rule), c("(Intercept)", "y"))
})

test_that("a sparse matrix of counts gives the rule of its dense form", {
  skip_if_not_installed("Matrix")
  counts <- cbind(a = pmax(round(data$x1), 0), b = 0, c = data$x2 > 1)
  sparse <- Matrix::Matrix(counts, sparse = TRUE)
  expect_equal(
    predict(fit_balanced(sparse, data$y, "logit"), sparse),
    predict(fit_balanced(counts, data$y, "logit"), counts)
  )
  expect_input_error(fit_balanced(sparse / 3, data$y), "whole numbers")
})

test_that("mistaken calls get an error that names the call to make", {
  rule <- fit_balanced(y ~ ., data, "logit")
  expect_input_error(fit_balanced(predictors, data$y[-1]), "one\\s+label")
  expect_input_error(fitted(rule), "predict\\(rule")
  expect_input_error(assess(rule, data), "assess_rule")
  expect_input_error(fit_balanced(y ~ ., data, "smote"), "sampler =")
  expect_input_error(balance(y ~ ., data, "smote", share = 0.3), "sampler_smo")
})

test_that("the verbs take new rows as a matrix", {
  rule <- fit_balanced(y ~ ., data, "logit")
  frame <- as.data.frame(predictors)
  for (verb in c("augment", "drift", "reasons")) {
    expect_equal(
      do.call(verb, list(rule, predictors)),
      do.call(verb, list(rule, frame)),
      info = verb
    )
  }
})
