# The out-of-fold scores of a fit: its training rows, each scored by a model
# that did not see it, on the scale of the fit's own scores. Its calibrator, its
# thresholds and its summary all come from them. src/core/learn/oof_scores.h
# pools and equates the folds.
oof_scores_types <- c(
  truth = "rosebud_dataset", # each score's label, weight and any offset
  row_indices = "integer?", # in the job's dataset
  scores = "double", # without offsets, and with any pseudocount
  # The scores, moved from the periods that were tested to all of the rows.
  population_scores = "double",
  folds = "integer?", # from 0, unless the folds are exchangeable
  repeats = "number", # how many times a row appears
  fit_count = "number?",
  is_forward = "flag", # whether the folds test only on later rows
  pseudocount = "number?"
)

new_oof_scores <- function(
  truth,
  scores,
  repeats,
  ...,
  population_scores = scores,
  is_forward = FALSE
) {
  fields <- list(
    truth = truth,
    scores = scores,
    repeats = repeats,
    population_scores = population_scores,
    is_forward = is_forward,
    ...
  )
  new_object(fields, "rosebud_oof_scores", oof_scores_types)
}

# `fit` is the job's result on all of its rows. A learner that tuned itself has
# its folds there. Any other is cross-validated now.
compute_oof_scores <- function(job, fit) {
  dataset <- job$dataset
  pooled <- call_core(core_pool_folds(
    dataset,
    if (length(fit$folds) > 0) fit$folds else run_inner_folds(job),
    fit$fit_scores,
    get_traits(job$learner)$single_tree
  ))
  row_indices <- pooled$row_indices
  truth <- new_dataset(
    list(),
    length(row_indices),
    dataset$labels[row_indices],
    weights = pooled$weights,
    offsets = if (is_builtin(job$learner)) dataset$offsets[row_indices]
  )
  new_oof_scores(
    truth,
    pooled$scores,
    pooled$repeats,
    row_indices = row_indices,
    population_scores = pooled$population_scores,
    folds = if (!dataset$is_exchangeable) pooled$folds,
    fit_count = pooled$fit_count,
    is_forward = pooled$is_forward,
    pseudocount = pooled$pseudocount
  )
}

# Each fold's split, with its scores of the test rows and the reference rows.
run_inner_folds <- function(job) {
  effort <- choose_inner_effort(job)
  job <- update_job(
    job,
    key = derive_key(job$key, "calibration"),
    draws = reduce_draw_count(job$draws)
  )
  splits <- create_inner_splits(job, effort$folds, effort$repeats)
  if (effort$subsamples) {
    splits <- lapply(splits, subsample_split, job)
  }
  reference_rows <- core_select_reference_rows(job$dataset)
  result <- run_job(job, as_resamples(splits, reference_rows = reference_rows))
  Map(
    function(split, scores, reference_scores) {
      c(split, list(scores = scores, reference_scores = reference_scores))
    },
    splits,
    result$scores,
    result$reference_scores
  )
}

# A logit's slopes need only about ten majority rows for each minority one, and
# its level is set by the equating.
subsample_split <- function(split, job) {
  if (get_traits(job$learner)$linear) {
    get_limits <- function(counts) 10 * min(counts)
    split$train <- subsample_classes(job$dataset, split$train, get_limits)
  }
  split$test <- subsample_classes(job$dataset, split$test, limit_scored_rows)
  split
}

# How many rows of each class are enough to measure a rule on.
limit_scored_rows <- function(counts) {
  pmax(1e4, counts / 5)
}
