#' The confusion table of an assessment
#'
#' @description
#' Counts the test rows by their true class and their predicted class. The
#' counts are averaged over the repeats, so they need not be whole. With
#' weights, they are the population's.
#'
#' The table uses the `threshold` or `capacity` that the assessment was given.
#' With several classes it must have been given neither.
#'
#' @param assessment A result of [assess()] or [assess_rule()].
#' @return A [table] with the true classes in its rows (`truth`) and the
#'   predicted ones in its columns (`called`). An assessment of several
#'   learners, samplers, rules or segments gives a named list of tables.
#' @examples
#' confusion(assess(Species ~ ., iris, "cart", estimator = estimator_cv(5, 1)))
#' @export
confusion <- function(assessment) {
  evaluations <- get_evaluations(assessment)
  keys <- get_evaluation_keys(evaluations, with_class = FALSE)
  first_indices <- vctrs::vec_unique_loc(keys)
  details <- get_details(assessment)
  if (
    !is_default_decision(details$decision) && length(details$classes$values) > 2
  ) {
    abort_input(c(
      "With a {.arg threshold} or a {.arg capacity}, each class has its own
       threshold, and a row can be flagged for several. So there is no confusion
       table.",
      i = "Assess with neither argument, or name one class in {.arg positive}."
    ))
  }
  class_evaluations <- get_class_evaluations(
    evaluations[first_indices],
    assessment
  )
  tables <- lapply(class_evaluations, function(evaluations) {
    predictions <- if (length(evaluations) == 1) {
      compute_binary_predictions(evaluations[[1]], assessment)
    } else {
      class_indices <- unlist(predict_split_classes(evaluations))
      outer(class_indices, seq_along(evaluations), `==`)
    }
    count_confusion(
      evaluations,
      predictions,
      as.character(details$classes$values)
    )
  })
  if (length(tables) == 1) {
    tables[[1]]
  } else {
    rlang::set_names(
      tables,
      format_key_labels(vctrs::vec_slice(keys, first_indices))
    )
  }
}

# Returns a matrix with the fraction of each test row that is predicted negative
# (column 1) and positive (column 2).
compute_binary_predictions <- function(evaluation, assessment) {
  decision <- get_details(assessment)$decision
  if (is.null(decision)) {
    abort_input(
      "{.arg assessment} was saved without its threshold. Run {.fn assess}
       again."
    )
  }
  if (is.null(decision$capacity)) {
    evaluation <- ensure_risks(evaluation, assessment)
  }
  predicted <- unlist(predict_flags_by_class(
    list(evaluation),
    "flagged",
    decision
  ))
  cbind(1 - predicted, predicted)
}

count_confusion <- function(evaluations, predictions, labels) {
  evaluation <- evaluations[[1]]
  row_indices <- unlist(evaluation$test_rows)
  is_class <- lapply(evaluations, function(x) x$truth$labels[row_indices] == 1)
  truth <- do.call(cbind, is_class)
  if (length(evaluations) == 1) {
    truth <- cbind(!truth, truth)
  }
  weights <- (evaluation$truth$weights[row_indices] %||% 1) /
    max(evaluation$repeat_indices)
  counts <- crossprod(truth * weights, predictions)
  dimnames(counts) <- list(truth = labels, called = labels)
  as.table(counts)
}
