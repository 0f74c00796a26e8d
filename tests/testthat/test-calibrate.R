# The risks of `new_scores`, from a calibrator fitted to `labels` and `scores`.
calibrate_risks <- function(labels, scores, learner, new_scores = scores) {
  truth <- new_dataset(list(), length(labels), as.raw(labels))
  oof_scores <- new_oof_scores(truth, scores, repeats = 1)
  calibrator <- fit_calibrator(oof_scores, get_score_scale(learner))
  plogis(apply_calibrator(calibrator, new_scores))
}

test_that("calibrated risks depend only on the ranks of an R learner", {
  data <- seeded(generate_logistic_data(3000))
  new_score_learner <- function(transform) {
    learner(function(formula, data) NULL, function(model, newdata) {
      transform(newdata$x)
    })
  }
  risks <- sapply(
    c(identity, plogis, exp, function(x) plogis(9 * x) / 2),
    function(transform) {
      predict(
        seeded(fit_balanced(y ~ x, data, new_score_learner(transform), "none")),
        data
      )
    }
  )
  is_central <- abs(data$x) < 2.5
  expect_near(log(risks[is_central, ]), log(risks[is_central, 1]), 0.05)
  truth <- plogis(1.5 * data$x - 3)
  expect_near(mean(risks[truth < 0.01, 4]) / mean(truth[truth < 0.01]), 1, 0.6)
})

test_that("fit_calibrator() recovers a known curve, and is monotone", {
  scores <- seeded(rnorm(50000, sd = 3))
  risks <- plogis(-3 + 0.5 * scores)
  labels <- runif(50000) < risks
  for (learner in list(learner_logit(), new_glm_learner())) {
    case <- describe_loop_case(learner)
    actual <- calibrate_risks(labels, scores, learner)
    is_central <- abs(scores) < 7
    expect_near(actual[is_central], risks[is_central], 0.03, info = case)
    expect_equal(mean(actual), mean(labels), tolerance = 1e-3, info = case)
  }
  extremes <- c(-Inf, -1e308, -1, 0, 5e-324, 1, 1, 1e308, Inf)
  for (iteration in 1:50) {
    case <- describe_loop_case(iteration)
    labels <- sample(rep(0:1, 10))
    scores <- sample(extremes, 20, TRUE)
    risks <- calibrate_risks(labels, scores, new_glm_learner(), extremes)
    expect_false(is.unsorted(risks), info = case)
  }
})

test_that("categories with no positives do not bias the highest risks", {
  generate_site_data <- function(n) {
    cbind(generate_logistic_data(n, -4), site = factor(sample(80, n, TRUE)))
  }
  new_data <- seeded(generate_site_data(20000))
  ratios <- replicate(6, {
    risks <- predict(
      fit_balanced(y ~ ., generate_site_data(4000), "logit", "rose"),
      new_data
    )
    expect_gt(min(risks), 1e-6)
    top_indices <- order(-risks)[1:400]
    mean(risks[top_indices]) / mean(plogis(1.5 * new_data$x[top_indices] - 4))
  })
  expect_near(mean(ratios), 1, 0.25)
})

test_that("calibrated risks of held-out loans average the prevalence", {
  skip_if_not_installed("modeldata")
  skip_if_not_installed("ranger")
  loans <- modeldata::lending_club
  is_test <- seq_len(nrow(loans)) %% 3 == 0
  is_bad <- loans$Class[is_test] == "bad"
  for (learner in list("logit", "cart", new_ranger_learner())) {
    case <- describe_loop_case(learner)
    rule <- seeded(fit_balanced(Class ~ ., loans[!is_test, ], learner, "rose"))
    risks <- predict(rule, loans[is_test, ])
    expect_near(mean(risks) / mean(is_bad), 1, 0.2, info = case)
    expect_lte(
      mean((risks - is_bad)^2),
      mean((mean(is_bad) - is_bad)^2),
      label = case
    )
  }
})

test_that("fit_balanced() rejects calibration with one positive row", {
  expect_input_error(
    fit_balanced(y ~ x, make_small_data()[1:17, ], "logit", "over"),
    "16 negative and 1 positive.*Calibrating"
  )
})

test_that("a calibrator neither reverses nor merges ranks", {
  data <- seeded(generate_gaussians(300, 0.1))
  reversed <- learner(function(formula, data) NULL, function(model, newdata) {
    -newdata$x1
  })
  for (learner in list("logit", "cart", reversed)) {
    case <- describe_loop_case(learner)
    rule <- fit_balanced(y ~ ., data, learner, "rose")
    expect_identical(
      rank(predict(rule, data)),
      rank(predict(rule, data, "score")),
      info = case
    )
  }
  expect_near(predict(rule, data), 0.1, 0.001)
})

test_that("calibrated risks average the prevalence after ROSE", {
  data <- seeded(generate_gaussians(200, 0.1))
  rule <- fit_balanced(y ~ ., data, "logit", "rose")
  expect_near(mean(predict(rule, data)), 0.1, 0.02)
  expect_gt(mean(predict(rule, data, "score")), 0.25)
})

test_that("new_calibrator() rejects an unknown field and a wrong type", {
  expect_unknown_field(new_calibrator(0, 0, unknown = 1))
  expect_wrong_type(new_calibrator("0", 0), "knots")
})

test_that("rescale_calibrator() applies a shift and slope to the log-odds", {
  calibrator <- rescale_calibrator(new_calibrator(c(0, 2), c(-3, 1)), 1, 2)
  expect_equal(apply_calibrator(calibrator, c(0, 1, 2)), c(-5, -1, 3))
})
