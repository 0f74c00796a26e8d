test_that("assess() returns a row per combination, on shared splits", {
  data <- seeded(generate_gaussians(300, 0.1))
  result <- seeded(assess(
    y ~ .,
    data,
    c("logit", "cart"),
    list("none", smooth = "rose", "none"),
    c("holdout", "rose"),
    c("auc", "error")
  ))
  expect_named(
    result,
    c("learner", "sampler", "estimator", "metric", "estimate", "lower", "upper")
  )
  expect_equal(nrow(unique(result[1:4])), 24)
  expect_identical(unique(result$sampler), c("none", "smooth", "none_1"))
  expect_identical(
    result$estimate[result$sampler == "none"],
    result$estimate[result$sampler == "none_1"]
  )
  expect_identical(is.na(result$lower), result$estimator == "rose")
  single_result <- seeded(assess(y ~ ., data, "cart", "rose", "holdout"))
  expect_identical(
    single_result$estimate,
    subset(result, learner == "cart" & sampler == "smooth")$estimate[[1]]
  )
  expect_output(
    print(result),
    '"positive" \\(30 of 300 rows, 10%\\).*rose: reuses the training rows'
  )
  expect_identical(class(result[c("learner", "estimate")]), "data.frame")
})

test_that("assess() never trains or calibrates on test rows", {
  data <- data.frame(x = seeded(rnorm(100)), y = rep(0:1, c(80, 20)))
  recorded <- new.env()
  assess(y ~ x, data, new_spy_learner(recorded), "rose", estimator_cv(5, 1))
  expect_length(
    unlist(Map(
      function(a, b) intersect(a$x, b$x),
      recorded$train,
      recorded$test
    )),
    0
  )

  recorded <- new.env()
  assess(y ~ x, data, new_spy_learner(recorded), "over", "holdout", "brier")
  expect_length(recorded$train, 6)
  calibration_values <- unlist(lapply(
    c(recorded$train, recorded$test[-1]),
    `[[`,
    "x"
  ))
  expect_length(intersect(calibration_values, recorded$test[[1]]$x), 0)
})

test_that("assess() of pure noise has a mean AUC of 0.5, and 90% coverage", {
  results <- seeded(replicate(100, simplify = FALSE, {
    assess(
      y ~ .,
      generate_gaussians(300, 0.07, noise = 4)[-(1:2)],
      c("logit", "cart"),
      "rose"
    )
  }))
  expect_near(rowMeans(sapply(results, `[[`, "estimate")), 0.5, 0.02)
  is_covered <- sapply(results, function(result) {
    result$lower < 0.5 & result$upper > 0.5
  })
  expect_between(rowMeans(is_covered), 0.9, 1)
})

test_that("assess() of CART on lending_club has an AUC of at least 0.64", {
  skip_if_not_installed("modeldata")
  expect_gte(
    seeded(assess(Class ~ ., modeldata::lending_club, "cart"))$estimate,
    0.64
  )
})

test_that("assess() rejects invalid input, naming the argument or counts", {
  data <- make_small_data()
  expect_input_error(
    assess(y ~ x, data[1:17, ], "logit", "over"),
    "16 negative and 1 positive"
  )
  expect_input_error(
    assess(y ~ x, data[1:18, ], "logit", "rose"),
    "one training part.*16 negative and 2 positive"
  )
  expect_input_error(
    assess(
      y ~ x,
      data,
      metric = "unregistered",
      learner = "logit",
      sampler = "rose"
    ),
    "`metric`"
  )
  expect_input_error(
    assess(y ~ x, data, bags = 1e6, learner = "logit", sampler = "rose"),
    "`bags`"
  )
  expect_input_error(assess(y ~ x, data, character(), "rose"), "`learner`")
  expect_input_error(
    assess(y ~ x, data, list(a = "cart", a = "logit"), "rose"),
    "must differ"
  )
  expect_input_error(estimator_cv(1), "`folds`")
  expect_input_error(estimator_holdout(1), "`test`")
  expect_input_error(estimator_boot(1e9), "`repeats`")
})

# Trains on the first half in time, and tests on the second.
time_holdout <- estimator_time(windows = 1)

