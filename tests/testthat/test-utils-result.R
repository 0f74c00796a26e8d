test_that("get_details() rejects rows bound from two results", {
  data <- seeded(generate_gaussians(300, 0.1))
  run_sweep <- function() sweep_share(y ~ ., data, shares = 0.5, folds = 3)
  combined <- rbind(run_sweep(), run_sweep())
  expect_input_error(summary(combined), "another one")
  expect_false(any(grepl("Positive class", capture.output(print(combined)))))
  curves <- rbind(curve_pr(data$y, data$x1), curve_pr(data$y, data$x2))
  expect_input_error(get_details(curves), "another one")
})

test_that("print() of a result shows small values in fixed notation", {
  small_values <- new_result(
    data.frame(estimate = 7.2e-6, lower = -1e-13, upper = 9e-6),
    "x"
  )
  expect_output(print(small_values), "0.0000072 0.0000000 0.0000090")
})

test_that("`[` keeps a result's details unless it drops a column", {
  result <- new_result(
    data.frame(id = 1:2, estimate = c(0.1, 0.2)),
    "x",
    tag = 7
  )
  expect_identical(get_details(result[2, ])$tag, 7)
  expect_identical(result["id"], data.frame(id = 1:2))
})

test_that("format_key_labels() omits constant columns", {
  keys <- data.frame(learner = "logit", sampler = c("none", "rose"))
  expect_identical(format_key_labels(keys), c("none", "rose"))
  expect_identical(format_key_labels(keys["learner"]), c("", ""))
})
