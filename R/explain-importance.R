#' How much a rule relies on each variable
#'
#' Ranks the variables of a rule from any learner. It shuffles one variable at a
#' time among the rows of `newdata`, and measures how much worse the rule does.
#' This is permutation importance (Breiman, 2001). A variable is a column of the
#' data, so all the terms and dummies made from it are shuffled together. With
#' more than two classes, the metric is averaged over each class against the
#' rest.
#'
#' Give rows that the rule was not fitted to: on its own training rows, a
#' flexible rule seems to rely even on noise. The result describes this rule,
#' not what causes the outcome. Variables that carry the same information share
#' their importance, and shuffling one of them makes rows unlike any real ones.
#'
#' Training rows are detected as in [assess_rule()]: there is then a warning,
#' and no interval.
#'
#' The interval allows for sampling error in `newdata` and for the randomness of
#' the shuffles, but not for how the rule would change with other training rows.
#' Its standard error comes from each row's contribution to the change in the
#' metric, summed within any groups. For `"pr_auc"` with a few dozen positives
#' it is somewhat too narrow.
#'
#' @param rule A rule from [fit_balanced()].
#' @param newdata A data frame with the rule's predictors and its response.
#' @param metric A string: `"auc"`, `"pr_auc"`, `"log_loss"` or `"brier"`.
#' @param repeats A whole number: how many shuffles to average. They follow from
#'   `set.seed()`.
#' @param ... Must be empty, so that the arguments below are named.
#' @param group A string: the column that says which rows belong together, such
#'   as those of one customer. Intervals then treat the groups, not the rows, as
#'   independent. `NULL` means the column that the rule was fitted with, if
#'   `newdata` has it.
#' @param weights A string: the column that says how many cases each row stands
#'   for. `NULL` is read as for `group`.
#' @return A data frame that [plot()][plot.rosebud_result] can draw, with a row
#'   for each `variable`, the most important first. `importance` is the fall in
#'   `"auc"` or `"pr_auc"`, or the rise in `"log_loss"` or `"brier"`. `lower`
#'   and `upper` are its 95% interval.
#' @references Breiman, L. (2001). Random forests. *Machine Learning*, 45, 5-32.
#' @family explanations
#' @examples
#' rule <- fit_balanced(y ~ ., generate_gaussians(1000, share = 0.1))
#' variable_importance(rule, generate_gaussians(1000, share = 0.1))
#' @export
variable_importance <- function(
  rule,
  newdata,
  metric = c("auc", "pr_auc", "log_loss", "brier"),
  repeats = 5,
  ...,
  group = NULL,
  weights = NULL
) {
  check_dots_empty(...)
  metric <- check_choice(metric, c("auc", "pr_auc", "log_loss", "brier"))
  repeats <- check_count(repeats, max = limits$replicates)
  rule <- check_rule(rule, allow_multiclass = TRUE)
  test_set <- read_test_rows(rule$blueprint, newdata, group, weights)
  estimates <- estimate_importance(rule, test_set, metric, repeats)
  footnote <- "lower, upper: a 95% interval."
  if (detect_resubstitution(rule, test_set$dataset, test_set$source_rows)) {
    estimates[2:3, ] <- NA
    footnote <- format_resubstitution_note()
  }
  sort_order <- order(-estimates[1, ])
  new_result(
    vctrs::data_frame(
      variable = names(rule$blueprint$schema)[sort_order],
      importance = estimates[1, sort_order],
      lower = estimates[2, sort_order],
      upper = estimates[3, sort_order]
    ),
    "rosebud_importance",
    title = paste(
      if (get_metric_trait(metric, "better") > 0) "Fall in" else "Rise in",
      metric,
      "when a variable is shuffled"
    ),
    footnote = footnote
  )
}

# Returns a matrix with a column for each variable. Its rows are the mean
# increase in loss over `repeats` shuffles, and the lower and upper limits.
estimate_importance <- function(rule, test_set, metric, repeats) {
  shuffles <- lapply(seq_len(repeats), function(i) draw_shuffle(test_set))
  baseline_risks <- predict_quietly(rule, test_set$data)
  baseline_loss <- compute_loss_terms(baseline_risks, test_set, metric)
  df <- compute_interval_df(test_set)
  report_progress <- new_progress(
    length(rule$blueprint$schema),
    name = "Shuffling"
  )
  report_progress(0)

  variables <- rep(names(rule$blueprint$schema), each = repeats)
  make_column <- function(i) {
    shuffle <- shuffles[[(i - 1) %% repeats + 1]]
    vctrs::vec_slice(test_set$data[[variables[[i]]]], shuffle)
  }
  # A variable's variants are consecutive, so a running total avoids storing a
  # vector of influence values for every variant.
  total_change <- 0
  summarize <- function(risks, i) {
    change <- compute_loss_terms(risks, test_set, metric) - baseline_loss
    total_change <<- total_change + change
    if (i %% repeats != 0) {
      return(NULL)
    }
    mean_change <- total_change / repeats
    total_change <<- 0
    report_progress(i %/% repeats)
    compute_t_interval(mean_change[[1]], mean_change[-1], test_set$groups, df)
  }
  intervals <- map_variants(rule, test_set, variables, make_column, summarize)
  matrix(unlist(intervals), nrow = 3)
}

# Returns the index of the source row for each row. Source rows occur in
# proportion to their weights, so with equal weights this is a permutation.
draw_shuffle <- function(test_set) {
  row_count <- nrow(test_set$data)
  if (is.null(test_set$weights)) {
    return(sample.int(row_count))
  }
  draw_systematic_indices(test_set$weights)[sample.int(row_count)]
}

# Returns `metric` as a loss, followed by each row's influence value on it. A
# matrix of `risks` gives the mean over its one-against-rest problems.
compute_loss_terms <- function(risks, test_set, metric) {
  risks <- as.matrix(risks)
  class_codes <- if (ncol(risks) == 1) 1 else seq_len(ncol(risks)) - 1
  by_class <- lapply(seq_along(class_codes), function(j) {
    predictions <- list(
      labels = as.raw(test_set$labels == class_codes[[j]]),
      scores = risks[, j],
      weights = test_set$weights
    )
    compute_binary_loss_terms(predictions, metric)
  })
  Reduce(`+`, by_class) / length(class_codes)
}

compute_binary_loss_terms <- function(predictions, metric) {
  influence <- compute_metric_influence(predictions, metric)
  if (get_metric_trait(metric, "input") == "ranks") {
    # A rank metric's influence values are defined only up to a constant in each
    # class, so centre them within classes.
    class_indices <- as.integer(predictions$labels) + 1L
    class_totals <- rowsum(influence, class_indices)[class_indices]
    influence <- influence - compute_class_fractions(predictions) * class_totals
  }
  estimate <- measure_sets(list(predictions), metric)[[1]]
  -get_metric_trait(metric, "better") * c(estimate, influence)
}
