skip_if_not_installed("ggplot2")

test_that("autoplot() of ROC curves gives eight samplers eight colours", {
  data <- seeded(generate_gaussians(300, 0.1))
  samplers <- c("none", "over", "under", "both", "rose", "lee", "smote", "ncl")
  result <- assess(y ~ ., data, "logit", samplers)
  roc <- get_layer_data(ggplot2::autoplot(curve_roc(result)), "GeomPath")
  expect_length(unique(roc$colour), 8)
})

test_that("autoplot() of a constant score's PR curve spans recall 0 to 1", {
  result_plot <- ggplot2::autoplot(curve_pr(rep(0:1, c(9, 1)), rep(1, 10)))
  step <- get_layer_data(result_plot, "GeomStep")
  expect_equal(step$x, 0:1)
  expect_equal(step$y, c(0.1, 0.1))
})

test_that("autoplot() of a calibration curve has equal square-root axes", {
  data <- seeded(generate_gaussians(300, 0.1))
  result_plot <- ggplot2::autoplot(curve_calibration(
    data$y,
    plogis(data$x1 - 3)
  ))
  limits <- result_plot$coordinates$limits
  expect_equal(limits$x[[2]], limits$y[[2]])
  expect_match(c(result_plot$labels$x, result_plot$labels$y), "square-root")
})

test_that("plot() and tidy() accept curves of an assessment or of scores", {
  data <- seeded(generate_gaussians(300, 0.1))
  result <- assess(
    y ~ .,
    data,
    c("logit", "cart"),
    c("none", "rose"),
    c("cv", "rose")
  )
  curves <- list(
    roc = curve_roc,
    pr = curve_pr,
    cost = curve_cost,
    calibration = curve_calibration
  )
  for (name in names(curves)) {
    curve <- curves[[name]]
    expect_plots_and_tidies(curve(result), paste(name, "of an assessment"))
    expect_plots_and_tidies(
      curve(data$y, plogis(data$x1)),
      paste(name, "of scores")
    )
  }
})
