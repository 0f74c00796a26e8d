#' Predict from a rule
#'
#' Gives each new row its risk: the probability that it belongs to the positive
#' class. Unlike `predict()` for a [glm()], the default is the probability and
#' not the log-odds. Use `type` to get classes or scores instead, and
#' [augment()][augment.rosebud_rule] to add predictions to the data as columns.
#'
#' The first prediction from a rule is slower, because the rule is checked and
#' loaded. The last few rules used stay loaded. So a service that scores one row
#' at a time should read its rule once, and keep it. The rule itself is not
#' changed.
#'
#' @param object A rule from [fit_balanced()].
#' @param newdata A data frame with the rule's predictors. Columns and factor
#'   levels may come in any order, and other columns are ignored.
#' @param type A string that says what to give:
#'   * `"prob"`, or `"response"` as for [glm()], is the risk in the population.
#'   * `"score"` is the learner's own score, before any calibration.
#'   * `"class"` is the positive label if the risk is above `threshold`, and
#'     otherwise the negative one.
#'   * `"most_probable"` is the label with the highest risk. It is right most
#'     often, but it is seldom a rare class.
#'   * `"points"` is the total on a [scorecard][learner_scorecard].
#' @param threshold A number from 0 to 1, for two classes: a row is predicted
#'   positive if its risk is above it. `NULL` means the prevalence, so that a
#'   row is flagged if its risk is above average. [choose_threshold()] finds one
#'   for your costs or capacity, and its page says how a single tree uses that.
#' @param ... Must be empty.
#' @param interval A flag: whether to give each risk a confidence interval. This
#'   needs a logit of two classes with no sampler. It is Wald's interval on the
#'   log-odds, from [vcov()][vcov.rosebud_rule], and under `group` it uses
#'   Student's t. A row with a category unseen in training gets `NA`.
#' @param level A number between 0 and 1: the confidence level.
#' @return A vector with a value for each row of `newdata`. Labels have the type
#'   and levels of the fitted response. With `interval = TRUE`, it is a tibble
#'   with the columns `risk`, `lower` and `upper`.
#'
#'   With several classes, risks and scores come as a matrix with a column for
#'   each class, and a row's risks sum to 1. The `"class"` is then the one whose
#'   risk is the highest multiple of its prevalence, which gives rare classes a
#'   fair chance of being chosen.
#' @examples
#' rule <- fit_balanced(y ~ ., generate_gaussians(1000, share = 0.05))
#' new <- data.frame(x1 = c(-1, 0.5, 2), x2 = c(0, 0.5, 1))
#' predict(rule, new)
#' predict(rule, new, type = "class", threshold = 0.2)
#'
#' logit <- fit_balanced(y ~ ., generate_gaussians(1000, share = 0.05), "logit")
#' predict(logit, new, interval = TRUE)
#' @export
predict.rosebud_rule <- function(
  object,
  newdata,
  type = c("prob", "response", "score", "class", "most_probable", "points"),
  threshold = NULL,
  ...,
  interval = FALSE,
  level = 0.95
) {
  check_dots_empty(...)
  types <- c("prob", "response", "score", "class", "most_probable", "points")
  type <- check_choice(type, types)
  if (!is.null(threshold) && type != "class") {
    abort_input(
      '{.arg threshold} must be NULL unless {.arg type} is "class", but
       {.arg type} is {.val {type}}.'
    )
  }
  if (check_flag(interval) && !type %in% c("prob", "response")) {
    abort_input(
      '{.arg interval} applies only to risks: {.arg type} must be "prob" or
       "response", not {.val {type}}.'
    )
  }
  object <- check_rule(object, allow_multiclass = TRUE)
  dataset <- read_new_rows(object$blueprint, newdata)
  if (interval) {
    return(compute_risk_intervals(object, dataset, check_fraction(level)))
  }
  predict_dataset(object, dataset, type, threshold)
}

predict_dataset <- function(rule, dataset, type, threshold = NULL) {
  switch(
    type,
    points = compute_scorecard_points(rule, dataset),
    score = predict_display_scores(rule, dataset),
    class = classify_risks(rule, predict_risks(rule, dataset), threshold),
    most_probable = likeliest(
      risks_by_class(predict_risks(rule, dataset)),
      rule$blueprint$classes$values
    ),
    predict_risks(rule, dataset)
  )
}

