# `rule$validation` stores the performance at each threshold, so that one can be
# chosen without the data. It is NULL if the rule has no out-of-fold scores. Its
# fields are:
#   points         a few hundred rows of compute_operating_points(), on the risk
#                  scale
#   points_from    the source of `points`, if recalibrate() replaced them
#   class_sizes    the effective numbers of independent negatives and positives
#                  behind `points`, if they have labels
#   auc, pr_auc    the ranking metrics
#   held_out       whether the ranking metrics are from out-of-fold scores
#   is_forward     whether each fold was tested only on later rows
#   brier, oe_ratio, calibration_slope
#                  the calibration metrics of the out-of-fold risks
#   fits           the number of fits that produced the out-of-fold scores
#   repeats        the number of times that each row was scored
#   histogram      the result of compute_log_odds_histogram()

# The sizes of the grids on which operating points are retained.
flagged_grid_step_count <- 600
max_recall_grid_size <- 201

# A tree warns if it flags more than this multiple of the chosen fraction.
max_flagged_ratio <- 1.25

compute_validation <- function(rule, dataset, oof_scores, new_rows) {
  truth <- oof_scores$truth
  calibrate_field <- function(field) {
    calibrate_oof_scores(rule$calibrator, oof_scores, field)
  }
  log_odds <- calibrate_field("scores")
  ranking_metrics <- measure_sets(
    list(attach_scores(truth, log_odds)),
    c("auc", "pr_auc")
  )
  scored <- attach_scores(truth, as_risks(calibrate_field("population_scores")))
  risk_metrics <- measure_sets(list(scored), c("brier", "oe_ratio"))
  points <- downsample_operating_points(scored, dataset$row_count)
  if (new_rows$has_ties) {
    log_odds_with_offsets <- new_rows$log_odds + (new_rows$truth$offsets %||% 0)
    scored <- attach_scores(new_rows$truth, as_risks(log_odds_with_offsets))
    points <- interpolate_oof_recall(
      downsample_operating_points(scored, dataset$row_count),
      points
    )
  }
  list(
    points = points,
    class_sizes = count_independent_units(dataset, seq_len(dataset$row_count)),
    auc = ranking_metrics[[1]],
    pr_auc = ranking_metrics[[2]],
    brier = risk_metrics[[1]],
    oe_ratio = risk_metrics[[2]],
    calibration_slope = estimate_calibration_slope(truth, log_odds),
    held_out = TRUE,
    is_forward = oof_scores$is_forward,
    fits = oof_scores$fit_count,
    repeats = round(oof_scores$repeats),
    histogram = compute_log_odds_histogram(new_rows)
  )
}

# The calibration slope needs only a few majority rows per minority row, so it
# is computed on a subsample. It is NA if `log_odds` vary so little that its
# standard error exceeds 1, the difference between no signal and calibration.
estimate_calibration_slope <- function(truth, log_odds) {
  class_sizes <- count_independent_units(truth, seq_len(truth$row_count))
  variance <- stats::var(log_odds[is.finite(log_odds)])
  if (isTRUE(variance < sum(1 / class_sizes))) {
    return(NA_real_)
  }
  get_limits <- function(counts) max(1000, 3 * min(counts))
  row_indices <- subsample_classes(truth, seq_len(truth$row_count), get_limits)
  sample <- slice_at_prevalence(truth, row_indices, compute_class_priors(truth))
  scored <- attach_scores(sample, as_risks(log_odds[row_indices]))
  measure_sets(list(scored), "calibration_slope")[[1]]
}

slice_at_prevalence <- function(dataset, row_indices, priors) {
  dataset <- slice_dataset(dataset, row_indices)
  update_dataset(
    dataset,
    weights = reweight_to_prevalence(dataset, priors[[2]])
  )
}

# Returns the operating points of `rule`, or signals an error with the reason
# that it has none.
get_operating_points <- function(rule) {
  rule$validation$points %||%
    abort_input(c(
      "The rule has no out-of-fold risks.",
      i = "{rule$unvalidated %||% 'It was saved without them. Fit it again.'}"
    ))
}

# Returns operating points spaced evenly in recall and in the log of the flagged
# fraction, at no finer resolution than `row_count` rows support.
downsample_operating_points <- function(scored, row_count) {
  points <- compute_operating_points(scored)
  exponents <- 0:flagged_grid_step_count / flagged_grid_step_count
  fractions <- c(0, unique(ceiling(row_count^exponents)) / row_count)
  recalls <- seq(
    0,
    1,
    length.out = min(max_recall_grid_size, row_count %/% 4 + 2)
  )
  indices <- c(
    findInterval(fractions, points$flagged),
    findInterval(recalls, points$recall, left.open = TRUE) + 1
  )
  if (nrow(points) <= length(indices)) {
    indices <- seq_len(nrow(points))
  }
  points <- slice_operating_points(points, sort(unique(indices)))
  points$threshold <- clamp(points$threshold, 0, 1)
  points
}

# Keeps the thresholds of a tree's in-sample `points`, and interpolates their
# recall from `oof_points` at the same flagged fraction.
interpolate_oof_recall <- function(points, oof_points) {
  prevalence <- attr(oof_points, "prevalence")
  interpolated <- stats::approx(
    oof_points$flagged,
    oof_points$recall,
    points$flagged,
    ties = max
  )
  points$recall <- interpolated$y
  points$false_positive_rate <- (points$flagged - prevalence * points$recall) /
    (1 - prevalence)
  points$false_positive_rate <- clamp(points$false_positive_rate, 0, 1)
  structure(points, prevalence = prevalence)
}

# Returns the risk above which `rule` predicts the positive class, for a
# `decision` with no capacity.
resolve_threshold <- function(rule, decision) {
  points <- rule$validation$points
  transfers_fraction <- !is.null(decision$chosen) &&
    !is.null(points) &&
    is_single_tree(rule$learner, rule$sampler, length(rule$models))
  if (!transfers_fraction) {
    check_threshold_scale(rule, decision$chosen)
    return(
      decision$threshold %||%
        compute_prevalence_threshold(rule$blueprint$classes$priors[[2]])
    )
  }
  point <- points[find_nearest_fraction(points$flagged, decision$chosen), ]
  if (
    decision$chosen$side == "most" &&
      point$flagged > max_flagged_ratio * decision$chosen$flagged
  ) {
    cli::cli_warn(
      "The threshold was chosen to flag
       {format_percent(decision$chosen$flagged)} of the rows, but this tree
       cannot flag fewer than {format_percent(point$flagged)}."
    )
  }
  point$threshold
}

# Recalibration changes the risk scale, so the same threshold would flag other
# rows. A threshold saved without `recalibration_count` cannot be checked.
check_threshold_scale <- function(rule, chosen) {
  expected_count <- NROW(rule$recalibrations)
  actual_count <- chosen[["recalibration_count"]] %||% expected_count
  if (actual_count != expected_count) {
    abort_input(c(
      "{.arg threshold} must be chosen on the rule's current risks, after
       {expected_count} recalibration{?s}, but was chosen after
       {actual_count}.",
      i = "Call {.fn choose_threshold} on this rule, or pass
           {.code as.numeric(threshold)} to use the number unchanged."
    ))
  }
}

update_validation <- function(rule, ...) {
  changes <- list(...)
  rule$validation[names(changes)] <- changes
  rule
}
