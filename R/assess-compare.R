#' Is one sampler, learner, formula or rule really better?
#'
#' @description
#' Tests whether a difference in an assessment is larger than chance would give.
#' `compare_samplers()` compares each sampler with a baseline sampler, for the
#' same learner. `compare_learners()` does the same for learners, formulas or
#' fitted rules. Use these rather than checking whether two intervals overlap:
#' both sides were tested on the same rows, so their difference is often known
#' more precisely than either value.
#'
#' The p-values are two-sided, and are not adjusted for the number of
#' comparisons.
#'
#' @section Results of `assess()`:
#' The test is the corrected resampled t-test of Nadeau and Bengio (2003). It is
#' a paired t-test of the differences on each split, with a larger variance
#' because the splits share training rows. The plain test would find too many
#' differences. For a metric that is pooled over the folds, the difference is
#' the pooled one, and the splits give only its variance.
#'
#' With few positives, the splits can all give nearly the same difference by
#' luck, and the standard error would then be near 0. So it is kept at or above
#' `0.5 / m`, where `m` is the effective number of rows that the metric rests
#' on. For recall with 20 positives, one row moves the metric by 0.05, and the
#' standard error is at least 0.025.
#'
#' With `group`, the degrees of freedom of a cross-validation are one less than
#' its folds, since repeats only reuse the same groups. For the bootstrap, the
#' out-of-bag values are compared. One split gives a difference but no test.
#' Estimators that test on the training rows are left out.
#'
#' Learners are compared under the same sampler. If each was assessed with just
#' one, as by default, they are compared even if those samplers differ.
#'
#' @section Fitted rules:
#' Rules that [assess_rule()] tried on the same new rows are compared row by
#' row. The question is then which of these very rules is better, and not which
#' way of fitting one.
#'
#' For the AUC the standard error is that of the paired test of DeLong and
#' others (1988). For other metrics it comes from the same idea, each row's
#' influence on the metric: see [rosebud-intervals]. Influences are summed
#' within groups, as in a clustered sandwich estimate. The test uses Student's
#' t, with one degree of freedom less than the rarer class has rows or groups.
#' Metrics that use a threshold move in steps, so they get a continuity
#' correction.
#'
#' @param assessment A result of [assess()] or [assess_rule()].
#' @param baseline A string: the label of the sampler, learner, formula or rule
#'   to compare with. For `compare_learners()`, `NULL` means the first.
#' @return A data frame with a row for each comparison and metric. After the
#'   assessment's labels, such as `learner` and `sampler`, come `metric`,
#'   `difference`, its 95% interval `lower` and `upper`, and `p_value`. The
#'   difference is the row's value minus the baseline's. So a positive one is
#'   better for the AUC, and worse for a loss such as `"brier"`.
#' @references DeLong, E. R., DeLong, D. M. and Clarke-Pearson, D. L. (1988).
#'   Comparing the areas under two or more correlated receiver operating
#'   characteristic curves. *Biometrics*, 44, 837-845.
#'
#'   Nadeau, C. and Bengio, Y. (2003). Inference for the
#'   generalization error. *Machine Learning*, 52, 239-281.
#' @examples
#' rare <- generate_gaussians(1000, share = 0.03)
#' result <- assess(y ~ ., rare, c("logit", "cart"), c("none", "rose"))
#' compare_samplers(result)
#' compare_learners(result, "logit")
#' @export
compare_samplers <- function(assessment, baseline = "none") {
  compare_with_baseline(assessment, "sampler", baseline)
}

#' @rdname compare_samplers
#' @export
compare_learners <- function(assessment, baseline = NULL) {
  compare_with_baseline(
    assessment,
    "learner",
    baseline %||% get_evaluations(assessment)[[1]]$learner
  )
}

