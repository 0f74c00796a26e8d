# Migrates a saved result's details to the current format, version by version.
# CONTRIBUTING.md lists the formats.

#' @export
migrate_details.default <- function(result) {
  saved <- attr(result, "details")
  steps <- list(migrate_details_1, migrate_details_2, migrate_details_3)
  for (migrate in steps[seq_along(steps) >= saved$format_version]) {
    saved <- migrate(saved)
  }
  saved$format_version <- format_version
  saved
}

migrate_details_1 <- function(saved) {
  if (is.null(saved$cells)) {
    return(saved)
  }
  truth <- list(labels = saved$labels)
  saved$evaluations <-
    lapply(saved$cells, migrate_evaluation_1, truth, saved$metrics)
  saved[c("cells", "labels")] <- NULL
  if (!is.null(saved$classes)) {
    saved$classes <- migrate_classes_1(saved$classes)
  }
  saved$cut_notes <-
    "Threshold: a score above the positive share of the learner's sample."
  saved
}

migrate_evaluation_1 <- function(cell, truth, metrics) {
  saved <- c(
    cell[c("learner", "sampler", "estimator", "kind", "rows", "training_rows")],
    list(
      truth = truth,
      scores = cell$scores,
      risks = if (cell$calibrated) cell$scores else cell$risks,
      known_prevalence = FALSE
    )
  )
  predicted <- if (cell$cut_on_risk) {
    Map(flag_above, cell$risks, cell$prevalences)
  } else {
    Map(flag_above, cell$scores, cell$cuts)
  }
  evaluation <- migrate_evaluation_3(saved)
  saved$measured <- lapply(rlang::set_names(names(metrics)), function(label) {
    new_measurement(
      cell$values[label, ],
      cell$terms[[label]],
      cell$estimates[[label]],
      evidence = count_metric_evidence(evaluation, metrics[[label]], predicted)
    )
  })
  saved
}

migrate_details_2 <- function(saved) {
  saved <- migrate_plot_details(saved)
  if (is.null(saved$study)) saved else migrate_study(saved)
}

# Supplies the fields that plots read and that formats 1 and 2 lack.
migrate_plot_details <- function(saved) {
  if (!is.null(saved[["variable"]]) && "risk" %in% saved$columns) {
    # A partial effect had no `share`, and its interval omitted the fit's error.
    saved$column_overrides <- list(
      share = 1 / length(saved$numbers$risk),
      lower = NULL,
      upper = NULL
    )
  }
  if (all(c("predicted", "observed") %in% saved$columns)) {
    # A calibration curve had no smooth fit and no histogram.
    empty_layer <- vctrs::data_frame(
      !!!rlang::rep_named(saved$keys, list(character())),
      predicted = double(),
      observed = double(),
      share = double()
    )
    saved$layers <- list(smooth = empty_layer, spread = empty_layer)
  }
  saved
}

# Format 2 stored the training data in `study`, to compute risks on demand. It
# is kept only if an evaluation's test rows cannot give its risks.
migrate_study <- function(saved) {
  needs_study <- vapply(saved$evaluations, FUN.VALUE = NA, function(x) {
    is.null(x[["risks"]]) && has_shifted_test_rows(x$kind)
  })
  if (!any(needs_study)) {
    saved[c("study", "plans")] <- NULL
  }
  saved
}

# Returns `evaluation` with risks from the training data of a format 2 result.
restore_legacy_risks <- function(evaluation, assessment) {
  details <- get_details(assessment)
  study <- details$study
  if (is.null(study)) {
    abort_input(
      "This assessment has no risks for {.val {evaluation$estimator}}, and they
       cannot be estimated from its test rows. Run {.fn assess} again, with a
       {.arg metric} such as {.val brier}."
    )
  }
  training <- list(
    blueprint = migrate_blueprint(study$task),
    dataset = migrate_dataset(study$task$table)
  )
  jobs <- cross_jobs(
    training,
    migrate_spec(study$learners),
    migrate_spec(study$samplers),
    study$key,
    study$bags
  )
  job <- jobs[[find_job_index(evaluation, jobs)]]
  job <- update_job(job, draws = study$draws)
  resamples <- migrate_resamples(details$plans[[evaluation$estimator]])
  outputs <-
    with_training_context(score_jobs(list(job), resamples, TRUE), job$blueprint)
  fields <- c("risks", "equated_risks")
  evaluation[fields] <- equate_output(outputs[[1]])[fields]
  evaluation
}

migrate_resamples <- function(saved) {
  saved <- rename_fields(
    saved,
    c(resubstitute = "scores_sample", left_out = "skipped_count")
  )
  saved$kind <- sub("^given$", "manual", saved$kind)
  do.call(new_resamples, saved[names(saved) %in% names(resamples_types)])
}

# Format 4 has typed objects, and standard names for their fields.
migrate_details_3 <- function(saved) {
  if (!is.null(saved$evaluations)) {
    saved$evaluations <- lapply(saved$evaluations, migrate_evaluation_3)
  }
  saved$unsaved <- NULL
  saved$classes <- migrate_classes_3(saved$classes)
  rename_fields(saved, c(cut = "decision", cut_notes = "decision_notes"))
}

migrate_evaluation_3 <- function(saved) {
  saved$truth <- migrate_dataset(saved$truth)
  # Before this field existed, intervals assumed a known prevalence.
  saved$known_prevalence <- saved$known_prevalence %||% TRUE
  new_names <- c(
    rows = "test_rows",
    training_rows = "training_counts",
    rounds = "repeat_indices",
    lines = "source_rows",
    left_out = "skipped_count",
    stepwise = "is_single_tree",
    unlike_folds = "heterogeneous_folds",
    measured = "measurements"
  )
  do.call(
    new_evaluation,
    Filter(Negate(is.null), rename_fields(saved, new_names))
  )
}

migrate_dataset <- function(saved) {
  new_names <- c(levels = "level_counts", codes = "is_code")
  saved <- rename_fields(saved, c(new_names, classes = "class_count"))
  saved$columns <- as.list(saved$columns)
  saved$row_count <- length(saved$labels)
  do.call(new_dataset, saved[names(saved) %in% names(dataset_types)])
}
