test_that("assess_rule() intervals match Wilson, t, Wald and DeLong", {
  rule <- seeded(fit_balanced(
    y ~ .,
    generate_gaussians(1000, 0.1),
    "logit",
    "rose"
  ))
  newdata <- generate_gaussians(5000, 0.1)
  risks <- predict(rule, newdata)
  result <- assess_rule(rule, newdata)
  expect_named(result, c("metric", "estimate", "lower", "upper"))
  expect_equal(
    result$estimate,
    unname(measure(newdata$y, risks, result$metric, 0.1))
  )
  get_bounds <- function(metric) {
    unlist(result[result$metric == metric, c("lower", "upper")])
  }

  is_positive <- newdata$y == "positive"
  compute_wilson_interval <- function(x) {
    prop.test(sum(x), length(x), correct = FALSE)$conf.int
  }
  expect_near(
    get_bounds("recall"),
    compute_wilson_interval(risks[is_positive] > 0.1),
    0.003
  )
  expect_near(
    get_bounds("precision"),
    compute_wilson_interval(is_positive[risks > 0.1]),
    0.003
  )
  expect_near(
    get_bounds("brier"),
    t.test((risks - is_positive)^2)$conf.int,
    0.0002
  )
  log_odds <- qlogis(risks)
  expect_near(
    get_bounds("calibration_slope"),
    confint.default(glm(is_positive ~ log_odds, binomial))[2, ],
    0.02
  )
  expect_near(
    get_bounds("calibration_intercept"),
    confint.default(glm(is_positive ~ offset(log_odds), binomial)),
    0.01
  )
  # DeLong's standard error, from the placement values.
  placements <- list(
    ecdf(risks[!is_positive])(risks[is_positive]),
    ecdf(risks[is_positive])(risks[!is_positive])
  )
  standard_error <- sqrt(sum(sapply(placements, function(x) {
    var(x) / length(x)
  })))
  expect_near(diff(get_bounds("auc")) / (2 * 1.96 * standard_error), 1, 0.06)
})

test_that("assess_rule() applies thresholds, weights and groups", {
  data <- seeded(transform(generate_gaussians(400, 0.2), id = 1:400, w = 1))
  rule <- fit_balanced(
    y ~ .,
    data,
    group = "id",
    weights = "w",
    learner = "logit",
    sampler = "rose"
  )
  rule <- drop_row_sketch(rule)
  expected <- assess_rule(rule, data)
  expect_equal(
    tidy(assess_rule(rule, data[rep(1:400, 3), ])),
    tidy(expected),
    tolerance = 1e-3
  )
  data$w <- ifelse(data$y == "negative", 10, 1)
  expect_equal(
    assess_rule(rule, data, "precision")$estimate,
    assess_rule(rule, data[1:3], "precision", prevalence = 1 / 41)$estimate
  )
  compute_recall <- function(...) {
    assess_rule(rule, data[1:3], "recall", ...)$estimate
  }
  expect_equal(
    compute_recall(threshold = 0.5),
    mean(predict(rule, data)[data$w == 1] > 0.5)
  )
  expect_equal(
    compute_recall(capacity = 0.1),
    measure(data$y, predict(rule, data), "recall", capacity = 0.1)[[1]]
  )
  expect_input_error(compute_recall(capacity = 1.5), "`capacity`")
  expect_input_error(assess_rule(rule, data[1:2]), "lacks the response")
  expect_input_error(assess_rule(rule, data[data$w == 1, ]), "every class")
  expect_input_error(assess_rule(data, data), "`rule`")
})

test_that("curves of assess_rule() equal those of its labels and risks", {
  rule <- fit_balanced(y ~ x + z, generate_risk_data(1500), "logit")
  newdata <- generate_risk_data(1000, seed = 2)
  newdata$y[[3]] <- NA
  newdata$w <- seeded(runif(1000))
  result <- suppressMessages(assess_rule(rule, newdata, weights = "w"))
  risks <- predict(rule, newdata)
  call_with_vectors <- function(fun, ...) {
    suppressMessages(fun(newdata$y, risks, weights = newdata$w, ...))
  }
  curve_types <- c("roc", "pr", "cost", "gain", "benefit", "calibration")
  for (name in c(paste0("curve_", curve_types), "choose_threshold")) {
    fun <- get(name)
    expect_equal(tidy(fun(result)), tidy(call_with_vectors(fun)), info = name)
  }
  expect_equal(
    tidy(curve_gain(result, value = exp(newdata$noise))),
    tidy(call_with_vectors(curve_gain, value = exp(newdata$noise)))
  )
  expect_input_error(curve_gain(result, value = 1:3), "1000 rows")
  counts <- xtabs(w ~ y + predict(rule, newdata, "class"), newdata)
  expect_equal(confusion(result)["bad", "ok"], counts["bad", "ok"])
})

test_that("assess_rule() matches reference values for clinical metrics", {
  rule <- fit_balanced(y ~ x + z, generate_risk_data(1500), "logit")
  newdata <- generate_risk_data(4000, seed = 2)
  is_positive <- newdata$y == "bad"
  flagged <- predict(rule, newdata, "class") == "bad"
  risks <- predict(rule, newdata)
  metrics <- c("sensitivity", "npv", "flagged", "oe_ratio")
  result <- assess_rule(rule, newdata, metrics)
  indicators <- list(flagged[is_positive], !is_positive[!flagged], flagged)
  expect_equal(
    result$estimate,
    c(sapply(indicators, mean), sum(is_positive) / sum(risks))
  )
  compute_wilson_interval <- function(x) {
    prop.test(sum(x), length(x), correct = FALSE)$conf.int
  }
  expect_near(
    rbind(result$lower, result$upper)[, 1:3],
    sapply(indicators, compute_wilson_interval),
    0.003
  )
  ratios <- seeded(replicate(1000, {
    row_indices <- sample(4000, replace = TRUE)
    sum(is_positive[row_indices]) / sum(risks[row_indices])
  }))
  bounds <- c(result$lower[[4]], result$upper[[4]])
  expect_near(bounds, quantile(ratios, c(0.025, 0.975)), 0.015)
})

test_that("a list of rules must compute the same response values", {
  data <- seeded(data.frame(x = rnorm(600), noise = rnorm(600)))
  data$loss <- data$x + data$noise
  fit_rule <- function(limit) {
    fit_balanced(I(loss > limit) ~ x, data[1:300, ], "logit")
  }
  newdata <- data[301:600, ]
  rules <- list(first = fit_rule(1), second = fit_rule(1))
  expect_equal(nrow(assess_rule(rules, newdata, "auc")), 2)
  rules$third <- fit_rule(1.5)
  expect_input_error(assess_rule(rules, newdata, "auc"), "same outcome")
})
