#' A rule on one page
#'
#' @description
#' `summary()` describes a rule fully enough for a report or a review. It gives:
#'
#' * the data: the rows, the period and every predictor, and the events for each
#'   parameter;
#' * the method, with any constraints and any later recalibration;
#' * the accuracy and calibration on held-out rows, and how they were measured;
#' * what to expect at the default threshold, and from flagging the 1%, 5%, 10%
#'   or 20% of rows with the highest risk.
#'
#' `glance()` gives the main figures in one row. `plot()` draws the rule's [gain
#' curve][curve_gain]: the share of the positives that you can expect to find by
#' reviewing the rows of highest risk.
#'
#' @details
#' The figures come from the cross-validation that [fit_balanced()] has already
#' done, so nothing is refitted. [assess()] gives them with intervals, and
#' [assess_rule()] measures them on new rows.
#'
#' The events for each parameter, also known as events per variable, show
#' whether there is enough data for the model. The events are the rows of the
#' rarest class. For a logit or a ridge, the parameters are the coefficients
#' other than the intercept. For any other learner they are those that a logit
#' would need: one for each numeric predictor, and one for each category of a
#' factor but the first. For a logit, the summary warns if there are fewer than
#' 10 events for each, which is the usual rule of thumb (Peduzzi and others,
#' 1996) and no guarantee. That rule was not made for other learners, so judge
#' those by their held-out accuracy.
#'
#' @param object,x A rule from [fit_balanced()].
#' @param ... Must be empty.
#' @return `summary()` returns a list that prints as a report. Its `description`
#'   holds the text. For two classes, `cuts` is the table of thresholds: each
#'   one's label `cut`, the `threshold` itself, and its share `flagged`,
#'   `recall` and `precision`. If the rule was fitted with `time`, `periods` is
#'   a table of each period's `from`, `to`, `n` and, for two classes, its `rate`
#'   of positives.
#'
#'   `glance()` returns a tibble with one row: the `learner`, the counts `nobs`,
#'   `events`, `predictors` and `parameters`, the `prevalence`, the held-out
#'   `auc`, `pr_auc`, `brier` and `calibration_slope`, and whether the rule was
#'   `recalibrated`. With several classes the metrics are averaged over the
#'   classes. A metric is `NA` if the rule does not keep it, and so are `brier`
#'   and `calibration_slope` after [recalibrate()].
#'
#'   `plot()` returns a ggplot, invisibly.
#' @references Peduzzi, P., Concato, J., Kemper, E., Holford, T. R. and
#'   Feinstein, A. R. (1996). A simulation study of the number of events per
#'   variable in logistic regression analysis. *Journal of Clinical
#'   Epidemiology*, 49, 1373-1379.
#' @examples
#' rule <- fit_balanced(y ~ ., generate_gaussians(1000, share = 0.05))
#' summary(rule)
#' glance(rule)
#' if (requireNamespace("ggplot2", quietly = TRUE)) plot(rule)
#' @export
summary.rosebud_rule <- function(object, ...) {
  check_dots_empty(...)
  rule <- check_rule(object, allow_multiclass = TRUE)
  rules <- get_class_rules(rule)
  description <- list(
    Data = describe_data(rule),
    Method = c(
      unique(unlist(lapply(rules, describe_method))),
      describe_version(rules[[1]])
    ),
    Accuracy = describe_accuracy(rule),
    Recalibration = describe_recalibrations(rule)
  )
  structure(
    list(
      format_version = format_version,
      description = Filter(length, description),
      periods = rules[[1]]$periods[if (is_multiclass(rule)) 1:3 else 1:4],
      cuts = if (!is_multiclass(rule)) summarize_thresholds(rule),
      cuts_from = rule$validation$points_from
    ),
    class = "rosebud_summary"
  )
}

#' @importFrom generics glance
#' @export
generics::glance

