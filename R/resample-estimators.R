# From an estimator to its resamples.

# `...` is for a method that needs the user's data.
create_resamples <- function(estimator, dataset, key, ...) {
  kind <- estimator$kind
  if (!reuses_rows(kind) && min(core_count_independent_units(dataset)) < 2) {
    abort_input(
      "The {.val {kind}} estimator needs at least 2 {get_split_unit(dataset)} of
       each class, but was given {describe_independent_counts(dataset)}.",
      class = "rosebud_refusal"
    )
  }
  resamples <- split_rows(estimator, dataset, derive_key(key, "splits"), ...)
  update_resamples(resamples, estimator = kind)
}

split_rows <- function(spec, dataset, key, ...) {
  UseMethod("split_rows")
}

#' @export
split_rows.rosebud_resubstitution_estimator <- function(spec, ...) {
  new_resamples("all", 1, scores_sample = TRUE)
}

#' @export
split_rows.rosebud_rose_estimator <- function(spec, ...) {
  new_resamples("all", spec$repeats)
}

#' @export
split_rows.rosebud_holdout_estimator <- function(spec, dataset, key, ...) {
  new_resamples(
    "holdout",
    spec$repeats,
    test = spec$test,
    stratify = spec$stratify,
    key = key
  )
}

#' @export
split_rows.rosebud_cv_estimator <- function(spec, dataset, key, ...) {
  folds <- min(spec$folds, core_count_independent_units(dataset))
  new_resamples("cv", folds * spec$repeats, folds = folds, key = key)
}

#' @export
split_rows.rosebud_boot_estimator <- function(spec, dataset, key, ...) {
  new_resamples("boot", spec$repeats, key = key)
}

#' @export
split_rows.rosebud_time_estimator <- function(spec, dataset, key, ...) {
  if (is.null(dataset$times)) {
    abort_input("{.fn estimator_time} needs {.arg time}: the name of a column.")
  }
  gap <- read_gap(spec$gap, attr(dataset$times, "unit"))
  as_resamples(call_core(core_make_time_splits(
    dataset,
    spec$windows,
    gap,
    key
  )))
}

read_gap <- function(gap, unit) {
  if (!inherits(gap, "difftime")) {
    return(gap)
  }
  if (is.null(unit)) {
    abort_input(
      "{.arg gap} is a duration, but {.arg time} is not a date or time."
    )
  }
  as.double(gap, units = unit)
}

# The resamples of an estimator in assess(), under its `label`, for jobs that
# share their training data and key.
create_outer_resamples <- function(estimator, label, jobs, ...) {
  dataset <- jobs[[1]]$dataset
  resamples <- create_resamples(estimator, dataset, jobs[[1]]$key, ...)
  resamples$label <- label
  if (resamples$kind == "manual") {
    resamples <- drop_unusable_splits(resamples, jobs)
  } else {
    resamples$sees_future <- !is.null(dataset$times)
  }
  add_reference_rows(resamples, dataset)
}

# The fraction of a window's training rows that its forward splits can rely on.
forward_training_fraction <- 0.7

# An early window may have no positive yet. One that has must also leave enough
# for the forward splits that calibrate it, which train on part of it.
drop_unusable_splits <- function(resamples, jobs) {
  is_forward <- resamples$estimator == "time" || !is.null(resamples$times)
  fraction <- if (is_forward) forward_training_fraction else 1
  sampler_jobs <- get_sampler_jobs(jobs)
  is_usable <- vapply(resamples$splits, FUN.VALUE = NA, function(split) {
    length(split$test) > 0 &&
      all(vapply(sampler_jobs, can_sample, NA, split$train, fraction))
  })
  if (!any(is_usable)) {
    abort_input(c(
      "No split of {.val {resamples$label}} has rows to test, and enough of both
       classes to train on.",
      i = "The data has {describe_counts(jobs[[1]]$blueprint$classes$counts)}.",
      i = if (resamples$count == 0) "All of its rows have the same {.arg time}."
    ))
  }
  update_resamples(
    resamples,
    splits = resamples$splits[is_usable],
    count = sum(is_usable),
    skipped_count = sum(!is_usable)
  )
}

# Whether a two-class job's sampler accepts this fraction of these rows.
can_sample <- function(job, row_indices, fraction) {
  counts <- floor(fraction * count_labels(job$dataset$labels[row_indices]))
  tryCatch(
    {
      check_sampler(job$sampler, counts)
      TRUE
    },
    rosebud_refusal = function(error) FALSE
  )
}
