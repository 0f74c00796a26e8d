training_data <- generate_risk_data(2000)
# Relative to `training_data`, the prevalence is lower and the effects are
# weaker.
generate_drifted_data <- function(row_count, seed) {
  data <- generate_risk_data(row_count, seed)
  log_odds <- 0.6 * (1.5 * data$x + 0.7 * data$z) - 3
  replace(data, "y", ifelse(draw_binary_outcome(log_odds) == 1, "bad", "ok"))
}
recent_data <- generate_drifted_data(4000, 2)
compute_rule_log_odds <- function(rule, data = recent_data) {
  qlogis(predict(rule, data))
}
assess_calibration <- function(rule, data = recent_data, ...) {
  assess_rule(rule, data, c("oe_ratio", "calibration_slope"), ...)$estimate
}

learners <- list(logit = "logit", blend = "blend", custom = new_glm_learner())
for (name in names(learners)) {
  test_that(paste("recalibrate() matches glm() on the log-odds:", name), {
    recent_data$w <- seeded(runif(4000, 0.5, 2))
    rule <- seeded(fit_balanced(y ~ x + z + g, training_data, learners[[name]]))
    updated <- recalibrate(rule, recent_data, weights = "w")
    glm_fit <- glm(
      y == "bad" ~ compute_rule_log_odds(rule),
      quasibinomial,
      recent_data,
      w
    )
    expect_near(compute_rule_log_odds(updated), predict(glm_fit), 1e-5)
    expect_length(
      updated$calibrator$knots,
      max(2, length(rule$calibrator$knots))
    )
    expect_output(print(updated), "Recalibrated on 4,000 rows")

    rate <- weighted.mean(recent_data$y == "bad", recent_data$w)
    is_flagged <- predict(updated, recent_data, "class") == "bad"
    expect_identical(is_flagged, predict(updated, recent_data) > rate)
    threshold <- choose_threshold(updated, capacity = 0.1)
    expect_near(
      weighted.mean(predict(updated, recent_data) > threshold, recent_data$w),
      0.1,
      0.003
    )
  })
}

test_that("recalibrate() fits no slope to few events, and no negative slope", {
  rule <- fit_balanced(y ~ x + z, training_data, "logit")
  small_data <- recent_data[1:300, ]
  updated <- recalibrate(rule, small_data)
  expect_near(
    sd(compute_rule_log_odds(updated) - compute_rule_log_odds(rule)),
    0,
    1e-9
  )
  expect_equal(mean(predict(updated, small_data)), mean(small_data$y == "bad"))
  reversed <- transform(recent_data, x = -x, z = -z)
  expect_warning(
    flat_rule <- recalibrate(rule, reversed),
    "no better than chance"
  )
  expect_identical(
    order(predict(flat_rule, recent_data)),
    order(predict(rule, recent_data))
  )
})

test_that("recalibrate() to a `prevalence` updates risks and thresholds", {
  rule <- fit_balanced(y ~ x + z + g, training_data, "logit")
  updated <- recalibrate(rule, prevalence = 0.02)
  test_data <- generate_risk_data(20000, 3)
  expect_near(assess_calibration(updated, test_data, prevalence = 0.02), 1, 0.1)
  threshold <- choose_threshold(updated, capacity = 0.1)
  result <- assess_rule(
    updated,
    test_data,
    c("flagged", "recall"),
    threshold = threshold,
    prevalence = 0.02
  )
  expect_near(result$estimate[[1]], 0.1, 0.015)
  expect_near(result$estimate[[2]], tidy(threshold)$recall, 0.06)

  unlabelled_rule <- recalibrate(
    rule,
    recent_data[names(recent_data) != "y"],
    0.02
  )
  expect_equal(mean(predict(unlabelled_rule, recent_data)), 0.02)
  reweighted_rule <- recalibrate(rule, recent_data, 0.02)
  expect_near(assess_calibration(reweighted_rule, prevalence = 0.02), 1, 1e-5)
})

test_that("recalibrate() updates coef(), print() and reasons()", {
  rule <- fit_balanced(y ~ x + z + g, training_data, "logit")
  updated <- recalibrate(recalibrate(rule, prevalence = 0.3), recent_data)
  expected <- model.matrix(~ x + z + g, recent_data) %*% coef(updated)
  expect_near(expected, compute_rule_log_odds(updated), 1e-9)
  expect_output(print(updated), sprintf("%.7g +\\* x", coef(updated)[["x"]]))
  expect_input_error(confint(updated), "recalibrated")
  expect_identical(nrow(updated$recalibrations), 2L)

  blend <- seeded(fit_balanced(y ~ x + z, training_data))
  updated <- recalibrate(blend, recent_data)
  expect_equal(
    reasons(updated, recent_data[1:5, ])$contribution,
    reasons(blend, recent_data[1:5, ])$contribution *
      updated$recalibrations$slope
  )
})

