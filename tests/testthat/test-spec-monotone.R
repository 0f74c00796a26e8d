test_that("check_monotone() accepts only 1 and -1, with unique names", {
  expect_identical(check_monotone(c(a = 1L, b = -1L)), c(a = 1, b = -1))
  expect_null(check_monotone(numeric()))
  invalid_inputs <- list(
    1,
    c(a = 2),
    c(a = NA),
    c(a = "1"),
    c(a = 1, a = -1),
    c(a = 1, 1)
  )
  for (monotone in invalid_inputs) {
    case <- describe_loop_case(monotone)
    expect_input_error(check_monotone(monotone), "monotone", info = case)
  }
})

test_that("fit_balanced() names the variable of an invalid constraint", {
  data <- seeded(transform(generate_gaussians(200, 0.2), g = letters[1:4]))
  fit_formula <- function(formula, ...) {
    fit_balanced(formula, data, learner_scorecard(monotone = c(...)), "none")
  }
  expect_input_error(
    fit_formula(y ~ ., x9 = 1),
    "`x9`, which is not a predictor"
  )
  expect_input_error(
    fit_formula(y ~ ., g = 1),
    "`g`, whose values have no order"
  )
  expect_input_error(fit_formula(y ~ x1 + I(x1^2), x1 = 1), "enters the term")
  expect_input_error(fit_formula(y ~ scale(x1) + x2, x1 = 1), "enters the term")
  expect_input_error(fit_formula(g ~ x1, x1 = 1), "two classes")
})

test_that("describe_monotone() lists the variables of each direction", {
  expect_identical(
    describe_monotone(learner_scorecard(monotone = c(a = 1, b = -1, c = 1))),
    "Monotone: the risk never falls with a, c, and never rises with b"
  )
  expect_null(describe_monotone(learner_scorecard()))
})

test_that("an offset must satisfy the monotone constraints", {
  data <- seeded(data.frame(years = rexp(300) + 0.1, y = rbinom(300, 1, 0.2)))
  fit_rule <- function(offset, direction) {
    fit_balanced(
      as.formula(paste0("y ~ years + offset(", offset, ")")),
      data,
      learner_ridge(monotone = c(years = direction))
    )
  }
  expect_input_error(fit_rule("log(years)", -1), "other direction")
  expect_input_error(fit_rule("-2 * log(years)", 1), "other direction")
  expect_input_error(fit_rule("sin(years)", 1), "other direction")
  grid <- data.frame(years = 1:10)
  expect_gt(min(diff(predict(fit_rule("log(years / 12)", 1), grid))), 0)
  expect_lt(max(diff(predict(fit_rule("1 - log(years)", -1), grid))), 0)
})

test_that("a constraint applies to each formula that has its variable", {
  data <- seeded(data.frame(debt = rnorm(400), income = rnorm(400)))
  data$y <- data$debt + data$income > 1.5
  assess_formulas <- function(monotone) {
    assess(
      list(full = y ~ ., reduced = y ~ income),
      data,
      learner_ridge(monotone = monotone),
      estimator = estimator_cv(2, 1)
    )
  }
  expect_lt(max(assess_formulas(c(debt = -1))$estimate), 0.92)
  expect_input_error(assess_formulas(c(dept = 1)), "not a predictor")
})
