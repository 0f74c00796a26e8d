#' Estimate accuracy honestly
#'
#' @description
#' Estimates how accurate a rule will be on new rows, with a 95% interval. By
#' default it gives the cross-validated AUC of the blend. Give several learners,
#' samplers or formulas to try every combination on the same splits of the data.
#' To test a rule that is already fitted, use [assess_rule()].
#'
#' Each estimate describes the rule that [fit_balanced()] returns for the same
#' arguments. Every step that learns from data, such as sampling, filling in
#' missing values and calibration, is repeated within the training rows of each
#' split. So the test rows play no part in the fit.
#'
#' @section Metrics:
#' The AUC is computed on each split and then averaged. Every other metric would
#' be biased in a fold with few positives. So it is computed on the test rows of
#' all the folds together, and then averaged over the repeats of the
#' cross-validation. With groups, time or uneven weights the folds differ from
#' one another, and the AUC is pooled in that way too, after the folds' scores
#' have been put on one scale.
#'
#' If a metric is undefined in a fold or a repeat, that one is left out, and a
#' message and the printed table say so. Asking for one more metric does not
#' change the others.
#'
#' Metrics of risks, such as `"brier"`, and those that use a threshold, such as
#' `"recall"`, can be slower. Each split's rule must be calibrated within its
#' training rows, which can take five or more further fits. `"auc"`, `"pr_auc"`
#' and metrics at a `capacity` need only the order of the rows.
#'
#' @section Intervals:
#' An estimator that tests on held-out rows gives a 95% interval for the
#' accuracy of the rule fitted to all the data. The interval allows for the
#' limited number of test rows, for their groups and weights, and for how much
#' the rule varies between fits. It also allows for the share of positives being
#' an estimate, unless you give `prevalence`. More repeats hardly narrow it,
#' since they test the same rows again. [rosebud-intervals] has the methods, and
#' `vignette("benchmarks")` their measured coverage.
#'
#' @section Several classes:
#' Each class is measured against the rest, on the same splits, with the risks
#' that [predict()][predict.rosebud_rule] gives. The result gains a column
#' `class`. Its first rows, labelled `"macro"`, are the plain average over the
#' classes. The exception is `"error"`: with no `threshold` or `capacity`, it is
#' the share of rows given the wrong class. [confusion()] gives the table of
#' true and predicted classes.
#'
#' @section Segments:
#' Use `by` to see whether a rule does equally well in each centre, period or
#' protected group. The result then has rows for each value of that column,
#' called a segment, and rows for the whole, labelled `"(all)"`. It gains three
#' columns: the segment's size `n`, its `rate` of positives, and the share
#' `flagged`, that is, predicted positive. `plot()` draws a forest plot.
#'
#' Nothing is refitted for a segment, and all segments share one threshold. So
#' the numbers for the whole are those that you get without `by`. A segment with
#' no positive has `NA` for what cannot be measured. If `by` is the `time`
#' column and has more than 24 values, it is divided into six periods with about
#' equal numbers of rows.
#'
#' @section Leaks:
#' An estimate is too good if a test row, or a row made from it, is also among
#' the training rows. So the output of [balance()] is refused: give the original
#' rows and a `sampler`. Rows that are copies of one another, such as those made
#' by over-sampling, are kept on one side of every split, with a message.
#' [rosebud-rows] says how they are recognised.
#'
#' @inheritParams fit_balanced
#' @param formula A formula, as in [fit_balanced()]. Or a named list of formulas
#'   with the same response, which are all tried on the same splits. Their names
#'   come back in the column `learner`, for [compare_learners()].
#' @param learner One or several learners, each as in [fit_balanced()]. Give
#'   several as a character vector of names, or as a list, whose names become
#'   the labels.
#' @param sampler One or several samplers, as a character vector or a list.
#'   `NULL` means each learner's own: ROSE for a single tree or an R model, and
#'   none for the others.
#' @param estimator How to split the data: one or several estimators, as names
#'   such as `"cv"`, results of functions such as [estimator_cv()], or splits
#'   made from `data` by the rsample package. `NULL` means `"time"` if `time` is
#'   given. Otherwise it means 10-fold cross-validation, which is repeated 3
#'   times unless a learner is a scorecard or an ensemble, such as the blend.
#' @param metric A character vector of the metrics in [measure()].
#' @param threshold A number from 0 to 1: rows whose risk is above it are
#'   predicted positive. `NULL` means the prevalence, so that a row is flagged
#'   if its risk is above average.
#' @param capacity A number between 0 and 1, in place of `threshold`: the share
#'   of the rows to flag, highest risk first. Rows that tie for the last places
#'   each count as partly flagged.
#' @param by A string: the column whose values divide the rows into segments.
#' @return A data frame with a row for each combination and metric. Its columns
#'   are `learner`, `sampler`, `estimator`, `metric`, `estimate`, and the
#'   interval's ends `lower` and `upper`.
#'
#'   It keeps the test rows' scores, so you can pass it, or some of its rows, to
#'   [compare_learners()], [curve_roc()], [choose_threshold()] and
#'   [plot()][plot.rosebud_result].
#'
#'   The result holds no predictors, and gives the same numbers after
#'   [saveRDS()]. With random splits, curves, thresholds and [confusion()] take
#'   their risks from a calibrator that is fitted to the test rows' scores,
#'   unless the learner gives risks itself or there are offsets, segments or
#'   several classes. They therefore do not depend on `metric`. The metrics use
#'   a calibrator that is fitted within each split's training rows, so judge
#'   calibration by them, and expect the recall in [confusion()] to differ a
#'   little from the table's. With time splits or an rset, everything uses the
#'   calibrators of the training rows.
#' @examples
#' rare <- generate_gaussians(500, share = 0.05)
#' assess(y ~ ., rare)
#'
#' # Does balancing help a logit, or a tree?
#' assess(y ~ ., rare, c("logit", "cart"), c("none", "rose"))
#'
#' # Does a second predictor help?
#' formulas <- list(one = y ~ x1, both = y ~ x1 + x2)
#' compare_learners(assess(formulas, rare, "logit"))
#' @export
assess <- function(
  formula,
  data,
  learner = "blend",
  sampler = NULL,
  estimator = NULL,
  metric = "auc",
  bags = NULL,
  positive = NULL,
  group = NULL,
  time = NULL,
  weights = NULL,
  prevalence = NULL,
  threshold = NULL,
  capacity = NULL,
  by = NULL
) {
  if (inherits(formula, "rosebud_rule")) {
    abort_input(c(
      "{.arg formula} must be a formula, but is a fitted rule.",
      i = "To test a rule on new rows, call {.code assess_rule(rule, newdata)}."
    ))
  }
  resolved <- resolve_formula_data(formula, data)
  data <- resolved$data
  formulas <- check_formulas(resolved$formula)
  learners <- as_specs(learner, "learner")
  estimator <- estimator %||% choose_default_estimator(learners, time)
  estimators <- as_specs(estimator, "estimator")
  samplers <- if (!is.null(sampler)) as_specs(sampler, "sampler")
  metrics <- check_metrics(metric)
  decision <- new_decision(threshold, capacity)
  check_not_balanced(
    data,
    "Pass the original rows and a {.arg sampler} to {.fn assess}, which balances
     the training rows of each split."
  )
  by <- check_by_column(by, data, "data", c(read_name(group), read_name(time)))
  input <- read_input(
    join_formulas(formulas),
    data,
    positive,
    group,
    time,
    weights,
    prevalence,
    by
  )
  job_sets <- create_formula_jobs(formulas, input, learners, samplers, bags)
  blueprint <- job_sets[[1]][[1]]$blueprint
  resample_sets <- Map(
    create_outer_resamples,
    estimators,
    names(estimators),
    MoreArgs = list(job_sets[[1]], blueprint, formulas[[1]], data)
  )
  source_rows <- get_source_rows(job_sets[[1]][[1]]$dataset)
  segments <- if (!is.null(by)) {
    read_input_segments(input, source_rows, by, resample_sets)
  }
  evaluate_job_set <- function(jobs, resamples) {
    # Segments need risks, and requesting the Brier score computes them.
    initial_metrics <- if (is.null(by)) metrics else c(brier = "brier")
    evaluations <- with_training_context(
      evaluate_jobs(jobs, resamples, initial_metrics, decision),
      blueprint
    )
    evaluations <-
      lapply(evaluations, update_evaluation, source_rows = source_rows)
    if (is.null(by)) {
      return(evaluations)
    }
    evaluation_sets <- group_by_combination(evaluations)
    do.call(
      c,
      lapply(evaluation_sets, measure_segments, segments, by, metrics, decision)
    )
  }
  evaluations <- Map(
    evaluate_job_set,
    rep(job_sets, each = length(resample_sets)),
    unname(resample_sets)
  )
  new_assessment(
    do.call(c, evaluations),
    do.call(c, job_sets),
    resample_sets,
    metrics,
    decision,
    data_rows = if (!is_lazy(data)) nrow(data)
  )
}

