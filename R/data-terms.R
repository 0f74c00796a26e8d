# Applies a formula's transformations and interactions for built-in learners.
# Their parameters are fitted to the sampled training rows. A `transform` has:
#   terms      with the fitted parameters in their predvars
#   as_matrix  whether to expand interactions, which a tree finds by itself
#   levels     for the categories that are turned into dummies
#   used       the indices of the variables that are in some term
#   expands    by term, whether its categories become dummies
#   zero_times_infinity  the value of that product

# Returns the `dataset` of derived columns, and the `derivation` that a model
# fitted to it stores.
fit_derivation <- function(dataset, blueprint, as_matrix) {
  terms <- blueprint$terms
  used_indices <- setdiff(find_used_indices(terms), attr(terms, "offset"))
  predvars <- attr(terms, "variables")
  values <- compute_variable_values(
    predvars,
    predvars,
    used_indices,
    dataset,
    blueprint
  )
  for (i in seq_along(used_indices)) {
    if (isTRUE(blueprint$derived[[names(values)[[i]]]]$learns)) {
      call_index <- used_indices[[i]] + 1
      predvars[[call_index]] <- stats::makepredictcall(
        values[[i]],
        predvars[[call_index]]
      )
    }
  }
  attr(terms, "predvars") <- predvars

  interacting <- attr(terms, "factors")[
    used_indices,
    attr(terms, "order") > 1,
    drop = FALSE
  ]
  interacting <- names(values)[as_matrix & rowSums(interacting) > 0]
  categories <- Filter(
    Negate(is_number_like),
    decode_untransformed(values[interacting], blueprint)
  )
  transform <- list(
    terms = terms,
    as_matrix = as_matrix,
    levels = lapply(categories, get_observed_levels),
    used = used_indices,
    expands = attr(terms, "order") > 1,
    zero_times_infinity = 0
  )
  derived <- derive_columns(transform, values, blueprint)
  schema <- Map(
    function(column, name, is_unexpanded) {
      if (is_unexpanded && is_untransformed(name, blueprint)) {
        blueprint$schema[[name]]
      } else {
        describe_column(column, name)
      }
    },
    derived$columns,
    names(derived$columns),
    derived$is_unexpanded
  )
  list(
    dataset = set_derived_columns(dataset, derived, schema),
    derivation = list(transform = transform, schema = schema)
  )
}

# Returns the dataset that the inner model scores. Its `sources` name the
# predictors of each column.
apply_derivation <- function(model, dataset, blueprint) {
  terms <- model$transform$terms
  variables <- attr(terms, "variables")
  values <- compute_variable_values(
    variables,
    attr(terms, "predvars"),
    model$transform$used,
    dataset,
    blueprint
  )
  set_derived_columns(
    dataset,
    derive_columns(model$transform, values, blueprint),
    model$schema
  )
}

set_derived_columns <- function(dataset, derived, schema) {
  code_names <- names(dataset$columns)[dataset$is_code]
  encoded <- encode_dataset(derived$columns, schema, dataset$row_count)
  dataset <- replace_columns(dataset, encoded)
  dataset$sources <- derived$sources
  dataset$is_code <- is_numeric_kind(dataset$kinds) &
    vapply(derived$sources, function(names) any(names %in% code_names), NA)
  dataset
}

deparse_variable <- function(call) {
  if (is.name(call)) as.character(call) else deparse1(call, backtick = TRUE)
}

# Whether variable `name` is a column that reaches the learner untransformed.
is_untransformed <- function(name, blueprint) {
  name %in% names(blueprint$schema) && is.null(blueprint$derived[[name]])
}

decode_untransformed <- function(values, blueprint) {
  untransformed_names <- Filter(
    function(name) is_untransformed(name, blueprint),
    names(values)
  )
  values[untransformed_names] <- Map(
    decode_column,
    values[untransformed_names],
    blueprint$schema[untransformed_names]
  )
  values
}

