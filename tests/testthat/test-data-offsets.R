# Young drivers claim more, and hold their policies for less time.
generate_policies <- function(n) {
  data <- data.frame(age = runif(n, 18, 80), noise = rnorm(n))
  data$years <- rexp(n) * data$age / 50 + 0.01
  data$risk <- plogis(-1 - 0.04 * data$age + log(data$years))
  data$y <- rbinom(n, 1, data$risk)
  data
}
offset_formula <- y ~ age + noise + offset(log(years))

for (learner in c("logit", "ridge", "forest", "boost", "blend")) {
  test_that(paste("an offset has coefficient 1 and accurate risks:", learner), {
    data <- seeded(generate_policies(12000))
    newdata <- generate_policies(5000)
    rule <- fit_balanced(offset_formula, data, learner)
    log_odds <- qlogis(predict(rule, newdata))
    doubled <- qlogis(predict(rule, transform(newdata, years = 2 * years)))
    expect_near(doubled - log_odds, log(2), 1e-8)
    expect_lt(mean(abs(log_odds - qlogis(newdata$risk))), 0.3)
    expect_near(mean(plogis(log_odds)) / mean(newdata$risk), 1, 0.12)
    expect_near(rule$validation$auc, measure(data$y, data$risk), 0.025)
    threshold <- choose_threshold(rule, capacity = 0.1)
    expect_near(mean(plogis(log_odds) > threshold), 0.1, 0.02)
    expect_identical(augment(rule, newdata)$.risk, predict(rule, newdata))
    expect_identical(predict(rule, transform(newdata[1, ], years = 0)), 0)
  })
}

test_that("assess() applies an offset with samplers and role columns", {
  data <- seeded(generate_policies(8000))
  data <- cbind(data, id = sample(500, 8000, TRUE), t = 1:8000, w = 1:2)
  metrics <- c("auc", "calibration_slope", "calibration_intercept")
  learners <- list("logit", "ridge", learner_select(c("logit", "ridge")))
  for (roles in list(list(group = "id", weights = "w"), list(time = "t"))) {
    estimator <- if (is.null(roles$time)) {
      estimator_cv(3, 1)
    } else {
      estimator_time(2)
    }
    arguments <- list(
      offset_formula,
      data,
      learners,
      c("none", "under"),
      estimator
    )
    result <- do.call(assess, c(arguments, metric = list(metrics), roles))
    expected <- c(measure(data$y, data$risk), 1, 0)
    expect_near(
      (result$estimate - expected) / c(0.03, 0.2, 0.2),
      0,
      1,
      describe_loop_case(roles)
    )
  }
})

test_that("assess() gives glm() with an offset the built-in logit's AUC", {
  data <- seeded(generate_policies(3000))
  learners <- list("logit", new_glm_learner())
  result <- assess(offset_formula, data, learners, "none", estimator_cv(3, 1))
  expect_near(diff(result$estimate), 0, 0.002)
})

test_that("fit_balanced() rejects an unsupported or non-finite offset", {
  data <- seeded(generate_policies(500))
  expect_input_error(
    fit_balanced(offset_formula, data, "cart", "none"),
    "single tree"
  )
  expect_input_error(
    fit_balanced(offset_formula, data, "logit", "rose"),
    '"rose"'
  )
  expect_input_error(
    fit_balanced(offset_formula, transform(data, y = 1:4)),
    "two classes"
  )
  expect_input_error(
    fit_balanced(y ~ offset(log(years)), data),
    "no predictors"
  )
  rule <- fit_balanced(offset_formula, data, "logit")
  data$years[[1]] <- 0
  expect_input_error(fit_balanced(offset_formula, data), "infinite.*1 row")
  data$years[[1]] <- NA
  expect_input_error(suppressWarnings(predict(rule, data)), "offset.*missing")
})

test_that("a logit with an offset of any scale matches glm()", {
  data <- seeded(generate_policies(2000))
  for (scale in c(1e-30, 1e9, 1e30)) {
    data$exposure <- scale * data$years
    formula <- y ~ age + offset(log(exposure))
    rule <- fit_balanced(formula, data, "logit")
    expected <- glm(formula, binomial, data, epsilon = 1e-12)
    label <- paste("scale", scale)
    expect_equal(
      predict(rule, data),
      unname(fitted(expected)),
      tolerance = 1e-6,
      label = label
    )
    expect_equal(coef(rule), coef(expected), tolerance = 1e-6, label = label)
    expect_equal(
      confint(rule),
      confint.default(expected),
      tolerance = 1e-5,
      label = label
    )
  }
})

test_that("risks and intercepts follow a constant added to the offset", {
  data <- seeded(generate_policies(1500))
  # Binary fractions keep the sums exact, so that trees break ties alike.
  data$shift <- round(64 * log(data$years)) / 64
  learners <- list(
    ridge = "ridge",
    blend = "blend",
    scorecard = "scorecard",
    firth = learner_logit(firth = TRUE)
  )
  for (name in names(learners)) {
    fit_rule <- function(formula) {
      seeded(fit_balanced(formula, data, learners[[name]]))
    }
    expected <- fit_rule(y ~ age + offset(shift))
    rule <- fit_rule(y ~ age + offset(shift + 40))
    expect_equal(
      predict(rule, data),
      predict(expected, data),
      tolerance = 1e-6,
      label = name
    )
    if (name == "scorecard") {
      expect_output(print(rule), "offset, minus (39|40), is added")
    } else if (name != "blend") {
      expect_near(coef(expected) - coef(rule), c(40, 0), 1e-6)
    }
    if (name == "firth") {
      expect_near(c(confint(expected) - confint(rule)), c(40, 0, 40, 0), 0.01)
    }
  }
})

test_that("exports subtract the center of a large offset", {
  expect_formula_exports(
    y ~ shop + offset(x + 30),
    seeded(generate_export_data())
  )
})
