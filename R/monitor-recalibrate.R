#' Bring a rule's risks up to date
#'
#' @description
#' A rule often goes on ranking rows well after its risks have become too high
#' or too low, because the outcome has become more or less common, or because
#' the rule is used in a new place. This function corrects the risks and keeps
#' the ranking. It needs far fewer rows than a new fit would. Judge the result
#' on rows other than those that recalibrated it.
#'
#' What it does depends on what you give it:
#'
#' * **Recent rows with outcomes.** The method is logistic recalibration. The
#'   outcomes are regressed on the rule's log-odds, and the new log-odds are
#'   `shift + slope * old`.
#' * **Only a `prevalence`.** Every row's odds are multiplied by the odds of the
#'   new prevalence over the odds of the old one. This is known as prior
#'   correction. It is right if the predictors are distributed within each class
#'   as they were before.
#' * **Recent rows without outcomes, and a `prevalence`.** The log-odds are
#'   shifted so that the mean risk of those rows equals the `prevalence`.
#'
#' @details
#' A slope is fitted only if each class has at least 50 rows, by Kish's
#' effective sample size if they have weights. Otherwise the slope is 1, and
#' only the shift is fitted. The slope is always positive, which is why the
#' ranking does not change. An `offset()` keeps its coefficient of 1, so rows
#' with different offsets can change places.
#'
#' @section What else changes:
#' The default threshold moves to the new prevalence. Choose any other threshold
#' again with [choose_threshold()], which works from the recent rows if you gave
#' some. Coefficients, [reasons()] and exports all describe the new risks, and
#' the printout and [summary()][summary.rosebud_rule] say what was done. A
#' recalibrated logit has no standard errors, since it rests on two sets of
#' rows.
#'
#' A scorecard keeps the points of its bins, and its base points move by a whole
#' number. A fitted slope from 0.9 to 1.1 is taken as 1, so that the card keeps
#' its scale. Any other slope changes the number of points that doubles the
#' odds, and the printed card says so.
#'
#' @param rule A rule for two classes, from [fit_balanced()].
#' @param newdata A data frame or [lazy table][lazy-tables] of recent rows, with
#'   the rule's predictors and response. It may be `NULL`, or lack the response,
#'   if `prevalence` is given.
#' @param prevalence A number between 0 and 1: the positive share of the
#'   population today. `NULL` means that of `newdata`.
#' @param ... Must be empty, so that `weights` is named.
#' @param weights A string: the column of `newdata` that holds weights, as in
#'   [rosebud-rows]. `NULL` means the column that the rule was fitted with, if
#'   `newdata` has it. There is no `group`, since it would change no estimate.
#' @return A rule, to use in place of the old one. Its `$recalibrations` is a
#'   data frame with a row for each recalibration so far: the numbers of `rows`
#'   and `events` used, the `prevalence`, the `shift` and the `slope`.
#' @seealso [assess_rule()] to see whether the risks need this.
#' @references Steyerberg, E. W., Borsboom, G. J. J. M., van Houwelingen, H. C.,
#'   Eijkemans, M. J. C. and Habbema, J. D. F. (2004). Validation and updating
#'   of predictive logistic regression models: a study on sample size and
#'   shrinkage. *Statistics in Medicine*, 23, 2567-2586.
#' @examples
#' rule <- fit_balanced(y ~ ., generate_gaussians(1000, share = 0.05), "logit")
#' recent <- generate_gaussians(1000, share = 0.15)
#' updated <- recalibrate(rule, recent)
#'
#' later <- generate_gaussians(2000, share = 0.15)
#' assess_rule(list(old = rule, new = updated), later, c("auc", "oe_ratio"))
#'
#' mean(predict(recalibrate(rule, prevalence = 0.15), later))
#' @export
recalibrate <- function(
  rule,
  newdata = NULL,
  prevalence = NULL,
  ...,
  weights = NULL
) {
  check_dots_empty(...)
  rule <- check_rule(rule, allow_multiclass = TRUE)
  if (is_multiclass(rule)) {
    abort_input(c(
      "{.arg rule} must have two classes, not {length(rule$rules)}.",
      i = "A row's risks sum to 1, so recalibrating one class would change the
           ranking in the others. Refit with one class as {.arg positive}."
    ))
  }
  if (!is.null(prevalence)) {
    prevalence <- check_fraction(prevalence)
  }
  if (is.null(newdata)) {
    if (!is.null(weights)) {
      abort_input(
        "{.arg newdata} must not be NULL when {.arg weights} is supplied."
      )
    }
    return(recalibrate_to_prevalence(rule, prevalence))
  }
  has_labels <- is.null(prevalence) ||
    has_response(rule$blueprint, get_column_names(newdata, "newdata"))
  dataset <- read_test_rows(
    rule$blueprint,
    newdata,
    NULL,
    weights,
    has_labels
  )$dataset
  if (has_labels) {
    detect_resubstitution(rule, dataset)
  }
  hint <- "A rule has one level and one slope for all rows."
  warn_unused_grouping(newdata, rule$blueprint$roles, "newdata", hint)
  recalibrate_to_rows(
    rule,
    score_recent_rows(rule, dataset),
    has_labels,
    prevalence
  )
}

