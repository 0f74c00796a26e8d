for (learner in c("logit", "cart", "forest")) {
  for (sampler in c("rose", if (learner != "cart") "none")) {
    test_that(paste("operating points hold on new data:", learner, sampler), {
      data <- seeded(generate_gaussians(6000, 0.1))
      new_data <- generate_gaussians(20000, 0.1)
      rule <- fit_balanced(y ~ ., data, learner, sampler)
      threshold <- choose_threshold(rule, capacity = 0.25)
      is_flagged <- predict(rule, new_data, "class", threshold) == "positive"
      expect_lte(tidy(threshold)$flagged, 0.25)
      expect_near(mean(is_flagged), tidy(threshold)$flagged, 0.025)
      expect_near(
        mean(is_flagged[new_data$y == "positive"]),
        tidy(threshold)$recall,
        0.08
      )
    })
  }
}

test_that("a threshold chosen before recalibration is rejected", {
  set.seed(1)
  data <- generate_gaussians(600, share = 0.1)
  rule <- fit_balanced(y ~ ., data, "logit")
  threshold <- choose_threshold(rule, capacity = 0.05)
  updated <- recalibrate(rule, prevalence = 0.5)
  expect_error(
    predict(updated, data, "class", threshold),
    "after 1 recalibration, but was chosen after 0"
  )
  expect_length(predict(updated, data, "class", as.numeric(threshold)), 600)
  threshold <- choose_threshold(updated, capacity = 0.05)
  expect_length(predict(updated, data, "class", threshold), 600)
})

test_that("the calibration slope is NA or bounded without signal", {
  slopes <- vapply(
    1:6,
    function(seed) {
      set.seed(seed)
      data <- data.frame(x = rnorm(500), y = runif(500) < 0.1)
      rule <- suppressWarnings(fit_balanced(y ~ x, data, "logit"))
      rule$validation$calibration_slope
    },
    numeric(1)
  )
  expect_true(anyNA(slopes))
  expect_lt(max(0, abs(slopes), na.rm = TRUE), 5)
})
