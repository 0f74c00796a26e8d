test_that("prepare_plot_data() makes factors with levels in row order", {
  result <- new_result(data.frame(label = c("b", "a"), value = 1:2), "example")
  expect_identical(
    prepare_plot_data(result),
    data.frame(label = factor(c("b", "a"), c("b", "a")), value = 1:2)
  )
})

test_that("prepare_plot_data() sets and drops the overridden columns", {
  result <- new_result(
    data.frame(risk = 1:2, lower = 0:1),
    "example",
    column_overrides = list(share = 0.5, lower = NULL)
  )
  expect_identical(
    prepare_plot_data(result),
    data.frame(risk = 1:2, share = 0.5)
  )
})

test_that("plot() returns a ggplot invisibly, and rejects unused arguments", {
  skip_if_not_installed("ggplot2")
  grDevices::pdf(NULL)
  on.exit(grDevices::dev.off())
  curve <- curve_roc(c(0, 0, 1, 0, 1), 1:5)
  expect_s3_class(expect_invisible(plot(curve)), "ggplot")
  expect_input_error(plot(curve, colour = "red"), "colour")
})
