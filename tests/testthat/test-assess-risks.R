test_that("thresholds and curves depend on neither saving nor the metrics", {
  data <- seeded(cbind(generate_logistic_data(600, -1), t = 1:600))
  summarize_assessment <- function(result) {
    list(
      threshold = as.numeric(choose_threshold(result, capacity = 0.3)),
      calibration = tidy(curve_calibration(result, bins = 5)),
      benefit = tidy(curve_benefit(result))
    )
  }
  value <- writeBin(data$x[[5]], raw(), endian = "big")
  estimators <- list(cv = estimator_cv(3, 1), time = estimator_time(2))
  for (name in names(estimators)) {
    run_assess <- function(metric) {
      time <- if (name == "time") "t"
      estimator <- estimators[[name]]
      seeded(assess(
        y ~ x,
        data,
        "logit",
        "rose",
        estimator,
        metric,
        time = time
      ))
    }
    result <- run_assess("auc")
    expected <- summarize_assessment(result)
    bytes <- serialize(result, NULL)
    expect_length(grepRaw(value, bytes, fixed = TRUE), 0)
    restored <- unserialize(bytes)
    expect_identical(summarize_assessment(restored), expected, info = name)
    with_risks <- run_assess(c("auc", "brier", "recall"))
    expect_identical(summarize_assessment(with_risks), expected, info = name)
    expect_near(mean(expected$calibration$predicted), mean(data$y), 0.05, name)
  }
})
