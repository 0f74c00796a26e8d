# The risks that an assessment's thresholds and curves use. They depend only on
# stored fields, so serialization changes nothing.

# Returns `evaluation` with the risks for its curves. Risks that are stored only
# for some metrics are ignored, so that a curve does not depend on the metrics.
# `calibrate` derives the replacement from the test rows' scores.
ensure_risks <- function(evaluation, assessment, calibrate = cross_fit_risks) {
  is_optional <- isTRUE(evaluation$has_optional_risks) &&
    is.null(evaluation$segment) &&
    is.null(evaluation$class)
  if (!is.null(evaluation$risks) && !is_optional) {
    return(evaluation)
  }
  if (has_shifted_test_rows(evaluation$kind)) {
    return(restore_legacy_risks(evaluation, assessment))
  }
  risks <- split_by_sizes(calibrate(evaluation), lengths(evaluation$test_rows))
  update_evaluation(evaluation, risks = risks, equated_risks = NULL)
}

# Whether the test rows of an estimator of this `kind` may differ in
# distribution from the training rows. Calibrating on them would hide the shift.
has_shifted_test_rows <- function(kind) {
  kind %in% c("rset", "time")
}

# Returns the test rows of all splits, with their risks on a shared scale. One
# calibrator for all rows preserves the ranking and the ties of the scores.
pool_test_risks <- function(evaluation, assessment) {
  evaluation <- ensure_risks(evaluation, assessment, calibrate_test_scores)
  evaluation$risks <- get_comparable_risks(evaluation)
  pool_test_rows(evaluation, "risks")
}

# Returns the risks of the pooled test rows at `target_indices`, from a
# calibrator that is fitted to those at `fit_indices`.
calibrate_test_scores <- function(
  evaluation,
  fit_indices = TRUE,
  target_indices = TRUE
) {
  row_indices <- unlist(evaluation$test_rows)
  scores <- unlist(evaluation$scores)
  oof_scores <- new_oof_scores(
    slice_dataset(evaluation$truth, row_indices[fit_indices]),
    scores[fit_indices],
    repeats = length(row_indices) / vctrs::vec_unique_count(row_indices)
  )
  calibrator <- fit_calibrator(oof_scores, "ranks")
  as_risks(apply_calibrator(calibrator, scores[target_indices]))
}

# Returns the risks of the pooled test rows, each from a calibrator that was not
# fitted to that row's label.
cross_fit_risks <- function(evaluation) {
  row_indices <- unlist(evaluation$test_rows)
  tested_indices <- unique(row_indices)
  fold_count <- 5
  splits <- call_core(core_make_inner_splits(
    slice_dataset(evaluation$truth, tested_indices),
    sampler_none(),
    fold_count,
    list(0)
  ))
  if (length(splits) == 0) {
    abort_input(
      "The test rows of {.val {evaluation$estimator}} have too few of a class to
       estimate risks from. Use an {.arg estimator} that tests more rows."
    )
  }
  risks <- double(length(row_indices))
  for (split in splits) {
    is_held_out <- row_indices %in% tested_indices[split$test]
    risks[is_held_out] <-
      calibrate_test_scores(evaluation, !is_held_out, is_held_out)
  }
  risks
}
