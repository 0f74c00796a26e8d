skip_if_not_installed("ggplot2")

test_that("plot_balance() draws the rows before and after sampling", {
  data <- seeded(generate_gaussians(300, 0.1))
  points <- get_layer_data(seeded(plot_balance(y ~ ., data)), "GeomPoint")
  expect_setequal(points$x[points$PANEL == 1], data$x1)
  expect_setequal(points$y[points$PANEL == 2], seeded(balance(y ~ ., data))$x2)
  expect_equal(
    sum(get_layer_data(plot_balance(y ~ x2, data, "under"), "GeomBar")$count),
    360
  )
  expect_input_error(plot_balance(y ~ ., data, columns = "y"), "`columns`")
})
