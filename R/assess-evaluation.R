# An evaluation is what a result stores of one learner, sampler and estimator.
# It is saved data: a change to its fields needs a step in R/assess-migrate.R.
evaluation_types <- c(
  # Labels. A fitted rule has only `learner`, and only if it is in a list.
  learner = "string?",
  sampler = "string?",
  estimator = "string?",
  segment = "string?", # under `by`, named by that column
  class = "string?", # for a multiclass response
  is_macro = "flag?",
  kind = "string", # the estimator's kind
  truth = "rosebud_dataset", # the rows' labels, weights, groups and counts
  source_rows = "numeric?", # their indices in the user's data
  heterogeneous_folds = "flag", # whether the splits' populations differ
  known_prevalence = "flag", # whether `prevalence` was supplied
  is_single_tree = "flag",
  has_optional_risks = "flag?", # whether only some metrics compute `risks`
  is_resubstitution = "flag?", # whether a rule is tested on its training rows
  skipped_count = "number", # splits with too few rows of a class to train on
  measurements = "list", # a new_measurement() for each metric label
  # For each split:
  test_rows = "list",
  scores = "list?", # on a scale that all splits share
  risks = "list?", # NULL if no metric needed them
  equated_risks = "list?", # with heterogeneous folds, on a shared scale
  predicted = "list?", # flagged fractions, if not derivable from `risks`
  repeat_indices = "integer", # no row is tested twice within a repeat
  training_counts = "numeric",
  prevalences = "double?" # of the training rows, by weight
)

new_evaluation <- function(
  ...,
  truth,
  test_rows,
  repeat_indices = assign_repeat_indices(test_rows, truth$row_count),
  is_single_tree = FALSE,
  skipped_count = 0,
  heterogeneous_folds = FALSE,
  known_prevalence = FALSE,
  measurements = list()
) {
  fields <- list(
    ...,
    truth = new_dataset(
      list(),
      truth$row_count,
      truth$labels,
      weights = truth$weights,
      groups = truth$groups,
      counts = truth$counts
    ),
    test_rows = test_rows,
    repeat_indices = repeat_indices,
    is_single_tree = is_single_tree,
    skipped_count = skipped_count,
    heterogeneous_folds = heterogeneous_folds,
    known_prevalence = known_prevalence,
    measurements = measurements
  )
  new_object(fields, "rosebud_evaluation", evaluation_types)
}

update_evaluation <- function(evaluation, ...) {
  update_object(evaluation, list(...), evaluation_types)
}

# One metric of an evaluation: its `values` by split, the `terms` that its
# `estimate` averages, the `bounds` of its interval, and its effective number of
# independent rows, `evidence`.
new_measurement <- function(
  values,
  terms,
  estimate = mean(terms, na.rm = TRUE),
  bounds = c(NA_real_, NA_real_),
  evidence = NA_real_
) {
  list(
    values = values,
    terms = terms,
    estimate = if (is.nan(estimate)) NA_real_ else estimate,
    bounds = bounds,
    evidence = evidence
  )
}

# Returns the repeat index of each split. A new repeat starts at the first split
# that tests a row of the current repeat again.
assign_repeat_indices <- function(test_rows, row_count) {
  if (all(lengths(test_rows) == row_count)) {
    return(seq_along(test_rows))
  }
  last_repeat <- integer(row_count)
  repeat_indices <- integer(length(test_rows))
  repeat_index <- 1L
  for (i in seq_along(test_rows)) {
    if (any(last_repeat[test_rows[[i]]] == repeat_index)) {
      repeat_index <- repeat_index + 1L
    }
    last_repeat[test_rows[[i]]] <- repeat_indices[[i]] <- repeat_index
  }
  repeat_indices
}
