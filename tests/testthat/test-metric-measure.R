test_that("measure() returns the hand-computed value of each metric", {
  truth <- c(1, 1, 1, 1, 0, 0, 0, 0, 0, 0)
  score <- c(0.9, 0.8, 0.6, 0.5, 0.8, 0.7, 0.5, 0.2, 0.1, 0.1)
  expected <- c(
    auc = 19 / 24,
    pr_auc = (1 + 2 / 3 + 3 / 5 + 4 / 7) / 4,
    brier = 0.19,
    precision = 3 / 5,
    recall = 3 / 4,
    specificity = 4 / 6,
    f = 2 / 3,
    g_mean = sqrt(1 / 2),
    pr_mean = sqrt(9 / 20),
    error = 3 / 10
  )
  expect_equal(measure(truth, score, names(expected)), expected)
  expect_equal(
    measure(truth, matrix(score), "recall", threshold = 0.4),
    c(recall = 1)
  )
})

score_generators <- list(
  normal = rnorm,
  tied = function(n) sample(5, n, TRUE),
  adjacent = function(n) 1 + sample(50, n, TRUE) * 2^-52,
  special = function(n) sample(c(-Inf, -0, 0, 5e-324, Inf), n, TRUE),
  `wide-range` = function(n) rnorm(n) * 10^sample(-300:300, n, TRUE),
  outlying = function(n) c(1e300, 1 + runif(n - 1) * 1e-9)
)
for (name in names(score_generators)) {
  for (n in c(4, 40, 900)) {
    test_that(paste("measure() ranks", n, name, "scores exactly"), {
      truth <- seeded(sample(c(TRUE, FALSE, runif(n - 2) < runif(1))), n)
      score <- score_generators[[name]](n)
      precisions <- vapply(score[truth], function(s) mean(truth[score >= s]), 0)
      expect_equal(
        measure(truth, score, c("auc", "pr_auc")),
        c(auc = compute_pairwise_auc(truth, score), pr_auc = mean(precisions))
      )
    })
  }
}

test_that("measure() returns the exact AUC for more than 2^32 pairs", {
  truth <- seeded(runif(2e5) < 0.4)
  score <- round(rnorm(2e5, truth), 4)
  positives <- sum(truth)
  pairs <- as.double(positives) * sum(!truth)
  expect_gt(pairs, 2^32)
  expected <- (sum(rank(score)[truth]) - choose(positives + 1, 2)) / pairs
  expect_identical(measure(truth, score), c(auc = expected))
})

test_that("measure() and curve_roc() match pROC on tied scores", {
  skip_if_not_installed("pROC")
  truth <- seeded(rbinom(500, 1, 0.1))
  score <- round(rnorm(500, truth), 1)
  reference <- pROC::roc(truth, score, direction = "<", quiet = TRUE)
  expect_equal(measure(truth, score)[[1]], as.numeric(reference$auc))
  curve <- curve_roc(truth, score)
  expect_equal(curve$tpr, rev(reference$sensitivities))
  expect_equal(curve$fpr, rev(1 - reference$specificities))
})

test_that("measure() returns NA for an undefined metric, with the reason", {
  expect_message(
    value <- measure(0:1, c(0, 0), c("precision", "f")),
    "no row is predicted positive"
  )
  expect_identical(value, c(precision = NA, f = 0))
  expect_message(
    value <- measure(c(0, 0), 0:1, c("auc", "specificity")),
    "only one class"
  )
  expect_identical(value, c(auc = NA, specificity = 0.5))
})

test_that("measure() and curve_pr() require `positive` for 6:4 classes", {
  truth <- rep(c("a", "b"), c(6, 4))
  expect_input_error(measure(truth, 1:10), "`positive`")
  expect_input_error(curve_pr(truth, 1:10), "`positive`")
  expect_equal(measure(truth, 1:10, positive = "a"), c(auc = 0))
  expect_equal(measure(truth[-10], 1:9), c(auc = 1))
})

test_that("measure() names the invalid argument in its errors", {
  expect_input_error(measure(0:1, 1:3), "`score` has 3")
  expect_input_error(measure(0:1, c(1, NA)), "`score` has 1 missing")
  expect_input_error(measure(0:1, c("a", "b")), "`score`")
  expect_input_error(measure(1:3, 1:3), "`truth`")
  expect_input_error(measure(0:1, 1:2, "brier"), "`score`")
  expect_input_error(measure(0:1, 1:2, threshold = 1:2), "`threshold`")
  expect_input_error(measure(0:1, 1:2, threshold = NA), "`threshold`")
  expect_message(expect_equal(measure(c(0, NA, 1), 1:3), c(auc = 1)), "1 row")
})

