#' Why a row has its risk
#'
#' Explains each row's risk by how much each variable raises or lowers it,
#' compared with the population that the rule was fitted to. By default it lists
#' the three that raise it most, as a lender must when refusing credit.
#'
#' The contributions describe the rule, not causes. Every built-in learner can
#' be explained. For a learner written in R, use [variable_importance()] or
#' [partial_effect()].
#'
#' @section How contributions are found:
#' The contributions are Shapley values on the scale of the log-odds (Lundberg
#' and Lee, 2017). Start from a row of the population, and change its variables
#' to this row's values, one at a time. A variable's contribution is the change
#' in the log-odds at its turn, averaged over all orders and all starting rows.
#' With `n = Inf`, a row's contributions and the `base` add up to the log-odds
#' of its [predict()][predict.rosebud_rule] risk. For a plain logit with one
#' term for each variable, they are what `predict(type = "terms")` gives for
#' [stats::glm()].
#'
#' The population is the training rows before any balancing, with their weights.
#' A rule keeps none of those rows, only a summary. That holds the mean of each
#' additive term (over at most 65,536 rows), and 256 artificial starting rows.
#' These are drawn from a Gaussian copula, so they have similar correlations to
#' the real rows, and the same distribution in each variable and in each feature
#' that an ensemble derives.
#'
#' A row's contributions do not depend on the other rows of `newdata`. If a
#' variable is `monotone`, its contribution never falls as its value moves in
#' the riskier direction. An `offset()` is credited to the variable that it is
#' made of, or shared equally if there are several. A risk of exactly 0 or 1, as
#' from a leaf with only one class, is moved `1e-12` from that end so that its
#' log-odds are finite.
#'
#' @section Accuracy:
#' A model that only adds up the effects of single variables, such as a logit
#' with no sampler, gets exact values. For other rules, the artificial rows
#' stand in for the real ones, and two shortcuts save time. `precise = TRUE`
#' takes neither shortcut. The errors below were measured on real data. Each is
#' a root mean square error, as a share of the root mean square contribution.
#'
#' The first shortcut is for a large forest, booster or blend: each tree is
#' evaluated on only some of the starting rows. The blend's error was 2% to 4%
#' on five data sets. It was 11% on a sixth, where the strongest predictor is
#' derived from three variables.
#'
#' The second is for rules whose log-odds are not a straight line in one model's
#' score. Those are a single tree, a logit after a sampler, and any rule with
#' bags or several classes. What is done depends on the number of variables:
#'
#' * With up to four, the rule is evaluated for every order of the variables.
#' * With up to ten, it is evaluated for 512 orders, unless it is an ensemble.
#'   The error was 1% to 2%.
#' * Otherwise, the Shapley values of the model's score are rescaled to add up
#'   to the rule's log-odds. The error was 5% to 27%.
#'
#' A rule is also evaluated in the first two ways if a term of its formula, such
#' as an interaction, has several variables. Where neither way applies, that
#' term gets one contribution, which is then divided among its variables by
#' their effects on it. For a logit that is exact.
#'
#' @param rule A rule from [fit_balanced()].
#' @param newdata A data frame with the rule's predictors.
#' @param n A whole number, or `Inf`: how many reasons to give for each row.
#' @param ... Must be empty, so that the arguments below are named.
#' @param wording A named list, such as `list("Too much debt" = c("cards",
#'   "loans"))`. Each name is a reason in your own words, which replaces those
#'   variables and gets the sum of their contributions.
#' @param id A string: a column of `newdata` to copy into the result, such as
#'   the number of an application.
#' @param population A data frame of rows to compare with, in place of the
#'   training rows: the applicants who were accepted, say. If it has more than
#'   256 rows, that many are chosen, spread evenly over the ranking by risk. A
#'   rule saved by rosebud 0.2.0 or earlier has no summary of its training rows,
#'   so give them here. If you do not, such a rule is compared with `newdata` if
#'   that has 100 or more rows, and otherwise with a row whose values are all
#'   missing.
#' @param precise A flag: whether to find the most accurate values, which can
#'   take hundreds of times as long. See Accuracy.
#' @return A data frame with `n` lines for each row of `newdata`, from the
#'   largest contribution down. It has `print()`, `tidy()` and `plot()` methods,
#'   and the columns:
#'
#' * `row`: the row's number in `newdata`, followed by any `id` column.
#' * `variable`: the variable's name, or your wording.
#' * `value`: its value in that row, as text.
#' * `contribution`: what it adds to the log-odds. If this is negative, the
#'   variable lowers the risk.
#' * `base`: the log-odds from which every row starts.
#' * `risk`: the row's risk.
#'
#' With several classes there are `n` lines for each row and `class`.
#' @references Lundberg, S. M. and Lee, S.-I. (2017). A unified approach to
#'   interpreting model predictions. *Advances in Neural Information Processing
#'   Systems*, 30.
#' @family explanations
#' @examples
#' rare <- generate_gaussians(1000, share = 0.05)
#' rule <- fit_balanced(y ~ ., rare, "ridge")
#' new <- data.frame(case = c("A7", "B2"), x1 = c(2, 0), x2 = c(0.5, 1.5))
#' reasons(rule, new)
#' reasons(rule, new, id = "case", wording = list("First test is high" = "x1"))
#' @export
reasons <- function(
  rule,
  newdata,
  n = 3,
  ...,
  wording = NULL,
  id = NULL,
  population = NULL,
  precise = FALSE
) {
  check_dots_empty(...)
  rule <- check_rule(rule, allow_multiclass = TRUE)
  rules <- get_class_rules(rule)
  if (any(vapply(rules, function(x) !is_builtin(x$learner), NA))) {
    abort_input(c(
      "{.arg rule} must have a built-in learner, not one written in R.",
      i = "{.fn variable_importance} and {.fn partial_effect} accept any
           learner."
    ))
  }
  variable_groups <- parse_wording(wording, names(rule$blueprint$schema))
  n <- min(check_count(n), length(variable_groups))
  newdata <- read_newdata(newdata)
  dataset <- read_new_rows(rule$blueprint, newdata)
  if (!is.null(id)) {
    check_id_column(id, newdata)
  }
  populations <- choose_populations(rule, newdata, population)
  log_odds <- lapply(rules, compute_binary_log_odds, dataset)
  shapley <- compute_shapley_values(
    rule,
    dataset,
    log_odds,
    populations,
    check_flag(precise)
  )
  input_columns <- .subset(newdata, names(rule$blueprint$schema))
  select_reasons <- function(shapley, risks) {
    select_top_reasons(shapley, risks, variable_groups, input_columns, n)
  }
  frame <- tabulate_reasons(
    rule,
    shapley,
    log_odds,
    select_reasons,
    dataset = dataset,
    populations = populations
  )
  columns <- c(
    list(row = frame$row),
    lapply(.subset(newdata, id), vctrs::vec_slice, frame$row),
    .subset(frame, names(frame) != "row")
  )
  new_result(vctrs::new_data_frame(columns), "rosebud_reasons")
}

