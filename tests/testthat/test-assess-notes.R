test_that("print() of an assessment notes the decision and selection bias", {
  data <- seeded(generate_gaussians(300, 0.1))
  run_assess <- function(...) {
    assess(y ~ ., data, estimator = estimator_cv(3, 1), ...)
  }
  expect_output(
    print(run_assess(metric = "recall")),
    "above the prevalence \\(10%\\)"
  )
  expect_output(
    print(run_assess(metric = "f", threshold = 0.3)),
    "a risk above 0.3"
  )
  expect_output(
    print(run_assess(metric = "f", capacity = 0.05)),
    "the 5% of rows"
  )
  expect_output(
    print(run_assess(sampler = c("none", "over"))),
    "best row of many"
  )
  expect_input_error(run_assess(threshold = 0.3, capacity = 0.1), "not both")
  expect_input_error(run_assess(capacity = 2), "`capacity`")
  expect_input_error(run_assess(threshold = -1), "`threshold`")
})
