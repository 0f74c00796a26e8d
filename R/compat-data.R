# Resolves a script's variables as model.frame() does. `subset` is a quosure. If
# `raw` is TRUE, a response such as as.factor(y) stays the column that it wraps.
# Returns a list:
# * `data`: only the formula's variables.
# * `formula`: the formula, rewritten for `data`.
# * `plain`: whether the formula lists only column names.
# * `response`, `predictors`: column names.
read_script_data <- function(
  formula,
  data,
  subset,
  na_action,
  env,
  raw = TRUE
) {
  if (rlang::is_string(formula)) {
    formula <- call_user(stats::as.formula(formula, env), "Reading `formula`")
  }
  check_formula(formula)
  resolved <- unwrap_response(resolve_script_variables(formula, data), raw)
  design <- read_formula(resolved$formula, resolved$data)
  response <- get_response_name(resolved$formula)
  row_indices <- evaluate_subset(subset, data, nrow(resolved$data))
  data <- resolved$data[
    names(resolved$data) %in% c(response, design$predictors)
  ]
  if (!is.null(row_indices)) {
    data <- data[row_indices, , drop = FALSE]
  }
  list(
    data = apply_na_action(data, na_action, response),
    formula = build_learner_formula(
      resolved$formula,
      design,
      names(resolved$data)
    ),
    plain = design$plain,
    response = response,
    predictors = design$predictors
  )
}

# Stores a computed response as a column of `resolved$data`. A response that
# only relabels one variable takes that variable's name.
unwrap_response <- function(resolved, raw) {
  lhs <- resolved$formula[[2]]
  sources <- intersect(all.vars(lhs), names(resolved$data))
  if (is.name(lhs) || length(sources) == 0) {
    return(resolved)
  }
  values <- call_user(
    eval(lhs, resolved$data, environment(resolved$formula)),
    "Computing the response"
  )
  if (NROW(values) != nrow(resolved$data)) {
    abort_argument(values, deparse1(lhs), "a label for each row")
  }
  is_relabeling <- length(sources) == 1 &&
    identical(
      vctrs::vec_group_id(values),
      vctrs::vec_group_id(resolved$data[[sources]])
    )
  if (!is_relabeling) {
    # read_formula() rejects a predictor that is in `sources`. Removing those
    # columns then keeps them out of `.`.
    read_formula(resolved$formula, resolved$data)
    resolved$data <- resolved$data[!names(resolved$data) %in% sources]
    resolved$data[[deparse1(lhs)]] <- values
  } else if (!raw) {
    resolved$data[[sources]] <- values
  }
  resolved$formula[[2]] <- as.name(
    if (is_relabeling) sources else deparse1(lhs)
  )
  resolved
}

max_reported_na_columns <- 5

apply_na_action <- function(data, na_action, response) {
  if (is.null(na_action)) {
    return(data)
  }
  complete <- call_user(match.fun(na_action)(data), "`na.action`")
  dropped_count <- nrow(data) - nrow(complete)
  if (dropped_count == 0) {
    return(complete)
  }
  if (vctrs::vec_unique_count(complete[[response]]) < 2) {
    missing_counts <- vapply(
      data,
      function(x) sum(!stats::complete.cases(x)),
      0
    )
    missing_counts <- missing_counts[missing_counts > 0] |>
      sort(decreasing = TRUE) |>
      utils::head(max_reported_na_columns)
    abort_input(c(
      "{dropped_count} of {nrow(data)} rows are incomplete, so {.arg na.action}
       leaves fewer than two classes.",
      i = "Missing values:
           {paste(missing_counts, 'in', names(missing_counts))}."
    ))
  }
  # Avoids cli, whose formatting takes longer than the sampling.
  noun <- ngettext(dropped_count, "row.", "rows.")
  rlang::inform(paste("`na.action` dropped", dropped_count, "incomplete", noun))
  structure(complete, na.action = NULL)
}

# Returns the row indices that `subset` selects, or NULL for all rows. As in
# model.frame(), the columns of `data` mask the caller's variables.
evaluate_subset <- function(subset, data, row_count) {
  mask <- if (is.environment(data)) as.list(data) else as_script_columns(data)
  subset <- call_user(
    rlang::eval_tidy(subset, mask[!duplicated(names(mask))]),
    "Computing `subset`"
  )
  if (is.null(subset)) {
    return(NULL)
  }
  if (is.logical(subset)) {
    subset[is.na(subset)] <- FALSE
  }
  row_indices <- if (is.numeric(subset) || is.logical(subset)) {
    call_user(seq_len(row_count)[subset], "Applying `subset`")
  }
  if (is.null(row_indices) || anyNA(row_indices)) {
    abort_argument(
      subset,
      "subset",
      paste("an index of the", row_count, "rows")
    )
  }
  row_indices
}

# Adds to `data` the variables that `formula` takes from its environment. One
# written as `d$x` becomes a column of that name, unless `data` has an identical
# column. Returns the rewritten `formula` and `data`.
resolve_script_variables <- function(formula, data) {
  env <- if (is.environment(data)) data else environment(formula)
  data <- as_script_columns(data)
  external <- list()
  resolve_variable <- function(variable) {
    name <- deparse_variable(variable)
    if (name %in% c(names(data), ".")) {
      return(as.name(name))
    }
    value <- tryCatch(eval(variable, data, env), error = function(error) NULL)
    matches <- if (is.call(variable)) {
      find_identical_columns(value, data, variable)
    }
    if (length(matches) > 0) {
      return(as.name(matches[[1]]))
    }
    external[[name]] <<- value
    as.name(name)
  }
  lhs <- map_variables(formula[[2]], resolve_variable)
  # A sum of column names needs no traversal, and a long one could overflow the
  # stack.
  column_names <- get_listed_names(formula[[3]])
  has_all_columns <- !is.null(column_names) &&
    all(column_names %in% c(names(data), "."))
  rhs <- if (has_all_columns) {
    formula[[3]]
  } else {
    map_variables(formula[[3]], resolve_variable)
  }
  row_count <- NROW(c(data, external)[1][[1]])
  is_column <- vapply(
    external,
    function(x) !is.function(x) && NROW(x) == row_count,
    NA
  )
  list(
    formula = rlang::new_formula(
      lhs,
      rhs,
      list2env(external[!is_column], parent = env)
    ),
    data = vctrs::new_data_frame(c(data, external[is_column]), n = row_count)
  )
}

# Returns the names of the columns identical to `value`, starting with any that
# `call` names.
find_identical_columns <- function(value, data, call) {
  matches <- names(data)[vapply(data, identical, NA, value)]
  matches[order(!matches %in% as.character(call))]
}

# Applies `transform` to each name or extraction, such as `d$x`, in `expr`.
map_variables <- function(expr, transform) {
  if (is.name(expr) || rlang::is_call(expr, c("$", "[[", "["))) {
    return(transform(expr))
  }
  if (is.call(expr) && !rlang::is_call(expr, "::")) {
    expr[-1] <- lapply(expr[-1], map_variables, transform)
  }
  expr
}

as_script_columns <- function(data) {
  if (is.null(data) || is.environment(data)) {
    return(list())
  }
  if (!is.list(data) && !is.matrix(data)) {
    abort_argument(data, "data", "a data frame, list, matrix or environment")
  }
  call_user(as.list(as.data.frame(data, optional = TRUE)), "Reading `data`")
}
