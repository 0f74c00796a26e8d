#' ROC, precision-recall, cost, calibration, gain and decision curves
#'
#' @description
#' These curves show how a model does over all thresholds, where a metric gives
#' one number. Each function takes labels and scores, or a result of [assess()]
#' or [assess_rule()]. A result gives one curve for each learner, sampler,
#' estimator, rule and segment. Call `plot()` to draw them.
#'
#' * `curve_roc()` gives the true positive rate against the false positive rate.
#' * `curve_pr()` gives precision against recall. With a rare class, it shows
#'   better than the ROC curve how many of the flagged rows are false alarms.
#' * `curve_cost()` gives the cost curve of Drummond and Holte (2006), for when
#'   costs or the prevalence are uncertain. Its x-axis, the probability cost, is
#'   `p * fn / (p * fn + (1 - p) * fp)`, for a prevalence `p` and the costs `fn`
#'   and `fp` of a false negative and a false positive. Its y-axis is the lowest
#'   expected cost at any threshold, as a share of the cost of getting every row
#'   wrong.
#' * `curve_calibration()` shows whether risks are right. It gives the observed
#'   rate against the mean risk, in bins of about equal size, with 95% Wilson
#'   intervals. Its plot adds a histogram of the risks, and a smooth curve from
#'   a logistic regression on a natural spline of their log-odds.
#' * `curve_gain()` shows how many rows are worth reviewing. If the share
#'   `flagged` is reviewed, highest score first, `recall` is the share of the
#'   positives found. `lift` is how many times more that is than a random review
#'   would find. Tied rows are taken together, so the curve is straight across
#'   them. With `value`, rows are reviewed in order of risk times value, as in
#'   [shortlist()], and `recall` is the share of the positives' total value.
#' * `curve_benefit()` gives the decision curve of Vickers and Elkin (2006),
#'   which shows whether acting on the risks beats treating everyone or no one.
#'   The net benefit at a threshold `t` is the true positives minus
#'   `t / (1 - t)` times the false positives, all divided by the number of rows.
#'
#' @details
#' For a result of [assess()] or [sweep_share()], `curve_roc()` averages the
#' splits' true positive rates at each false positive rate, which is called
#' vertical averaging. The other curves pool the test rows of all splits.
#'
#' The calibration and decision curves use the risks from each split's rule,
#' calibrated within its training rows. If the assessment's metrics did not need
#' those risks, the curve computes them, which takes further fits.
#'
#' @param truth A vector of labels with two classes, or a result of [assess()]
#'   or [assess_rule()]. `curve_roc()` also takes a result of [sweep_share()].
#' @param score A numeric vector, larger for the positive class, or `NULL` if
#'   `truth` is a result. `curve_calibration()` and `curve_benefit()` need risks
#'   from 0 to 1.
#' @inheritParams measure
#' @param method,share A character and a numeric vector: the methods and the
#'   shares of a sweep to give curves for. `NULL` means all. The curve for the
#'   data with no balancing is kept unless `method` leaves it out.
#' @param value A numeric vector: what is at stake in each row, such as the
#'   amount of a claim. For a result, give one for each row of the data that was
#'   assessed. `score` must then hold risks.
#' @param bins A whole number: the most bins to use.
#' @param thresholds A numeric vector of risks between 0 and 1. `NULL` means 100
#'   of them, evenly spaced over the range that holds nearly all the risks.
#' @param ... Must be empty.
#' @return A data frame that [plot()][plot.rosebud_result] can draw. After any
#'   columns that label the curves, it has:
#'
#' * ROC: `threshold` (for bare scores or a result of [assess_rule()]), `fpr`,
#'   `tpr`;
#' * precision-recall: `threshold`, `recall`, `precision`;
#' * cost: `probability_cost`, `expected_cost`;
#' * calibration: `predicted`, `observed`, `lower`, `upper`, `n`;
#' * gain: `flagged`, `recall`, `lift`;
#' * benefit: `threshold`, `benefit`, `treat_all`.
#'
#' A row is called positive if its score is above `threshold`. The last point,
#' at `-Inf`, calls every row positive.
#' @references Drummond, C. and Holte, R. C. (2006). Cost curves: an improved
#'   method for visualizing classifier performance. *Machine Learning*, 65,
#'   95-130.
#'
#'   Vickers, A. J. and Elkin, E. B. (2006). Decision curve analysis: a novel
#'   method for evaluating prediction models. *Medical Decision Making*, 26,
#'   565-574.
#' @examples
#' curve_roc(c(0, 0, 1, 1), c(0.1, 0.4, 0.35, 0.8))
#'
#' result <- assess(y ~ ., generate_gaussians(1000, share = 0.05), "logit")
#' head(curve_pr(result))
#' head(curve_cost(result))
#' head(curve_gain(result))
#' curve_calibration(result, bins = 5)
#' curve_benefit(result, thresholds = c(0.05, 0.1, 0.2))
#' @export
curve_roc <- function(truth, ...) {
  UseMethod("curve_roc")
}

