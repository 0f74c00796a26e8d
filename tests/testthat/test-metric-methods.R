test_that("metric_methods has exactly one entry for each registered metric", {
  expect_identical(sort(names(metric_methods)), sort(get_metric_names()))
})

test_that("get_metric_methods() raises an internal error for a missing entry", {
  error <- expect_error(get_metric_methods("unregistered"), "has no entry")
  expect_false(inherits(error, "rosebud_error"))
})

for (metric in get_metric_names()) {
  test_that(paste("the influence on", metric, "is its log-weight derivative"), {
    scored <- seeded(list(
      labels = as.raw(rbinom(40, 1, 0.4)),
      scores = round(runif(40, 0.1, 0.9), 1),
      weights = rexp(40)
    ))
    measure_perturbed <- function(index, step_size) {
      scored$weights[[index]] <- scored$weights[[index]] * exp(step_size)
      measure_sets(list(scored), metric)[[1]]
    }
    derivatives <- sapply(1:40, function(index) {
      (measure_perturbed(index, 1e-3) - measure_perturbed(index, -1e-3)) / 2e-3
    })
    errors <- (compute_metric_influence(scored, metric) - derivatives) /
      scored$weights
    expected <- if (get_metric_methods(metric)$is_stratified) {
      ave(errors, as.integer(scored$labels))
    } else {
      0
    }
    expect_near(errors, expected, 1e-6)
  })
}

test_that("measure_sets() and row_effects() reject a label of 7", {
  scored <- list(labels = as.raw(c(0, 1, 7)), scores = c(0.1, 0.2, 0.3))
  expect_input_error(measure_sets(list(scored), "calibration_slope"), "damaged")
  expect_input_error(compute_metric_influence(scored, "auc"), "damaged")
})
