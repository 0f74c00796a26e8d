#' How a rule's risk changes with one variable
#'
#' Shows the shape of one variable's effect, for a rule from any learner. It
#' sets the variable to the same value in every row of `newdata`, averages the
#' rule's risks, and repeats that for a range of values. This is the partial
#' dependence of Friedman (2001).
#'
#' It describes the rule, and does not estimate what changing the variable would
#' cause. If the variable is correlated with others, take care at the ends of
#' its range, where the altered rows may be unlike any real ones.
#'
#' Only a logit with no sampler gets an interval, since only its coefficients
#' have known errors. The interval comes from [vcov()][vcov.rosebud_rule] by the
#' delta method, and also allows for sampling error in the rows that are
#' averaged. For any other rule, a small wiggle in the curve may well be noise.
#'
#' @inheritParams variable_importance
#' @param newdata A data frame with the rule's predictors.
#' @param variable A string: the name of one of those predictors.
#' @param values A vector of the values to try. `NULL` means those in `newdata`,
#'   and for a factor also the categories that the rule knows. If there are more
#'   than 25, it means the 25 commonest categories, or up to 25 numbers that
#'   leave out about 1% at each end. Those numbers are spread over the distinct
#'   values as well as over the rows, so an amount that is nearly always 0 still
#'   gets a curve.
#' @return A data frame that [plot()][plot.rosebud_result] can draw, with the
#'   columns:
#'
#' * `value`: the value that the variable was set to.
#' * `share`: the share of the rows whose real value is nearest to it.
#' * `risk`: the mean risk.
#' * `lower`, `upper`: its 95% interval, for a logit with no sampler that has
#'   not been recalibrated.
#'
#' With more than two classes there is a row for each value and `class`, and no
#' interval.
#' @references Friedman, J. H. (2001). Greedy function approximation: a gradient
#'   boosting machine. *Annals of Statistics*, 29, 1189-1232.
#' @family explanations
#' @examples
#' rare <- generate_gaussians(1000, share = 0.1)
#' partial_effect(fit_balanced(y ~ ., rare), rare, "x1", values = -1:2)
#'
#' # A logit also gets an interval.
#' partial_effect(fit_balanced(y ~ ., rare, "logit"), rare, "x1", values = -1:2)
#' @export
partial_effect <- function(
  rule,
  newdata,
  variable,
  values = NULL,
  ...,
  group = NULL,
  weights = NULL
) {
  check_dots_empty(...)
  rule <- check_rule(rule, allow_multiclass = TRUE)
  test_set <- read_test_rows(
    rule$blueprint,
    newdata,
    group,
    weights,
    labelled = FALSE
  )
  if (
    missing(variable) ||
      !rlang::is_string(variable, names(rule$blueprint$schema))
  ) {
    abort_argument(
      if (!missing(variable)) variable,
      "variable",
      paste(
        "one of the rule's predictors,",
        describe_texts(names(rule$blueprint$schema), 8)
      )
    )
  }
  column <- test_set$data[[variable]]
  row_weights <- test_set$weights %||% rep(1, length(test_set$source_rows))
  row_weights <- row_weights / sum(row_weights)
  values <- if (is.null(values)) {
    choose_grid_values(column, row_weights, rule$blueprint$schema[[variable]])
  } else {
    check_grid_values(values, rule, variable)
  }
  if (length(values) == 0) {
    abort_input(
      "{.arg values} must be supplied, because column {.val {variable}} of
       {.arg newdata} has no finite or non-missing value."
    )
  }

  estimates <- estimate_mean_risks(
    rule,
    test_set,
    variable,
    values,
    row_weights
  )
  classes <- names(estimates[[1]]$risk)
  rows_per_value <- max(length(classes), 1)
  nearest_weights <- sum_nearest_weights(column, row_weights, values)
  frame <- vctrs::data_frame(
    value = rep(values, each = rows_per_value),
    class = rep(classes, length(values)),
    share = rep(nearest_weights, each = rows_per_value),
    risk = unlist(lapply(estimates, `[[`, "risk"), use.names = FALSE)
  )
  footnote <- "share: of the rows, those nearest to the value."
  margins <- unlist(lapply(estimates, `[[`, "margin"))
  if (!is.null(margins)) {
    frame$lower <- stats::plogis(stats::qlogis(frame$risk) - margins)
    frame$upper <- stats::plogis(stats::qlogis(frame$risk) + margins)
    footnote <- c(footnote, "lower, upper: a 95% interval, with the fitting.")
  }
  new_result(
    frame,
    "rosebud_effect",
    variable = variable,
    title = paste("Mean risk with", variable, "set to each value"),
    footnote = footnote
  )
}

