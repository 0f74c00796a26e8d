# An input is a call's formula and data, with the role columns separated:
#   formula, data, positive  the source of the training data
#   roles, role_columns      the names and values of the group, time and weights
#   prevalence, is_balanced
# The column `by` has no role, but must be collected from a lazy table.
read_input <- function(
  formula,
  data,
  positive,
  group = NULL,
  time = NULL,
  weights = NULL,
  prevalence = NULL,
  by = NULL
) {
  check_formula(formula)
  columns <- list(
    group = read_name(group),
    time = read_name(time),
    weights = read_name(weights),
    by = by
  )
  collect_input(data, formula, positive, columns, prevalence)
}

collect_input <- function(data, formula, positive, columns, prevalence) {
  UseMethod("collect_input", get_source_type(data))
}

#' @export
collect_input.rosebud_frame <- function(
  data,
  formula,
  positive,
  columns,
  prevalence
) {
  check_data(data)
  case_weights <- names(data)[vapply(data, is_case_weights, NA)]
  roles <- c(
    group = check_role(columns$group, data, "group"),
    time = check_role(columns$time, data, "time"),
    weights = check_role(columns$weights, data, "weights") %||%
      find_case_weights_column(data)
  )
  input <- list(
    roles = roles %||% character(),
    role_columns = lapply(roles, function(name) .subset2(data, name)),
    prevalence = if (!is.null(prevalence)) check_fraction(prevalence),
    positive = positive %||% get_balanced_positive(formula, data),
    is_balanced = is_balanced(data)
  )
  c(input, exclude_from_dot(formula, data, c(roles, case_weights)))
}

# Users of glm() may pass an unquoted column name, for which R's "object not
# found" error is unhelpful.
read_name <- function(name, arg = rlang::caller_arg(name)) {
  withCallingHandlers(name, error = function(error) {
    abort_input(
      "{.arg {arg}} must be a string that names a column, in quotes.",
      parent = error
    )
  })
}

# Returns the name of the only column of hardhat case weights, or NULL.
find_case_weights_column <- function(data, arg = rlang::caller_arg(data)) {
  column_names <- names(data)[vapply(data, is_case_weights, NA)]
  if (length(column_names) > 1) {
    abort_input(
      "{.arg {arg}} must have at most one column of case weights, but has
       {.val {column_names}}. Select one with {.arg weights}."
    )
  }
  if (length(column_names) == 1) column_names
}

is_case_weights <- function(column) {
  inherits(column, "hardhat_case_weights")
}

check_role <- function(name, data, arg) {
  if (!is.null(name)) {
    check_column_name(name, arg, data, "data")
    unname(name)
  }
}

check_column_name <- function(name, arg, data, data_arg) {
  if (!rlang::is_string(name)) {
    expected <- paste0("a string that names a column of `", data_arg, "`")
    abort_argument(name, arg, expected)
  }
  check_columns(name, get_column_names(data, data_arg), data_arg)
}

# Excludes `column_names` from the formula's `.`. The formula may still
# reference them explicitly.
exclude_from_dot <- function(formula, data, column_names) {
  if (length(column_names) > 0) {
    referenced_names <- intersect(column_names, all.vars(formula))
    retained_columns <- .subset(
      data,
      !names(data) %in% setdiff(column_names, referenced_names)
    )
    data <- vctrs::new_data_frame(retained_columns, n = nrow(data))
    if (length(referenced_names) > 0) {
      dot <- call("(", build_dot_formula("y", without = referenced_names)[[3]])
      formula[[3]] <- do.call(substitute, list(formula[[3]], list(. = dot)))
    }
  }
  list(formula = formula, data = data)
}