# Returns a data frame of reasons, ordered by `row`. `shapley` and `log_odds`
# have an element for each of get_class_rules(), and exclude offsets.
# `select_reasons(shapley, risks)` returns the data frame of one class.
tabulate_reasons <- function(rule, shapley, log_odds, select_reasons, ...) {
  UseMethod("tabulate_reasons")
}

#' @export
tabulate_reasons.rosebud_rule <- function(
  rule,
  shapley,
  log_odds,
  select_reasons,
  ...,
  dataset,
  populations
) {
  select_reasons(
    add_offset_contributions(shapley[[1]], rule, dataset, populations[[1]]),
    as_risks(log_odds[[1]] + predict_offsets(rule, dataset))
  )
}

#' @export
tabulate_reasons.rosebud_multiclass <- function(
  rule,
  shapley,
  log_odds,
  select_reasons,
  ...
) {
  risks <- normalize_class_risks(
    as_risks(log_odds),
    rule$blueprint$classes$priors
  )
  frames <- Map(select_reasons, shapley, split_matrix_columns(risks))
  names(frames) <- names(rule$rules)
  frame <- vctrs::vec_rbind(!!!frames, .names_to = "class")
  vctrs::vec_slice(frame, order(frame$row))
}

# Returns a list, named by reason, of indices into `variables`. A variable that
# is not in `wording` is a reason by itself.
parse_wording <- function(wording, variables) {
  if (is.null(wording)) {
    return(as.list(rlang::set_names(seq_along(variables), variables)))
  }
  if (is.character(wording)) {
    wording <- as.list(wording)
  }
  is_valid <- is.list(wording) &&
    rlang::is_dictionaryish(wording) &&
    all(vapply(wording, is.character, NA), lengths(wording) > 0)
  if (!is_valid) {
    expected <- "a list of non-empty character vectors with unique names"
    abort_argument(wording, "wording", expected)
  }
  grouped <- unlist(wording, use.names = FALSE)
  ungrouped <- setdiff(variables, grouped)
  name_conflicts <- intersect(names(wording), ungrouped)
  problems <- list(
    "is not a variable of the rule" = setdiff(grouped, variables),
    "occurs more than once" = grouped[duplicated(grouped)],
    "is both a reason's name and an ungrouped variable" = name_conflicts
  )
  problems <- problems[lengths(problems) > 0]
  if (length(problems) > 0) {
    abort_input(
      "In {.arg wording}, {.val {problems[[1]][[1]]}} {names(problems)[[1]]}."
    )
  }
  lapply(c(wording, rlang::set_names(ungrouped)), match, variables)
}

check_id_column <- function(id, newdata) {
  reserved_names <- c(
    "row",
    "class",
    "variable",
    "value",
    "contribution",
    "base",
    "risk"
  )
  if (!rlang::is_string(id) || id %in% reserved_names) {
    expected <- paste(
      "the name of a column, other than",
      describe_texts(reserved_names, length(reserved_names))
    )
    abort_argument(id, "id", expected)
  }
  check_columns(id, names(newdata), "newdata")
}

