# Returns the `predictors` (raw columns) of `formula`. `plain` is TRUE if it
# only lists columns, so that a learner needs no transformation. Otherwise
# `codes` names the columns used in a non-smooth term.
read_formula <- function(formula, data) {
  check_formula(formula)
  columns <- names(check_data(data))
  outcomes <- all.vars(formula[[2]])
  if (!any(outcomes %in% columns)) {
    abort_missing_columns(outcomes, "data", columns)
  }
  available <- setdiff(columns, outcomes)

  listed <- get_listed_names(formula[[3]])
  parsed_formula <- if (is.null(listed)) {
    read_terms(formula, data, available)
  } else {
    expanded <- if ("." %in% listed) available
    list(predictors = union(expanded, setdiff(listed, ".")), plain = TRUE)
  }
  check_predictors(parsed_formula$predictors, outcomes, columns)
  parsed_formula
}

check_formula <- function(formula) {
  if (!rlang::is_formula(formula, lhs = TRUE)) {
    abort_argument(formula, "formula", "a formula with a response, as in y ~ .")
  }
}

# Returns the names in `a + b + .`, or NULL for any other expression. This
# avoids terms(), which needs gigabytes for thousands of names.
get_listed_names <- function(expression) {
  names <- list()
  while (rlang::is_call(expression, "+", n = 2) && is.name(expression[[3]])) {
    names[[length(names) + 1]] <- expression[[3]]
    expression <- expression[[2]]
  }
  if (is.name(expression)) {
    vapply(c(expression, rev(names)), as.character, "")
  }
}

read_terms <- function(formula, data, available) {
  referenced <- setdiff(find_free_variables(formula[[3]]), ".")
  constants <- setdiff(referenced, names(data))
  env <- environment(formula) %||% baseenv()
  undefined <- constants[!vapply(constants, exists, NA, env)]
  abort_missing_columns(undefined, "data", names(data))

  # All columns referenced only through `.` are treated identically, so two of
  # them are proxies for the rest.
  dot_columns <- setdiff(available, referenced)
  proxy_columns <- utils::head(dot_columns, 2)
  expanded_columns <- available[available %in% c(referenced, proxy_columns)]
  terms <- expand_dot(formula, expanded_columns)
  variables <- as.list(attr(terms, "variables"))[-1]
  for (variable in variables[-1]) {
    # A vector outside `data` would not be resampled with the rows.
    if (!any(find_free_variables(variable) %in% names(data))) {
      abort_missing_columns(find_free_variables(variable), "data", names(data))
      abort_input("The term {.code {deparse1(variable)}} uses no column.")
    }
  }
  variables <- get_used_variables(terms)
  is_symbol <- vapply(variables, is.name, NA)
  used <- setdiff(unlist(lapply(variables, find_free_variables)), constants)
  if (any(proxy_columns %in% used)) {
    used <- union(available[available %in% c(used, dot_columns)], used)
  }
  parsed_formula <- list(
    predictors = used,
    plain = all(
      is_symbol,
      attr(terms, "order") == 1,
      attr(terms, "intercept") == 1
    )
  )
  if (!parsed_formula$plain) {
    parsed_formula$codes <- intersect(
      unlist(lapply(variables, find_nonsmooth_variables)),
      used
    )
  }
  parsed_formula
}

# Indices of the variables of `terms` that occur in a term or an offset.
find_used_indices <- function(terms) {
  factors <- attr(terms, "factors")
  in_terms <- if (length(factors) > 0) which(rowSums(factors) > 0)
  sort(unname(c(in_terms, attr(terms, "offset"))))
}

get_used_variables <- function(terms) {
  as.list(attr(terms, "variables"))[-1][find_used_indices(terms)]
}

# Returns the variables that `expression` passes to a function outside
# `smooth_functions`, for which close inputs may give distant outputs.
find_nonsmooth_variables <- function(expression) {
  if (!is.call(expression)) {
    NULL
  } else if (rlang::is_call(expression, smooth_functions)) {
    unlist(lapply(as.list(expression)[-1], find_nonsmooth_variables))
  } else {
    find_free_variables(expression)
  }
}

smooth_functions <- c(
  c("+", "-", "*", "/", "^", "(", "I", "offset", "cbind", "scale"),
  c("as.numeric", "as.double", "abs", "sqrt", "pmin", "pmax"),
  c("exp", "expm1", "log", "log1p", "log2", "log10"),
  c("asinh", "atan", "tanh", "plogis", "qlogis", "pnorm", "qnorm"),
  c("poly", "polym", "ns", "bs", "rcs", "s", "te", "ti", "lo")
)

expand_dot <- function(formula, columns, ...) {
  empty <- vctrs::new_data_frame(rlang::rep_named(columns, list(logical())))
  call_user(stats::terms(formula, data = empty, ...), "Reading `formula`")
}

abort_missing_columns <- function(names, arg, columns = NULL) {
  if (length(names) > 0) {
    abort_input(c(
      "{.arg {arg}} lacks the column{cli::qty(names)}{?s} {.val {names}}.",
      i = if (length(columns) > 0) {
        "It has {describe_texts(columns, max_count = 10)}."
      }
    ))
  }
}

check_predictors <- function(predictors, outcomes, columns) {
  if (length(predictors) == 0) {
    abort_input("{.arg formula} has no predictors.")
  }
  if (any(outcomes %in% predictors)) {
    abort_input(
      "{.val {intersect(outcomes, predictors)}} is on both sides of
       {.arg formula}."
    )
  }
  check_columns(c(predictors, intersect(outcomes, columns)), columns, "data")
}

check_columns <- function(used, columns, arg) {
  abort_missing_columns(setdiff(used, columns), arg, columns)
  duplicates <- intersect(used, columns[duplicated(columns)])
  if (length(duplicates) > 0) {
    abort_input(
      "{.arg {arg}} has more than one column named {.val {duplicates}}."
    )
  }
  if (anyNA(used) || !all(nzchar(used))) {
    abort_input("{.arg {arg}} has a column whose name is empty or {.code NA}.")
  }
}

get_response_name <- function(formula) {
  deparse_variable(formula[[2]])
}

# Rewrites `formula` for a learner whose data has only the response and the
# predictors.
build_learner_formula <- function(formula, parsed_formula, columns) {
  referenced <- get_listed_names(formula[[3]]) %||%
    find_free_variables(formula[[3]])
  referenced <- intersect(referenced, columns)
  rhs <- if (all(referenced %in% parsed_formula$predictors)) {
    formula[[3]]
  } else if (parsed_formula$plain) {
    quote(.)
  } else {
    expand_dot(formula, columns, simplify = TRUE)[[3]]
  }
  env <- environment(formula) %||% globalenv()
  if (parsed_formula$plain) {
    env <- topenv(env)
  } else {
    # The srcrefs of `function` and `{` hold the source text of the whole
    # script.
    if (any(c("function", "{") %in% all.names(rhs))) {
      rhs <- rlang::zap_srcref(rhs)
    }
    env <- freeze_scope(rhs, env, bound = columns)
  }
  rlang::new_formula(as.name(get_response_name(formula)), rhs, env)
}

# Builds `a + b` from symbols, so that no name is parsed.
build_term_sum <- function(names) {
  Reduce(function(terms, term) call("+", terms, term), lapply(names, as.name))
}

# Builds `response ~ . - a - b` from symbols, so that no name is parsed.
build_dot_formula <- function(response, without = NULL) {
  subtract <- function(rhs, name) call("-", rhs, as.name(name))
  rhs <- Reduce(subtract, without, quote(.))
  rlang::new_formula(as.name(response), rhs, globalenv())
}
