# The .632+ bootstrap estimate of Efron and Tibshirani.

# Replaces the out-of-bag estimates of `evaluation` with .632+ estimates.
# `apparent` is the evaluation on the training rows, and `predicted` its flags.
apply_632_correction <- function(evaluation, apparent, metrics, predicted) {
  truth <- apparent$truth
  prevalence <- compute_class_priors(truth)[[2]]
  weights <- truth$weights %||% rep(1, truth$row_count)
  correct_measurement <- function(measurement, metric) {
    direction <- get_metric_trait(metric, "better")
    if (direction == 0) {
      return(measurement)
    }
    scores <- get_metric_input(apparent, metric, predicted)
    # Pairing every score with both labels gives the no-information value.
    null_rows <- list(
      labels = rep(as.raw(0:1), each = truth$row_count),
      scores = rep(scores[[1]], 2),
      weights = c((1 - prevalence) * weights, prevalence * weights)
    )
    estimate <- compute_632_estimate(
      measurement$estimate,
      measure_row_sets(truth, apparent$test_rows, scores, metric),
      measure_sets(list(null_rows), metric)[[1]],
      is_loss = direction < 0
    )
    recenter_measurement(measurement, metric, estimate)
  }
  evaluation$measurements <-
    Map(correct_measurement, evaluation$measurements, metrics)
  evaluation
}

# Shifts the interval to `estimate`, and extends it to cover the out-of-bag
# interval: the true value is more often between the two estimates than beyond
# either.
recenter_measurement <- function(measurement, metric, estimate) {
  shifted_bounds <- measurement$bounds + estimate - measurement$estimate
  shifted_bounds <- clamp(
    shifted_bounds,
    if (metric %in% c("mcc", "kappa", "gini")) -1 else 0,
    max(1, measurement$bounds)
  )
  measurement$bounds <- range(measurement$bounds, shifted_bounds, estimate)
  measurement$estimate <- estimate
  measurement
}

# The weight moves from `apparent` to `out_of_bag` as the relative overfitting
# rate rises from 0 to 1.
compute_632_estimate <- function(out_of_bag, apparent, null_value, is_loss) {
  # The probabilities that a bootstrap sample includes and omits a given row.
  inclusion <- 0.632
  omission <- 0.368
  sign <- ifelse(is_loss, 1, -1)
  optimism <- pmin(sign * out_of_bag, sign * null_value) - sign * apparent
  max_optimism <- sign * (null_value - apparent)
  overfit_rate <- ifelse(optimism > 0, optimism / max_optimism, 0)
  numerator <- sign * optimism * omission * inclusion * overfit_rate
  correction <- numerator / (1 - omission * overfit_rate)
  omission * apparent + inclusion * out_of_bag + correction
}