# For a rule with no stored population, `newdata` serves as the population if it
# has at least this many rows.
min_fallback_population_rows <- 100

# Returns the reference population of each of get_class_rules().
choose_populations <- function(rule, newdata, population) {
  if (!is.null(population)) {
    return(read_population(rule, population))
  }
  stored_populations <- lapply(get_class_rules(rule), `[[`, "population")
  if (any(names(stored_populations[[1]]) != "influences")) {
    return(stored_populations)
  }
  cause <- "This rule was saved without a summary of its training rows."
  if (nrow(newdata) >= min_fallback_population_rows) {
    cli::cli_inform(c(cause, i = "Each row is compared with {.arg newdata}."))
    return(read_population(rule, newdata))
  }
  cli::cli_inform(c(
    cause,
    i = "Each row is compared with one whose values are all missing. For true
         reasons, give the training rows as {.arg population}."
  ))
  na_row <- vctrs::vec_init(conform_frame(newdata, rule$blueprint$schema))
  suppressWarnings(read_population(rule, na_row), classes = "rosebud_unseen")
}

# Returns the `n` largest contributions of each row, for one class.
# `variable_groups` is from parse_wording(), and `input_columns` has the
# unconverted predictor columns of `newdata`.
select_top_reasons <- function(
  shapley,
  risks,
  variable_groups,
  input_columns,
  n
) {
  first_indices <- vapply(variable_groups, `[[`, 0L, 1, USE.NAMES = FALSE)
  totals <- shapley$values[, first_indices, drop = FALSE]
  for (k in which(lengths(variable_groups) > 1)) {
    totals[, k] <- rowSums(shapley$values[, variable_groups[[k]], drop = FALSE])
  }
  # Column i has the indices of row i's cells of `totals`, largest first.
  sorted_cells <- matrix(order(row(totals), -totals), ncol(totals))
  cell_indices <- c(sorted_cells[seq_len(n), ])
  row_indices <- rep(seq_along(risks), each = n)
  reason_indices <- as.integer((cell_indices - 1) %/% length(risks) + 1)
  formatted_values <- character(length(row_indices))
  for (output_indices in vctrs::vec_group_loc(reason_indices)$loc) {
    column_indices <- variable_groups[[reason_indices[[output_indices[[1]]]]]]
    formatted_values[output_indices] <- format_reason_values(
      input_columns[column_indices],
      row_indices[output_indices]
    )
  }
  vctrs::new_data_frame(list(
    row = row_indices,
    variable = names(variable_groups)[reason_indices],
    value = formatted_values,
    contribution = totals[cell_indices],
    base = rep_len(shapley$base, length(row_indices)),
    risk = unname(risks)[row_indices]
  ))
}

# Returns a string for each of `row_indices`. With several `columns`, it
# includes their names, as in "cards = 3, loans = 0".
format_reason_values <- function(columns, row_indices) {
  by_column <- lapply(columns, function(column) {
    values <- column[row_indices]
    if (!is.double(values) || is.object(values)) {
      return(as.character(values))
    }
    # From 1e6, "%.6g" would use scientific notation.
    is_large <- abs(values) >= 1e6 & abs(values) < 1e15
    formatted <- sprintf(c("%.6g", "%.0f")[1 + is_large %in% TRUE], values)
    replace(formatted, is.na(values), NA)
  })
  if (length(by_column) == 1) {
    return(by_column[[1]])
  }
  assignments <- unname(Map(paste, names(by_column), "=", by_column))
  do.call(paste, c(assignments, sep = ", "))
}

#' @export
print.rosebud_reasons <- function(x, digits = 3, ...) {
  if (!is_unmodified_result(x) || nrow(x) == 0) {
    return(NextMethod())
  }
  max_rows <- 60
  frame <- utils::head(strip_result_class(x), max_rows)
  column_names <- attr(x, "details")$columns
  keys <- column_names[seq_len(match("variable", column_names) - 1)]
  frame[keys] <- lapply(frame[keys], format, scientific = FALSE, digits = 15)
  is_repeated <- duplicated(paste(frame$row, frame[["class"]]))
  frame$risk <- ifelse(is_repeated, "", format_percent(frame$risk))
  omitted_count <- nrow(x) - max_rows
  print_table(
    frame[c(keys, "risk", "variable", "value", "contribution")],
    paste0("Contributions to the log-odds, from ", describe_base(x), ":"),
    if (omitted_count > 0) {
      paste("... and", format_count(omitted_count), "more, which tidy() lists")
    },
    digits,
    ...
  )
  invisible(x)
}

describe_base <- function(x) {
  if (!is.null(x[["class"]])) {
    return("each class's base")
  }
  base <- x$base[[1]]
  risk <- format_percent(stats::plogis(base))
  paste0("a base of ", signif(base, 3), " (a risk of ", risk, ")")
}