#' @rdname curve_roc
#' @export
curve_roc.default <- function(
  truth,
  score = NULL,
  positive = NULL,
  weights = NULL,
  ...
) {
  check_dots_empty(...)
  build_curve(
    "roc",
    as.list(environment()),
    compute_roc_points,
    function(evaluation) {
      if (evaluation$kind != "rule") {
        return(compute_average_roc(evaluation))
      }
      compute_roc_points(pool_test_rows(evaluation, "scores"))
    }
  )
}

#' @rdname curve_roc
#' @export
curve_pr <- function(truth, score = NULL, positive = NULL, weights = NULL) {
  build_curve("pr", as.list(environment()), compute_pr_points)
}

#' @rdname curve_roc
#' @export
curve_cost <- function(truth, score = NULL, positive = NULL, weights = NULL) {
  build_curve("cost", as.list(environment()), compute_cost_points)
}

#' @rdname curve_roc
#' @export
curve_gain <- function(
  truth,
  score = NULL,
  positive = NULL,
  weights = NULL,
  value = NULL
) {
  arguments <- as.list(environment())
  if (is.null(value)) {
    return(build_curve("gain", arguments, compute_gain_points))
  }
  value <- read_values(value, "value")
  from_scored <- function(scored) {
    check_length(value, truth, "value", "truth")
    compute_value_gain_points(scored, value[scored$source_rows])
  }
  from_evaluation <- function(evaluation) {
    check_value_length(value, get_details(truth)$data_rows)
    source_rows <- evaluation$source_rows[unlist(evaluation$test_rows)]
    compute_value_gain_points(
      pool_test_risks(evaluation, truth),
      value[source_rows]
    )
  }
  build_curve("gain", arguments, from_scored, from_evaluation, of_value = TRUE)
}

check_value_length <- function(value, row_count) {
  if (is.null(row_count)) {
    abort_input(
      "{.arg value} requires an assessment of a data frame, but {.arg truth} is
       from a lazy table, or was saved by an earlier release."
    )
  }
  if (length(value) != row_count) {
    abort_input(
      "{.arg value} has {length(value)} value{?s}, but the data that was
       assessed has {row_count} rows."
    )
  }
}

#' @rdname curve_roc
#' @export
curve_calibration <- function(
  truth,
  score = NULL,
  positive = NULL,
  bins = 10,
  weights = NULL
) {
  bins <- check_count(bins, max = limits$replicates)
  build_curve(
    "calibration",
    as.list(environment()),
    function(scored) {
      # Drops `counts`, which read_scores() gives by class and not by row.
      compute_calibration_points(scored[c("labels", "scores", "weights")], bins)
    },
    function(evaluation) {
      compute_calibration_points(
        average_row_risks(ensure_risks(evaluation, truth)),
        bins
      )
    }
  )
}

#' @rdname curve_roc
#' @export
curve_benefit <- function(
  truth,
  score = NULL,
  positive = NULL,
  weights = NULL,
  thresholds = NULL
) {
  if (!is.null(thresholds)) {
    thresholds <- sort(check_each(thresholds, check_fraction))
  }
  build_curve(
    "benefit",
    as.list(environment()),
    function(scored) compute_benefit_points(scored, thresholds),
    function(evaluation) {
      compute_benefit_points(
        pool_test_rows(ensure_risks(evaluation, truth), "risks"),
        thresholds
      )
    }
  )
}

# `arguments` has the caller's `truth`, `score`, `positive` and `weights`.
# `from_scored` computes the points from scored rows, and `from_evaluation` from
# an evaluation. The dots are stored in the details of the result.
build_curve <- function(
  name,
  arguments,
  from_scored,
  from_evaluation = function(x) from_scored(pool_test_rows(x, "scores")),
  ...
) {
  vector_arguments <- arguments[c("score", "positive", "weights")]
  if (
    !has_stored_scores(
      arguments$truth,
      "rosebud_assessment",
      unlist(vector_arguments)
    )
  ) {
    scored <- do.call(
      read_both_classes,
      c(arguments["truth"], vector_arguments)
    )
    curves <- list(from_scored(scored))
    return(stack_curves(name, vctrs::new_data_frame(n = 1L), curves, ...))
  }
  evaluations <- get_distinct_evaluations(arguments$truth)
  curves <- lapply(evaluations, from_evaluation)
  stack_curves(name, get_evaluation_keys(evaluations), curves, ...)
}

# Averages the splits' true positive rates at each false positive rate.
compute_average_roc <- function(evaluation) {
  tpr_by_split <- Map(
    function(row_indices, scores) {
      scored <- new_scored_rows(evaluation$truth, row_indices, scores)
      if (min(count_labels(scored$labels)) > 0) {
        curve <- compute_roc_points(scored)
        stats::approx(curve$fpr, curve$tpr, curve_grid, ties = "ordered")$y
      }
    },
    evaluation$test_rows,
    evaluation$scores
  )
  is_usable <- lengths(tpr_by_split) > 0
  if (!any(is_usable)) {
    abort_input(
      "A ROC curve requires a test set with both classes, but each test set in
       {.arg truth} has only one."
    )
  }
  if (!all(is_usable)) {
    cli::cli_inform(
      "Left out {sum(!is_usable)} test part{?s} with only one class."
    )
  }
  vctrs::data_frame(
    fpr = c(0, curve_grid),
    tpr = c(0, rowMeans(do.call(cbind, tpr_by_split)))
  )
}
