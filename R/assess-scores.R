# The scores and risks that each split of an assessment gives its test rows.

# Returns, for each two-class job, an `evaluation` without scores, and the
# inputs of equate_output(): each split's unequated `scores` of its test rows
# and `reference_scores`, and their `log_odds` and `reference_log_odds` if
# `require_risks` is TRUE or they need no further fit.
score_jobs <- function(jobs, resamples, require_risks) {
  dataset <- jobs[[1]]$dataset
  truth <- update_dataset(
    dataset,
    groups = resamples$groups %||% dataset$groups
  )
  jobs <- lapply(jobs, apply_resamples, resamples)
  # With offsets, the ranking depends on the calibrator's slope.
  validate <- require_risks || !is.null(dataset$offsets)
  results <- run_jobs(jobs, resamples, validate = validate)
  Map(jobs, results, f = function(job, result) {
    evaluation <- new_evaluation(
      learner = job$learner_label,
      sampler = job$sampler_label,
      estimator = resamples$label %||% resamples$estimator,
      kind = resamples$estimator,
      truth = truth,
      test_rows = result$test_rows,
      training_counts = result$training_counts,
      prevalences = result$prevalences,
      is_single_tree = is_single_tree(job$learner, job$sampler, job$bags),
      has_optional_risks = !gives_risks(job$learner, job$sampler) &&
        is.null(dataset$offsets) &&
        !has_shifted_test_rows(resamples$estimator),
      skipped_count = resamples$skipped_count %||% 0,
      heterogeneous_folds = !job$dataset$is_exchangeable,
      known_prevalence = isTRUE(dataset$has_known_prevalence)
    )
    output <- c(
      list(evaluation = evaluation, learner = job$learner),
      result[c("scores", "reference_scores")]
    )
    if (validate || gives_risks(job$learner, job$sampler)) {
      output <- add_log_odds(output, job, result, resamples)
    }
    output
  })
}

add_log_odds <- function(output, job, result, resamples) {
  calibrators <- fit_split_calibrators(job, result, resamples)
  offsets <- if (is_builtin(job$learner)) job$dataset$offsets
  calibrate <- function(calibrator, scores, row_indices) {
    apply_calibrator(calibrator, scores) + (offsets[row_indices] %||% 0)
  }
  output$log_odds <- Map(
    calibrate,
    calibrators,
    result$scores,
    result$test_rows
  )
  output$reference_log_odds <- Map(
    calibrate,
    calibrators,
    result$reference_scores,
    list(resamples$reference_rows)
  )
  if (!is.null(offsets)) {
    output$scores <- output$log_odds
    output$reference_scores <- output$reference_log_odds
  }
  output
}

# Returns, for each split, the calibrator that fit_balanced() would fit to its
# training rows.
fit_split_calibrators <- function(job, result, resamples) {
  report <- new_progress(resamples$count, job$progress)
  job <- update_job(job, progress = FALSE)
  fits <- lapply(seq_len(resamples$count), function(index) {
    fit <- get_split_result(result[c("folds", "fit_scores")], index)
    c(fit, list(split_index = index))
  })
  plan <- plan_fits(job)
  if (plan$calls_r && !plan$samples_itself) {
    return(map_jobs(
      fits,
      fit_split_calibrator,
      job,
      resamples,
      report = report
    ))
  }
  lapply(fits, function(fit) {
    report(fit$split_index - 1)
    fit_split_calibrator(fit, job, resamples)
  })
}

fit_split_calibrator <- function(fit, job, resamples) {
  if (!needs_calibrator(job, fit)) {
    return(NULL)
  }
  index <- fit$split_index
  training_indices <- get_splits(resamples, job$dataset, index)[[1]]$train
  dataset <- if (length(fit$folds) > 0) {
    drop_columns(job$dataset)
  } else {
    job$dataset
  }
  # The first split has the key of a final fit, as its samples do.
  key <- if (index > 1) c(derive_key(job$key, "calibration"), 0, 0, index)
  job <- update_job(
    job,
    dataset = slice_dataset(dataset, training_indices),
    key = key %||% job$key
  )
  fit_calibrator(compute_oof_scores(job, fit), get_score_scale(job$learner))
}

# Returns the evaluation of one output of score_jobs(), with equated scores and
# with risks.
equate_output <- function(output) {
  learner <- output$learner
  scores <- equate_splits(output$scores, output$reference_scores, learner)
  has_risks <- !is.null(output$log_odds)
  update_evaluation(
    output$evaluation,
    scores = to_display_scale(scores, learner),
    risks = if (has_risks) as_risks(output$log_odds),
    equated_risks = if (has_risks && output$evaluation$heterogeneous_folds) {
      as_risks(equate_splits(
        output$log_odds,
        output$reference_log_odds,
        learner
      ))
    }
  )
}

# Quantile normalization: puts each split's scores on the scale of the splits'
# average model, so that they can be pooled. `reference_scores` has each split's
# scores of the same rows.
equate_splits <- function(scores, reference_scores, learner) {
  if (length(reference_scores[[1]]) == 0) {
    return(scores)
  }
  pseudocount <- choose_pseudocount(scores, learner)
  core_equate_splits(scores, reference_scores, as.double(pseudocount))
}
