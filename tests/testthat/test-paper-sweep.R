test_that("sweep_share() defaults to the paper's methods, shares and folds", {
  data <- seeded(generate_gaussians(200, 0.08))
  sweep <- sweep_share(y ~ ., data)
  expect_named(sweep, c("method", "share", "auc", "sd", "p_value"))
  shares <- c(5, 7.5, 10, 20, 30, 40, 50, 60, 70, 80, 90, 92.5, 95) / 100
  expect_equal(sweep$share, c(0.08, shares, shares))
  expect_identical(
    sweep$method,
    rep(c("natural", "over", "under"), c(1, 13, 13))
  )
  # Under-sampling to 95% leaves one negative.
  expect_between(sweep$auc, 0.3, 1)
  expect_output(print(sweep), "over 10 folds")
})

test_that("sweep_share() matches assess() and paired t-tests on equal folds", {
  data <- seeded(generate_gaussians(400, 0.1))
  sweep <- seeded(sweep_share(
    y ~ .,
    data,
    "cart",
    c(0.3, 0.6),
    c("rose", "smote"),
    folds = 5
  ))
  assessment <- seeded(assess(
    y ~ .,
    data,
    "cart",
    list("none", sampler_smote(0.6)),
    estimator_cv(5, 1)
  ))
  fold_aucs <- lapply(get_measurements(assessment), `[[`, "values")
  expect_equal(sweep$auc[c(1, 5)], assessment$estimate)
  expect_equal(sweep$sd[[5]], sd(fold_aucs[[2]]))
  expect_equal(
    sweep$p_value[c(1, 5)],
    c(NA, t.test(fold_aucs[[2]], fold_aucs[[1]], paired = TRUE)$p.value)
  )

  best <- summary(sweep)
  expect_equal(best$auc, c(max(sweep$auc[2:3]), max(sweep$auc[4:5])))
  best_indices <- match(best$auc, sweep$auc)
  statistic <- qt(sweep$p_value[best_indices] / 2, 4) *
    sqrt(1 / 5) /
    sqrt(1 / 5 + 1 / 4)
  expect_equal(best$p_value, pmin(1, 2 * 2 * pt(statistic, 4)))

  roc <- curve_roc(sweep, method = "smote", share = 0.6)
  expect_equal(roc$tpr, curve_roc(assessment[2, ])$tpr)
  expect_equal(
    unique(curve_roc(sweep, share = 0.3)$method),
    c("natural", "rose", "smote")
  )
  expect_input_error(curve_roc(sweep, share = 0.4), "`share`")
  sweep$method[[2]] <- "under"
  expect_input_error(summary(sweep), "row\\s+2")
})

test_that("sweep_share() rejects invalid shares, methods and folds", {
  expect_input_error(
    sweep_share(y ~ x, make_small_data(), shares = c(0.5, 50)),
    "`shares`"
  )
  expect_input_error(
    sweep_share(y ~ x, make_small_data(), methods = "lee"),
    "`methods`"
  )
  expect_input_error(
    sweep_share(y ~ x, make_small_data(), folds = 1),
    "`folds`"
  )
})
