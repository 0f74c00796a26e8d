# Multiclass assessment: one-vs-rest evaluations on shared splits.

# Returns, for each job, a list with the evaluation of each class. Their scores
# are the joint risks, so risks are always computed.
evaluate_classes <- function(jobs, resamples) {
  if (resamples$scores_sample) {
    abort_input(
      "{.arg estimator} must not be resubstitution for a multiclass response,
       because each class has a sample of its own. Use {.fn estimator_rose} to
       score the training rows."
    )
  }
  if (resamples$kind != "all") {
    splits <- get_splits(resamples, jobs[[1]]$dataset)
    resamples <- update_resamples(resamples, kind = "manual", splits = splits)
  }
  jobs_by_class <- transpose_records(lapply(jobs, split_by_class))
  outputs <- lapply(jobs_by_class, score_jobs, resamples, require_risks = TRUE)
  do.call(Map, c(list(function(...) join_classes(list(...))), outputs))
}

# Normalizes one job's one-vs-rest risks to sum to 1. `outputs` has the output
# of score_jobs() for each class.
join_classes <- function(outputs) {
  evaluations <- lapply(outputs, `[[`, "evaluation")
  normalize_log_odds <- function(field) {
    by_split <- lapply(seq_along(evaluations[[1]]$test_rows), function(split) {
      log_odds <- lapply(outputs, function(output) output[[field]][[split]])
      risks <- normalize_class_risks(
        as_risks(log_odds),
        get_split_priors(evaluations, split)
      )
      log(risks / (1 - risks))
    })
    lapply(seq_along(outputs), function(class) {
      lapply(by_split, function(x) x[, class])
    })
  }
  label_classes(Map(
    function(evaluation, log_odds, reference_log_odds) {
      equate_output(list(
        evaluation = evaluation,
        # Joint risks are finite log-odds, whichever learner gave them.
        learner = learner_logit(),
        scores = log_odds,
        reference_scores = reference_log_odds,
        log_odds = log_odds,
        reference_log_odds = reference_log_odds
      ))
    },
    evaluations,
    normalize_log_odds("log_odds"),
    normalize_log_odds("reference_log_odds")
  ))
}

# Sets the `class` of each evaluation to its name in `evaluations`.
label_classes <- function(evaluations) {
  unname(Map(
    function(evaluation, class) {
      update_evaluation(evaluation, class = class, is_single_tree = FALSE)
    },
    evaluations,
    names(evaluations)
  ))
}

# Returns the class priors in the training rows of one split.
get_split_priors <- function(evaluations, split_index) {
  vapply(evaluations, function(x) x$prevalences[[split_index]], 0)
}

# Returns the unweighted mean of the classes' measurements, as an evaluation
# without scores. If each row is assigned one class, "error" is the
# misclassification rate, in which each mistake is an error of two classes.
create_macro_evaluation <- function(evaluations, metrics, decision) {
  macro <- evaluations[[1]]
  class_labels <- pluck_field(evaluations, "class")
  macro$class <- utils::tail(make.unique(c(class_labels, "macro")), 1)
  macro$is_macro <- TRUE
  macro[c("scores", "risks", "equated_risks")] <- list(list())
  predicts_single_class <- is_default_decision(decision)
  macro$measurements <- Map(
    function(metric, label) {
      by_class <- lapply(evaluations, function(x) x$measurements[[label]])
      average <- average_measurements(by_class)
      if (metric %in% c("error", "accuracy") && predicts_single_class) {
        optimum <- as.double(metric == "accuracy")
        scaled_fields <- c("values", "terms", "estimate", "bounds")
        average[scaled_fields] <- lapply(
          average[scaled_fields],
          function(x) optimum + (x - optimum) * length(by_class) / 2
        )
        average$bounds <- clamp(average$bounds, 0, 1)
      }
      average
    },
    metrics,
    names(metrics)
  )
  macro
}

average_measurements <- function(measurements) {
  bind_field <- function(name) do.call(cbind, lapply(measurements, `[[`, name))
  estimates <- drop(bind_field("estimate"))
  # The correlation of the classes' errors is estimated from their values over
  # the splits. With fewer than `min_split_count` splits it is taken to be 1.
  min_split_count <- 10
  values <- bind_field("values")
  correlations <- suppressWarnings(stats::cor(
    values,
    use = "pairwise.complete.obs"
  ))
  correlations[is.na(correlations) | nrow(values) < min_split_count] <- 1
  bound_offsets <- t(bind_field("bounds")) - estimates
  half_widths <-
    sqrt(colSums(bound_offsets * pmax(correlations, 0) %*% bound_offsets))
  new_measurement(
    rowMeans(values, na.rm = TRUE),
    rowMeans(bind_field("terms")),
    mean(estimates),
    mean(estimates) + c(-1, 1) * half_widths / length(estimates),
    length(estimates)^2 / sum(1 / bind_field("evidence"))
  )
}
