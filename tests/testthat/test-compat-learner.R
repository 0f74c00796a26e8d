test_that("ROSE.eval() accepts fitting functions and wrappers as `learner`", {
  skip_if_not_installed("rpart")
  skip_if_not_installed("nnet")
  data <- seeded(generate_gaussians(200, 0.15))
  data$y <- relevel(data$y, "positive")
  get_second_column <- function(prediction) prediction[, 2]
  evaluate_in_function <- function(training_data, fit_function) {
    ROSE.eval(
      y ~ x1 + x2,
      training_data[-1, ],
      fit_function,
      extr.pred = get_second_column,
      method.assess = "BOOT",
      B = 3,
      trace = TRUE
    )
  }
  expect_output(
    boot <- evaluate_in_function(data, rpart::rpart),
    "Iteration: \n1, 2, 3"
  )
  expect_length(unique(boot$acc), 3)
  expect_between(boot$acc, 0.75, 1)
  expect_input_error(ROSE.eval(y ~ ., data, rpart::rpart), "`extr.pred`")
  labelled <- ROSE.eval(
    y ~ .,
    data,
    rpart::rpart,
    "rec",
    control.predict = list(type = "class")
  )
  expect_between(labelled$acc, 0.55, 1)
  net <- ROSE.eval(
    y ~ .,
    data,
    nnet::nnet,
    "F",
    method.assess = "holdout",
    control.learner = list(size = 1, trace = FALSE),
    control.accuracy = list(threshold = 0.6)
  )
  expect_between(net$acc, 0.35, 1)

  recorded_sizes <- list()
  wrapper <- function(data, newdata, sign) {
    recorded_sizes[[length(recorded_sizes) + 1]] <<- c(nrow(data), dim(newdata))
    sign * newdata$x1
  }
  expect_message(
    pooled <- ROSE.eval(
      y ~ x1,
      data,
      wrapper,
      method.assess = "LKOCV",
      K = 90,
      control.learner = list(sign = 1)
    ),
    "last group has 20"
  )
  expect_equal(
    recorded_sizes,
    list(c(110, 90, 1), c(110, 90, 1), c(180, 20, 1))
  )
  expect_equal(pooled$acc, compute_pairwise_auc(data$y == "positive", data$x1))
})
