# Seeded results of whole rules and assessments. Fused multiply-adds can break a
# tie between two splits or knots differently, so unlike test-pins.R these do
# not run in `make arithmetic`.

# An R learner whose scores, unlike glm()'s, do not depend on the BLAS.
new_centroid_learner <- function() {
  learner(
    function(formula, data) {
      is_positive <- as.integer(data[[all.vars(formula)[[1]]]]) == 2
      columns <- data[c("x", "z")]
      colMeans(columns[is_positive, ]) - colMeans(columns[!is_positive, ])
    },
    function(model, newdata) model[["x"]] * newdata$x + model[["z"]] * newdata$z
  )
}

list_pinned_learners <- function() {
  list(
    blend = "blend",
    ridge = "ridge",
    forest = "forest",
    boost = "boost",
    scorecard = "scorecard",
    select = learner_select(c("logit", "cart"))
  )
}

# Rows with a group, a time, weights, an exposure and three classes.
generate_role_data <- function(row_count = 600) {
  data <- generate_risk_data(row_count)
  index <- seq_len(row_count)
  data$site <- index %% 40
  data$day <- as.Date("2021-01-01") + index %/% 4
  data$w <- 1 + index %% 3 / 2
  data$exposure <- 1 + index %% 5
  data$grade <- cut(data$z + data$noise, c(-Inf, -1.5, 1, Inf), letters[1:3])
  data
}

test_that("seeded risks of the ensembles and the scorecard are pinned", {
  data <- generate_role_data()
  pin_risks <- function(sampler) {
    print_pins(sapply(list_pinned_learners(), function(learner) {
      rule <- seeded(fit_balanced(y ~ x + z + g, data, learner, sampler))
      compute_fingerprint(predict(rule, data))
    }))
  }
  expect_snapshot(pin_risks(NULL))
  expect_snapshot(pin_risks("under"))
})

test_that("seeded risks and thresholds under each role are pinned", {
  data <- generate_role_data()
  roles <- list(
    none = list(y ~ x + z + g),
    group = list(y ~ x + z + g, group = "site"),
    time = list(y ~ x + z + g, time = "day"),
    weights = list(y ~ x + z + g, weights = "w"),
    prevalence = list(y ~ x + z + g, prevalence = 0.02),
    offset = list(y ~ x + z + offset(log(exposure))),
    terms = list(y ~ poly(x, 2) + z * g)
  )
  pin_rules <- function(learner, sampler) {
    print_pins(sapply(roles, function(role) {
      arguments <- list(data = data, learner = learner, sampler = sampler)
      rule <- seeded(do.call(fit_balanced, c(role, arguments)))
      threshold <- tidy(choose_threshold(rule, capacity = 0.1))
      paste(
        compute_fingerprint(predict(rule, data)),
        "|",
        compute_fingerprint(threshold)
      )
    }))
  }
  expect_snapshot(pin_rules("logit", "over"))
  expect_snapshot(pin_rules("ridge", NULL))
  expect_snapshot(pin_rules(new_centroid_learner(), "under"))
})

test_that("seeded assessments and their intervals are pinned", {
  data <- generate_role_data()
  metrics <- c("auc", "pr_auc", "brier", "calibration_slope", "recall", "mcc")
  pin_assessment <- function(formula, estimator, ...) {
    result <- seeded(assess(
      formula,
      data,
      list("logit", "cart", "ridge", centroid = new_centroid_learner()),
      estimator = estimator,
      metric = metrics,
      ...
    ))
    values <- as.data.frame(result)[c("estimate", "lower", "upper")]
    print_pins(sapply(split(values, result$learner), compute_fingerprint))
  }
  folds <- estimator_cv(3, 2)
  expect_snapshot({
    pin_assessment(y ~ x + z + g, folds)
    pin_assessment(y ~ x + z + g, estimator_boot(4))
    pin_assessment(y ~ x + z + g, folds, group = "site", weights = "w")
    pin_assessment(y ~ x + z + g, estimator_time(2), time = "day")
    pin_assessment(y ~ x + z, folds, by = "g", capacity = 0.1)
    pin_assessment(grade ~ x + z, folds)
  })
  rule <- seeded(fit_balanced(y ~ x + z + g, data, "logit", "rose"))
  expect_snapshot(assess_rule(rule, generate_risk_data(600, seed = 2)))
})

test_that("seeded reasons and importances are pinned", {
  data <- generate_role_data()
  learners <- c("blend", "scorecard", "logit", "cart")
  expect_snapshot(print_pins(sapply(learners, function(learner) {
    rule <- seeded(fit_balanced(y ~ x + z + g, data, learner))
    importance <- seeded(variable_importance(
      rule,
      generate_risk_data(300, seed = 2)
    ))
    paste(
      compute_fingerprint(Filter(is.double, tidy(reasons(rule, data[1:20, ])))),
      "|",
      compute_fingerprint(Filter(is.double, tidy(importance)))
    )
  })))
})