test_that("measure() returns 0 for reversed scores and 1 for perfect ones", {
  truth <- c(0, 0, 1, 1)
  expect_equal(measure(truth, 4:1), c(auc = 0))
  expect_equal(measure(truth, c(-Inf, 0, 1, Inf)), c(auc = 1))
  expect_equal(measure(truth, truth, "f"), c(f = 1))
  labels <- rep(c("ok", "fraud"), c(16, 4))
  expect_equal(
    measure(labels, labels == "fraud", c("precision", "recall")),
    c(precision = 1, recall = 1)
  )
})

test_that("measure() matches the closed forms of risk and class metrics", {
  risks <- seeded(plogis(rnorm(500, -2)))
  truth <- rbinom(500, 1, plogis(0.7 * qlogis(risks)))
  link <- qlogis(risks)
  is_flagged <- risks > 0.2
  expect_equal(
    measure(
      truth,
      risks,
      c(
        "log_loss",
        "calibration_slope",
        "calibration_intercept",
        "mcc",
        "balanced_accuracy"
      ),
      0.2
    ),
    c(
      log_loss = -mean(dbinom(truth, 1, risks, log = TRUE)),
      calibration_slope = coef(glm(truth ~ link, binomial))[[2]],
      calibration_intercept = coef(glm(truth ~ offset(link), binomial))[[1]],
      mcc = cor(truth, is_flagged),
      balanced_accuracy = (mean(is_flagged[truth == 1]) +
        mean(!is_flagged[truth == 0])) /
        2
    ),
    tolerance = 1e-6
  )
  expect_equal(measure(truth, risks, "mcc", 1), c(mcc = 0))
  expect_message(measure(truth, rep(0.1, 500), "calibration_slope"), "constant")
  expect_input_error(measure(truth, link, "log_loss"), "risks from 0 to 1")
})

weighted_calls <- list(
  `measure() at a threshold` = function(...) {
    measure(..., get_metric_names(), 0.3)
  },
  `measure() at a capacity` = function(...) {
    measure(..., c("recall", "precision"), capacity = 0.13)
  },
  `curve_roc()` = curve_roc,
  `curve_pr()` = curve_pr,
  `curve_cost()` = curve_cost,
  `curve_gain()` = curve_gain,
  `curve_benefit()` = curve_benefit,
  `choose_threshold()` = choose_threshold,
  `curve_calibration()` = function(...) {
    tidy(curve_calibration(..., bins = 4))[c("predicted", "observed")]
  }
)
for (name in names(weighted_calls)) {
  test_that(paste(name, "treats an integer weight as repeated rows"), {
    data <- seeded(transform(
      generate_count_data(),
      risk = round(plogis(x1 - 1), 1),
      w = w - 1
    ))
    expanded <- data[rep(seq_len(nrow(data)), data$w), ]
    expect_equal(
      weighted_calls[[name]](data$y, data$risk, weights = data$w),
      weighted_calls[[name]](expanded$y, expanded$risk)
    )
  })
}

for (link_sd in c(1, 0.001)) {
  test_that(paste("measure() matches glm() on 60000 rows with SD", link_sd), {
    metrics <- c("calibration_slope", "calibration_intercept")
    link <- seeded(rnorm(60000, -3, link_sd))
    y <- draw_binary_outcome(0.7 * (link + 3) / link_sd - 2.5)
    slope <- coef(glm(y ~ link, binomial))[[2]]
    intercept <- coef(glm(y ~ offset(link), binomial))[[1]]
    actual <- measure(y, plogis(link), metrics)
    expect_near(actual / c(slope, intercept), 1, 1e-5)
  })
}

test_that("measure() reports when no score exceeds the default threshold", {
  truth <- rep(0:1, c(270, 30))
  expect_message(measure(truth, rep(0.1, 300), "recall"), "default `threshold`")
  expect_no_message(measure(truth, rep(0.1, 300), "recall", 0.5))
})

test_that("measure() computes the Gini, KS, accuracy, F1, kappa and FPR", {
  truth <- rep(c(1, 0, 1, 0), c(20, 10, 5, 65))
  scores <- rep(c(Inf, 0), c(30, 70))
  expected <- c(
    gini = 2 / 3,
    ks = 2 / 3,
    accuracy = 0.85,
    f1 = 40 / 55,
    kappa = (0.85 - 0.6) / (1 - 0.6),
    false_positive_rate = 10 / 75
  )
  expect_equal(measure(truth, scores, names(expected)), expected)
  scores <- seeded(rnorm(100, -truth))
  expect_equal(
    measure(truth, scores, "ks")[[1]],
    ks.test(scores[truth == 1], scores[truth == 0])$statistic[[1]]
  )
})
