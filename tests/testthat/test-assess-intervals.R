test_that("assess() interval width depends on the positives, not the repeats", {
  compute_width <- function(share, repeats) {
    data <- seeded(generate_gaussians(2000, share))
    result <- assess(
      y ~ .,
      data,
      estimator = estimator_cv(5, repeats),
      learner = "logit",
      sampler = "rose"
    )
    result$upper - result$lower
  }
  expect_gt(compute_width(0.01, 1), 2 * compute_width(0.1, 1))
  expect_near(compute_width(0.01, 10), compute_width(0.01, 1), 0.02)
  expect_lt(assess(y ~ x, make_small_data(), "logit", "rose")$lower, 0.7)
})

test_that("assess() with group gives duplicated rows the same interval width", {
  data <- seeded(generate_grouped_data(200, 20, 5))
  compute_width <- function(result) result$upper - result$lower
  metrics <- c("auc", "recall")
  distinct <- assess(
    y ~ x,
    data[1:200, ],
    metric = metrics,
    learner = "logit",
    sampler = "rose"
  )
  grouped <- assess(
    y ~ x,
    data,
    metric = metrics,
    group = "id",
    learner = "logit",
    sampler = "rose"
  )
  expect_between(compute_width(grouped) / compute_width(distinct), 0.7, 1.4)
  expect_output(print(grouped), "counting groups")
})

test_that("assess() intervals cover the population value in 87% of samples", {
  new_data <- seeded(generate_logistic_data(1e5))
  metrics <- c("auc", "brier", "calibration_intercept", "precision")
  is_covered <- replicate(60, {
    data <- generate_logistic_data(600)
    risks <- predict(fit_balanced(y ~ x, data, "logit"), new_data)
    truth <- measure(new_data$y, risks, metrics, mean(data$y))
    result <- assess(y ~ x, data, "logit", NULL, estimator_cv(10, 1), metrics)
    result$lower <= truth & truth <= result$upper
  })
  expect_between(rowMeans(is_covered), 0.87, 1)
})

for (positive_count in c(7, 11, 23)) {
  case <- describe_loop_case(positive_count)
  test_that(paste("assess_rule() intervals allow for unseen errors:", case), {
    training <- seeded(data.frame(
      x = rnorm(440, rep(c(4, 0), c(40, 400))),
      y = rep(1:0, c(40, 400))
    ))
    rule <- fit_balanced(y ~ x, training, "logit", "none")
    separated <- data.frame(y = rep(1:0, c(positive_count, 300)))
    separated$x <- 8 * separated$y - 2
    metrics <- setdiff(get_metric_names(), "calibration_slope")
    result <- assess_rule(rule, separated, metrics)
    widths <- rlang::set_names(result$upper - result$lower, metrics)
    expect_identical(metrics[!(widths > 0.005)], character())
    # Student's critical value gives a lower bound below Wilson's.
    wilson_bound <- compute_wilson_interval(1, positive_count)[[1]]
    expect_between(result$lower[metrics == "recall"] - wilson_bound, -0.15, 0)
  })
}

test_that("assess() intervals cover the ranking metrics of an unstable tree", {
  generate_rows <- function(row_count) {
    x <- matrix(rnorm(3 * row_count), row_count)
    data.frame(x, y = rbinom(row_count, 1, plogis(1.2 * x[, 1] - 3.6)))
  }
  new_data <- seeded(generate_rows(20000))
  metrics <- c("auc", "pr_auc")
  is_covered <- seeded(
    replicate(40, {
      data <- generate_rows(2500)
      risks <- predict(fit_balanced(y ~ ., data, "cart", "none"), new_data)
      expected <- measure(new_data$y, risks, metrics)
      result <- assess(y ~ ., data, "cart", "none", metric = metrics)
      result$lower <= expected & expected <= result$upper
    }) |>
      suppressMessages() |>
      suppressWarnings()
  )
  expect_between(rowMeans(is_covered), 0.85, 1)
})

test_that("detect_unsplit_trees() ignores folds that are constant by chance", {
  detect_in_folds <- function(fold_labels) {
    size <- length(fold_labels)
    detect_unsplit_trees(list(
      scores = c(list(rep(0, size)), rep(list(fold_labels), 9)),
      test_rows = rep(list(seq_len(size)), 10),
      truth = list(labels = as.raw(fold_labels))
    ))
  }
  expect_identical(which(detect_in_folds(rep(0:1, c(90, 10)))), 1L)
  expect_identical(which(detect_in_folds(rep(0:1, c(9, 1)))), integer())
})