# Returns, for each of `values`, the mean `risk` of each class and the `margin`
# of its log-odds, which is NULL if the rule has no coefficient covariance.
# `row_weights` sum to 1.
estimate_mean_risks <- function(rule, test_set, variable, values, row_weights) {
  make_column <- function(i) vctrs::vec_rep(values[i], length(row_weights))
  fit <- if (has_effect_interval(rule)) get_unsampled_logit(rule)
  df <- if (!is.null(fit)) compute_interval_df(test_set)
  summarize <- function(risks, i) {
    margin <- if (!is.null(fit)) {
      test_set$data[[variable]] <- make_column(i)
      compute_effect_margin(rule, fit, test_set, risks, row_weights, df)
    }
    mean_risks <- pmin(colSums(row_weights * as.matrix(risks)), 1)
    list(risk = mean_risks, margin = margin)
  }
  variables <- rep(variable, length(values))
  map_variants(rule, test_set, variables, make_column, summarize)
}

has_effect_interval <- function(rule) {
  !is_multiclass(rule) &&
    get_traits(rule$learner)$linear &&
    is.null(rule$calibrator) &&
    length(describe_bag(rule, 1)$covariance) > 0
}

# The half-width of the 95% interval for the log-odds of the mean of `risks`,
# which are those of `test_set$data`. It combines the sampling error of these
# rows with the error of the coefficients, both by the delta method.
compute_effect_margin <- function(rule, fit, test_set, risks, row_weights, df) {
  mean_risk <- sum(row_weights * risks)
  link_weights <- row_weights / max(mean_risk * (1 - mean_risk), 1e-300)
  influence <- link_weights * (risks - mean_risk)
  sampling_margin <- compute_t_interval(0, influence, test_set$groups, df)[[3]]

  slopes <- link_weights * risks * (1 - risks)
  dataset <- conform_dataset(test_set$data, rule$blueprint$schema)
  dataset <- unwrap_model(rule$models[[1]], dataset, rule$blueprint)$dataset
  totals <- sum_logit_columns(fit, dataset, slopes)
  is_estimated <- !is.na(fit$terms$estimate)
  gradient <- totals[is_estimated] * sum(slopes) / totals[[1]]
  covariance <- get_coefficient_covariance(fit)[
    is_estimated,
    is_estimated,
    drop = FALSE
  ]
  coefficient_df <- get_degrees_of_freedom(fit)[is_estimated]
  fit_margin <- compute_link_margins(
    t(gradient),
    covariance,
    coefficient_df,
    0.95
  )
  sqrt(fit_margin^2 + sum(sampling_margin^2, na.rm = TRUE))
}

# For each of `values`, the total weight of the rows whose `column` is nearest
# to it. A missing row counts only towards a missing element of `values`.
sum_nearest_weights <- function(column, row_weights, values) {
  if (is.factor(column) || is.logical(column)) {
    value_indices <- match(as.character(column), as.character(values))
  } else {
    numbers <- as.double(strip_attributes(values))
    sort_order <- order(numbers, na.last = NA)
    sorted <- numbers[sort_order]
    midpoints <- (sorted[-1] + utils::head(sorted, -1)) / 2
    value_indices <- sort_order[
      findInterval(strip_attributes(column), midpoints) + 1
    ]
    value_indices[is.na(column)] <- match(TRUE, is.na(numbers))
  }
  by_value <- split(row_weights, factor(value_indices, seq_along(values)))
  unname(vapply(by_value, sum, 0))
}

# The default `values` of partial_effect(): at most `max_count` levels or
# observed values of `column`, whose schema entry is `field`.
choose_grid_values <- function(column, row_weights, field, max_count = 25) {
  if (is.factor(column)) {
    levels <- union(
      field$levels %||% field$known,
      if (is.null(field$levels)) get_observed_levels(column)
    )
    totals <- tapply(row_weights, factor(column, levels), sum, default = 0)
    levels <- levels[sort(utils::head(order(-totals), max_count))]
    return(factor(levels, levels, ordered = field$type == "ordered"))
  }
  if (is.logical(column)) {
    return(c(FALSE, TRUE))
  }
  row_indices <- which(is.finite(column))
  row_indices <- row_indices[order(column[row_indices])]
  if (vctrs::vec_unique_count(column[row_indices]) > max_count) {
    # Quantiles of an equal mixture of the rows and the distinct values, so that
    # one dominant value cannot fill the grid.
    is_first <- !duplicated(strip_attributes(column)[row_indices])
    masses <- proportions(row_weights[row_indices]) + proportions(is_first)
    probabilities <- seq(0.01, 0.99, length.out = max_count)
    ranks <- findInterval(probabilities, cumsum(masses) / 2, left.open = TRUE)
    row_indices <- row_indices[ranks + 1]
  }
  vctrs::vec_unique(column[row_indices])
}

# Returns `values` converted to the fitted type of `variable`.
check_grid_values <- function(values, rule, variable) {
  if (NROW(values) == 0 || NCOL(values) != 1) {
    abort_argument(values, "values", "a vector of one or more values")
  }
  values <- call_user(
    conform_column(values, rule$blueprint$schema[[variable]], variable),
    "Reading `values`"
  )
  notes <- describe_column_anomalies(
    values,
    rule$blueprint$schema[[variable]],
    variable
  )
  if (length(notes) > 0) {
    warn_unseen(notes, "values")
  }
  values
}