is_number_like <- function(value) {
  !is.factor(value) && is.numeric(unclass(value))
}

# Returns the variables' values as a named list, with the input columns of each
# in its attribute "inputs".
compute_variable_values <- function(
  variables,
  predvars,
  variable_indices,
  dataset,
  blueprint
) {
  calls <- as.list(variables)[variable_indices + 1]
  names(calls) <- vapply(calls, deparse_variable, "")
  inputs <- lapply(calls, function(call) {
    free_names <- unique(find_free_variables(call))
    free_names[free_names %in% names(blueprint$schema)]
  })
  values <- Map(
    function(name, call, inputs) {
      if (is_untransformed(name, blueprint)) {
        return(dataset$columns[[name]])
      }
      term <- blueprint$derived[[name]] %||% list(inputs = inputs)
      compute_term(call, term, dataset, blueprint)
    },
    names(calls),
    as.list(predvars)[variable_indices + 1],
    inputs
  )
  structure(values, inputs = inputs)
}

# Warnings are suppressed: they were signalled when the training rows or new
# rows were read, and would repeat for each fit.
compute_term <- function(call, term, dataset, blueprint) {
  columns <- dataset$columns[term$inputs]
  row_indices <- NULL
  if (isTRUE(term$by_value)) {
    keys <- vctrs::new_data_frame(lapply(columns, strip_attributes))
    row_indices <- vctrs::vec_group_id(keys)
    columns <- lapply(
      columns,
      vctrs::vec_slice,
      vctrs::vec_unique_loc(row_indices)
    )
  }
  row_count <- NROW(columns[[1]])
  inputs <- Map(decode_column, columns, blueprint$schema[term$inputs])
  # predict() for poly() of several variables misreads a single row.
  padding_row <- if (row_count == 1) inputs
  is_fitting <- isTRUE(term$learns) && identical(call, term$call)
  if (!is_fitting) {
    padding_row <- term$anchor %||% padding_row
  }
  if (!is.null(padding_row)) {
    inputs <- Map(replace, inputs, row_count + 1, padding_row)
    row_indices <- row_indices %||% seq_len(row_count)
  }
  name <- deparse_variable(term$call %||% call)
  env <- environment(blueprint$formula)
  value <- suppressWarnings(eval_term(call, inputs, env, name))
  if (NROW(value) != NROW(inputs[[1]])) {
    abort_input(
      "The term {.code {name}} must have one value for each of
       {NROW(inputs[[1]])} row{?s}, not {NROW(value)}."
    )
  }
  value <- restore_term_units(value, term$field)
  if (!is.null(term$center)) {
    value <- value - term$center
  }
  if (is.null(row_indices)) {
    return(value)
  }
  if (is.character(value)) {
    value <- factor(value, get_observed_levels(value))
  }
  if (is.matrix(value)) {
    value[row_indices, , drop = FALSE]
  } else {
    value[row_indices]
  }
}

eval_term <- function(call, inputs, env, name = deparse_variable(call)) {
  value <- call_user(eval(call, inputs, env), paste0("Computing `", name, "`"))
  # A matrix keeps the attributes that hold its fitted parameters.
  if (is.matrix(value) && is.numeric(value)) {
    return(value)
  }
  read_column(value, name)
}

try_term <- function(call, inputs, env) {
  tryCatch(
    suppressWarnings({
      value <- eval(call, inputs, env)
      if (is.matrix(value)) value else read_column(value, "a term")
    }),
    error = function(error) NULL
  )
}

strip_matrix_attributes <- function(value) {
  if (is.matrix(value)) matrix(unclass(value), nrow(value)) else value
}

# The units of a difftime depend on its batch, so restore `field$units`.
restore_term_units <- function(value, field) {
  if (inherits(value, "difftime") && !is.null(field$units)) {
    set_units(value, field$units)
  } else {
    value
  }
}