# Returns a matrix with one column for each class. Two-class `risks` contain
# only the positive class.
risks_by_class <- function(risks) {
  if (NCOL(risks) == 1) cbind(1 - risks, risks) else as.matrix(risks)
}

# Returns the label with the highest risk in each row. Ties go to the first
# column.
likeliest <- function(risks, labels = as_factor_in_order(colnames(risks))) {
  labels[max.col(risks, ties.method = "first")]
}

#' @rdname tidy.rosebud_result
#' @export
augment.rosebud_rule <- function(
  x,
  newdata,
  threshold = NULL,
  ...,
  into = NULL
) {
  check_dots_empty(...)
  x <- check_rule(x, allow_multiclass = TRUE)
  newdata <- read_newdata(newdata)
  augment_rows(newdata, x, threshold, into)
}

augment_rows <- function(data, rule, threshold, into) {
  UseMethod("augment_rows", get_source_type(data))
}

#' @export
augment_rows.rosebud_frame <- function(data, rule, threshold, into) {
  if (!is.null(into)) {
    abort_input(
      "{.arg into} must be NULL unless {.arg newdata} is a lazy table."
    )
  }
  columns <- predict_columns(
    rule,
    encode_new_rows(rule$blueprint, data),
    threshold
  )
  for (name in names(columns)) {
    # A data frame's method for `[[<-` takes several times as long.
    data <- do.call(`$<-`, list(data, name, columns[[name]]))
  }
  data
}

# Returns the list of columns that augment() appends.
predict_columns <- function(rule, dataset, threshold) {
  UseMethod("predict_columns")
}

#' @export
predict_columns.rosebud_rule <- function(rule, dataset, threshold) {
  scores <- predict_scores(rule, dataset)
  offsets <- predict_offsets(rule, dataset)
  risks <- as_risks(apply_calibrator(rule$calibrator, scores) + offsets)
  list(
    .score = to_display_scale(scores + offsets, rule$learner),
    .risk = risks,
    .class = classify_risks(rule, risks, threshold)
  )
}

read_new_rows <- function(blueprint, newdata) {
  encode_new_rows(blueprint, read_newdata(newdata))
}

predict_risks <- function(rule, dataset) {
  UseMethod("predict_risks")
}

#' @export
predict_risks.rosebud_rule <- function(rule, dataset) {
  as_risks(predict_log_odds(rule, dataset))
}

predict_display_scores <- function(rule, dataset) {
  UseMethod("predict_display_scores")
}

#' @export
predict_display_scores.rosebud_rule <- function(rule, dataset) {
  scores <- predict_scores(rule, dataset) + predict_offsets(rule, dataset)
  to_display_scale(scores, rule$learner)
}

# Returns the scores averaged over bags, before calibration and offsets.
predict_scores <- function(rule, dataset) {
  learner <- rule$learner
  bag_scores <- lapply(
    rule$models,
    score_model,
    dataset,
    rule$blueprint,
    learner
  )
  average_bags(bag_scores, learner)
}

# Returns each row's offset, or a scalar 0. A custom learner's scores already
# include the offset.
predict_offsets <- function(rule, dataset) {
  if (!has_offset(rule$blueprint) || !is_builtin(rule$learner)) {
    return(0)
  }
  compute_offsets(rule$blueprint, dataset)
}

predict_log_odds <- function(rule, dataset) {
  apply_calibrator(rule$calibrator, predict_scores(rule, dataset)) +
    predict_offsets(rule, dataset)
}

# Whether `risks` exceed `threshold` by more than rounding error, so that a
# threshold equal to the risk of a leaf flags the same rows on every backend.
exceeds_threshold <- function(risks, threshold) {
  risks > threshold * rounding_margin
}

rounding_margin <- 1 + 1e-12

classify_risks <- function(rule, risks, threshold) {
  UseMethod("classify_risks")
}

#' @export
classify_risks.rosebud_rule <- function(rule, risks, threshold) {
  is_positive <- exceeds_threshold(
    risks,
    resolve_threshold(rule, new_decision(threshold))
  )
  rule$blueprint$classes$values[1 + is_positive]
}
