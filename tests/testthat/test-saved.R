test_that("predict() of a saved rule is identical in a new process", {
  skip_if_not_installed("callr")
  skip_if_not_installed("ranger")
  skip_unless_installed()
  data <- seeded(generate_gaussians(200, 0.15))
  degree <- 2
  apply_softsign <- function(x) x / (1 + abs(x))
  rules <- list(
    fit_balanced(y ~ ., data, "c45", bags = 2),
    fit_balanced(
      y ~ poly(x1, degree) + apply_softsign(x2),
      data,
      "logit",
      "rose"
    ),
    fit_balanced(y ~ ., data, new_ranger_learner(10))
  )
  path <- tempfile()
  on.exit(unlink(path))
  saveRDS(rules, path)
  subprocess_risks <- callr::r(
    function(path, data) {
      loadNamespace("rosebud")
      lapply(readRDS(path), predict, data)
    },
    list(path, data)
  )
  expect_identical(subprocess_risks, lapply(rules, predict, data))
})


for (version in seq_len(format_version)) {
  saved <- read_format_fixture(version)

  for (name in names(saved$rules)) {
    test_that(paste("a format", version, "rule predicts and prints:", name), {
      rule <- saved$rules[[name]]
      expect_equal(predict(rule, saved$newdata), saved$risks[[name]])
      expect_output(print(rule), "Positive class|Classes")
    })
  }

  for (name in names(saved$results)) {
    test_that(paste("a format", version, "result prints:", name), {
      result <- saved$results[[name]]
      expect_output(print(result), names(result)[[1]])
    })
  }

  test_that(paste("format", version, "results reproduce their summaries"), {
    results <- saved$results
    expect_equal(
      tidy(compare_samplers(results$assessment)),
      tidy(results$comparison)
    )
    expect_equal(tidy(curve_roc(results$assessment)), tidy(results$roc))
    expect_equal(tidy(summary(results$sweep)), tidy(results$summary))
  })
}

for (version in 2:format_version) {
  saved <- read_format_fixture(version)

  test_that(paste("a format", version, "threshold prints"), {
    expect_output(print(saved$cut), "flagged")
  })

  test_that(paste("curve_calibration() matches each bin of format", version), {
    actual <- as.data.frame(curve_calibration(saved$results$assessment))
    expected <- as.data.frame(saved$calibration)
    expect_identical(actual$sampler, expected$sampler)
    expect_near(mean(actual$predicted), mean(expected$predicted), 0.02)

    # Without a sampler, the saved scores are the risks.
    columns <- c("predicted", "observed", "lower", "upper", "n")
    is_rose <- expected$sampler == "rose"
    expect_equal(actual[!is_rose, columns], expected[!is_rose, columns])

    # After ROSE, the risks need a calibrator, which is refitted on reloading.
    actual <- actual[is_rose, columns]
    expected <- expected[is_rose, columns]
    # The calibrator is fitted to other test rows. Rows can change bins, so only
    # the total of `observed` is comparable.
    expect_near(actual$n, expected$n, 1.5)
    expect_equal(sum(actual$n), sum(expected$n))
    expect_equal(
      sum(actual$n * actual$observed),
      sum(expected$n * expected$observed)
    )

    # The outer bins are the most sensitive to the calibrator's slope.
    outer_bins <- c(1, nrow(expected))
    expect_near(
      actual$predicted[-outer_bins],
      expected$predicted[-outer_bins],
      0.02
    )
    expect_near(
      actual$predicted[outer_bins],
      expected$predicted[outer_bins],
      0.07
    )
  })
}


test_that("predict() and curve_roc() reject a newer format version", {
  rule <- fit_balanced(y ~ x, make_small_data(), "logit", "rose")
  rule$format_version <- 99L
  expect_input_error(predict(rule, make_small_data()), "version 99")
  result <- assess(y ~ x, make_small_data(), "logit", "rose")
  attr(result, "details")$format_version <- 99L
  expect_input_error(curve_roc(result), "version 99")
})