#' @rdname summary.rosebud_rule
#' @export
glance.rosebud_rule <- function(x, ...) {
  check_dots_empty(...)
  rule <- check_rule(x, allow_multiclass = TRUE)
  kinds <- vapply(
    get_class_rules(rule),
    function(class_rule) class_rule$learner$kind,
    ""
  )
  metrics <- c("auc", "pr_auc", "brier", "calibration_slope")
  accuracy <- lapply(rlang::set_names(metrics), function(metric) {
    mean(get_held_out_metric(rule, metric))
  })
  if (is_recalibrated(rule)) {
    accuracy[c("brier", "calibration_slope")] <- NA_real_
  }
  class_priors <- rule$blueprint$classes$priors
  as_tibble(c(
    list(
      learner = toString(unique(kinds)),
      nobs = sum(rule$blueprint$classes$counts),
      events = min(rule$blueprint$classes$counts),
      predictors = length(rule$blueprint$schema),
      parameters = count_parameters(rule),
      prevalence = if (is_multiclass(rule)) {
        min(class_priors)
      } else {
        class_priors[[2]]
      }
    ),
    accuracy,
    list(recalibrated = is_recalibrated(rule))
  ))
}

# Returns one value per class rule, or NA where `metric` was not stored.
get_held_out_metric <- function(rule, metric) {
  get_metric <- function(class_rule) {
    class_rule$validation[[metric]] %||% NA_real_
  }
  vapply(get_class_rules(rule), get_metric, 0)
}

count_parameters <- function(rule) {
  first_rule <- get_class_rules(rule)[[1]]
  if (has_coefficients(first_rule$learner)) {
    return(sum(!is.na(stats::coef(first_rule))) - 1)
  }
  count_terms(list(
    level_counts = lengths(lapply(rule$blueprint$schema, get_field_labels))
  ))
}

describe_data <- function(rule) {
  periods <- get_class_rules(rule)[[1]]$periods
  predictors <- names(rule$blueprint$schema)
  c(
    paste("Response:", get_response_name(rule$blueprint$formula)),
    describe_classes(rule$blueprint$classes),
    if (!is.null(periods)) {
      paste("Period:", periods$from[[1]], "to", periods$to[[nrow(periods)]])
    },
    sprintf(
      "%s: %s",
      vapply(names(rule$blueprint$roles), format_keys_title, ""),
      rule$blueprint$roles
    ),
    paste0("Predictors (", length(predictors), "): ", toString(predictors)),
    if (has_terms(rule$blueprint)) {
      paste("Terms:", deparse1(rule$blueprint$formula[[3]]))
    },
    describe_input_decisions(rule$blueprint),
    describe_events(rule)
  )
}

describe_events <- function(rule) {
  event_count <- min(rule$blueprint$classes$counts)
  parameter_count <- count_parameters(rule)
  # The minimum of 10 events per parameter (Peduzzi and others, 1996) does not
  # apply to a learner that tunes its complexity.
  is_logit <- get_traits(get_class_rules(rule)[[1]]$learner)$linear
  events_per_parameter <- event_count / max(parameter_count, 1)
  c(
    sprintf(
      "Events for each parameter: %.1f (%s for %s)",
      floor(10 * events_per_parameter) / 10,
      format_count(event_count),
      format_count(parameter_count)
    ),
    if (is_logit && events_per_parameter < 10) {
      paste(
        "Warning: too few events, at under 10 for each parameter. The rule",
        "would change much with other rows, and its risks may be too bold.",
        "Use fewer predictors or learner_ridge(), and test it on new rows."
      )
    }
  )
}

describe_method <- function(rule) {
  c(
    paste("Learner:", format(rule$learner)),
    describe_selection(rule$selection),
    describe_monotone(rule$learner) %||% "Constraints: none",
    paste("Sampler:", format(rule$sampler)),
    if (length(rule$models) > 1) paste("Bags:", length(rule$models)),
    if (was_calibrated(rule)) "Risks: calibrated on out-of-fold scores",
    describe_separation(rule)
  )
}

# Whether the original fit included a calibration. `rule$calibrator` cannot
# tell, because `recalibrate()` sets it on any rule.
was_calibrated <- function(rule) {
  get_traits(rule$learner)$ensemble || !gives_risks(rule$learner, rule$sampler)
}