# Returns the segment of each dataset row, as a factor.
read_input_segments <- function(input, source_rows, by, resample_sets) {
  estimator_kinds <- pluck_field(resample_sets, "estimator")
  unsupported_labels <- names(resample_sets)[
    reuses_rows(estimator_kinds) | estimator_kinds == "boot"
  ]
  if (length(unsupported_labels) > 0) {
    abort_input(c(
      "{.arg by} requires an {.arg estimator} that scores only held-out rows,
       not {.val {unsupported_labels}}.",
      i = "Use an {.arg estimator} such as {.val cv}."
    ))
  }
  role <- names(input$roles)[input$roles == by]
  column <- input$data[[by]] %||% input$role_columns[[role[[1]]]]
  read_segments(vctrs::vec_slice(column, source_rows), by, "time" %in% role)
}

# Returns a list of formulas, which is named if `formula` is a list.
check_formulas <- function(formula) {
  if (!rlang::is_bare_list(formula)) {
    check_formula(formula)
    return(list(formula))
  }
  formulas <- check_named_list(formula, "formula")
  lapply(formulas, check_formula)
  responses <- unique(vapply(formulas, get_response_name, ""))
  if (length(responses) > 1) {
    abort_input(
      "The formulas must have the same response, but have {.var {responses}}."
    )
  }
  formulas
}

