# The test rows of an evaluation: their scores, and the classes that a decision
# predicts for them.

# Concatenates the test rows of all splits. `field` is "scores" or "risks".
pool_test_rows <- function(evaluation, field) {
  scores <- unlist(evaluation[[field]], use.names = FALSE)
  new_scored_rows(evaluation$truth, unlist(evaluation$test_rows), scores)
}

# Returns each tested row once, with its risk averaged over the repeats.
average_row_risks <- function(evaluation) {
  row_indices <- unlist(evaluation$test_rows)
  sums <- rowsum(cbind(unlist(evaluation$risks), 1), row_indices)
  tested_indices <- sort(unique(row_indices))
  risks <- unname(sums[, 1] / sums[, 2])
  scored <- new_scored_rows(evaluation$truth, tested_indices, risks)
  scored$groups <- evaluation$truth$groups[tested_indices]
  scored$counts <- evaluation$truth$counts[tested_indices]
  scored
}

# For each class and split, the flagged fraction of each test row. Returns
# list(NULL) if none of `metrics` uses predicted classes.
predict_flags_by_class <- function(evaluations, metrics, decision) {
  if (!any(metrics %in% get_metric_names("classes"))) {
    return(list(NULL))
  }
  if (!is.null(evaluations[[1]]$predicted)) {
    return(lapply(evaluations, `[[`, "predicted"))
  }
  if (length(evaluations) == 1 || !is_default_decision(decision)) {
    return(lapply(evaluations, predict_positive_flags, decision))
  }
  class_indices <- predict_split_classes(evaluations)
  lapply(seq_along(evaluations), function(class_index) {
    lapply(class_indices, function(x) as.double(x == class_index))
  })
}

# For each split, the flagged fraction of each test row.
predict_positive_flags <- function(evaluation, decision) {
  weights <- lapply(evaluation$test_rows, function(x) {
    evaluation$truth$weights[x]
  })
  if (!is.null(decision$capacity)) {
    return(flag_by_capacity(evaluation, weights, decision$capacity))
  }
  if (evaluation$is_single_tree && !is.null(decision$chosen)) {
    return(Map(
      flag_nearest_fraction,
      evaluation$scores,
      weights,
      list(decision$chosen)
    ))
  }
  thresholds <- decision$threshold %||%
    compute_prevalence_threshold(evaluation$prevalences)
  Map(flag_above, evaluation$risks, thresholds)
}

# The folds of a repeat share one `capacity`, since a small fold's top scores
# are not the population's. Under other estimators each test set is one batch.
flag_by_capacity <- function(evaluation, weights, capacity) {
  split_indices <- seq_along(evaluation$test_rows)
  batches <- if (evaluation$kind == "cv") {
    evaluation$repeat_indices
  } else {
    split_indices
  }
  by_batch <- lapply(split(split_indices, batches), function(batch) {
    scores <- evaluation$scores[batch]
    predicted <- flag_top_fraction(
      unlist(scores),
      unlist(weights[batch]),
      capacity
    )
    split_by_sizes(predicted, lengths(scores))
  })
  unname(unlist(by_batch, recursive = FALSE))
}

flag_nearest_fraction <- function(scores, weights, target_point) {
  cumulative <- accumulate_by_score(scores, weights)
  flagged <- c(0, cumulative$flagged) / max(cumulative$flagged)
  flag_above(
    scores,
    c(cumulative$score, -Inf)[[find_nearest_fraction(flagged, target_point)]]
  )
}

# For each split, the index of the predicted class of each test row.
predict_split_classes <- function(evaluations) {
  lapply(seq_along(evaluations[[1]]$test_rows), function(split) {
    risks <- lapply(evaluations, function(x) x$risks[[split]])
    predict_class_indices(
      do.call(cbind, risks),
      get_split_priors(evaluations, split)
    )
  })
}