describe_version <- function(rule) {
  paste("Fitted by rosebud", rule[["version"]])
}

describe_accuracy <- function(rule) {
  rules <- get_class_rules(rule)
  get_metric <- function(name) get_held_out_metric(rule, name)
  if (anyNA(get_metric("auc"))) {
    cause <- unique(unlist(lapply(rules, `[[`, "unvalidated")))
    return(c("Not measured: see assess() and assess_rule().", cause))
  }
  label <- if (is_multiclass(rule)) paste0(names(rules), ": ") else ""
  c(
    sprintf(
      "%sAUC %.3f, average precision %.3f",
      label,
      get_metric("auc"),
      get_metric("pr_auc")
    ),
    if (anyNA(get_metric("brier"))) {
      "Its calibration was not kept: see assess_rule()."
    } else {
      sprintf(
        "%sBrier score %.3g, calibration slope %.2f, observed to expected %.2f",
        label,
        get_metric("brier"),
        get_metric("calibration_slope"),
        get_metric("oe_ratio")
      )
    },
    describe_validation(rules[[1]]),
    if (is_multiclass(rule)) "Each class was measured against the rest.",
    if (is_recalibrated(rule)) "All of this is from before the recalibration."
  )
}

# Describes the resampling design that measured the accuracy.
describe_validation <- function(rule) {
  validation <- rule$validation
  if (!validation$held_out) {
    return("On the training rows, so it can flatter a little.")
  }
  repeat_count <- validation$repeats
  design <- c(
    if (!is.null(validation$fits)) {
      cli::pluralize("in {round(validation$fits / repeat_count)} fold{?s}")
    },
    if (repeat_count > 1) paste("repeated", repeat_count, "times"),
    if ("group" %in% names(rule$blueprint$roles)) "with groups kept whole",
    if (isTRUE(validation$is_forward)) {
      "each tested on later rows than it was fitted to"
    } else if ("time" %in% names(rule$blueprint$roles)) {
      "ignoring time: too few periods have rows of the rare class"
    }
  )
  c(
    paste0(toString(c("Out of fold", design)), "."),
    if (!is.null(rule$selection)) {
      "That was after choosing, so it can flatter a little."
    },
    if (was_calibrated(rule) && !is.null(validation$brier)) {
      paste(
        "The risks were calibrated on these same folds, so only new rows",
        "can test their calibration."
      )
    }
  )
}

summarize_thresholds <- function(rule) {
  points <- rule$validation$points
  if (is.null(points)) {
    return(NULL)
  }
  default_threshold <- resolve_threshold(rule, new_decision())
  capacities <- c(0.01, 0.05, 0.1, 0.2)
  tolerance <- 1e-12
  point_indices <- c(
    sum(points$lowest > default_threshold),
    findInterval(capacities + tolerance, points$flagged)
  )
  thresholds <- describe_point(vctrs::vec_slice(points, point_indices), NULL)
  thresholds$threshold[[1]] <- default_threshold
  thresholds <- cbind(
    cut = c("default", paste("top", format_percent(capacities))),
    thresholds
  )
  thresholds[c(TRUE, point_indices[-1] > 1 & !duplicated(point_indices[-1])), ]
}

#' @export
print.rosebud_summary <- function(x, digits = 3, ...) {
  for (heading in names(x$description)) {
    writeLines(c(
      heading,
      strwrap(x$description[[heading]], indent = 2, exdent = 4)
    ))
  }
  if (!is.null(x$periods)) {
    note <- if (is.null(x$description$Recalibration) && ncol(x$periods) > 3) {
      "The risks average the rate of all of these periods together."
    }
    print_table(x$periods, "Rate by period", note, digits, ...)
  }
  if (!is.null(x$cuts)) {
    note <- "The default is at the prevalence. choose_threshold() finds others."
    title <- paste(c("Thresholds", x$cuts_from), collapse = ", from ")
    columns <- c(list(choice = x$cuts$cut), x$cuts[-1])
    print_table(vctrs::new_data_frame(columns), title, note, digits, ...)
  }
  invisible(x)
}