# `role` is the column in which compared rows differ: "learner" or "sampler".
compare_with_baseline <- function(assessment, role, baseline) {
  evaluations <- get_evaluations(assessment)
  if (is.null(evaluations[[1]][[role]])) {
    abort_input(c(
      "{.arg assessment} has no {role}s to compare.",
      i = "Pass a named list of rules to {.fn assess_rule}, and its result to
           {.fn compare_learners}."
    ))
  }
  is_rule_assessment <- evaluations[[1]]$kind == "rule"
  if (!rlang::is_string(baseline, assessment[[role]])) {
    labels <- toString(dQuote(unique(assessment[[role]]), FALSE))
    abort_argument(baseline, "baseline", paste("one of", labels))
  }
  keys <- cbind(get_evaluation_keys(evaluations), metric = assessment$metric)
  # Learners that each have one sampler are compared across those samplers.
  pairs <- vctrs::vec_unique(keys[names(keys) %in% c("learner", "sampler")])
  ignores_sampler <- role == "learner" && !anyDuplicated(pairs$learner)
  match_keys <- keys[!(ignores_sampler & names(keys) == "sampler")]
  baseline_indices <- vctrs::vec_match(
    replace(match_keys, role, baseline),
    match_keys
  )
  is_held_out <- !reuses_rows(pluck_field(evaluations, "kind"))
  row_indices <- which(
    is_held_out & !is.na(baseline_indices) & keys[[role]] != baseline
  )
  if (length(row_indices) == 0) {
    abort_input(
      "{.arg assessment} needs a second {role}, and an estimator that tests on
       untouched rows."
    )
  }
  labels <- keys$metric[row_indices]
  tests <- if (is_rule_assessment) {
    compare_rules(assessment, row_indices, baseline_indices[row_indices])
  } else {
    Map(
      compare_evaluations,
      evaluations[row_indices],
      evaluations[baseline_indices[row_indices]],
      labels
    )
  }
  tests <- as.data.frame(do.call(rbind, tests))
  new_result(
    bind_keys(keys[row_indices, ], tests),
    "rosebud_comparison",
    baseline = baseline,
    title = sprintf(
      'Differences from the %s "%s"',
      if (is_rule_assessment) "rule" else role,
      baseline
    ),
    footnote = c(
      if (is_rule_assessment) {
        "lower, upper: a 95% interval, from the same rows under both rules."
      } else {
        "lower, upper: a 95% interval that allows for overlapping splits."
      },
      if (any(tests$p_value > 0.05, na.rm = TRUE)) {
        "A large p-value is no proof of no effect: see the interval."
      },
      if (anyNA(tests$p_value)) {
        unit <- if (is_rule_assessment) {
          "rows or groups of each class"
        } else {
          "splits"
        }
        paste0("NA: a test needs two or more ", unit, ".")
      },
      format_exclusion_notes(assessment[
        sort(union(row_indices, baseline_indices[row_indices])),
      ])
    )
  )
}

# `label` names a metric of both evaluations.
compare_evaluations <- function(evaluation, baseline, label) {
  measurement <- evaluation$measurements[[label]]
  baseline_measurement <- baseline$measurements[[label]]
  differences <- measurement$values - baseline_measurement$values
  # For a pooled metric the mean difference comes from the rounds, and only its
  # variance from the splits.
  estimate <- mean(measurement$terms - baseline_measurement$terms, na.rm = TRUE)
  test_size <- mean(lengths(evaluation$test_rows))
  # A row that a bootstrap sample repeats counts once.
  training_size <- min(
    mean(evaluation$training_counts),
    evaluation$truth$row_count - test_size
  )
  # Repeats reuse the same groups, so they add no degrees of freedom.
  is_clustered <- evaluation$kind == "cv" && !is.null(evaluation$truth$groups)
  compute_paired_t_test(
    differences - mean(differences, na.rm = TRUE) + estimate,
    test_train_ratio = test_size / training_size,
    # Half of the change that one row can cause.
    min_error = 0.5 / measurement$evidence,
    max_df = if (is_clustered) sum(evaluation$repeat_indices == 1) - 1 else Inf
  )
}

# The paired t-test, with Nadeau and Bengio's correction to the variance:
# `test_train_ratio` is the number of test rows for each training row.
compute_paired_t_test <- function(
  differences,
  test_train_ratio = 0,
  min_error = 0,
  max_df = Inf
) {
  differences <- differences[!is.na(differences)]
  split_count <- length(differences)
  estimate <- if (split_count > 0) mean(differences) else NA_real_
  standard_error <- max(
    stats::sd(differences) * sqrt(1 / split_count + test_train_ratio),
    min_error
  )
  compute_t_test(estimate, standard_error, min(split_count - 1, max_df))
}

# `correction` is a continuity correction, which is added to the margin.
compute_t_test <- function(estimate, standard_error, df, correction = 0) {
  if (is.na(estimate) || is.na(standard_error) || df <= 0) {
    return(c(difference = estimate, lower = NA, upper = NA, p_value = NA))
  }
  margin <- stats::qt(0.975, df) * standard_error + correction
  corrected_difference <- abs(estimate) - correction
  statistic <- if (corrected_difference <= 0) {
    0
  } else {
    corrected_difference / standard_error
  }
  c(
    difference = estimate,
    lower = estimate - margin,
    upper = estimate + margin,
    p_value = 2 * stats::pt(-statistic, df)
  )
}
