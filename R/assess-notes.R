# The notes that are printed under an assessment.

format_assessment_notes <- function(assessment) {
  details <- get_details(assessment)
  evaluations <- get_evaluations(assessment)
  evaluation <- evaluations[[1]]
  metrics <- details$metrics[assessment$metric]
  is_in_sample <- reuses_rows(pluck_field(evaluations, "kind"))
  format_note <- function(estimators, text) {
    if (length(estimators) > 0) paste0(toString(unique(estimators)), text)
  }
  estimators <- assessment[["estimator"]]
  is_prevalence_fixed <- !isFALSE(evaluation$known_prevalence)
  # Rows that agree in these columns compete as learners or samplers.
  key_columns <- c(names(get_evaluation_keys(evaluations)), "metric")
  key_columns <- setdiff(key_columns, c("learner", "sampler"))
  comparison_keys <- strip_result_class(assessment)[key_columns]
  c(
    if (!all(is.na(assessment$lower))) {
      paste0(
        "lower, upper: a 95% interval",
        if (!is.null(evaluation$truth$groups)) ", counting groups",
        if (is_prevalence_fixed && any(metrics != "auc")) {
          ", at this prevalence"
        },
        "."
      )
    },
    if (
      any(metrics %in% get_metric_names("classes")) ||
        !is.null(evaluation$segment)
    ) {
      details$decision_notes %||%
        describe_decision(details$decision, details$classes$priors)
    },
    unique(unlist(lapply(evaluations, function(x) {
      if (isTRUE(x$is_resubstitution)) format_resubstitution_note(x$learner)
    }))),
    format_note(
      estimators[is_in_sample],
      ": reuses the training rows, so can flatter."
    ),
    format_note(
      intersect(details$sees_future, estimators[!is_in_sample]),
      ": ignores time, and so learns from the future."
    ),
    if (
      vctrs::vec_duplicate_any(vctrs::vec_slice(comparison_keys, !is_in_sample))
    ) {
      if (evaluation$kind == "rule") {
        "compare_learners() tests the differences between the rules."
      } else {
        "The best row of many flatters: it was also the luckiest."
      }
    },
    format_exclusion_notes(assessment),
    if (!is.null(evaluation$class)) {
      "confusion() counts the rows by true and called class."
    }
  )
}

# Describes what the estimates exclude: splits that could not be fitted, and
# undefined values.
format_exclusion_notes <- function(assessment) {
  metrics <- get_details(assessment)$metrics
  notes <- Map(
    function(evaluation, label) {
      terms <- evaluation$measurements[[label]]$terms
      reason <- get_metric_trait(metrics[[label]], "undefined_when")
      unit <- if (length(terms) < length(evaluation$test_rows)) {
        "repeats"
      } else {
        "splits"
      }
      c(
        if (evaluation$skipped_count > 0) {
          sprintf(
            "%s: left out %d of %d splits, which had too few rows of a class.",
            evaluation$estimator,
            evaluation$skipped_count,
            evaluation$skipped_count + length(evaluation$test_rows)
          )
        },
        if (evaluation$kind == "rule" || !is.null(evaluation$segment)) {
          if (all(is.na(terms))) sprintf("%s is NA where %s.", label, reason)
        } else if (anyNA(terms)) {
          sprintf(
            "%s: %s is undefined on %d of %d %s (%s)%s.",
            toString(get_evaluation_keys(list(evaluation))),
            label,
            sum(is.na(terms)),
            length(terms),
            unit,
            reason,
            if (all(is.na(terms))) "" else ", which the estimate leaves out"
          )
        }
      )
    },
    get_evaluations(assessment),
    assessment$metric
  )
  unique(unlist(notes))
}
