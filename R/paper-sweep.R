#' Find the best class distribution to train on
#'
#' Shows whether balancing helps a learner on your data, and how much balancing
#' is best. It cross-validates the learner on the data as it is, called the
#' natural distribution, and then with the positive class resampled to each of
#' `shares` by each of `methods`. All settings use the same stratified folds,
#' and only the training folds are resampled. The defaults are the experiment of
#' Prati, Batista and Monard (2008).
#'
#' The `p_value` column is that paper's test: a two-sided paired t-test, over
#' the folds, of each setting's AUC against the natural distribution's. It finds
#' differences too readily, because the folds share training rows and many
#' shares are tried. Prefer `summary()`, which allows for the first by Nadeau
#' and Bengio's corrected resampled t-test, and for the second by Bonferroni's
#' correction. The best share's AUC is still the largest of many, and so is
#' optimistic.
#'
#' @inheritParams fit_balanced
#' @param shares A numeric vector: the shares of the positive class to train on,
#'   each between 0 and 1.
#' @param methods A character vector of samplers: any of `"over"`, `"under"`,
#'   `"rose"` and `"smote"`.
#' @param folds A whole number: how many folds to cross-validate with.
#' @param object A result of `sweep_share()`.
#' @param ... Must be empty.
#' @return A data frame with a row for each setting, and the columns `method`
#'   (`"natural"` for no resampling), `share`, `auc` (the mean area under the
#'   ROC curve), `sd` (its standard deviation over the folds) and `p_value`. You
#'   can pass it to [plot()][plot.rosebud_result] and [curve_roc()].
#'
#' `summary()` gives a row for each `method`, with its best `share`, that
#' share's `auc`, the `difference` from the natural distribution's AUC, and the
#' corrected `p_value`.
#' @references Prati, R. C., Batista, G. E. A. P. A. and Monard, M. C. (2008). A
#'   study with class imbalance and random sampling for a decision tree learning
#'   system. *Artificial Intelligence in Theory and Practice II*, 131-140.
#'
#'   Nadeau, C. and Bengio, Y. (2003). Inference for the generalization error.
#'   *Machine Learning*, 52, 239-281.
#' @examples
#' rare <- generate_gaussians(500, share = 0.05)
#' swept <- sweep_share(y ~ ., rare, shares = c(0.2, 0.5, 0.8))
#' swept
#' summary(swept)
#' @export
sweep_share <- function(
  formula,
  data,
  learner = "c45",
  shares = c(0.05, 0.075, 1:9 / 10, 0.925, 0.95),
  methods = c("over", "under"),
  folds = 10,
  positive = NULL
) {
  grid <- vctrs::vec_expand_grid(
    method = check_each(
      methods,
      check_choice,
      c("over", "under", "rose", "smote")
    ),
    share = check_each(shares, check_fraction)
  )
  samplers <- Map(
    function(method, share) get_constructor("sampler", method)(share = share),
    grid$method,
    grid$share
  )
  assessment <- assess(
    formula,
    data,
    learner = as_spec(learner, "learner"),
    sampler = c(list(sampler_none()), unname(samplers)),
    estimator = estimator_cv(folds, repeats = 1),
    bags = 1,
    positive = positive
  )
  details <- get_details(assessment)
  counts <- details$classes$counts
  keys <- vctrs::data_frame(
    method = c("natural", grid$method),
    share = c(counts[[2]] / sum(counts), grid$share)
  )
  aucs <- lapply(get_measurements(assessment), `[[`, "values")
  p_values <- vapply(
    aucs[-1],
    function(auc) compute_paired_t_test(auc - aucs[[1]])[["p_value"]],
    0
  )
  new_result(
    cbind(
      keys,
      auc = assessment$estimate,
      sd = vapply(aucs, stats::sd, 0),
      p_value = c(NA, p_values)
    ),
    "rosebud_sweep",
    keys = keys,
    evaluations = details$evaluations,
    title = paste("Positive class:", describe_positive(details$classes)),
    footnote = paste(
      "p_value: an uncorrected paired t-test against the natural distribution",
      "over",
      length(aucs[[1]]),
      "folds. See summary() for a corrected one."
    )
  )
}

#' @rdname sweep_share
#' @export
summary.rosebud_sweep <- function(object, ...) {
  check_dots_empty(...)
  details <- get_details(object)
  evaluations <- get_sweep_evaluations(object)
  baseline <- details$evaluations[[1]]
  summaries <- lapply(setdiff(object$method, "natural"), function(method) {
    method_indices <- which(object$method == method)
    best_index <- method_indices[[which.max(object$auc[method_indices])]]
    test <- compare_evaluations(evaluations[[best_index]], baseline, "auc")
    comparison_count <- sum(details$keys$method == method)
    vctrs::data_frame(
      method = method,
      share = object$share[[best_index]],
      auc = object$auc[[best_index]],
      difference = test[["difference"]],
      p_value = min(1, comparison_count * test[["p_value"]])
    )
  })
  new_result(
    vctrs::vec_rbind(!!!summaries),
    "rosebud_sweep_summary",
    title = sprintf(
      "Each method's best share, against the natural distribution (AUC %.3f)",
      baseline$measurements$auc$estimate
    ),
    footnote = "p_value: allows for overlapping folds and the shares tried."
  )
}

get_sweep_evaluations <- function(sweep) {
  details <- get_details(sweep)
  indices <- vctrs::vec_match(
    strip_result_class(sweep)[c("method", "share")],
    details$keys
  )
  if (anyNA(indices)) {
    abort_input(
      "Each {.var method} and {.var share} must come from one call to
       {.fn sweep_share}, but row {which(is.na(indices))[[1]]} does not."
    )
  }
  details$evaluations[indices]
}

filter_sweep <- function(sweep, method, share) {
  method <- check_each(
    method %||% sweep$method,
    check_choice,
    unique(sweep$method),
    arg = "method"
  )
  share <- check_each(share %||% sweep$share, check_fraction, arg = "share")
  tolerance <- 1e-9
  is_match <- abs(outer(sweep$share, share, `-`)) < tolerance
  unmatched <- share[colSums(is_match) == 0]
  if (length(unmatched) > 0) {
    abort_input("{.arg share} must be a share in the sweep, not {unmatched}.")
  }
  has_share <- rowSums(is_match) > 0 | sweep$method == "natural"
  sweep[sweep$method %in% method & has_share, ]
}

#' @rdname curve_roc
#' @export
curve_roc.rosebud_sweep <- function(truth, method = NULL, share = NULL, ...) {
  check_dots_empty(...)
  filtered <- filter_sweep(truth, method, share)
  curves <- lapply(get_sweep_evaluations(filtered), compute_average_roc)
  stack_curves(
    "roc",
    strip_result_class(filtered)[c("method", "share")],
    curves
  )
}
