# Resamples are `count` splits of a dataset's rows. Unless they are "manual",
# src/core/evaluate/splits.h makes each from its index when it is needed.
resamples_types <- c(
  kind = "string", # "manual", "all", "final", "holdout", "cv" or "boot"
  count = "number",
  splits = "list?", # manual: each is list(train, test)
  key = "numeric?",
  folds = "number?",
  test = "number?",
  stratify = "flag?",
  scores_sample = "flag", # whether the sample replaces the test rows
  reference_rows = "numeric", # that every split's fit scores as well
  estimator = "string?", # its kind
  label = "string?",
  skipped_count = "number?", # splits that had too few rows to train on
  sees_future = "flag?",
  # What manual splits imply of the rows. The first two make them not
  # exchangeable.
  groups = "integer?",
  times = "double?",
  repeats_rows = "flag?"
)

new_resamples <- function(
  kind,
  count,
  ...,
  scores_sample = FALSE,
  reference_rows = integer()
) {
  fields <- list(
    kind = kind,
    count = count,
    scores_sample = scores_sample,
    reference_rows = reference_rows,
    ...
  )
  new_object(fields, "rosebud_resamples", resamples_types)
}

update_resamples <- function(resamples, ...) {
  update_object(resamples, list(...), resamples_types)
}

as_resamples <- function(splits, ...) {
  new_resamples("manual", length(splits), splits = splits, ...)
}

get_splits <- function(resamples, dataset, indices = seq_len(resamples$count)) {
  if (resamples$kind == "manual") {
    return(resamples$splits[indices])
  }
  call_core(core_make_splits(dataset, resamples, indices))
}

# Adds the rows through which the splits' scores are equated.
add_reference_rows <- function(resamples, dataset) {
  if (resamples$count > 1 && !reuses_rows(resamples$estimator)) {
    max_count <- min(2048, ceiling(1e7 / resamples$count))
    all_rows <- seq_len(dataset$row_count)
    resamples$reference_rows <- subsample_evenly(all_rows, max_count)
  }
  resamples
}

# The job as the resamples run it. Their groups and order reach the splits
# within each training part, where a row that is drawn twice stays on one side.
# The estimators that reuse rows are the paper's, and keep its single draw.
apply_resamples <- function(job, resamples) {
  dataset <- job$dataset
  groups <- resamples$groups %||% dataset$groups
  if (resamples$estimator == "boot" || isTRUE(resamples$repeats_rows)) {
    groups <- groups %||% (seq_len(dataset$row_count) - 1L)
  }
  update_job(
    job,
    dataset = update_dataset(
      dataset,
      groups = groups,
      times = dataset$times %||% resamples$times,
      is_exchangeable = dataset$is_exchangeable &&
        is.null(resamples$groups %||% resamples$times)
    ),
    draws = if (reuses_rows(resamples$estimator)) 0 else job$draws
  )
}

# Up to `folds` splits of a two-class job's rows, in each of `repeats` repeats.
create_inner_splits <- function(job, folds, repeats) {
  dataset <- job$dataset
  splits <- call_core(core_make_inner_splits(
    dataset,
    as_core_sampler(job$sampler, dataset, job$key),
    folds,
    lapply(seq_len(if (is.null(dataset$times)) repeats else 1), function(i) {
      c(job$key, 0, i)
    })
  ))
  if (length(splits) == 0) {
    abort_input(
      "Too few {get_split_unit(dataset)} of a class are left to fit to when some
       are held out: there are {describe_independent_counts(dataset)}.
       Calibrating, choosing or measuring a rule needs held-out rows.",
      class = "rosebud_refusal"
    )
  }
  splits
}

get_split_unit <- function(dataset) {
  if (is.null(dataset$groups)) "rows" else "groups"
}

describe_independent_counts <- function(dataset) {
  describe_counts(
    core_count_independent_units(dataset),
    get_split_unit(dataset)
  )
}
