# Paired tests of fitted rules on the same rows. To first order a metric is a
# sum of influence values, so the variance of a difference between two rules is
# that of the sum of the differences in influence.

# Tests each of the assessment's `row_indices` against the corresponding element
# of `baseline_indices`.
compare_rules <- function(assessment, row_indices, baseline_indices) {
  details <- get_details(assessment)
  evaluations <- get_evaluations(assessment)
  class_evaluations <- get_class_evaluations(evaluations, assessment)

  compute_influence <- function(index, metric) {
    compute_rule_influence(
      evaluations[[index]],
      class_evaluations[[index]],
      metric,
      details$decision
    )
  }

  Map(row_indices, baseline_indices, f = function(index, baseline_index) {
    metric <- details$metrics[[assessment$metric[[index]]]]
    truth <- evaluations[[index]]$truth
    estimate <- assessment$estimate[[index]] -
      assessment$estimate[[baseline_index]]
    if (
      is.na(estimate) ||
        any(vapply(class_evaluations[[index]], has_one_class, NA))
    ) {
      return(compute_t_test(estimate, NA, 0))
    }
    influence <- compute_influence(index, metric)
    differences <- influence$values -
      compute_influence(baseline_index, metric)$values
    # The continuity correction is half of the typical change from one row on
    # which the rules disagree.
    step_sizes <- abs(differences) / (truth$counts %||% 1)
    is_discrete <- metric %in%
      get_metric_names("classes") &&
      any(step_sizes > 0)
    correction <- if (is_discrete) {
      sum(step_sizes * differences^2) / sum(differences^2) / 2
    } else {
      0
    }
    standard_error <- sqrt(sum_unit_squares(differences, truth))
    compute_t_test(estimate, standard_error, influence$df, correction)
  })
}

# Returns the influence `values` of the rows on `metric`, and their degrees of
# freedom `df`. `evaluation` is one of `class_evaluations`, or their macro
# average.
compute_rule_influence <- function(
  evaluation,
  class_evaluations,
  metric,
  decision
) {
  predicted <- predict_flags_by_class(class_evaluations, metric, decision)
  is_included <- is_macro(evaluation) |
    vapply(class_evaluations, identical, NA, evaluation)
  counts <- lapply(class_evaluations[is_included], function(x) {
    count_independent_units(x$truth, x$test_rows[[1]])
  })
  by_class <- Map(
    compute_class_influence,
    class_evaluations[is_included],
    list(metric),
    rep_len(predicted, length(class_evaluations))[is_included],
    counts
  )
  # A misclassified row is an error for two classes: see
  # create_macro_evaluation().
  is_overall_error <- is_macro(evaluation) &&
    metric %in% c("error", "accuracy") &&
    is_default_decision(decision)
  divisor <- if (is_overall_error) 2 else sum(is_included)
  list(values = Reduce(`+`, by_class) / divisor, df = min(unlist(counts)) - 1)
}

# The influence values for one class against the rest, with Bessel's correction
# for `counts`, the effective number of independent units in each class.
compute_class_influence <- function(evaluation, metric, predicted, counts) {
  scores <- get_metric_input(evaluation, metric, predicted)[[1]]
  scored <- new_scored_rows(evaluation$truth, evaluation$test_rows[[1]], scores)
  influence <- compute_metric_influence(scored, metric)
  class_indices <- as.integer(scored$labels) + 1L
  if (get_metric_methods(metric)$is_stratified || evaluation$known_prevalence) {
    totals <- c(
      sum(influence[class_indices == 1]),
      sum(influence[class_indices == 2])
    )
    influence <- influence -
      totals[class_indices] * compute_class_fractions(scored)
  }
  influence * compute_bessel_factors(counts)[class_indices]
}