# Log-odds are clamped to this magnitude, so that a risk of 0 or 1 is finite in
# the regression.
max_recalibration_log_odds <- 100

# The effective size that each class needs for a slope to be fitted.
min_slope_class_size <- 50

# A positive slope preserves the ranking.
min_recalibration_slope <- 0.01

# A scorecard keeps its scale if the fitted slope is this close to 1.
scorecard_slope_tolerance <- 0.1

# Returns `dataset` without groups, the rule's log-odds excluding offsets as
# `scores`, and the `offsets`.
score_recent_rows <- function(rule, dataset) {
  log_odds <- apply_calibrator(
    get_base_calibrator(rule),
    predict_scores(rule, dataset)
  )
  offsets <- rep_len(predict_offsets(rule, dataset), dataset$row_count)
  bound <- max_recalibration_log_odds
  list(
    dataset = update_dataset(dataset, groups = NULL),
    scores = clamp(log_odds, -bound, bound),
    offsets = clamp(offsets, -bound, bound)
  )
}

recalibrate_to_rows <- function(rule, recent, has_labels, prevalence) {
  dataset <- recent$dataset
  case_count <- sum(dataset$counts %||% dataset$row_count)
  event_count <- NA_real_
  slope <- 1
  if (has_labels) {
    event_count <- sum(as.integer(dataset$labels) * (dataset$counts %||% 1))
    if (!is.null(prevalence)) {
      weights <- reweight_to_prevalence(dataset, prevalence)
      dataset <- update_dataset(dataset, weights = weights)
    }
    prevalence <- compute_class_priors(dataset)[[2]]
    slope <- fit_recalibration_slope(
      rule,
      dataset,
      recent$scores,
      recent$offsets
    )
  }

  scored <- attach_scores(dataset, slope * recent$scores + recent$offsets)
  shift <- compute_level_shift(
    if (has_labels) scored else expand_soft_labels(scored, prevalence)
  )
  rule <- apply_recalibration(
    rule,
    shift,
    slope,
    prevalence,
    round(case_count),
    round(event_count)
  )
  # A scorecard rounds the shift to an integer number of points.
  shift <- utils::tail(rule$recalibrations$shift, 1)
  scored$scores <- as_risks(shift + scored$scores)
  update_validation(
    rule,
    points = downsample_operating_points(
      if (has_labels) scored else expand_soft_labels(scored, scored$scores),
      case_count
    ),
    class_sizes = if (has_labels) {
      count_independent_units(dataset, seq_len(dataset$row_count))
    },
    points_from = "the rows that recalibrated the rule"
  )
}

# Returns the rule's calibrator, or else an identity calibrator. Its pseudocount
# makes the log-odds of a pure leaf finite, so that a shift can change them.
get_base_calibrator <- function(rule) {
  prior_log_odds <- list(stats::qlogis(rule$blueprint$classes$priors[[2]]))
  rule$calibrator %||%
    new_calibrator(
      knots = c(0, 1),
      log_odds = c(0, 1),
      pseudocount = choose_pseudocount(prior_log_odds, rule$learner)
    )
}

fit_recalibration_slope <- function(rule, dataset, scores, offsets) {
  class_sizes <- count_independent_units(dataset, seq_len(dataset$row_count))
  # Effective sizes are subject to rounding error.
  if (min(class_sizes) < min_slope_class_size - 1e-6) {
    return(1)
  }
  slope <- call_core(core_fit_logistic_slope(
    attach_scores(dataset, scores),
    offsets,
    new_control()
  ))
  keeps_scale <- is_scorecard(rule$learner) &&
    abs(slope - 1) <= scorecard_slope_tolerance
  if (is.na(slope) || keeps_scale) {
    return(1)
  }
  if (slope <= 0) {
    cli::cli_warn(c(
      "The rule ranks these rows no better than chance, so each now gets nearly
       the same risk.",
      i = "Fit a new rule."
    ))
  }
  max(slope, min_recalibration_slope)
}

