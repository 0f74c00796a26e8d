test_that("assess() of glm and rpart matches the logit and CART", {
  skip_if_not_installed("rpart")
  data <- seeded(generate_gaussians(800, 0.1))
  learners <- list(
    "logit",
    glm = new_glm_learner(),
    "cart",
    rpart = new_rpart_learner()
  )
  result <- assess(y ~ ., data, learners, "rose", estimator_cv(4, 1), bags = 1)
  expect_identical(result$learner, c("logit", "glm", "cart", "rpart"))
  expect_equal(result$estimate[[1]], result$estimate[[2]])
  expect_near(result$estimate[[3]], result$estimate[[4]], 0.01)
})

test_that("an R learner gets the formula's columns, and no test labels", {
  recorded <- new.env()
  data <- seeded(generate_mixed_data())
  assess(y ~ . - id, data, new_spy_learner(recorded), estimator = "holdout") |>
    expect_input_error("missing values for")
  expect_named(recorded$train[[1]], names(data)[-1])
  expect_named(recorded$test[[1]], names(data)[2:10])
  expect_identical(levels(recorded$train[[1]]$y), c("ok", "fraud"))
  typed_columns <- c("day", "time", "wait", "flag", "grade", "count")
  expect_identical(recorded$test[[1]][0, typed_columns], data[0, typed_columns])
})

test_that("an R learner scores an unseen category as the most frequent", {
  data <- seeded(generate_gaussians(200, 0.2))
  data$g <- c("once", sample(c("a", "b"), 199, TRUE, c(3, 1)))
  expect_gt(assess(y ~ ., data, new_glm_learner(), "under")$estimate, 0.7)
  rule <- fit_balanced(y ~ ., data, new_glm_learner())
  new_data <- data.frame(x1 = 0, x2 = 0, g = c("a", "new"))
  expect_warning(risks <- predict(rule, new_data), class = "rosebud_unseen")
  expect_identical(risks[[1]], risks[[2]])
})

test_that("assess() reports an R learner's error or invalid prediction", {
  expect_learner_error <- function(
    predict,
    pattern,
    fit = function(formula, data) NULL
  ) {
    expect_input_error(
      assess(y ~ x, make_small_data(), learner(fit, predict)),
      pattern
    )
  }
  expect_learner_error(function(model, newdata) 1, "5 rows.*length 1")
  expect_learner_error(
    function(model, newdata) factor(newdata$x),
    "type factor"
  )
  expect_learner_error(
    function(model, newdata) cbind(newdata$x, 1),
    "2 columns"
  )
  expect_learner_error(
    function(model, newdata) stop("{broken}"),
    "`predict` failed"
  )
  expect_learner_error(identity, "out of order", function(formula, data) {
    stop("out of order")
  })
})

test_that("an R learner gets the weights, or rows resampled by weight", {
  data <- data.frame(row = 1:200, y = rep(0:1, each = 100), w = c(1, 9))
  recorded <- new.env()
  fit_balanced(y ~ row, data, new_spy_learner(recorded), "none", weights = "w")
  expect_near(mean(data$w[tail(recorded$train, 1)[[1]]$row] == 9), 0.9, 0.11)
  weights_learner <- learner(
    function(formula, data, weights) weights,
    function(model, newdata) newdata$row
  )
  rule <- fit_balanced(y ~ row, data, weights_learner, "none", weights = "w")
  expect_equal(rule$models[[1]]$fitted, data$w / 5)
})

test_that("rows_by_weight() repeats each index in proportion to its weight", {
  expect_identical(seeded(draw_systematic_indices(rep(0.1, 7))), 1:7)
  expect_identical(
    seeded(draw_systematic_indices(c(3, 0, 1, 0))),
    c(1L, 1L, 1L, 3L)
  )
})
