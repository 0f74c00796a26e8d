#' Choose a threshold
#'
#' @description
#' A rule gives risks, but a decision needs a threshold: rows above it are
#' flagged as positive. This function finds the threshold that suits your aim.
#' Pass the result as `threshold` to [predict()][predict.rosebud_rule] or
#' [assess()]. Give at most one of these aims:
#'
#' * `costs`, for the lowest total cost of mistakes;
#' * `capacity`, if you can review only a certain share of the rows;
#' * `min_recall`, if you must find a certain share of the positives;
#' * `min_precision`, if a certain share of the flagged rows must be positive;
#' * `metric`, for the best value of a metric. With no aim this is `"g_mean"`,
#'   the geometric mean of recall and specificity.
#'
#' @details
#' For a rule or a result of [assess()], the threshold is chosen on held-out
#' risks, which come from models that were not fitted to those rows. Estimators
#' that test on the training rows are left out. For a result of [assess_rule()],
#' it is chosen on the new rows.
#'
#' The threshold lies halfway between two neighbouring scores. If several are
#' equally good, the highest is taken.
#'
#' A single tree gives only a few different risks, and each fold's tree gives
#' different ones. The same number could therefore flag a very different share
#' of rows in the final tree. So when the result is passed to a single tree, the
#' tree uses whichever of its own thresholds flags most nearly the same share.
#' To have the number used as it stands, pass `as.numeric()` of it.
#'
#' [recalibrate()] changes a rule's risks. A threshold that was chosen from the
#' rule before that is an error afterwards, except in a single tree.
#'
#' @param truth A vector of labels with two classes, a result of [assess()] or
#'   [assess_rule()], or a rule from [fit_balanced()].
#' @param score A numeric vector as long as `truth`, larger for the positive
#'   class. Leave it `NULL` if `truth` is a rule or a result.
#' @param costs Two numbers, `c(fp, fn)`: the cost of a false positive and of a
#'   false negative. Only their ratio matters.
#' @param metric A string: a metric of [measure()] that uses a threshold, such
#'   as `"f"` or `"mcc"`, other than `"flagged"`.
#' @param capacity A number between 0 and 1: the largest share of rows to flag.
#' @param min_recall A number from 0 to 1. The result is the highest threshold
#'   with at least this recall.
#' @param min_precision A number from 0 to 1. Of the thresholds with at least
#'   this precision, the result is the one that finds the most positives. For a
#'   rule, the precision is the lower of the observed precision and the mean
#'   risk of the flagged rows, so that a chance peak is not selected. The
#'   threshold must also find 10 training positives, or half if that is fewer.
#' @inheritParams measure
#' @return A number, which prints with what to expect of it. `tidy()` gives that
#'   as a table with the columns `threshold`, `flagged` (the share of rows above
#'   it), `recall` and `precision`. An assessment of several learners, samplers
#'   or rules gives a named vector, with a threshold for each. A threshold
#'   chosen from a rule also has 95% Wilson intervals, in the columns
#'   `flagged_lower`, `flagged_upper` and likewise for `recall` and `precision`.
#'   They allow for weights and groups, but not for the selection of the
#'   threshold.
#'
#'   If no threshold can meet the capacity or the minimum, the error says how
#'   near one can come.
#' @examples
#' rare <- generate_gaussians(1000, share = 0.05)
#' rule <- fit_balanced(y ~ ., rare)
#' choose_threshold(rule, capacity = 0.1)
#' choose_threshold(rule, min_recall = 0.9)
#'
#' # A missed positive costs ten times as much as a false alarm.
#' threshold <- choose_threshold(rule, costs = c(fp = 1, fn = 10))
#' new <- generate_gaussians(1000, share = 0.05)
#' table(truth = new$y, called = predict(rule, new, "class", threshold))
#' @export
choose_threshold <- function(
  truth,
  score = NULL,
  costs = NULL,
  metric = NULL,
  positive = NULL,
  capacity = NULL,
  min_recall = NULL,
  min_precision = NULL,
  weights = NULL
) {
  criterion <- new_threshold_criterion(list(
    costs = costs,
    metric = metric,
    capacity = capacity,
    min_recall = min_recall,
    min_precision = min_precision
  ))
  result_classes <- c("rosebud_assessment", "rosebud_rule")
  if (!has_stored_scores(truth, result_classes, score, positive, weights)) {
    points <- compute_operating_points(read_both_classes(
      truth,
      score,
      positive,
      weights
    ))
    # A score of -Inf exceeds no threshold, so the last point may be infeasible.
    point_count <- nrow(points) - (points$threshold[[nrow(points) - 1]] == -Inf)
    best <- slice_operating_points(
      points,
      criterion$choose(vctrs::vec_slice(points, seq_len(point_count)))
    )
    return(new_threshold(describe_point(best, NA_character_), "these rows"))
  }
  if (inherits(truth, "rosebud_rule")) {
    choose_rule_threshold(check_rule(truth), criterion)
  } else {
    choose_assessment_thresholds(truth, criterion)
  }
}

choose_rule_threshold <- function(rule, criterion) {
  points <- get_operating_points(rule)
  if (!is.null(criterion$adjust)) {
    points <- criterion$adjust(points, rule$validation$class_sizes)
  }
  best <- vctrs::vec_slice(points, criterion$choose(points))
  data_label <- rule$validation$points_from %||%
    if (rule$validation$held_out) "out-of-fold rows" else "the training rows"
  expected <- describe_point(best, criterion$side)
  expected$recalibration_count <- NROW(rule$recalibrations)
  intervals <- compute_point_intervals(best, rule$validation$class_sizes)
  new_threshold(vctrs::vec_cbind(expected, intervals), data_label)
}

