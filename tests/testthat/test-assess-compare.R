test_that("compare_samplers() computes the corrected resampled t-test", {
  data <- seeded(generate_gaussians(500, 0.06))
  result <- assess(
    y ~ .,
    data,
    "cart",
    c("none", "rose"),
    c("cv", "rose", "holdout")
  )
  comparison <- compare_samplers(result)
  expect_identical(comparison$estimator, c("cv", "holdout"))
  differences <- get_measurements(result)[[4]]$values -
    get_measurements(result)[[1]]$values
  error <- sd(differences) * sqrt(1 / 30 + 1 / 9)
  expect_equal(
    comparison$difference,
    result$estimate[c(4, 6)] - result$estimate[c(1, 3)]
  )
  expect_equal(
    comparison$upper,
    c(mean(differences) + qt(0.975, 29) * error, NA)
  )
  expect_equal(comparison$p_value[[1]], 2 * pt(-mean(differences) / error, 29))
  expect_output(print(comparison), "two or more splits")
  expect_equal(
    compare_samplers(assess(
      y ~ .,
      data,
      sampler = c("none", "none"),
      learner = "logit"
    ))$p_value,
    1
  )

  expect_input_error(compare_samplers(result, "over"), "`baseline`")
  expect_input_error(compare_samplers(data), "`assessment`")
  expect_input_error(
    compare_samplers(result[result$estimator == "rose", ]),
    "untouched"
  )
  other <- assess(y ~ ., data, "cart", c("none", "rose"))
  expect_input_error(
    compare_samplers(rbind(result[1, ], other[2, ])),
    "another one"
  )
})

test_that("compare_samplers() bounds the error when all folds agree", {
  # No positive is flagged, so every fold loses nearly the same AUC.
  data <- data.frame(x = 1:1000, y = 1:1000 %% 100 == 50)
  fixed_learner <- learner(
    function(formula, data) mean(data$y == "TRUE") > 0.4,
    function(model, newdata) model * (newdata$x %% 100 < 5)
  )
  comparison <- compare_samplers(seeded(assess(
    y ~ x,
    data,
    fixed_learner,
    c("none", "over")
  )))
  expect_near(comparison$difference, -0.025, 0.001)
  expect_gt(comparison$p_value, 0.5)
})

test_that("compare_learners() has null statistics of unit scale under boot", {
  new_column_learner <- function(name) {
    learner(function(formula, data) NULL, function(model, newdata) {
      newdata[[name]]
    })
  }
  learners <- list(a = new_column_learner("a"), b = new_column_learner("b"))
  set.seed(1)
  statistics <- replicate(60, {
    data <- data.frame(a = rnorm(300), b = rnorm(300))
    data$y <- draw_binary_outcome(0.7 * data$a + 0.7 * data$b - 2)
    test <- compare_learners(assess(
      y ~ .,
      data,
      learners,
      "none",
      estimator_boot(20)
    ))
    qnorm(test$p_value / 2)
  })
  expect_between(sqrt(mean(statistics^2)), 0.7, 1.15)
})

test_that("compare_learners() has 9 degrees of freedom for 10 grouped folds", {
  data <- cbind(generate_risk_data(600), id = 1:30)
  formulas <- list(x = y ~ x, z = y ~ z)
  result <- seeded(assess(formulas, data, "logit", group = "id"))
  test <- compare_learners(result)
  error <- (test$upper - test$difference) / qt(0.975, 9)
  expect_equal(test$p_value, 2 * pt(-abs(test$difference) / error, 9))
})
