test_that("fit_balanced() uses a role column only if the formula names it", {
  data <- seeded(transform(generate_grouped_data(), t = runif(360), w = 1))
  get_predictor_names <- function(formula) {
    names(
      fit_balanced(
        formula,
        data,
        group = "id",
        time = "t",
        weights = "w",
        learner = "logit"
      )$blueprint$schema
    )
  }
  expect_identical(get_predictor_names(y ~ .), "x")
  expect_identical(get_predictor_names(y ~ . - id), "x")
  expect_identical(get_predictor_names(y ~ . + t), c("x", "t"))
  rule <- fit_balanced(
    y ~ . + log(t),
    data,
    time = "t",
    group = "id",
    weights = "w",
    learner = "logit"
  )
  expect_named(coef(rule), c("(Intercept)", "x", "log(t)"))
})

test_that("invalid `group` and `time` columns give errors with row counts", {
  data <- seeded(transform(generate_grouped_data(), t = 1, text = "3 May"))
  data$id[1:3] <- data$t[1:2] <- NA
  expect_input_error(assess(y ~ x, data, group = "id"), "missing for 3 rows")
  expect_input_error(fit_balanced(y ~ x, data, time = "t"), "for 2 rows")
  expect_input_error(assess(y ~ x, data, time = "text"), "3 May")
  expect_input_error(assess(y ~ x, data, group = "nobody"), "nobody")
  expect_input_error(assess(y ~ x, data, group = data$id), "`group`")
  expect_input_error(assess(y ~ x, data, group = "y"), "2 groups of each class")
  expect_input_error(assess(y ~ x, data, estimator = "time"), "`time`")
  expect_input_error(estimator_time(gap = -1), "`gap`")
})

test_that("fit_balanced() uses hardhat's case weights as `weights`", {
  skip_if_not_installed("hardhat")
  data <- seeded(generate_count_data())
  weighted_data <- data
  weighted_data$w <- hardhat::importance_weights(data$w)
  expect_identical(
    coef(seeded(fit_balanced(y ~ ., weighted_data, "logit"))),
    coef(seeded(fit_balanced(y ~ ., data, weights = "w", learner = "logit")))
  )
  expect_s3_class(
    balance(y ~ ., weighted_data, "under")$w,
    "hardhat_case_weights"
  )
})

test_that("invalid `weights` give errors with row counts", {
  data <- seeded(generate_count_data())
  assess_with_weights <- function(row_indices, value) {
    data$w[row_indices] <- value
    assess(y ~ ., data, estimator = "holdout", weights = "w", learner = "logit")
  }
  expect_input_error(
    assess_with_weights(1:2, NA),
    "missing or infinite for 2 rows"
  )
  expect_input_error(assess_with_weights(1:3, -1), "negative for 3 rows")
  expect_input_error(assess_with_weights(1, "heavy"), "numeric")
  expect_input_error(
    assess_with_weights(data$y == "positive", 0),
    "every row of a class"
  )
  expect_equal(
    sum(get_details(assess_with_weights(1:10, 0))$classes$counts),
    290
  )
  expect_input_error(fit_balanced(y ~ ., data, prevalence = 1), "`prevalence`")
  expect_input_error(measure(data$y, data$x1, weights = 1:2), "`weights`")
})

test_that("fit_balanced() takes the class of lower total weight as positive", {
  data <- seeded(data.frame(
    y = rep(c("fraud", "ok"), c(120, 80)),
    x = rnorm(200, rep(1:0, c(120, 80))),
    w = rep(c(1, 100), c(120, 80))
  ))
  for (learner in c("logit", "cart", "ridge")) {
    rule <- fit_balanced(y ~ x, data, learner, weights = "w")
    expect_identical(
      rule$blueprint$classes$values,
      c("ok", "fraud"),
      info = learner
    )
    expect_gt(
      measure(data$y, predict(rule, data), positive = "fraud"),
      0.65,
      label = paste("AUC of", learner)
    )
  }
  expect_input_error(fit_balanced(y ~ x, data, prevalence = 0.01), "`positive`")
  expect_input_error(
    fit_balanced(y ~ x, data, weights = w),
    "`weights`.*in quotes"
  )
})

test_that("assess_rule() names `newdata` in errors about role columns", {
  data <- seeded(generate_count_data())
  rule <- fit_balanced(y ~ x1, data, "logit")
  expect_input_error(assess_rule(rule, data, group = 1), "column of `newdata`")
  expect_input_error(assess_rule(rule, data, weights = "v"), "`newdata` lacks")
})

test_that("assess_rule() uses the case weights in `newdata`", {
  skip_if_not_installed("hardhat")
  rule <- fit_balanced(y ~ x, seeded(generate_population(5000)), "logit")
  newdata <- subsample_negatives(generate_population(5000))
  expect_equal(
    tidy(assess_rule(
      rule,
      transform(newdata, w = hardhat::importance_weights(w))
    )),
    tidy(assess_rule(rule, newdata, weights = "w"))
  )
})