choose_assessment_thresholds <- function(assessment, criterion) {
  evaluations <- get_distinct_evaluations(assessment)
  evaluations <- evaluations[!reuses_rows(pluck_field(evaluations, "kind"))]
  if (length(evaluations) == 0) {
    abort_input(
      "{.arg truth} must have out-of-fold scores, but all of its estimators test
       on the training rows."
    )
  }
  is_rule_assessment <- evaluations[[1]]$kind == "rule"
  best_points <- lapply(evaluations, function(evaluation) {
    points <- compute_operating_points(pool_test_risks(evaluation, assessment))
    best <- slice_operating_points(points, criterion$choose(points))
    best$threshold <- clamp(best$threshold, 0, 1)
    # A threshold chosen on a rule's risks needs no transfer to that rule.
    describe_point(
      best,
      if (is_rule_assessment) NA_character_ else criterion$side
    )
  })
  labels <- if (length(best_points) > 1) {
    format_key_labels(get_evaluation_keys(evaluations))
  }
  data_label <- if (is_rule_assessment) "the new rows" else "out-of-fold rows"
  new_threshold(vctrs::vec_rbind(!!!best_points), data_label, labels)
}

# A criterion has `choose`, which returns the index of the best operating point,
# and `side`, which says whether a transferred threshold should flag at "most"
# that point's fraction of rows, at "least" that fraction, or "near" it. It
# may have `adjust`, which removes selection bias from a rule's points.
new_threshold_criterion <- function(arguments) {
  supplied <- Filter(Negate(is.null), arguments)
  if (length(supplied) > 1) {
    abort_input(
      "Supply {.arg {names(supplied)[1]}} or {.arg {names(supplied)[2]}}, not
       both."
    )
  }
  value <- if (length(supplied) > 0) supplied[[1]] else "g_mean"
  switch(
    c(names(supplied), "metric")[[1]],
    metric = new_metric_criterion(check_choice(
      value,
      setdiff(get_metric_names("classes"), "flagged"),
      "metric"
    )),
    costs = new_cost_criterion(check_pair(value, c("fp", "fn"), "costs")),
    capacity = new_capacity_criterion(check_fraction(value, "capacity")),
    min_recall = new_recall_criterion(check_number(
      value,
      0,
      1,
      arg = "min_recall"
    )),
    min_precision = new_precision_criterion(check_number(
      value,
      0,
      1,
      arg = "min_precision"
    ))
  )
}

# The rounding error that is allowed for when a criterion compares values.
criterion_tolerance <- 1e-12

# The index of the first maximum of `values`, or 1 if all are NA.
find_first_maximum <- function(values) {
  maximum <- max(-Inf, values, na.rm = TRUE)
  c(which(values >= maximum - criterion_tolerance), 1)[[1]]
}

new_metric_criterion <- function(metric) {
  list(side = "near", choose = function(points) {
    find_first_maximum(
      get_metric_trait(metric, "better") * compute_point_metric(points, metric)
    )
  })
}

new_cost_criterion <- function(costs) {
  if (all(costs == 0)) {
    abort_input("{.arg costs} must not both be 0.")
  }
  list(side = "near", choose = function(points) {
    prevalence <- attr(points, "prevalence")
    class_costs <- costs / max(costs) * c(1 - prevalence, prevalence)
    find_first_maximum(
      class_costs[[2]] *
        points$recall -
        class_costs[[1]] * points$false_positive_rate
    )
  })
}

new_capacity_criterion <- function(capacity) {
  list(side = "most", choose = function(points) {
    index <- findInterval(capacity + criterion_tolerance, points$flagged)
    if (index == 1) {
      abort_input(
        "{.arg capacity} must be at least
         {format_percent(c(points$flagged, 1)[[2]])},
         the smallest fraction of rows that a threshold flags, but is
         {format_percent(capacity)}."
      )
    }
    index
  })
}

new_recall_criterion <- function(minimum) {
  list(side = "least", choose = function(points) {
    check_attainable(points$recall, minimum, "recall")
    which.max(points$recall >= minimum - criterion_tolerance)
  })
}

new_precision_criterion <- function(minimum) {
  list(side = "most", adjust = cap_precision, choose = function(points) {
    precision <- compute_point_metric(points, "precision")
    check_attainable(precision, minimum, "precision")
    find_first_maximum(ifelse(
      precision >= minimum - criterion_tolerance,
      points$recall,
      NA
    ))
  })
}

# The observed precision of a few rows is noisy, and a search over thresholds
# selects its upward errors. So it is capped at the mean calibrated risk of the
# flagged rows, which is smooth in the threshold.
# Points with too few true positives to estimate a precision are dropped.
cap_precision <- function(points, class_sizes) {
  prevalence <- attr(points, "prevalence")
  risks <- clamp(points$lowest, 0, 1)
  implied_recall <- cumsum(diff(c(0, points$flagged)) * risks) / prevalence
  excess <- pmax(0, points$recall - implied_recall) * (points$flagged < 1)
  points$recall <- points$recall - excess
  points$false_positive_rate <- points$false_positive_rate +
    excess * prevalence / (1 - prevalence)
  min_recall <- min(0.5, min_true_positive_count / (class_sizes[2] %||% Inf))
  vctrs::vec_slice(points, points$recall >= min_recall)
}

# A precision from fewer true positives has a relative error of about a third.
min_true_positive_count <- 10

check_attainable <- function(values, minimum, metric) {
  best <- max(0, values, na.rm = TRUE)
  if (best < minimum - criterion_tolerance) {
    abort_input(
      "{.arg min_{metric}} must be at most {floor(1000 * best) / 1000}, the
       highest {metric} at any threshold, but is {minimum}."
    )
  }
}
