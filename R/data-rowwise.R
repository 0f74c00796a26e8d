# The number of evenly spaced rows on which a term is re-evaluated.
row_wise_sample_size <- 200

# Rejects a term, such as cut(x, 3), whose value for a row depends on the other
# rows of the batch. The term is re-evaluated on other batches: the edge-case
# rows of its inputs and of `value`, singly and together, and perturbed rows
# with missing values, outliers and the term's constants, which new data may
# contain even if `inputs` does not.
check_row_wise <- function(term, call, value, inputs, env) {
  inputs <- vctrs::new_data_frame(inputs, n = NROW(inputs[[1]]))
  compute <- function(data) {
    restore_term_units(try_term(call, data, env), term$field)
  }
  matches_in_batches <- function(data, expected, batches) {
    all(vapply(batches, FUN.VALUE = NA, function(batch) {
      actual <- compute(vctrs::vec_slice(data, batch))
      # An error on a batch is accepted, because it cannot give a wrong value.
      is.null(actual) ||
        are_term_values_equal(actual, vctrs::vec_slice(expected, batch))
    }))
  }
  if (NROW(value) != nrow(inputs) || has_summary_call(call, names(inputs))) {
    abort_row_dependent_term(term, inputs, env)
  }
  value <- restore_term_units(strip_matrix_attributes(value), term$field)
  edge_rows <- unique(unlist(lapply(
    c(inputs, list(value)),
    find_edge_case_rows
  )))
  test_rows <- union(
    subsample_evenly(seq_len(nrow(inputs)), row_wise_sample_size),
    edge_rows
  )
  halves <- lapply(inputs, function(column) {
    key <- get_sort_key(vctrs::vec_slice(column, test_rows))
    sorted <- test_rows[vctrs::vec_order(key)]
    split(sorted, seq_along(sorted) > length(sorted) / 2)
  })
  batches <- c(edge_rows, unlist(halves, FALSE), list(rev(test_rows)))
  if (!matches_in_batches(inputs, value, batches)) {
    abort_row_dependent_term(term, inputs, env)
  }

  test_inputs <- vctrs::vec_slice(inputs, test_rows)
  constants <- c(
    find_constants(call, env),
    find_time_constants(call, names(inputs), env)
  )
  for (perturbed in perturb_first_row(test_inputs, constants)) {
    full_value <- compute(perturbed)
    has_value <- NROW(full_value) == nrow(perturbed)
    if (
      has_value &&
        !matches_in_batches(
          perturbed,
          strip_matrix_attributes(full_value),
          list(1, -1)
        )
    ) {
      abort_row_dependent_term(term, inputs, env)
    }
  }
}

get_sort_key <- function(column) {
  if (NCOL(column) > 1) column[, 1] else read_column(column, "a term")
}

# Indices of the first 5 distinct values among the first 1,000, the first
# missing value, the minimum, the maximum, the last value and the first
# duplicate.
find_edge_case_rows <- function(column) {
  key <- get_sort_key(column)
  ranks <- if (is.character(key)) vctrs::vec_group_id(key) else unclass(key)
  first_distinct <- utils::head(which(!duplicated(utils::head(ranks, 1000))), 5)
  first_missing <- utils::head(which(is.na(key)), 1)
  extremes <- c(which.min(ranks), which.max(ranks), length(ranks))
  setdiff(c(first_distinct, first_missing, extremes, anyDuplicated(ranks)), 0)
}

# Whether `call` applies one of `summary_functions` to any of `columns`. The
# check is static, because the call may be in a branch that no row takes.
has_summary_call <- function(call, columns) {
  if (rlang::is_call(call, summary_functions)) {
    return(any(find_free_variables(call) %in% columns))
  }
  # A function or formula may be applied to one row at a time.
  is.call(call) &&
    !rlang::is_call(call, c("function", "~")) &&
    any(vapply(as.list(call)[-1], has_summary_call, NA, columns))
}

summary_functions <- c(
  c("mean", "median", "weighted.mean", "quantile", "sum", "prod"),
  c("min", "max", "range", "sd", "var", "mad", "IQR")
)

# Returns up to `max_count` numbers and strings that `call` may compare with its
# inputs: its literals, and those of the user variables and functions that it
# references, to `depth` levels.
find_constants <- function(call, env, depth = 2, max_count = 20) {
  free <- find_free_names(call)
  names <- c(get_function_names(free), get_variable_names(free))
  nested <- lapply(names, function(name) {
    value <- find_binding(name, env)$value
    if (rlang::is_closure(value) && depth > 0) {
      find_constants(get_function_code(value), environment(value), depth - 1)
    } else if (is.vector(value)) {
      Filter(rlang::is_scalar_atomic, as.list(utils::head(value, max_count)))
    }
  })
  literals <- c(as.list(free$numbers), as.list(free$strings))
  utils::head(unique(c(literals, unlist(nested, FALSE, FALSE))), max_count)
}

is_date_or_time <- function(value) {
  inherits(value, c("Date", "POSIXt"))
}

