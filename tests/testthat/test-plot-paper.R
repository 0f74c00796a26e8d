skip_if_not_installed("ggplot2")

test_that("plot() and tidy() accept a sweep, its summary and its curves", {
  data <- seeded(generate_gaussians(300, 0.1))
  sweep <- sweep_share(y ~ ., data, shares = c(0.3, 0.5))
  expect_plots_and_tidies(sweep, "sweep")
  expect_plots_and_tidies(summary(sweep), "summary")
  expect_plots_and_tidies(curve_roc(sweep), "ROC curves")
})

test_that("plot() and tidy() accept both simulations", {
  remedies <- simulate_remedies(100, c(0.1, 0.2), 2:3, 2, replicates = 2)
  expect_plots_and_tidies(remedies, "remedies")
  estimators <- simulate_estimators(100, 0.3, truth_size = 100, replicates = 3)
  expect_plots_and_tidies(estimators, "estimators")
})
