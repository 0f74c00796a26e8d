#' Rows in groups, in time, weighted or counted
#'
#' Real rows are seldom independent. Tell [fit_balanced()] or [assess()] what
#' you know of them, and the estimates become more honest. A column named in
#' `group`, `time` or `weights` is not a predictor under `.` in the formula.
#'
#' @section Groups:
#' Give `group` when several rows come from one customer, patient or hospital.
#' Every split then keeps a group's rows together, so accuracy is that for new
#' groups, and intervals count groups and not rows. The AUC compares rows from
#' different groups too. With fewer than about ten groups, treat an interval as
#' rough.
#'
#' Without `group`, rows are taken for copies of one case if they agree in
#' every predictor, whatever their labels, and one of those predictors is a
#' finely measured number: one in which four of five rows of each class have a
#' value of their own. Copies are kept together, with a message, and so are the
#' cases of a counted row that has such a number. If much of the rare class
#' repeats in some other way, a message says so, and the rows are taken to be
#' separate cases.
#'
#' @section Time:
#' Give `time` when rows arrive in order. Splits then train on earlier rows and
#' test on later ones, so a pattern that does not last gets no credit. If the
#' rare class is in too few periods for that, the rule's own folds ignore time,
#' and its summary says so.
#'
#' The final rule is fitted to all the rows, and its risks average the rate of
#' all of them. It does not extrapolate a trend. Its summary shows the rate by
#' period, and [recalibrate()] moves it to today's level.
#'
#' Rows with both `group` and `time` are a panel, such as loans observed
#' monthly. Its groups are dealt into folds at random. A split tests on the
#' later rows of one fold, and trains on the earlier rows of the others. But if
#' at most a twentieth of the later rows belong to groups that were seen
#' earlier, the splits go by time alone, and those few rows are not tested.
#'
#' @section Weights:
#' A weight is the number of the population's cases that a row stands for, as in
#' a survey. Samplers draw by it, built-in learners fit by it, and risks and
#' metrics are then the population's. Each row still counts as one observation
#' in intervals. An R learner gets the weights if its `fit` has an argument
#' `weights`, and otherwise a sample drawn by them. Rows of weight 0 are left
#' out. A column of hardhat's case weights is used without being named.
#'
#' `prevalence` reweights the negatives so that the positives have that share.
#' If neither class is clearly the rare one in the data, give `positive` too.
#'
#' @section Counts:
#' A count is different: it says that so many identical cases were observed. A
#' table of counts gives the fits, intervals and standard errors that its rows
#' would. Counts can be given in three ways:
#'
#' * as the response `cbind(events, others)`, as in [glm()];
#' * as a column of `hardhat::frequency_weights()`;
#' * as whole-number `weights` on a table, such as `as.data.frame(Titanic)`. The
#'   data is a table if each combination of the predictors and the class occurs
#'   once, and most of the rare class's combinations occur in another class too.
#'   A message says so. A table with fractional weights is refused, since the
#'   number of its cases is not known.
#'
#' A counted row is expanded into one row for each case. Past 250,000 cases in
#' all, a large count becomes a few rows with weights instead. So memory does
#' not grow with the total.
#'
#' @section Exposure:
#' A policy held for two years has about twice the odds of a claim that one held
#' for a year has. Say so with `offset(log(years))` in the formula. As in
#' [glm()], the offset is added to the log-odds with a coefficient of 1, and new
#' rows must have the column too.
#'
#' Exposure is not a weight. A weight of 2 would say that there were two such
#' policies, each with this outcome, and would leave the risk of one unchanged.
#' An offset says that this one policy had twice the chance.
#'
#' The logit, the ensembles and the scorecard take an offset, for two classes.
#' Single trees refuse it, and so do samplers that make new values or compare
#' neighbours.
#'
#' @examples
#' passengers <- as.data.frame(Titanic)
#' rule <- fit_balanced(Survived ~ ., passengers, "logit", weights = "Freq")
#' tidy(rule, conf.int = TRUE)
#'
#' visits <- generate_gaussians(1000, share = 0.1)
#' visits$hospital <- sample(12, 1000, replace = TRUE)
#' assess(y ~ ., visits, "logit", group = "hospital")
#' @name rosebud-rows
NULL

