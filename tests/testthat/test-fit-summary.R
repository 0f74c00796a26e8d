learners <- list(
  logit = "logit",
  cart = "cart",
  blend = "blend",
  custom = new_glm_learner()
)
for (name in names(learners)) {
  test_that(paste("summary() reports data, method and accuracy for", name), {
    data <- seeded(generate_gaussians(500, 0.1))
    rule_summary <- summary(fit_balanced(y ~ ., data, learners[[name]], "rose"))
    expect_output(
      print(rule_summary),
      "50 of 500 rows.*Sampler.*AUC 0.[6-9].*Out of fold.*default"
    )
    expect_between(rule_summary$cuts$recall[[1]], 0.5, 1)
  })
}

test_that("summary() reports the period, predictors, events and version", {
  data <- seeded(cbind(generate_risk_data(400), matrix(rnorm(400 * 12), 400)))
  data$day <- as.Date("2024-01-01") + 0:399
  scorecard <- learner_scorecard(monotone = c(x = 1))
  output <- capture_output(
    print(summary(fit_balanced(y ~ ., data, scorecard, time = "day"))),
    width = 200
  )
  expect_match(output, "Period: 2024-01-01 to 2025-02-03")
  expect_match(output, "Predictors \\(16\\): x, z, noise, g, 1, .*11, 12\n")
  expect_match(output, paste(sum(data$y == "bad"), "for 17"))
  expect_match(output, "never falls with x.*calibration slope.*later rows")
  expect_match(
    output,
    paste("rosebud", packageVersion("rosebud")),
    fixed = TRUE
  )
})

test_that("summary() warns of under 10 events per parameter for a logit only", {
  data <- seeded(generate_gaussians(300, 0.1, noise = 8))
  has_warning <- function(formula, learner) {
    rule_summary <- summary(fit_balanced(formula, data, learner))
    any(startsWith(rule_summary$description$Data, "Warning: too few events"))
  }
  expect_true(has_warning(y ~ ., "logit"))
  expect_false(has_warning(y ~ x1, "logit"))
  for (learner in c("blend", "ridge", "cart", "scorecard")) {
    expect_false(has_warning(y ~ ., learner), info = learner)
  }
})

test_that("glance() gives held-out metrics within 20% of those on new rows", {
  generate_noisy_data <- function(row_count, seed) {
    cbind(
      generate_risk_data(row_count, seed),
      matrix(rnorm(row_count * 40), row_count)
    )
  }
  training_data <- generate_noisy_data(600, 1)
  rule <- fit_balanced(y ~ ., training_data, "logit")
  glanced <- glance(rule)
  expect_equal(
    unlist(glanced[c("nobs", "events", "predictors", "parameters")]),
    c(
      nobs = 600,
      events = sum(training_data$y == "bad"),
      predictors = 44,
      parameters = 45
    )
  )
  test_data <- generate_noisy_data(10000, 2)
  metrics <- c("auc", "brier", "calibration_slope")
  expected <- assess_rule(rule, test_data, metrics)$estimate
  expect_lt(glanced$calibration_slope, 0.75)
  expect_near(unlist(glanced[metrics]) / expected, 1, 0.2)

  updated <- glance(recalibrate(rule, test_data))
  expect_identical(updated$auc, glanced$auc)
  expect_identical(updated$calibration_slope, NA_real_)
  multiclass_rule <- fit_balanced(
    y ~ .,
    seeded(generate_three_classes(500)),
    "logit"
  )
  aucs <- vapply(
    multiclass_rule$rules,
    function(class_rule) glance(class_rule)$auc,
    0
  )
  expect_equal(glance(multiclass_rule)$auc, mean(aucs))
})

test_that("summary() keeps the decisions about the input", {
  data <- transform(generate_risk_data(200), customer = paste0("C", 1:200))
  rule <- suppressMessages(fit_balanced(y ~ ., data, "logit"))
  expect_output(print(summary(rule)), "customer")
})
