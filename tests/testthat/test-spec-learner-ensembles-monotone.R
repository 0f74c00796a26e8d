# Monotone constraints, in src/core/learn/ensemble/.

new_monotone_learners <- function(monotone) {
  list(
    learner_ridge(monotone = monotone),
    learner_forest(30, monotone = monotone),
    learner_boost(folds = 2, monotone = monotone),
    learner_blend(3, monotone)
  )
}

# The risk is non-monotone in the predictors. They are correlated, with
# predictive ratios and category medians, so every derived feature type is a
# candidate.
generate_nonmonotone_data <- function(n) {
  shop <- sample(25, n, TRUE)
  debt <- rlnorm(n, shop / 10, 0.5)
  income <- debt * rlnorm(n, 0, 0.6)
  grade <- sample(5, n, TRUE)
  link <- 2 *
    sin(3 * log(debt / income)) +
    sin(4 * (log(debt) - shop / 10)) * (grade - 3) +
    0.3 * log(income) -
    2.5
  data.frame(
    debt = replace(debt, sample(n, n / 20), NA),
    income,
    free = replace(income * rlnorm(n, 0, 0.3), sample(n, n / 20), NA),
    grade = ordered(grade),
    shop = factor(shop),
    y = runif(n) < plogis(link)
  )
}

# For each row of `newdata`, the minimum of `direction` times the change in risk
# as the column `name` increases.
compute_min_risk_steps <- function(rule, newdata, name, direction) {
  column <- newdata[[name]]
  grid <- if (is.factor(column)) {
    ordered(levels(column))
  } else {
    c(-Inf, 0, exp(seq(-2, 5, length.out = 150)), Inf)
  }
  newdata <- newdata[rep(seq_len(nrow(newdata)), each = length(grid)), ]
  newdata[[name]] <- rep_len(grid, nrow(newdata))
  risks <- suppressWarnings(predict(rule, newdata), classes = "rosebud_unseen")
  apply(direction * diff(matrix(risks, length(grid))), 2, min)
}

test_that("`monotone` makes every row's risk monotone in the variable", {
  data <- seeded(generate_nonmonotone_data(2000))
  # Independently shuffled columns give rows outside the training distribution.
  newdata <- as.data.frame(lapply(data, sample, 40))
  unconstrained <- fit_balanced(y ~ ., data, learner_blend(3), "none")
  expect_true(all(
    compute_min_risk_steps(unconstrained, newdata, "debt", 1) < 0
  ))

  data$w <- runif(2000, 1, 5)
  data$day <- sample(50, 2000, TRUE)
  cases <- list(
    list(c(debt = 1, income = -1, grade = 1), sampler = "none"),
    list(c(debt = -1, income = -1), sampler = "rose", weights = "w"),
    list(c(income = 1), sampler = "none", positive = FALSE, time = "day"),
    list(c(debt = 1, grade = -1), sampler = "under", group = "day", bags = 2)
  )
  for (case_index in seq_along(cases)) {
    case <- cases[[case_index]]
    monotone <- case[[1]]
    for (learner in new_monotone_learners(monotone)) {
      formula <- y ~ debt + income + free + grade + shop
      rule <- do.call(fit_balanced, c(list(formula, data, learner), case[-1]))
      for (name in names(monotone)) {
        expect_gte(
          min(compute_min_risk_steps(rule, newdata, name, monotone[[name]])),
          0,
          label = describe_loop_case(case_index, learner, name)
        )
      }
    }
  }
})

test_that("correct `monotone` constraints lower the AUC by under 0.005", {
  generate_data <- function(n) {
    data <- data.frame(a = rnorm(n), b = rnorm(n), c = rnorm(n))
    link <- with(data, 2 * (a > 1) * (c > 0) + pmax(a, 0) - b + c^2 / 2 - 4.5)
    transform(data, y = runif(n) < plogis(link))
  }
  train <- seeded(generate_data(2500))
  test <- generate_data(5000)
  auc <- function(learner, positive) {
    rule <- fit_balanced(y ~ ., train, learner, "none", positive = positive)
    measure(test$y, predict(rule, test), positive = positive)[[1]]
  }
  unconstrained_aucs <- vapply(new_monotone_learners(NULL), auc, 0, TRUE)
  for (sign in c(1, -1)) {
    learners <- new_monotone_learners(sign * c(a = 1, b = -1))
    expect_gt(
      min(vapply(learners, auc, 0, sign > 0) - unconstrained_aucs),
      -0.005,
      label = describe_loop_case(sign)
    )
  }
})

test_that("learner_ridge() sets a slope that violates `monotone` to 0", {
  data <- seeded(data.frame(a = rnorm(1500), c = rnorm(1500)))
  data$b <- data$a + rnorm(1500)
  data$y <- runif(1500) < plogis(2 * data$a - data$b + data$c - 3)
  slopes <- function(formula, ...) {
    coef(fit_balanced(formula, data, learner_ridge(1, 1, ...), "none"))
  }
  constrained <- slopes(y ~ a + c + b, c(a = 1, b = 1))
  expect_identical(constrained[["b"]], 0)
  expect_near(constrained[1:3], slopes(y ~ a + c), 1e-4)
})

test_that("fit_balanced() names an invalid `monotone` variable", {
  data <- seeded(generate_nonmonotone_data(300))
  fit <- function(formula, ...) {
    fit_balanced(formula, data, learner_blend(monotone = c(...)))
  }
  expect_input_error(fit(y ~ ., age = 1), "age")
  expect_input_error(fit(y ~ ., shop = 1), "shop")
  expect_input_error(fit(y ~ income + sin(income), income = 1), "sin\\(income")
  expect_input_error(fit(grade ~ income, income = 1), "two classes")
})
