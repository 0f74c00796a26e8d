# Scored rows are the input of metrics, curves and thresholds: a list of
# `labels`, `scores` and `weights`, from the user's vectors or an assessment.

# Validates the user's vectors, and adds them to the result of read_classes().
# `lines` holds the input indices of the retained rows. `arg_names` names
# `truth` and `score` in errors.
read_scores <- function(
  truth,
  score,
  positive,
  weights = NULL,
  arg_names = c("truth", "score")
) {
  if (!(is.numeric(score) || is.logical(score)) || NCOL(score) != 1) {
    abort_argument(score, arg_names[[2]], "a numeric vector")
  }
  check_length(score, truth, arg_names[[2]], arg_names[[1]])
  scored <- read_classes(truth, positive, arg_names[[1]], scoring = TRUE)
  drop_unlabelled <- function(x) {
    if (is.null(scored$source_rows)) x else x[scored$source_rows]
  }
  scored$scores <- as.double(drop_unlabelled(score))
  scored$source_rows <- drop_unlabelled(seq_along(score))
  if (anyNA(scored$scores)) {
    abort_input(
      "{.arg {arg_names[2]}} has {sum(is.na(scored$scores))} missing value{?s},
       but must have none."
    )
  }
  if (!is.null(weights)) {
    check_length(weights, truth, "weights", arg_names[[1]])
    scored$weights <- read_weights(drop_unlabelled(weights), "weights")
    fields <- c("labels", "scores", "weights", "source_rows")
    scored[fields] <- lapply(scored[fields], `[`, scored$weights > 0)
    scored$counts <- count_labels(scored$labels)
  }
  scored
}

check_length <- function(x, truth, arg, truth_arg) {
  if (length(x) != NROW(truth)) {
    abort_input(
      "{.arg {arg}} has {length(x)} value{?s}, but {.arg {truth_arg}} has
       {NROW(truth)}."
    )
  }
}

read_both_classes <- function(
  truth,
  score,
  positive,
  weights = NULL,
  arg_names = c("truth", "score")
) {
  scored <- read_scores(truth, score, positive, weights, arg_names)
  if (min(scored$counts) == 0) {
    abort_input(
      "{.arg {arg_names[1]}} must have both classes, but has
       {describe_counts(scored$counts)}."
    )
  }
  scored
}

# Reads the `value` argument: a finite, non-negative amount for each row.
read_values <- function(column, name) {
  values <- read_column(column, name)
  if (!is.numeric(values)) {
    abort_input(
      "{.arg value} must be numbers, but {.val {name}} is a
       {infer_column_type(values)}."
    )
  }
  values <- as.double(values)
  abort_rows(!is.finite(values), name, "missing or infinite", "value")
  abort_rows(values < 0, name, "negative", "value")
  values
}

# `consumer` names the metric or curve that requires risks.
check_risks <- function(scores, consumer) {
  if (length(scores) > 0 && (min(scores) < 0 || max(scores) > 1)) {
    abort_input(
      "{consumer} needs risks from 0 to 1, but {.arg score} ranges from
       {signif(min(scores), 3)} to {signif(max(scores), 3)}."
    )
  }
}

# Whether `truth` inherits from one of `classes`, and so stores its scores. The
# dots are the arguments that must then be NULL.
has_stored_scores <- function(truth, classes, ...) {
  is_result <- inherits(truth, c(classes, "rosebud_validation"))
  if (is_result && length(c(...)) > 0) {
    abort_input(
      "{.arg score}, {.arg positive} and {.arg weights} must be NULL when
       {.arg truth} is an assessment or a rule. Pass other arguments by name."
    )
  }
  is_result
}

# Pairs the labels and weights of `dataset` at `row_indices` with `scores`.
new_scored_rows <- function(dataset, row_indices, scores) {
  list(
    labels = dataset$labels[row_indices],
    scores = scores,
    weights = dataset$weights[row_indices]
  )
}

get_row_weights <- function(scored) {
  scored$weights %||% rep(1, length(scored$labels))
}
