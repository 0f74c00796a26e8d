# The distribution of a rule's scores on new rows like its training rows.
# Out-of-fold scores estimate it where it is continuous. Where the rule gives
# many rows one score, each fold's model gives them another, which the rule
# cannot attain. A new row joins such a tie as often as a training row does, so
# tied rows keep the rule's own score.

# A smaller tie is mostly an effect of its rows' own labels.
min_tie_size <- 10

# Returns the rows as `truth`, with their `log_odds` excluding offsets, how many
# times each appears (`repeats`), and whether the rule `has_ties`. `fit` is the
# result of the rule's job.
predict_new_row_log_odds <- function(rule, dataset, oof_scores, fit) {
  if (is_discrete_rule(rule)) {
    return(score_training_rows(rule, dataset))
  }
  log_odds <- interpolate_knots(rule$calibrator, oof_scores$population_scores)
  new_rows <- list(
    truth = oof_scores$truth,
    log_odds = log_odds,
    repeats = oof_scores$repeats,
    has_ties = FALSE,
    equating_variance = estimate_equating_variance(dataset, oof_scores, fit)
  )
  if (!may_have_ties(fit, dataset)) {
    return(new_rows)
  }
  row_indices <- vctrs::vec_unique(oof_scores$row_indices)
  tested <- slice_dataset(dataset, row_indices)
  in_sample <- apply_calibrator(rule$calibrator, predict_scores(rule, tested))
  # An R model can tie training rows by memorizing their labels.
  keys <- if (is_builtin(rule$learner)) list(in_sample) else tested$columns
  tie_ids <- compute_row_ids(keys)
  indices <- match(oof_scores$row_indices, row_indices)
  is_tied <- (tabulate(tie_ids)[tie_ids] >= min_tie_size)[indices]
  new_rows$log_odds[is_tied] <- in_sample[indices[is_tied]]
  new_rows$has_ties <- any(is_tied)
  new_rows
}

# Whether every score is one of a few values.
is_discrete_rule <- function(rule) {
  is_single_tree(rule$learner, rule$sampler, length(rule$models)) ||
    is_scorecard(rule$learner)
}

# The reference rows, which the fit has scored already, spare most rules from
# scoring the training rows. An R learner may have skipped them.
may_have_ties <- function(fit, dataset) {
  if (length(fit$fit_scores) == 0) {
    return(!is.null(find_duplicate_rows(dataset)))
  }
  max(tabulate(vctrs::vec_group_id(fit$fit_scores))) >= min_tie_size / 2
}

# The same from the training rows, possibly subsampled, and their own scores.
score_training_rows <- function(rule, dataset) {
  if (dataset$is_exchangeable) {
    dataset <- slice_at_prevalence(
      dataset,
      subsample_classes(dataset, seq_len(dataset$row_count), limit_scored_rows),
      rule$blueprint$classes$priors
    )
  }
  log_odds <- apply_calibrator(rule$calibrator, predict_scores(rule, dataset))
  list(truth = dataset, log_odds = log_odds, repeats = 1, has_ties = TRUE)
}
