# The influence function and the interval method of each metric that is
# registered in src/core/evaluate/metrics.cpp.
#
# An influence function takes scored rows and the metric's name. It returns the
# derivative of the metric with respect to the log of each row's weight.

# For the AUC, exact up to a constant in each class times the row's weight.
compute_rank_influence <- function(scored, metric) {
  call_core(core_compute_rank_influence(scored, metric, new_control()))
}

compute_gini_influence <- function(scored, metric) {
  2 * compute_rank_influence(scored, "auc")
}

# The influence on the difference between the recall and the false positive
# rate, at the threshold where its absolute value is largest.
compute_ks_influence <- function(scored, metric) {
  points <- compute_operating_points(scored)
  differences <- points$recall - points$false_positive_rate
  if (anyNA(differences)) {
    return(rep(NA_real_, length(scored$labels)))
  }
  index <- which.max(abs(differences))
  scored$scores <- as.double(scored$scores > points$threshold[[index]])
  class_signs <- 2 * as.integer(scored$labels) - 1
  sign(differences[[index]]) * class_signs * compute_rate_influence(scored)
}

# The core clamps risks by the same amount before it takes logs.
clamp_risks <- function(risks) {
  clamp(risks, 1e-15, 1 - 1e-15)
}

compute_mean_influence <- function(losses, weights) {
  weights / sum(weights) * (losses - stats::weighted.mean(losses, weights))
}

compute_brier_influence <- function(scored, metric) {
  losses <- (clamp_risks(scored$scores) - as.integer(scored$labels))^2
  compute_mean_influence(losses, get_row_weights(scored))
}

compute_log_loss_influence <- function(scored, metric) {
  risks <- clamp_risks(scored$scores)
  losses <- -log(ifelse(as.integer(scored$labels) == 1, risks, 1 - risks))
  compute_mean_influence(losses, get_row_weights(scored))
}

compute_oe_ratio_influence <- function(scored, metric) {
  labels <- as.integer(scored$labels)
  weights <- get_row_weights(scored)
  risks <- clamp_risks(scored$scores)
  expected <- sum(weights * risks)
  weights * (labels - sum(weights * labels) / expected * risks) / expected
}

compute_intercept_influence <- function(scored, metric) {
  labels <- as.integer(scored$labels)
  intercept <- measure_sets(list(scored), metric)[[1]]
  if (is.na(intercept)) {
    return(rep(NA_real_, length(labels)))
  }
  weights <- get_row_weights(scored)
  fitted <- as_risks(intercept + stats::qlogis(clamp_risks(scored$scores)))
  weights * (labels - fitted) / sum(weights * fitted * (1 - fitted))
}

compute_slope_influence <- function(scored, metric) {
  labels <- as.integer(scored$labels)
  slope <- measure_sets(list(scored), metric)[[1]]
  if (is.na(slope)) {
    return(rep(NA_real_, length(labels)))
  }
  weights <- get_row_weights(scored)
  log_odds <- stats::qlogis(clamp_risks(scored$scores))
  # The core returns only the slope, so the intercept is refitted at that slope.
  offsets <- slope *
    (log_odds - stats::weighted.mean(log_odds, weights * labels))
  scored$scores <- as_risks(offsets)
  intercept <- measure_sets(list(scored), "calibration_intercept")[[1]]
  fitted <- as_risks(intercept + offsets)
  curvature <- weights * fitted * (1 - fitted)
  centred <- log_odds - stats::weighted.mean(log_odds, curvature)
  weights * (labels - fitted) * centred / sum(curvature * centred^2)
}

# A metric of predicted classes depends on the rows through three means: the
# false positive rate, the recall and the prevalence. Its gradient in those is
# computed by finite differences.
compute_confusion_influence <- function(scored, metric) {
  step_size <- 1e-7
  labels <- as.integer(scored$labels)
  weights <- get_row_weights(scored)
  fractions <- weights / sum(weights)
  rates <- measure_sets(list(scored), c("specificity", "recall"))
  means <- c(1 - rates[[1]], rates[[2]], sum(fractions * labels))
  gradient <- vapply(1:3, FUN.VALUE = 0, function(i) {
    point <- as.list(means)
    point[[i]] <- clamp(means[[i]] + c(-step_size, step_size), 0, 1)
    point[1:2] <- lapply(point[1:2], rep_len, 2)
    values <- core_compute_confusion_metric(
      metric,
      point[[2]],
      point[[1]],
      point[[3]]
    )
    diff(values) / diff(point[[i]])
  })
  class_indices <- labels + 1L
  rate_terms <- gradient[class_indices] *
    compute_class_fractions(scored) *
    (scored$scores - means[class_indices])
  rate_terms + gradient[[3]] * fractions * (labels - means[[3]])
}