test_that("recalibrate() keeps the coefficient of an offset at 1", {
  add_exposure <- function(data) cbind(data, years = exp(data$z))
  rule <- fit_balanced(
    y ~ x + offset(log(years)),
    add_exposure(training_data),
    "logit"
  )
  recent_data <- add_exposure(recent_data)
  updated <- recalibrate(rule, recent_data)
  refitted <- glm(y == "bad" ~ x + offset(log(years)), binomial, recent_data)
  expect_near(
    compute_rule_log_odds(updated, recent_data),
    predict(refitted),
    1e-5
  )
})

test_that("recalibrate() keeps a scorecard's bin points and valid scale", {
  scorecard <- seeded(fit_balanced(y ~ x + z, training_data, "scorecard"))
  compute_scale_log_odds <- function(rule, doubling) {
    totals <- predict(rule, recent_data, "points")
    (600 - totals) / doubling * log(2) - log(50)
  }
  shifted <- recalibrate(scorecard, prevalence = 0.03)
  expect_near(
    compute_rule_log_odds(shifted),
    compute_scale_log_odds(shifted, 20),
    1e-9
  )
  expect_gt(tidy(shifted)$points[[1]], tidy(scorecard)$points[[1]])

  rescaled <- recalibrate(shifted, recent_data)
  printed <- paste(capture.output(print(rescaled)), collapse = " ")
  doubling <- as.double(sub(".*and ([0-9.]+) more.*", "\\1", printed))
  expect_near(
    compute_rule_log_odds(rescaled),
    compute_scale_log_odds(rescaled, doubling),
    1e-4
  )
  expect_identical(tidy(rescaled)[-1, ], tidy(scorecard)[-1, ])
  expect_near(assess_calibration(rescaled), 1, 0.02)
})

test_that("recalibrate() changes the risks of a tree's pure leaves", {
  separable_data <- transform(training_data, y = ifelse(x > 1, "bad", "ok"))
  tree <- fit_balanced(y ~ x, separable_data, "cart", "none")
  updated <- recalibrate(tree, recent_data)
  rates <- ave(recent_data$y == "bad", predict(tree, recent_data))
  expect_near(predict(updated, recent_data), rates, 1e-6)
})

test_that("recalibrate() matches glm() on counts, and rejects invalid input", {
  count_data <- data.frame(x = 1:4, bad = c(20, 40, 80, 120), ok = 400)
  rule <- fit_balanced(cbind(bad, ok) ~ x, count_data, "logit")
  count_data$bad <- c(30, 35, 50, 60)
  refitted <- glm(cbind(bad, ok) ~ x, binomial, count_data)
  expect_near(coef(recalibrate(rule, count_data)), coef(refitted), 1e-6)

  expect_input_error(recalibrate(rule), "`newdata` and `prevalence`")
  expect_input_error(recalibrate(rule, count_data[1]), "lacks the response")
  expect_input_error(recalibrate(rule, prevalence = 2), "`prevalence`")
  expect_input_error(
    recalibrate(rule, transform(count_data, bad = 0)),
    "every class"
  )
  multiclass_rule <- fit_balanced(
    y ~ .,
    seeded(generate_three_classes(300)),
    "logit"
  )
  expect_input_error(
    recalibrate(multiclass_rule, prevalence = 0.1),
    "two classes, not 3"
  )
})

test_engines(
  "recalibrate() and augment() on a lazy table match a data frame",
  engines = c("sqlite", "duckdb"),
  function(as_lazy, engine) {
    lazy_table <- as_lazy(recent_data)
    for (learner in c("logit", "cart", "scorecard")) {
      rule <- seeded(fit_balanced(y ~ x + z, training_data, learner, "none"))
      updated <- suppressMessages(recalibrate(rule, lazy_table))
      expect_equal(
        compute_rule_log_odds(updated),
        compute_rule_log_odds(recalibrate(rule, recent_data)),
        info = learner
      )
      scored <- dplyr::collect(augment(updated, lazy_table))
      expect_equal(scored$.risk, predict(updated, scored), info = learner)
    }
  }
)

test_that("recalibrate() rejects `weights` without `newdata`", {
  rule <- fit_balanced(y ~ x, generate_risk_data(300), "logit")
  expect_input_error(
    recalibrate(rule, prevalence = 0.1, weights = "w"),
    "newdata"
  )
})
