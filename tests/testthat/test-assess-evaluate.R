test_that("assess() thresholds at the prevalence, and calibrates for Brier", {
  data <- seeded(generate_gaussians(1000, 0.1))
  reference <- glm(y ~ ., binomial, data)
  metrics <- get_metric_names()
  expect_equal(
    assess(y ~ ., data, "logit", "none", "resubstitution", metrics)$estimate,
    unname(measure(data$y, fitted(reference), metrics, threshold = 0.1)),
    tolerance = 1e-6
  )
  result <- assess(
    y ~ .,
    data,
    list("logit", new_glm_learner("link")),
    c("none", "rose"),
    estimator_cv(3, 1),
    c("recall", "brier")
  )
  recall <- result$estimate[result$metric == "recall"]
  expect_near(recall, recall[[1]], 0.08)
  brier <- result$estimate[result$metric == "brier"]
  expect_near(brier, brier[[1]], 0.003)
})

test_that("assess() pools metrics other than the AUC over each repeat", {
  data <- seeded(generate_gaussians(1000, 0.01))
  fixed_learner <- learner(
    function(formula, data) NULL,
    function(model, newdata) {
      plogis(newdata$x1 - 1)
    }
  )
  metrics <- c("pr_auc", "g_mean", "precision")
  result <- assess(
    y ~ .,
    data,
    fixed_learner,
    "over",
    metric = metrics,
    capacity = 0.2
  )
  expect_equal(
    result$estimate,
    unname(measure(data$y, plogis(data$x1 - 1), metrics, capacity = 0.2))
  )

  result <- assess(y ~ ., data, "cart", c("under", "rose"), metric = "pr_auc")
  expect_equal(
    compare_samplers(result, "under")$difference,
    diff(result$estimate)
  )
})

test_that("assess() reports the repeats in which a metric is undefined", {
  data <- seeded(generate_gaussians(200, 0.02))
  expect_message(
    result <- assess(
      y ~ .,
      data,
      learner_cart(leaves = 1),
      "none",
      metric = "precision"
    ),
    "undefined on 3 of 3 repeats \\(no row is predicted positive\\)"
  )
  expect_identical(result$estimate, NA_real_)
  expect_message(
    result <- assess(
      y ~ .,
      data,
      "logit",
      "none",
      estimator_holdout(0.1, FALSE, 20)
    ),
    "which the estimate leaves out"
  )
  expect_output(print(result), "undefined on")
})