# The uncentred influence on the recall and the false positive rate together: a
# positive row affects only the first, and a negative row only the second.
compute_rate_influence <- function(scored) {
  scored$scores * compute_class_fractions(scored)
}

# An entry of `metric_methods`:
#   influence      the influence function
#   evidence       the rows whose effective count limits the metric's precision:
#                  "all", "minority", "negatives", "positives" or "flagged"
#   interval       "score" inverts a score test; "confusion" propagates the
#                  uncertainty of the rates; "identity", "log" and "logit" are
#                  Wald intervals on that scale; "gini" rescales the AUC's
#                  interval; "band" is Kolmogorov's confidence band
#   bounds         the range to which an "identity" interval is clamped
#   min_error      for an "identity" interval of a refitted model, a function of
#                  the minority proportion. Its value, times that proportion
#                  over the minority count, is the minimum standard error
#   single_class   the interval when the test rows have one class: "proportion",
#                  "ratio" (of an observed to an expected rate) or "none"
#   is_stratified  whether the influence must be centred within each class
#   is_level       whether the metric compares the mean risk with the prevalence
new_metric_methods <- function(
  influence,
  evidence,
  interval,
  bounds = c(-Inf, Inf),
  min_error = function(proportion) 0,
  single_class = "none",
  is_stratified = FALSE,
  is_level = FALSE
) {
  stopifnot(
    is.function(influence),
    evidence %in% c("all", "minority", "negatives", "positives", "flagged"),
    interval %in%
      c("score", "gini", "band", "confusion", "identity", "log", "logit"),
    single_class %in% c("proportion", "ratio", "none")
  )
  list(
    influence = influence,
    evidence = evidence,
    interval = interval,
    bounds = bounds,
    min_error = min_error,
    single_class = single_class,
    is_stratified = is_stratified,
    is_level = is_level
  )
}

new_confusion_methods <- function(evidence, ...) {
  new_metric_methods(compute_confusion_influence, evidence, "confusion", ...)
}

metric_methods <- list(
  auc = new_metric_methods(
    compute_rank_influence,
    evidence = "minority",
    interval = "score",
    is_stratified = TRUE
  ),
  pr_auc = new_metric_methods(
    compute_rank_influence,
    evidence = "positives",
    interval = "logit"
  ),
  gini = new_metric_methods(
    compute_gini_influence,
    evidence = "minority",
    interval = "gini",
    is_stratified = TRUE
  ),
  ks = new_metric_methods(
    compute_ks_influence,
    evidence = "minority",
    interval = "band",
    is_stratified = TRUE
  ),
  brier = new_metric_methods(
    compute_brier_influence,
    evidence = "all",
    interval = "identity",
    bounds = c(0, 1),
    min_error = function(proportion) {
      interval_tuning$brier_min_error * proportion
    }
  ),
  log_loss = new_metric_methods(
    compute_log_loss_influence,
    evidence = "all",
    interval = "identity",
    bounds = c(0, Inf),
    min_error = function(proportion) interval_tuning$log_loss_min_error
  ),
  calibration_slope = new_metric_methods(
    compute_slope_influence,
    evidence = "positives",
    interval = "identity"
  ),
  calibration_intercept = new_metric_methods(
    compute_intercept_influence,
    evidence = "positives",
    interval = "identity",
    is_level = TRUE
  ),
  oe_ratio = new_metric_methods(
    compute_oe_ratio_influence,
    evidence = "positives",
    interval = "log",
    single_class = "ratio",
    is_level = TRUE
  ),
  flagged = new_confusion_methods("all", single_class = "proportion"),
  precision = new_confusion_methods("flagged"),
  npv = new_confusion_methods("negatives"),
  recall = new_confusion_methods("positives", single_class = "proportion"),
  sensitivity = new_confusion_methods("positives", single_class = "proportion"),
  specificity = new_confusion_methods("negatives", single_class = "proportion"),
  false_positive_rate = new_confusion_methods(
    "negatives",
    single_class = "proportion"
  ),
  f = new_confusion_methods("positives"),
  f1 = new_confusion_methods("positives"),
  kappa = new_confusion_methods("positives"),
  accuracy = new_confusion_methods("all", single_class = "proportion"),
  g_mean = new_confusion_methods("positives"),
  pr_mean = new_confusion_methods("positives"),
  error = new_confusion_methods("all", single_class = "proportion"),
  balanced_accuracy = new_confusion_methods("positives"),
  mcc = new_confusion_methods("positives")
)

get_metric_methods <- function(metric) {
  metric_methods[[metric]] %||%
    cli::cli_abort(
      "The metric {.val {metric}} has no entry in {.code metric_methods}.",
      .internal = TRUE
    )
}

compute_metric_influence <- function(scored, metric) {
  get_metric_methods(metric)$influence(scored, metric)
}
