# A decision specifies which rows are flagged. It has at most one of:
#   threshold  flags the rows whose risk is above it
#   capacity   flags that fraction of the rows, in descending order of score,
#              with tied rows flagged fractionally
# With neither, the threshold is the prevalence in the training rows. For a
# result of choose_threshold(), `chosen` is its operating point, by which it is
# transferred to a single tree.
new_decision <- function(threshold = NULL, capacity = NULL) {
  check_single_decision(threshold, capacity)
  list(
    threshold = if (!is.null(threshold)) {
      check_number(unclass_threshold(threshold), 0, 1, arg = "threshold")
    },
    capacity = if (!is.null(capacity)) check_fraction(capacity),
    chosen = get_transferable_point(threshold)
  )
}

check_single_decision <- function(threshold, capacity) {
  if (!is.null(threshold) && !is.null(capacity)) {
    abort_input("Supply {.arg threshold} or {.arg capacity}, not both.")
  }
}

is_default_decision <- function(decision) {
  is.null(decision$threshold) && is.null(decision$capacity)
}

# `rule_name` identifies one rule of a list. `decision` is NULL in a result of
# format 1, which did not save it.
describe_decision <- function(decision, class_priors, rule_name = NULL) {
  format_line <- function(heading, ...) {
    paste0(paste(c(heading, rule_name), collapse = " of "), ": ", ..., ".")
  }
  if (is.null(decision)) {
    format_line(
      "Threshold",
      "a score above the positive share of the learner's sample"
    )
  } else if (!is.null(decision$capacity)) {
    capacity <- format_percent(decision$capacity)
    format_line("Capacity", "the ", capacity, " of rows with the highest risk")
  } else if (!is.null(decision$threshold)) {
    format_line(
      "Threshold",
      "a risk above ",
      format(decision$threshold, digits = 3)
    )
  } else if (length(class_priors) > 2) {
    format_line(
      "Prediction",
      "the class whose risk is highest for its prevalence"
    )
  } else {
    prevalence <- format_percent(class_priors[[2]])
    format_line("Threshold", "a risk above the prevalence (", prevalence, ")")
  }
}

# A rule with no signal predicts the prevalence up to rounding error, and must
# flag no row. So the threshold is slightly above `prevalence`.
compute_prevalence_threshold <- function(prevalence) {
  prevalence * (1 + fraction_tolerance)
}

# The rounding error that is allowed for in a prevalence or a flagged fraction.
fraction_tolerance <- 1e-9

flag_above <- function(scores, threshold) {
  as.double(scores > threshold)
}

# Flags the top `capacity` of the total weight. Returns the flagged fraction of
# each row, which is between 0 and 1 only for the ties at the boundary.
flag_top_fraction <- function(scores, weights, capacity) {
  if (length(scores) == 0) {
    return(numeric())
  }
  cumulative <- accumulate_by_score(scores, weights)
  target_weight <- capacity * cumulative$flagged[[nrow(cumulative)]]
  boundary <- which.max(cumulative$flagged >= target_weight)
  weight_above <- c(0, cumulative$flagged)[[boundary]]
  tie_fraction <- (target_weight - weight_above) /
    (cumulative$flagged[[boundary]] - weight_above)
  (scores > cumulative$score[[boundary]]) +
    tie_fraction * (scores == cumulative$score[[boundary]])
}

# Returns each distinct `score` in descending order, with the cumulative weight
# of all rows (`flagged`) and of positive rows (`hits`) at or above it.
accumulate_by_score <- function(scores, weights, labels = NULL) {
  scored <- list(labels = labels, scores = scores, weights = weights)
  vctrs::new_data_frame(call_core(core_count_by_threshold(scored)))
}

# Returns a row for each distinct threshold, from flagging no row to flagging
# all: the `threshold` (the highest unflagged score), the fraction `flagged`,
# the `recall` and the false positive rate (`false_positive_rate`).
compute_operating_points <- function(scored) {
  cumulative <- accumulate_by_score(
    scored$scores,
    scored$weights,
    scored$labels
  )
  true_positives <- c(0, cumulative$hits)
  flagged <- c(0, cumulative$flagged)
  false_positives <- cummax(flagged - true_positives)
  last <- length(flagged)
  points <- vctrs::data_frame(
    threshold = c(cumulative$score, -Inf),
    flagged = flagged / flagged[[last]],
    recall = true_positives / true_positives[[last]],
    false_positive_rate = false_positives / false_positives[[last]]
  )
  structure(points, prevalence = true_positives[[last]] / flagged[[last]])
}

# Evaluates a metric of predicted classes at each operating point.
compute_point_metric <- function(points, metric) {
  prevalence <- attr(points, "prevalence")
  core_compute_confusion_metric(
    metric,
    points$recall,
    points$false_positive_rate,
    prevalence
  )
}

# Slices `points`, and moves each threshold to the midpoint between the highest
# unflagged score and the `lowest` flagged score.
slice_operating_points <- function(points, indices) {
  lowest <- c(Inf, points$threshold)[indices]
  points <- vctrs::vec_slice(points, indices)
  points$threshold <- compute_midpoint_threshold(points$threshold, lowest)
  points$lowest <- lowest
  points
}

# Returns thresholds in [lower, upper): the midpoint, or `lower` if the midpoint
# is undefined or rounds to `upper`.
compute_midpoint_threshold <- function(lower, upper) {
  midpoint <- lower / 2 + upper / 2
  ifelse(!is.nan(midpoint) & midpoint < upper, midpoint, lower)
}

# A tree has few distinct risks, and they differ from another tree's. So a
# threshold is transferred to a tree as the fraction of rows that it flags.
# Returns the index in `flagged` that is nearest to `target_point$flagged`, on
# the side that `target_point$side` allows.
find_nearest_fraction <- function(flagged, target_point) {
  side <- target_point$side
  difference <- flagged - target_point$flagged
  is_too_low <- side == "least" & difference < -fraction_tolerance
  is_too_high <- side == "most" & difference > fraction_tolerance
  # Flagging no row or every row ranks last, unless it matches the target.
  is_degenerate <- flagged == 0 | (flagged == 1 & side != "least")
  order(
    is_degenerate & abs(difference) > fraction_tolerance,
    is_too_low | is_too_high,
    abs(difference)
  )[[1]]
}