check_named_list <- function(x, arg) {
  if (length(x) == 0 || !rlang::is_dictionaryish(x)) {
    abort_input(
      "A list in {.arg {arg}} needs a different name for each of its elements,
       as in {.code list(old = ..., new = ...)}."
    )
  }
  x
}

# Returns a formula with the terms of all `formulas`, so that the data is read
# once.
join_formulas <- function(formulas) {
  Reduce(
    function(joined, formula) {
      joined[[3]] <- call("+", call("(", joined[[3]]), call("(", formula[[3]]))
      joined
    },
    formulas
  )
}

# Returns a list of jobs for each formula, with learners labelled by the
# formula's name. All jobs share a random key and groups, and so their splits.
create_formula_jobs <- function(formulas, input, learners, samplers, bags) {
  if (is.null(names(formulas))) {
    return(list(create_jobs(input, learners, samplers, bags)))
  }
  all_predictors <- read_formula(input$formula, input$data)$predictors
  job_sets <- lapply(names(formulas), function(name) {
    input[c("formula", "data")] <-
      exclude_from_dot(formulas[[name]], input$data, input$roles)
    names(learners) <- if (length(learners) == 1) {
      name
    } else {
      paste0(name, ": ", names(learners))
    }
    omitted <- setdiff(
      all_predictors,
      read_formula(input$formula, input$data)$predictors
    )
    learners <- lapply(learners, drop_constraints, omitted)
    create_jobs(input, learners, samplers, bags)
  })
  datasets <- lapply(job_sets, function(jobs) jobs[[1]]$dataset)
  if (length(unique(lapply(datasets, `[[`, "labels"))) > 1) {
    abort_input(c(
      "{.arg weights} must have one meaning for all formulas, but are frequency
       weights for only some of them.",
      i = "Mark them with {.fn hardhat::frequency_weights}."
    ))
  }
  # Duplicate detection depends on the predictors, so all formulas use the
  # coarsest grouping.
  group_counts <- vapply(datasets, FUN.VALUE = 0, function(dataset) {
    vctrs::vec_unique_count(dataset$groups %||% seq_len(dataset$row_count))
  })
  groups <- datasets[[which.min(group_counts)]]$groups
  key <- job_sets[[1]][[1]]$key
  Map(job_sets, datasets, f = function(jobs, dataset) {
    dataset <- update_dataset(dataset, groups = groups)
    lapply(jobs, update_job, dataset = dataset, key = key)
  })
}
