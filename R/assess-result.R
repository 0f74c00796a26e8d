# The result of assess(): a row for each evaluation and metric. It stores no
# predictors. `data_rows` is the row count of the input, or NULL for a lazy
# table.
new_assessment <- function(
  evaluations,
  jobs,
  resample_sets,
  metrics,
  decision,
  data_rows
) {
  evaluations <- evaluations[order(vapply(
    evaluations,
    find_job_index,
    0L,
    jobs
  ))]
  lookahead_sets <- Filter(function(x) isTRUE(x$sees_future), resample_sets)
  result <- new_result(
    tabulate_measurements(evaluations, metrics),
    "rosebud_assessment",
    evaluations = evaluations,
    metrics = metrics,
    classes = jobs[[1]]$blueprint$classes,
    decision = decision,
    data_rows = data_rows,
    sees_future = names(lookahead_sets)
  )
  for (note in format_exclusion_notes(result)) {
    cli::cli_inform("{note}")
  }
  result
}

# Returns the index in `jobs` of the job that produced `evaluation`.
find_job_index <- function(evaluation, jobs) {
  Position(x = jobs, function(job) {
    job$learner_label == evaluation$learner &&
      job$sampler_label == evaluation$sampler
  })
}

tabulate_measurements <- function(evaluations, metrics) {
  measurements <- unlist(
    lapply(evaluations, `[[`, "measurements"),
    recursive = FALSE
  )
  bounds <- pluck_field(measurements, "bounds", numeric(2))
  keys <- get_evaluation_keys(evaluations)
  if (!is.null(evaluations[[1]]$segment)) {
    segment_statistics <- t(vapply(evaluations, summarize_segment, numeric(3)))
    keys <- bind_keys(keys, as.data.frame(segment_statistics))
  }
  bind_keys(
    vctrs::vec_rep_each(keys, length(metrics)),
    vctrs::data_frame(
      metric = rep(names(metrics), length(evaluations)),
      estimate = pluck_field(measurements, "estimate", 0),
      lower = bounds[1, ],
      upper = bounds[2, ]
    )
  )
}

key_column_names <- c("learner", "sampler", "estimator")

# Returns a data frame of the labels that identify each of `evaluations`.
get_evaluation_keys <- function(evaluations, with_class = TRUE) {
  first_evaluation <- evaluations[[1]]
  fields <- c(key_column_names, "segment", if (with_class) "class")
  fields <- fields[lengths(first_evaluation[fields]) > 0]
  keys <- lapply(fields, pluck_field, evaluations = evaluations)
  names(keys) <- replace(
    fields,
    fields == "segment",
    names(first_evaluation$segment)
  )
  vctrs::new_data_frame(keys, n = length(evaluations))
}

is_macro <- function(evaluation) {
  isTRUE(evaluation$is_macro)
}

# Groups `evaluations` into sets that differ only in class. Drops macro
# averages.
group_by_combination <- function(evaluations) {
  evaluations <- Filter(Negate(is_macro), evaluations)
  keys <- get_evaluation_keys(evaluations, with_class = FALSE)
  unname(split(evaluations, vctrs::vec_group_id(keys)))
}

# Returns, for each of `evaluations`, the per-class evaluations in `assessment`
# that have the same keys.
get_class_evaluations <- function(evaluations, assessment) {
  sets <- group_by_combination(get_details(assessment)$evaluations)
  sets[vctrs::vec_match(
    get_evaluation_keys(evaluations, with_class = FALSE),
    get_evaluation_keys(lapply(sets, `[[`, 1), with_class = FALSE)
  )]
}

# Returns the evaluation of each row of `assessment`.
get_evaluations <- function(assessment) {
  if (is_legacy_validation(assessment)) {
    abort_input(
      "This result was saved without its rows' risks. Run {.fn assess_rule}
       again."
    )
  }
  if (
    !inherits(assessment, "rosebud_assessment") ||
      !has_result_columns(assessment)
  ) {
    expected <- "an unmodified result of assess() or assess_rule()"
    abort_argument(assessment, "assessment", expected)
  }
  evaluations <- get_details(assessment)$evaluations
  keys <- get_evaluation_keys(evaluations)
  row_evaluations <- evaluations[vctrs::vec_match(
    strip_result_class(assessment)[names(keys)],
    keys
  )]
  stored_estimates <- Map(
    function(x, label) x$measurements[[label]]$estimate,
    row_evaluations,
    assessment$metric
  )
  if (
    !identical(unlist(stored_estimates, use.names = FALSE), assessment$estimate)
  ) {
    abort_input(
      "The assessment must have at least one row, and no row that was edited or
       comes from another one."
    )
  }
  row_evaluations
}

# In format 2, the result of assess_rule() stored no evaluations.
is_legacy_validation <- function(x) {
  inherits(x, "rosebud_validation") && !inherits(x, "rosebud_assessment")
}

# Returns the measurement of each row of `assessment`.
get_measurements <- function(assessment) {
  Map(
    function(evaluation, label) evaluation$measurements[[label]],
    get_evaluations(assessment),
    assessment$metric
  )
}

# Returns the distinct evaluations of `assessment`, for a curve or a threshold.
# If all are macro averages, returns the evaluations of their classes.
get_distinct_evaluations <- function(assessment) {
  evaluations <- get_evaluations(assessment)
  if (all(vapply(evaluations, is_macro, NA))) {
    evaluations <- do.call(c, get_class_evaluations(evaluations, assessment))
  }
  evaluations <- Filter(Negate(is_macro), evaluations)
  keys <- get_evaluation_keys(evaluations)
  evaluations <- evaluations[vctrs::vec_unique_loc(keys)]
  is_single_class <- vapply(evaluations, has_one_class, NA)
  if (any(is_single_class)) {
    keys <- get_evaluation_keys(evaluations[is_single_class])
    segment <- names(evaluations[[1]]$segment)
    is_fatal <- is.null(segment) || all(is_single_class)
    report_single_class(unique(keys[[segment %||% "estimator"]]), is_fatal)
  }
  evaluations[!is_single_class]
}

report_single_class <- function(labels, is_fatal) {
  problem <- "The test rows of {.val {labels}} have only one class"
  if (is_fatal) {
    abort_input(paste0(problem, "."))
  }
  cli::cli_inform(paste0(problem, ", and are left out."))
}

#' @export
print.rosebud_assessment <- function(x, digits = 3, ...) {
  # With rows from another assessment, the header and notes would be wrong.
  is_unmodified <- has_result_columns(x) &&
    tryCatch(is.list(get_evaluations(x)), rosebud_error = function(error) FALSE)
  if (!is_unmodified) {
    return(print_table(x, NULL, NULL, digits, ...))
  }
  header <- describe_classes(get_details(x)$classes)
  notes <- format_assessment_notes(x)
  if (is.null(get_details(x)$evaluations[[1]]$segment)) {
    return(print_table(x, header, notes, digits, ...))
  }
  # Prints each segment's statistics once, instead of once per metric.
  frame <- strip_result_class(x)
  keys <- names(get_evaluation_keys(get_evaluations(x)))
  statistic_columns <- c("n", "rate", "flagged")
  segments <- vctrs::vec_unique(frame[c(keys, statistic_columns)])
  segments$n <- format_count(segments$n)
  print_table(segments, header, "", digits, ...)
  metric_order <- order(as_factor_in_order(frame$metric))
  print_table(
    frame[metric_order, !names(frame) %in% statistic_columns],
    NULL,
    notes,
    digits,
    ...
  )
  invisible(x)
}