learners <- list(
  logit = "logit",
  cart = "cart",
  c45 = "c45",
  glm = new_glm_learner()
)
for (name in names(learners)) {
  for (threshold in list(NULL, 0.2)) {
    case <- describe_loop_case(learner = name, threshold)
    test_that(paste("assess() matches fit_balanced() on a split:", case), {
      data <- seeded(cbind(generate_logistic_data(1600), t = 1:1600))
      metrics <- get_metric_names()
      result <- seeded(suppressMessages(assess(
        y ~ x,
        data,
        learners[[name]],
        "rose",
        time_holdout,
        metrics,
        bags = 2,
        time = "t",
        threshold = threshold
      )))
      rule <- seeded(fit_balanced(
        y ~ x,
        data[1:800, ],
        learners[[name]],
        bags = 2,
        time = "t",
        sampler = "rose"
      ))
      test_data <- data[801:1600, ]
      expected <- suppressMessages(measure(
        test_data$y,
        predict(rule, test_data),
        metrics,
        threshold %||% mean(data$y[1:800])
      ))
      expect_equal(result$estimate, unname(expected))
    })
  }
}

test_that("assess() with more metrics keeps estimates and curves unchanged", {
  data <- seeded(generate_logistic_data(500, -2))
  run_assess <- function(metric) {
    seeded(assess(
      y ~ x,
      data,
      c("logit", "cart"),
      "rose",
      estimator_cv(3, 2),
      metric
    ))
  }
  auc_result <- run_assess("auc")
  full_result <- run_assess(c("auc", "brier", "recall"))
  expect_identical(
    tidy(auc_result),
    tidy(full_result[full_result$metric == "auc", ])
  )
  function_names <- c(
    "curve_calibration",
    "curve_benefit",
    "curve_pr",
    "choose_threshold"
  )
  for (name in function_names) {
    fun <- get(name)
    expect_identical(tidy(fun(auc_result)), tidy(fun(full_result)), info = name)
  }
  expect_identical(confusion(auc_result), confusion(full_result))
})

for (metric in c("auc", "brier")) {
  test_that(paste("serialize() of assess() has no predictor value:", metric), {
    data <- seeded(generate_logistic_data(200, -1))
    count_serialized_values <- function(object) {
      bytes <- serialize(object, NULL)
      sum(vapply(data$x, FUN.VALUE = NA, function(value) {
        pattern <- writeBin(value, raw(), endian = "big")
        length(grepRaw(pattern, bytes, fixed = TRUE)) > 0
      }))
    }
    result <- assess(y ~ x, data, "logit", "rose", estimator_cv(3, 1), metric)
    # The positive control shows that the search detects serialized values.
    expect_identical(count_serialized_values(data), 200L)
    expect_identical(count_serialized_values(result), 0L)
  })
}

test_that("assess() with only ranking metrics fits no calibrator", {
  recorded <- new.env()
  data <- seeded(generate_logistic_data(300, -1))
  assess(
    y ~ x,
    data,
    new_spy_learner(recorded),
    "over",
    "holdout",
    c("pr_auc", "recall"),
    capacity = 0.1
  )
  expect_length(recorded$train, 1)
})

test_that("assess() with time detects a shift in the intercept", {
  data <- seeded(rbind(
    generate_logistic_data(6000, -4),
    generate_logistic_data(6000, -2.8)
  ))
  data$t <- seq_len(nrow(data))
  run_assess <- function(...) {
    assess(y ~ x, data, "logit", "rose", time_holdout, time = "t", ...)
  }
  curve <- curve_calibration(run_assess(), bins = 2)
  expect_lt(curve$predicted[[2]], 0.55 * curve$observed[[2]])
  shift <- run_assess(metric = "calibration_intercept")
  expect_between(1.2, shift$lower - 0.1, shift$upper + 0.1)
})

test_that("assess() of a forest on noise is inflated only on training rows", {
  skip_if_not_installed("ranger")
  data <- seeded(generate_gaussians(600, 0.1, noise = 5))[-(1:2)]
  result <- assess(
    y ~ .,
    data,
    new_ranger_learner(),
    "over",
    list(estimator_cv(5, 1), "rose")
  )
  expect_near(result$estimate[[1]], 0.5, 0.1)
  expect_gt(result$estimate[[2]], 0.9)
})