# Returns the dates and times to which the subexpressions of `call` that read
# none of `columns` evaluate.
find_time_constants <- function(call, columns, env) {
  if (!any(find_free_variables(call) %in% columns)) {
    value <- try_term(call, list(), env)
    if (is_date_or_time(value) && length(value) == 1) list(value)
  } else if (is.call(call)) {
    arguments <- Filter(Negate(rlang::is_missing), as.list(call)[-1])
    do.call(c, lapply(unname(arguments), find_time_constants, columns, env))
  }
}

# Returns values for the date or time `column`: an outlier, and the dates and
# times among `candidates`. A time difference takes its units from the smallest
# in the batch, so a zero difference exposes a term that drops the units.
build_test_times <- function(column, candidates) {
  outlier <- column[1] + as.difftime(1000, units = "days")
  convert <- if (inherits(column, "Date")) as.Date else as.POSIXct
  c(list(outlier), lapply(Filter(is_date_or_time, candidates), convert))
}

# Returns copies of `data`. In each, one value of the first row is replaced by
# NA, an outlier, one of `constants` or, unless it is a number, another value of
# that row.
perturb_first_row <- function(data, constants) {
  copies_by_column <- lapply(names(data), function(name) {
    column <- data[[name]]
    candidates <- c(
      constants,
      lapply(data[names(data) != name], vctrs::vec_slice, 1)
    )
    test_values <- if (is.numeric(column) && !is.object(column)) {
      numbers <- as.double(Filter(is.numeric, constants))
      outlier <- 100 * max(abs(column[is.finite(column)]), 1)
      unique(c(outlier, numbers, -outlier, -numbers))
    } else if (is.character(column)) {
      Filter(is.character, candidates)
    } else if (is_date_or_time(column)) {
      build_test_times(column, candidates)
    }
    lapply(c(list(NA), test_values), function(value) {
      data[[name]][1] <- value
      data
    })
  })
  unlist(copies_by_column, recursive = FALSE)
}

abort_row_dependent_term <- function(term, inputs, env) {
  external_vectors <- Filter(
    function(name) NROW(get0(name, env)) == nrow(inputs),
    setdiff(find_free_variables(term$call), term$inputs)
  )
  abort_input(c(
    "The term {.code {deparse_variable(term$call)}} gives a row a value that
     depends on the other rows, so it cannot be applied to new ones.",
    i = if (length(external_vectors) > 0) {
      "Make {.val {external_vectors}} a column of {.arg data}."
    } else if (any(vapply(inputs, is_date_or_time, NA))) {
      'Write its constants out, and give any time difference fixed units, as in
       {.code as.numeric(end - start, units = "days")}.'
    } else {
      "Write its breaks or constants out, or use {.fn scale}."
    }
  ))
}

# Whether the term values `a` and `b` are equal, within a tolerance for numbers.
# With `levels = TRUE`, the order of their levels must match too.
are_term_values_equal <- function(a, b, levels = FALSE) {
  is_missing <- function(x) as.vector(is.na(x))
  if (is.null(a) || !identical(is_missing(a), is_missing(b))) {
    return(FALSE)
  }
  if (any(c(infer_column_type(a), infer_column_type(b)) == "category")) {
    has_same_labels <- all(as.character(a) == as.character(b), na.rm = TRUE)
    return(
      has_same_labels &&
        (!levels || identical(get_observed_levels(a), get_observed_levels(b)))
    )
  }
  a <- as.double(unclass(strip_matrix_attributes(a)))
  b <- as.double(unclass(strip_matrix_attributes(b)))
  all(a == b | abs(a - b) <= 1e-9 * (pmin(abs(a), abs(b)) + 1e-3), na.rm = TRUE)
}

# relevel(factor(g), "a") fails on a batch with no "a", and ns() on a batch that
# is all missing. For such a term, returns the inputs of one row that prevents
# the error when appended to a batch. Otherwise returns NULL.
find_anchor <- function(call, value, inputs, env) {
  inputs <- vctrs::new_data_frame(inputs, n = NROW(value))
  can_evaluate <- function(row_indices) {
    !is.null(try_term(call, vctrs::vec_slice(inputs, row_indices), env))
  }
  key <- get_sort_key(value)
  candidate_rows <- if (is.factor(key)) {
    match(utils::head(get_observed_levels(key), 2), key)
  } else {
    utils::head(which(!is.na(key)), 1)
  }
  failing_rows <- Find(
    Negate(can_evaluate),
    lapply(c(candidate_rows, NA_integer_), rep, 2)
  )
  if (!is.null(failing_rows)) {
    anchor_row <- Find(
      function(row) can_evaluate(c(failing_rows, row)),
      candidate_rows
    )
    if (!is.null(anchor_row)) {
      mask_text(as.list(vctrs::vec_slice(inputs, anchor_row)), list(call), env)
    }
  }
}

# Redacts one row's `inputs` before a rule stores them: each character that does
# not affect the values of `calls` is replaced by "0".
mask_text <- function(inputs, calls, env) {
  compute <- function(inputs) lapply(calls, try_term, inputs, env)
  expected <- compute(inputs)
  is_text <- function(x) is.character(x) && !is.na(x) && validEnc(x)
  for (name in names(Filter(is_text, inputs))) {
    for (index in seq_len(nchar(inputs[[name]]))) {
      masked <- inputs
      substr(masked[[name]], index, index) <- "0"
      if (identical(compute(masked), expected)) {
        inputs <- masked
      }
    }
  }
  inputs
}