# Duplicates each unlabelled row of `scored`: as a positive weighted by
# `probabilities`, and as a negative weighted by their complement.
expand_soft_labels <- function(scored, probabilities) {
  weights <- scored$weights %||% rep(1, length(scored$scores))
  list(
    labels = as.raw(rep(1:0, each = length(scored$scores))),
    scores = rep(scored$scores, 2),
    weights = c(weights * probabilities, weights * (1 - probabilities))
  )
}

# Prior correction by Bayes' rule. The class-conditional score distributions are
# unchanged, and so is the recall of each operating point.
recalibrate_to_prevalence <- function(rule, prevalence) {
  if (is.null(prevalence)) {
    abort_input("{.arg newdata} and {.arg prevalence} must not both be NULL.")
  }
  shift <- diff(stats::qlogis(c(
    rule$blueprint$classes$priors[[2]],
    prevalence
  )))
  updated <- apply_recalibration(rule, shift, 1, prevalence)
  points <- rule$validation$points
  if (!is.null(points)) {
    transform_risks <- function(risks) {
      is_in_range <- risks > 0 & risks <= 1
      log_odds <- recalibrate_log_odds(
        stats::qlogis(risks[is_in_range]),
        rule,
        updated
      )
      replace(risks, is_in_range, stats::plogis(log_odds))
    }
    points$threshold <- transform_risks(points$threshold)
    points$lowest <- transform_risks(points$lowest)
    true_positive_fraction <- prevalence * points$recall
    points$flagged <- true_positive_fraction +
      (1 - prevalence) * points$false_positive_rate
    updated <- update_validation(
      updated,
      points = structure(points, prevalence = prevalence)
    )
  }
  updated
}

# Returns a rule whose log-odds are `shift + slope * old`, and appends the
# parameters, `row_count` and `event_count` to its `recalibrations`.
apply_recalibration <- function(
  rule,
  shift,
  slope,
  prevalence,
  row_count = NA_real_,
  event_count = NA_real_
) {
  updated <- rule
  if (is_scorecard(rule$learner)) {
    rescaled <- recalibrate_scorecard(rule, shift, slope)
    updated <- rescaled$rule
    shift <- rescaled$shift
  } else {
    calibrator <- rescale_calibrator(get_base_calibrator(rule), shift, slope)
    updated <- update_rule(rule, calibrator = calibrator)
  }
  classes <- rule$blueprint$classes
  classes$priors <- c(1 - prevalence, prevalence)
  updated <- update_rule(
    updated,
    blueprint = update_blueprint(rule$blueprint, classes = classes),
    recalibrations = vctrs::vec_rbind(
      rule$recalibrations,
      data.frame(
        rows = row_count,
        events = event_count,
        prevalence,
        shift,
        slope
      )
    )
  )
  histogram <- rule$validation$histogram
  if (!is.null(histogram)) {
    histogram$edges <- recalibrate_log_odds(histogram$edges, rule, updated)
    updated <- update_validation(updated, histogram = histogram)
  }
  updated
}

# Maps `log_odds` of `rule` to those of `updated`, which is `rule` after one
# recalibration.
recalibrate_log_odds <- function(log_odds, rule, updated) {
  recalibration <- utils::tail(updated$recalibrations, 1)
  pseudocount <- if (is.null(rule$calibrator)) updated$calibrator$pseudocount
  recalibration$shift +
    recalibration$slope * add_pseudocount(log_odds, pseudocount)
}

# Applies `slope` about the log-odds of the scale's reference `points`, so that
# only the points to double the odds change. The base points absorb the
# remaining shift, rounded to an integer. Returns the `rule` and the `shift`
# that was applied.
recalibrate_scorecard <- function(rule, shift, slope) {
  anchor <- convert_points_to_log_odds(rule, rule$learner$points)
  total_slope <- slope * get_scorecard_slope(rule)
  log_odds_per_point <- total_slope *
    diff(convert_points_to_log_odds(rule, 0:1))
  anchor_shift <- anchor * (1 - slope)
  added_points <- round((shift - anchor_shift) / log_odds_per_point)
  rule <- update_rule(
    rule,
    models = lapply(rule$models, shift_scorecard, added_points)
  )
  if (total_slope != 1) {
    calibrator <- new_calibrator(
      knots = anchor + c(0, 1),
      log_odds = anchor + c(0, total_slope)
    )
    rule <- update_rule(rule, calibrator = calibrator)
  }
  list(rule = rule, shift = anchor_shift + added_points * log_odds_per_point)
}
