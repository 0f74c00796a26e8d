# How much sampling a fit takes by default: enough that the seed matters far
# less than the data does, within a budget, since large data needs less of it.
# vignette("methods") has the reasons for the numbers.

# The draws that a linear learner pools into its one sample.
choose_draw_count <- function(dataset) {
  term_count <- count_terms(dataset)
  if (term_count >= dataset$row_count) {
    return(1)
  }
  pool_size <- min(100 * min(count_classes(dataset)), 1e4, 1e6 / term_count)
  clamp(round(pool_size / dataset$row_count), 1, 100)
}

count_terms <- function(dataset) {
  sum(pmax(dataset$level_counts - 1, 1))
}

# The `folds` and `repeats` of a job's inner cross-validation, and whether it
# `subsamples` the folds' rows.
choose_inner_effort <- function(job) {
  dataset <- job$dataset
  traits <- get_traits(job$learner)
  effort <- list(folds = 5, repeats = 1, subsamples = FALSE)
  has_few_events <- min(count_classes(dataset)) < 20 * count_terms(dataset)
  if (gives_risks(job$learner, job$sampler)) {
    # These folds only describe the rule. On a large dataset with many events
    # for each term, they should not cost more than its fit.
    effort$subsamples <- all(
      dataset$row_count * length(dataset$columns) >= 1e6,
      !has_few_events,
      dataset$is_exchangeable
    )
    return(replace(effort, "folds", if (effort$subsamples) 2 else 5))
  }
  if (!traits$builtin || !is.null(dataset$times)) {
    return(effort)
  }
  # A logit with few events overfits more on four fifths of them, and its
  # calibrator would then shrink the final fit too much.
  effort$folds <- if (traits$linear && has_few_events) 10 else 5
  width <- if (traits$linear) count_terms(dataset) else length(dataset$columns)
  size <- dataset$row_count * max(job$bags / 5, 1) * max(width / 20, 1)
  fit_count <- min(5 * (3500 / size)^1.5, if (traits$linear) 120 else 15)
  effort$repeats <- max(round(fit_count / effort$folds), 1)
  effort
}

# The draws of each inner fit. The folds and repeats average out their noise.
reduce_draw_count <- function(draws) {
  ceiling(draws / 10)
}