# Adds the groups, times and weights to the dataset, and the class priors to the
# blueprint. Rows of zero weight are dropped.
add_roles <- function(training, input) {
  dataset <- training$dataset
  read_role <- function(role, read) {
    values <- input$role_columns[[role]]
    if (!is.null(values)) {
      values <- vctrs::vec_slice(values, dataset$source_rows %||% TRUE)
      read(values, input$roles[[role]])
    }
  }
  dataset$groups <- read_role("group", read_groups)
  dataset$times <- read_role("time", read_times)
  dataset$periods <- read_role("time", function(column, name) {
    find_periods(column, dataset$times)
  })
  dataset$weights <- read_role("weights", read_weights)
  if (any(dataset$weights == 0)) {
    dataset$source_rows <- get_source_rows(dataset)
    dataset <- slice_dataset(dataset, which(dataset$weights > 0))
  }
  blueprint <- recount_classes(
    update_blueprint(training$blueprint, roles = input$roles),
    dataset,
    sprintf("%s is", describe_texts(input$roles["weights"]))
  )
  list(blueprint = blueprint, dataset = dataset)
}

read_groups <- function(column, name) {
  load_class_package(column)
  if (NCOL(column) != 1) {
    abort_column(column, name)
  }
  abort_rows(is.na(column), name, "missing", "group")
  as.integer(vctrs::vec_group_id(column)) - 1L
}

# Returns doubles, whose attribute "unit" is "days" for dates, "secs" for
# date-times, and otherwise NULL.
read_times <- function(column, name) {
  column <- read_column(column, name)
  if (is.character(column) || (is.factor(column) && !is.ordered(column))) {
    column <- read_iso_times(as.character(column), name)
  }
  times <- as.double(column)
  abort_rows(!is.finite(times), name, "missing or infinite", "time")
  attr(times, "unit") <- if (inherits(column, "Date")) {
    "days"
  } else if (inherits(column, "POSIXct")) {
    "secs"
  }
  times
}

# Divides `times` into at most six periods of about equal row count. `from` and
# `to` are formatted as in `column`, and `start` is numeric.
find_periods <- function(column, times) {
  starts <- unique(stats::quantile(times, 0:5 / 6, type = 1, names = FALSE))
  ends <- vapply(c(starts[-1], Inf), function(x) max(times[times < x]), 0)
  format_time <- function(x) {
    trimws(format(vctrs::vec_slice(column, match(x, times))))
  }
  vctrs::data_frame(
    from = format_time(starts),
    to = format_time(ends),
    start = starts
  )
}

read_iso_times <- function(text, name) {
  dates <- parse_dates(text)
  times <- if (anyNA(dates[!is.na(text)])) parse_times(text, "UTC") else dates
  unparsed <- text[is.na(times) & !is.na(text)]
  if (length(unparsed) > 0) {
    abort_input(
      "The {.arg time} column {.val {name}} must hold numbers, dates or ISO 8601
       text, not {.val {unparsed[1]}}, whose order is ambiguous. Convert it to
       dates."
    )
  }
  times
}

read_weights <- function(column, name) {
  column <- read_column(
    if (is_case_weights(column)) unclass(column) else column,
    name
  )
  if (!is.numeric(column)) {
    abort_argument(column, name, "numeric weights")
  }
  weights <- as.double(column)
  abort_rows(!is.finite(weights), name, "missing or infinite", "weight")
  abort_rows(weights < 0, name, "negative", "weight")
  weights
}

abort_rows <- function(is_invalid, name, problem, role) {
  if (any(is_invalid)) {
    abort_input(
      "The {role} in {.val {name}} is {problem} for
       {format_count(sum(is_invalid))} {cli::qty(sum(is_invalid))}row{?s}."
    )
  }
}

# Whether all random folds of `dataset` represent the same population. Weights
# that are constant within each class preserve that.
has_exchangeable_rows <- function(dataset) {
  is_constant <- function(label) {
    weights <- dataset$weights[dataset$labels == label]
    all(weights == weights[1])
  }
  is.null(dataset$groups) &&
    is.null(dataset$times) &&
    (is.null(dataset$weights) ||
      all(vapply(unique(dataset$labels), is_constant, NA)))
}
