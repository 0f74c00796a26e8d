# Runs jobs on resamples, and computes the metrics of their evaluations.

# Returns an evaluation for each of `jobs`, which share their training data. A
# multiclass job has a macro average, followed by an evaluation for each class.
evaluate_jobs <- function(jobs, resamples, metrics, decision = new_decision()) {
  score_resamples <- function(resamples) {
    if (jobs[[1]]$dataset$class_count > 2) {
      return(evaluate_classes(jobs, resamples))
    }
    outputs <- score_binary_jobs(jobs, resamples, metrics, decision)
    lapply(outputs, function(output) list(equate_output(output)))
  }
  create_apparent_resamples <- function() {
    update_resamples(
      resamples,
      kind = "all",
      count = 1,
      reference_rows = integer()
    )
  }
  evaluations_by_job <- Map(
    function(evaluations, apparent) {
      measure_classes(evaluations, metrics, decision, apparent)
    },
    score_resamples(resamples),
    if (resamples$estimator == "boot") {
      score_resamples(create_apparent_resamples())
    } else {
      list(NULL)
    }
  )
  unlist(evaluations_by_job, recursive = FALSE, use.names = FALSE)
}

# Runs score_jobs(), with risks if `metrics` need them or if the test rows could
# not give them later. In that case, too few rows to calibrate is not an error.
score_binary_jobs <- function(jobs, resamples, metrics, decision) {
  require_risks <- needs_risks(metrics, decision)
  if (require_risks || !has_shifted_test_rows(resamples$estimator)) {
    return(score_jobs(jobs, resamples, require_risks))
  }
  tryCatch(
    score_jobs(jobs, resamples, TRUE),
    rosebud_refusal = function(error) score_jobs(jobs, resamples, FALSE)
  )
}

# Adds measurements to `evaluations`: that of the positive class, or one for
# each class. With `apparent` evaluations, on the training rows, the estimates
# are .632+.
measure_classes <- function(evaluations, metrics, decision, apparent = NULL) {
  flags <- predict_flags_by_class(evaluations, metrics, decision)
  evaluations <- Map(add_estimates, evaluations, list(metrics), flags)
  if (!is.null(apparent)) {
    flags <- predict_flags_by_class(apparent, metrics, decision)
    evaluations <-
      Map(apply_632_correction, evaluations, apparent, list(metrics), flags)
  }
  if (length(evaluations) == 1) {
    return(evaluations)
  }
  c(list(create_macro_evaluation(evaluations, metrics, decision)), evaluations)
}

# Calibration costs five or more fits per split, so ranking metrics skip it.
needs_risks <- function(metrics, decision) {
  inputs <- get_metric_trait(metrics, "input")
  "risks" %in% inputs || ("classes" %in% inputs && is.null(decision$capacity))
}

# Returns risks on a scale that all splits share, for ranking the pooled rows.
get_comparable_risks <- function(evaluation) {
  evaluation$equated_risks %||% evaluation$risks
}

# Returns, for each split, the scores, risks or flags that `metric` takes.
get_metric_input <- function(evaluation, metric, predicted) {
  if (metric == "calibration_slope") {
    return(get_comparable_risks(evaluation))
  }
  switch(
    get_metric_trait(metric, "input"),
    ranks = evaluation$scores,
    risks = evaluation$risks,
    classes = predicted
  )
}

# Returns the row sets that `metric` is computed on and then averaged over, as
# list(rows, scores). With exchangeable folds, the AUC is unbiased in a fold of
# any size. Otherwise it must count pairs from different folds. Every other
# metric is pooled over each repeat: with ten positives, per-fold average
# precision is four times too high.
get_metric_sets <- function(evaluation, metric, predicted) {
  sets <- list(
    rows = evaluation$test_rows,
    scores = get_metric_input(evaluation, metric, predicted)
  )
  if (metric %in% c("auc", "gini") && !isTRUE(evaluation$heterogeneous_folds)) {
    return(sets)
  }
  lapply(sets, function(by_split) {
    lapply(
      unname(split(by_split, evaluation$repeat_indices)),
      unlist,
      use.names = FALSE
    )
  })
}

# Returns the value of `metric` on each set of rows of `truth`.
measure_row_sets <- function(truth, row_index_sets, score_sets, metric) {
  as.vector(measure_sets(
    Map(new_scored_rows, list(truth), row_index_sets, score_sets),
    metric
  ))
}

has_intervals <- function(evaluation) {
  !reuses_rows(evaluation$kind) &&
    evaluation$kind != "inner" &&
    !isTRUE(evaluation$is_resubstitution)
}

# Sets `evaluation$measurements`. `predicted` holds the flags of each split.
add_estimates <- function(evaluation, metrics, predicted) {
  truth <- evaluation$truth
  is_refitted <- length(evaluation$test_rows) > 1 && has_intervals(evaluation)
  auc <- if (any(metrics != "auc") && is_refitted) {
    find_auc_nearest_null(evaluation)
  }
  evaluation$measurements <- lapply(metrics, function(metric) {
    sets <- get_metric_sets(evaluation, metric, predicted)
    terms <- measure_row_sets(truth, sets$rows, sets$scores, metric)
    values <- if (length(terms) == length(evaluation$test_rows)) {
      terms
    } else {
      input <- get_metric_input(evaluation, metric, predicted)
      measure_row_sets(truth, evaluation$test_rows, input, metric)
    }
    measurement <- new_measurement(values, terms)
    if (has_intervals(evaluation) && !is.na(measurement$estimate)) {
      measurement$bounds <- compute_metric_interval(
        evaluation,
        metric,
        measurement,
        predicted,
        auc
      )
      measurement$evidence <- count_metric_evidence(
        evaluation,
        metric,
        predicted
      )
    }
    measurement
  })
  evaluation
}
