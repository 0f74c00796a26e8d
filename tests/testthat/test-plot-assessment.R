skip_if_not_installed("ggplot2")

test_that("autoplot() of an assessment draws intervals or box plots", {
  data <- seeded(generate_gaussians(300, 0.1))
  samplers <- c("none", "over", "under", "both", "rose", "lee", "smote", "ncl")
  result <- assess(y ~ ., data, "logit", samplers)
  result_plot <- ggplot2::autoplot(result)
  expect_setequal(get_layer_data(result_plot, "GeomPoint")$x, result$estimate)
  expect_setequal(
    get_layer_data(result_plot, "GeomLinerange")$xmin,
    result$lower
  )

  repeated <- assess(
    y ~ .,
    data,
    estimator = estimator_rose(9),
    learner = "logit",
    sampler = "rose"
  )
  boxes <- get_layer_data(ggplot2::autoplot(repeated), "GeomBoxplot")
  expect_equal(boxes$xmiddle, median(get_measurements(repeated)[[1]]$values))
  expect_input_error(ggplot2::autoplot(result, type = "pie"), "`type`")
})

test_that("autoplot() of one estimator names it on the axis, with no legend", {
  data <- seeded(generate_gaussians(300, 0.1))
  single_plot <- ggplot2::autoplot(assess(y ~ ., data, "logit", "rose"))
  expect_identical(single_plot$theme$legend.position, "none")
  expect_identical(single_plot$labels$x, "Estimate (cv)")
})

test_that("autoplot() of a validation draws each metric's ideal value", {
  training_data <- generate_risk_data(1000)
  rules <- list(
    old = fit_balanced(y ~ x, training_data, "logit", prevalence = 0.01),
    new = fit_balanced(y ~ x + z, training_data, "logit", prevalence = 0.01)
  )
  metrics <- c("auc", level = "calibration_intercept", "oe_ratio")
  result <- assess_rule(rules, generate_risk_data(1000, 2), metrics, by = "g")
  result_plot <- ggplot2::autoplot(result)
  lines <- get_layer_data(result_plot, "GeomVline")
  expect_equal(lines$xintercept[order(lines$PANEL)], 0:1)
  points <- get_layer_data(result_plot, "GeomPoint")
  expect_setequal(points$x, result$estimate)
  expect_length(unique(points$colour), 2)

  grDevices::pdf(NULL)
  on.exit(grDevices::dev.off())
  expect_silent(plot(compare_learners(result)))
  expect_silent(plot(curve_calibration(result)))
})

test_that("plot() and tidy() accept an assessment and a comparison", {
  data <- seeded(generate_gaussians(300, 0.1))
  result <- assess(
    y ~ .,
    data,
    c("logit", "cart"),
    c("none", "rose"),
    c("cv", "rose")
  )
  expect_plots_and_tidies(result, "assessment")
  expect_plots_and_tidies(compare_samplers(result), "comparison")
})
