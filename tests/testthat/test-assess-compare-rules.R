training_data <- generate_risk_data(1500)
test_data <- generate_risk_data(3000, seed = 2)
rules <- list(
  old = fit_balanced(y ~ x, training_data, "logit"),
  new = fit_balanced(y ~ x + z, training_data, "logit")
)
compare_test_rules <- function(...) compare_learners(assess_rule(rules, ...))

# Recovers the standard error from an interval that is based on Student's t.
compute_standard_error <- function(comparison, positive_count) {
  (comparison$upper - comparison$difference) / qt(0.975, positive_count - 1)
}

test_that("compare_learners() of rules matches DeLong's test of two AUCs", {
  skip_if_not_installed("pROC")
  rules$tree <- seeded(fit_balanced(y ~ x + z, training_data, "cart"))
  result <- compare_learners(assess_rule(rules, test_data, "auc"))
  curves <- lapply(rules, function(rule) {
    pROC::roc(test_data$y == "bad", predict(rule, test_data), quiet = TRUE)
  })
  for (i in 1:2) {
    delong <- pROC::roc.test(curves[[i + 1]], curves$old, paired = TRUE)
    expect_equal(
      result$difference[[i]] /
        compute_standard_error(result, sum(test_data$y == "bad"))[[i]],
      unname(delong$statistic),
      info = names(rules)[[i + 1]]
    )
    expect_lt(
      abs(result$p_value[[i]] - delong$p.value),
      0.002,
      label = paste("p-value error of", names(rules)[[i + 1]])
    )
  }
})

test_that("compare_learners() of rules matches grouped jackknife errors", {
  data <- test_data[1:600, ]
  data$w <- seeded(runif(600, 0.5, 2))
  data$id <- rep(1:200, 3)
  metrics <- c("pr_auc", "brier", "oe_ratio", "calibration_slope", "mcc", "npv")
  result <- compare_test_rules(
    data,
    metrics,
    weights = "w",
    group = "id",
    threshold = 0.1
  )
  risks <- lapply(rules, predict, data)
  jackknife_values <- sapply(1:200, function(id) {
    is_retained <- data$id != id
    values <- lapply(risks, function(x) {
      measure(
        data$y[is_retained],
        x[is_retained],
        metrics,
        0.1,
        weights = data$w[is_retained]
      )
    })
    values$new - values$old
  })
  errors <- sqrt(
    199 * rowMeans((jackknife_values - rowMeans(jackknife_values))^2)
  )
  ratios <- (result$upper - result$difference) / (2 * errors)
  expect_near(ratios[1:4], 1, 0.1)
  # Metrics of predicted classes also have a continuity correction.
  expect_between(ratios[5:6], 1, 1.35)
})

test_that("compare_learners() of rules keeps its type I error with group", {
  equivalent_rules <- list(
    a = fit_balanced(y ~ x, training_data, "logit"),
    b = fit_balanced(y ~ z, transform(training_data, z = x), "logit")
  )
  compute_p_value <- function(data, ...) {
    compare_learners(assess_rule(equivalent_rules, data, "auc", ...))$p_value
  }
  p_values <- seeded(replicate(100, {
    id <- rep(1:100, 8)
    draw_clustered <- function() rnorm(100)[id] + rnorm(800, sd = 0.3)
    data <- data.frame(id, x = draw_clustered(), z = draw_clustered())
    data$y <- ifelse(data$x + data$z + 2 * draw_clustered() > 2.5, "bad", "ok")
    c(compute_p_value(data, group = "id"), compute_p_value(data))
  }))
  expect_lte(mean(p_values[1, ] < 0.05), 0.09)
  expect_gt(mean(p_values[2, ] < 0.05), 0.25)
})

test_that("assess_rule() of a list matches assess_rule() of each rule", {
  rules$custom <- seeded(fit_balanced(y ~ ., training_data, new_glm_learner()))
  result <- assess_rule(rules, test_data)
  for (name in names(rules)) {
    expect_equal(
      tidy(result[result$learner == name, ])[-1],
      tidy(assess_rule(rules[[name]], test_data)),
      info = name
    )
  }
  same <- assess_rule(list(a = rules$old, b = rules$old), test_data)
  expect_equal(compare_learners(same)$p_value, rep(1, 9))
  by_segment <- compare_test_rules(test_data, "auc", by = "g")
  expect_equal(
    tidy(by_segment[by_segment$g == "b", ])[-2],
    tidy(compare_test_rules(test_data[test_data$g == "b", ], "auc"))
  )
})

test_that("compare_learners() matches multiclass rules' classes by label", {
  data <- seeded(generate_three_classes(1500))
  reversed <- transform(data, y = factor(y, rev(levels(y))))
  multiclass_rules <- list(
    a = fit_balanced(y ~ a, data, "logit"),
    again = fit_balanced(y ~ a, reversed, "logit"),
    both = fit_balanced(y ~ a + b, reversed, "logit")
  )
  result <- compare_learners(assess_rule(
    lapply(multiclass_rules, drop_row_sketch),
    data,
    c("auc", "error")
  ))
  expect_near(result$difference[result$learner == "again"], 0, 1e-6)
  gains <- result[result$learner == "both" & result$metric == "auc", ]
  expect_gt(min(gains$lower[gains$class %in% c("macro", "lost")]), 0)
})

test_that("assess_rule() and compare_learners() reject incomparable rules", {
  other <- fit_balanced(g == "a" ~ x, training_data, "logit")
  flipped <- fit_balanced(y ~ x, training_data, "logit", positive = "ok")
  assess_with <- function(rule) assess_rule(c(rules, list(b = rule)), test_data)
  expect_input_error(assess_with(other), "same outcome")
  expect_input_error(assess_with(flipped), "same outcome")
  expect_input_error(assess_rule(unname(rules), test_data), "name for each")
  expect_input_error(assess_rule(list(a = 1), test_data), "`rule`")
  expect_input_error(assess_rule(rules, test_data[-2]), '"z"')
  expect_input_error(
    compare_learners(assess_rule(rules$old, test_data)),
    "named list"
  )
})

test_that("assess() tests a list of formulas on the same splits", {
  formulas <- list(one = y ~ x, all = y ~ .)
  training_data$w <- seeded(runif(1500))
  assess_holdout <- function(formula, ...) {
    seeded(assess(
      formula,
      training_data,
      ...,
      estimator = "holdout",
      weights = "w"
    ))
  }
  result <- assess_holdout(formulas, "cart")
  for (name in names(formulas)) {
    single_result <- assess_holdout(formulas[[name]], "cart")
    expect_equal(
      tidy(result[result$learner == name, ])[-1],
      tidy(single_result)[-1],
      info = name
    )
  }
  expect_equal(
    tidy(curve_calibration(result[2, ]))[-1],
    tidy(curve_calibration(single_result))[-1]
  )
  expect_identical(
    assess_holdout(formulas, c("logit", "cart"))$learner,
    c("one: logit", "one: cart", "all: logit", "all: cart")
  )
  gain <- compare_learners(seeded(assess(formulas, training_data, "logit")))
  expect_gt(gain$lower, 0)
  expect_input_error(
    assess(list(a = y ~ x, b = g ~ x), training_data),
    "same response"
  )
  expect_input_error(assess(list(y ~ x, y ~ z), training_data), "name for each")
})
