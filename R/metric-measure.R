#' Measure how well scores separate two classes
#'
#' Computes metrics such as the AUC, recall and precision from true labels and
#' any model's scores. Use it when you already have predictions for test rows.
#' [assess()] and [assess_rule()] make the predictions for you, and give the
#' same metrics with intervals.
#'
#' @section Metrics:
#' | Name | Is |
#' |---|---|
#' | `"auc"` | the exact area under the ROC curve; ties count a half |
#' | `"pr_auc"` | average precision, with tied scores taken together |
#' | `"gini"` | the Gini coefficient, `2 * auc - 1` |
#' | `"ks"` | the two-sided Kolmogorov-Smirnov statistic between the classes |
#' | `"brier"` | the mean squared error of risks |
#' | `"log_loss"` | minus the mean log of the risk given to the true class |
#' | `"calibration_slope"` | under 1 if risks are too extreme: see below |
#' | `"calibration_intercept"` | above 0 if risks are too low |
#' | `"oe_ratio"` | the positives observed, over those that the risks expect |
#' | `"flagged"` | the share of rows predicted positive |
#' | `"precision"` | the share of predicted positives that are positive |
#' | `"npv"` | the share of predicted negatives that are negative |
#' | `"recall"`, `"sensitivity"` | the share of positives predicted positive |
#' | `"specificity"` | the share of negatives predicted negative |
#' | `"false_positive_rate"` | the share of negatives predicted positive |
#' | `"f"`, `"f1"` | the harmonic mean of precision and recall |
#' | `"pr_mean"` | their geometric mean |
#' | `"g_mean"` | the geometric mean of recall and specificity |
#' | `"error"` | the share of rows misclassified |
#' | `"accuracy"` | the share of rows classified correctly |
#' | `"kappa"` | Cohen's kappa: the accuracy, corrected for chance agreement |
#' | `"balanced_accuracy"` | the mean of recall and specificity |
#' | `"mcc"` | Matthews' correlation between the predicted and the true class |
#'
#' The first four metrics use only the order of the scores. The AUC is the
#' chance that a random positive scores higher than a random negative. Those
#' from `"brier"` to `"oe_ratio"` need risks from 0 to 1. The rest use the
#' `threshold` or the `capacity`.
#'
#' The calibration slope is the coefficient in a logistic regression of the
#' labels on the risks' log-odds, and is ideally 1. The intercept comes from the
#' same regression with the slope held at 1, and is ideally 0. Precision is also
#' known as the positive predictive value, and `"npv"` is the negative one.
#'
#' An undefined value is `NA`, and a message gives the reason. If no positive is
#' found, `"f"` and `"pr_mean"` are 0. So is `"mcc"` if every row gets the same
#' class. Risks are kept at least 1e-15 from 0 and 1 before logs are taken.
#'
#' @param truth A vector of labels with two classes.
#' @param score A numeric vector as long as `truth`, larger for the positive
#'   class. It may be infinite, but not missing.
#' @param metric A character vector of the names below.
#' @param threshold A number. A row is predicted positive if its score is above
#'   it. The default of 0.5 is usually too high for the risks of a rare class:
#'   see [choose_threshold()].
#' @param positive One label of `truth`: the positive class. `NULL` means
#'   `TRUE`, or 1 where the labels are 0 and 1. For other labels it means the
#'   class that has under 40% of the rows, and is an error if neither has.
#' @param weights A numeric vector as long as `truth`: how many rows of the
#'   population each row stands for.
#' @param capacity A number between 0 and 1, in place of `threshold`: the share
#'   of the rows to predict positive, highest score first. If three rows tie for
#'   the last place, each counts as a third of a predicted positive.
#' @return A numeric vector named by metric.
#' @examples
#' truth <- c("ok", "ok", "ok", "fraud", "ok", "fraud")
#' score <- c(0.1, 0.2, 0.3, 0.4, 0.6, 0.9)
#' measure(truth, score, c("auc", "precision", "recall", "f"))
#' @export
measure <- function(
  truth,
  score,
  metric = "auc",
  threshold = 0.5,
  positive = NULL,
  weights = NULL,
  capacity = NULL
) {
  metrics <- check_metrics(metric)
  is_default <- missing(threshold)
  check_single_decision(if (!is_default) threshold, capacity)
  capacity <- if (!is.null(capacity)) check_fraction(capacity)
  threshold <- check_number(
    unclass_threshold(threshold),
    finite = FALSE,
    arg = "threshold"
  )
  scored <- read_scores(truth, score, positive, weights)
  inputs <- get_metric_trait(metrics, "input")
  if ("risks" %in% inputs) {
    consumer <- paste0('"', metrics[inputs == "risks"][[1]], '"')
    check_risks(scored$scores, consumer)
  }
  values <- rlang::rep_named(names(metrics), NA_real_)
  uses_classes <- inputs == "classes"
  values[!uses_classes] <- measure_sets(list(scored), metrics[!uses_classes])
  if (any(uses_classes)) {
    scored$scores <- if (is.null(capacity)) {
      flag_above(scored$scores, threshold)
    } else {
      flag_top_fraction(scored$scores, scored$weights, capacity)
    }
    if (is_default && !any(scored$scores > 0)) {
      cli::cli_inform(c(
        "No score is above the default {.arg threshold} of 0.5, so no row is
         predicted positive.",
        i = "Give a {.arg threshold}, such as the prevalence, or a
             {.arg capacity}."
      ))
    }
    values[uses_classes] <- measure_sets(list(scored), metrics[uses_classes])
  }
  for (undefined_metric in metrics[is.na(values)]) {
    cli::cli_inform(
      "{.val {undefined_metric}} is NA:
       {get_metric_trait(undefined_metric, 'undefined_when')}."
    )
  }
  values
}

# Returns the metrics, named by their labels. A label is the name of an element
# of `metric`, or by default the metric itself.
check_metrics <- function(metric) {
  if (is.list(metric)) {
    metric <- unlist(metric)
  }
  metrics <- check_each(metric, check_choice, get_metric_names())
  labels <- rlang::names2(metric)[match(metrics, metric)]
  labels <- ifelse(labels == "", metrics, labels)
  if (anyDuplicated(labels) > 0) {
    abort_input(
      "The names in {.arg metric} must differ, but
       {.val {labels[anyDuplicated(labels)]}} is repeated."
    )
  }
  rlang::set_names(metrics, labels)
}

# Returns a matrix with a row for each metric, and a column for each element of
# `scored_sets`. Metrics of predicted classes read each score as the fraction of
# the row that is flagged, so `metrics` must not mix them with other metrics.
measure_sets <- function(scored_sets, metrics) {
  values <- call_core(core_compute_metrics(scored_sets, metrics, new_control()))
  values[is.nan(values)] <- NA
  matrix(values, length(metrics), dimnames = list(names(metrics), NULL))
}
