test_that("multiclass assess() returns macro averages, then each class", {
  data <- seeded(generate_three_classes(900))
  metrics <- c("auc", "recall")
  result <- assess(
    y ~ .,
    data,
    c("logit", "cart"),
    "rose",
    estimator_cv(5, 2),
    metrics
  )
  logit <- result[result$learner == "logit", ]
  expect_identical(logit$class, rep(c("macro", levels(data$y)), each = 2))
  expect_equal(logit$estimate[1:2], rowMeans(matrix(logit$estimate[-(1:2)], 2)))
  expect_between(result$upper - result$lower, 0.01, 0.3)

  counts <- confusion(result)$logit
  expect_equal(rowSums(counts), c(table(data$y)))
  expect_equal(
    unname(diag(counts) / rowSums(counts)),
    logit$estimate[c(4, 6, 8)]
  )
  test_rows <- lapply(get_evaluations(result), `[[`, "test_rows")
  expect_length(test_rows[[1]], 10)
  expect_length(unique(test_rows), 1)
  expect_lte(
    diff(range(sapply(test_rows[[1]], function(x) sum(data$y[x] == "lost")))),
    1
  )
  expect_identical(unique(curve_roc(logit)$class), levels(data$y))
  expect_identical(unique(curve_calibration(logit[1, ])$class), levels(data$y))
  expect_identical(compare_learners(result)$class, logit$class)
  expect_no_error(assess(
    y ~ .,
    data,
    estimator = list(estimator_boot(3), "rose"),
    learner = "logit",
    sampler = "rose"
  ))
})

test_that("multiclass assess() matches assess_rule() on the same split", {
  data <- seeded(cbind(generate_three_classes(1600), t = 1:1600))
  metrics <- c("auc", "brier", "recall")
  result <- seeded(assess(
    y ~ .,
    data,
    "cart",
    "rose",
    estimator_time(1),
    metrics,
    time = "t"
  ))
  rule <- seeded(fit_balanced(y ~ ., data[1:800, ], "cart", time = "t"))
  expect_equal(
    assess_rule(rule, data[801:1600, ], metrics)$estimate,
    result$estimate
  )
})

test_that("the multiclass error metric is the misclassification rate", {
  data <- seeded(generate_three_classes(1500))
  rule <- drop_row_sketch(fit_balanced(y ~ ., data, "logit"))
  expect_equal(
    assess_rule(rule, data, "error")$estimate[[1]],
    mean(predict(rule, data, "class") != data$y)
  )
  expect_identical(
    as.integer(predict(rule, data, "most_probable")),
    max.col(predict(rule, data), "first")
  )
  thresholded <- assess(
    y ~ .,
    data,
    "logit",
    NULL,
    "holdout",
    "recall",
    threshold = 0.3
  )
  expect_input_error(confusion(thresholded), "own threshold")
})
