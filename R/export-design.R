# Emits a model's design matrix and offset from the rule's input `columns`.

# Returns the value of each column of `model`. Must match apply_derivation().
emit_model_columns <- function(program, rule, model, columns) {
  if (has_terms(rule$blueprint)) {
    columns <- emit_derived_columns(program, rule, model$transform, columns)
  }
  emit_encoded <- function(column, field, name) {
    if (!is.null(field$levels)) {
      column <- as_enum(column)
    }
    if (is_enum(column)) {
      column <- map_enum_options(column, encode_column, field, name)
    }
    emit_value(program, column)
  }
  schema <- get_model_schema(model, rule$blueprint)
  Map(emit_encoded, columns, schema, names(schema), USE.NAMES = FALSE)
}

# Must match derive_columns(). Each variable is a list of its columns.
emit_derived_columns <- function(program, rule, transform, columns) {
  terms <- transform$terms
  expressions <- as.list(attr(terms, "variables"))[-1]
  used_indices <- transform$used
  variables <- Map(
    function(name, call) emit_variable(name, call, program, rule, columns),
    vapply(expressions[used_indices], deparse_variable, ""),
    as.list(attr(terms, "predvars"))[used_indices + 1]
  )
  encoded <- variables
  for (name in names(transform$levels)) {
    enum <- as_enum(variables[[name]][[1]])
    if (is_untransformed(name, rule$blueprint)) {
      enum <- map_enum_options(
        enum,
        decode_column,
        rule$blueprint$schema[[name]]
      )
    }
    enum <- map_enum_options(enum, as_contrast_factor, transform$levels[[name]])
    encoded[[name]] <- list(enum)
  }
  if (!transform$as_matrix) {
    return(unlist(encoded, recursive = FALSE, use.names = FALSE))
  }
  factors <- attr(terms, "factors")[used_indices, , drop = FALSE]
  multiply_values <- function(x, y) {
    emit_operation(program, "times", x, y, transform$zero_times_infinity)
  }
  cross_columns <- function(left, right) {
    Map(
      multiply_values,
      rep(left, length(right)),
      rep(right, each = length(left))
    )
  }
  term_columns <- lapply(seq_len(ncol(factors)), function(term) {
    indices <- which(factors[, term] > 0)
    if (!transform$expands[[term]]) {
      return(variables[[indices]])
    }
    # In a terms object, 2 marks a factor that has a dummy for every level.
    all_levels <- factors[indices, term] == 2
    dummies <- Map(emit_dummies, encoded[indices], all_levels, list(program))
    lapply(Reduce(cross_columns, dummies), new_scalar)
  })
  unlist(term_columns, recursive = FALSE, use.names = FALSE)
}

# Returns the dummy columns of an enum, or the values of a numeric `variable`.
emit_dummies <- function(variable, all_levels, program) {
  column <- variable[[1]]
  if (!is_enum(column)) {
    return(lapply(variable, `[[`, "value"))
  }
  dummies <- expand_numeric_columns(column$options, "", all_levels)
  lapply(dummies, emit_lookup, program = program, index = column$index)
}

emit_offset <- function(program, rule, columns) {
  offsets <- lapply(get_offset_calls(rule$blueprint), function(call) {
    variable <- emit_variable(
      deparse_variable(call),
      call,
      program,
      rule,
      columns
    )
    emit_value(program, variable[[1]])
  })
  center <- get_offset_center(rule$blueprint)
  Reduce(
    function(x, y) emit_operation(program, "+", x, y),
    c(offsets, if (center != 0) -center)
  )
}
