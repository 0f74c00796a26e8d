# Translates the terms of a model formula. Each subexpression becomes a scalar
# or an enum (see R/export-columns.R), a `constant`, or a `basis`, which is a
# list of scalars. `scope` has the `program`, the `rule`, its input `columns`
# and the label of the current `term`.

# Returns the variable's columns. `call` includes the term's fitted parameters,
# such as knots.
emit_variable <- function(name, call, program, rule, columns) {
  if (is_untransformed(name, rule$blueprint)) {
    return(columns[name])
  }
  scope <- list(program = program, rule = rule, columns = columns, term = name)
  result <- emit_term(call, scope)
  result$basis %||% list(result)
}

abort_untranslatable_term <- function(scope) {
  abort_export("the term {.code {scope$term}} has no translation from R")
}

get_referenced_columns <- function(code, rule) {
  if (is.language(code)) {
    intersect(find_free_variables(code), names(rule$blueprint$schema))
  }
}

# Returns, as strings, the levels and constants of the terms that read any of
# `column_names`.
collect_term_strings <- function(rule, column_names) {
  collect_constants <- function(code) {
    if (length(get_referenced_columns(code, rule)) == 0) {
      value <- tryCatch(
        eval(code, environment(rule$blueprint$formula)),
        error = function(error) NULL
      )
      if (is.atomic(value)) as.character(value)
    } else if (is.call(code)) {
      unlist(lapply(as.list(code)[-1], collect_constants))
    }
  }
  terms <- Filter(
    function(term) any(column_names %in% term$inputs),
    rule$blueprint$derived
  )
  strings <- lapply(terms, function(term) {
    c(term$field$levels, collect_constants(term$call))
  })
  unique(unlist(strings, use.names = FALSE))
}

label_cast_functions <- c("factor", "as.factor", "ordered", "as.character")
numeric_cast_functions <- c("as.numeric", "as.double")
identity_functions <- c("(", "I", "offset")

# These treat all unlisted labels alike, so they accept an open enum.
label_functions <- c(
  label_cast_functions,
  "relevel",
  "==",
  "!=",
  "%in%",
  "is.na"
)

# These depend only on how a number compares with constants.
interval_functions <- c(
  comparison_operators,
  "%in%",
  "cut",
  "findInterval",
  "is.na",
  "is.finite"
)

emit_term <- function(code, scope) {
  column_names <- get_referenced_columns(code, scope$rule)
  env <- environment(scope$rule$blueprint$formula)
  if (length(column_names) == 0) {
    return(list(constant = call_user(eval(code, env), "Computing a term")))
  }
  input <- scope$columns[[column_names[[1]]]]
  if (is_enum(input)) {
    field <- scope$rule$blueprint$schema[[column_names[[1]]]]
    input <- map_enum_options(input, decode_column, field)
  }
  if (is.name(code)) {
    return(input)
  }
  if (length(column_names) == 1 && is_enum(input) && !is_open_enum(input)) {
    return(evaluate_on_options(input, code, column_names, scope))
  }
  name <- resolve_builtin_name(code[[1]], env)
  supported_functions <- c(
    label_functions,
    interval_functions,
    identity_functions,
    numeric_cast_functions,
    names(arithmetic_emitters),
    names(basis_emitters)
  )
  if (!isTRUE(name %in% supported_functions)) {
    abort_untranslatable_term(scope)
  }
  emit_call(name, code, lapply(as.list(code)[-1], emit_term, scope), scope)
}

# Tests whether the first option is still a placeholder for unlisted labels.
is_open_enum <- function(enum) {
  enum$is_open && is_categorical(enum$options) && !is.na(enum$options[[1]])
}

# Returns the name of the function that `code` refers to in `env`, or NULL if it
# is not from base, stats or splines, as when a user's function masks one.
resolve_builtin_name <- function(code, env) {
  name <- as.character(if (rlang::is_call(code, "::")) code[[3]] else code)[[1]]
  fn <- if (is.name(code)) get0(name, env, "function") else eval(code, env)
  is_defined_in <- function(package) {
    isNamespaceLoaded(package) &&
      identical(fn, get0(name, asNamespace(package), inherits = FALSE))
  }
  packages <- c("base", "stats", "splines")
  if (!is.null(fn) && any(vapply(packages, is_defined_in, NA))) {
    name
  }
}

# Evaluates `code` with the variable `name` bound to the options of `enum`.
evaluate_on_options <- function(enum, code, name, scope) {
  data <- rlang::set_names(list(enum$options), name)
  options <- try_term(code, data, environment(scope$rule$blueprint$formula))
  if (length(options) != length(enum$options)) {
    abort_untranslatable_term(scope)
  }
  new_enum(enum$index, drop(options), enum$is_open)
}

# `code` is a call of the function `name`, and `arguments` has the results of
# emit_term() for its arguments.
emit_call <- function(name, code, arguments, scope) {
  if (name %in% identity_functions) {
    return(arguments[[1]])
  }
  is_variable <- !vapply(arguments, rlang::has_name, NA, "constant")
  constants <- lapply(arguments[!is_variable], `[[`, "constant")
  input <- arguments[is_variable][[1]]
  enum <- if (sum(is_variable) == 1 && is.null(input$basis)) {
    enumerate_input(name, input, constants, scope)
  }
  if (!is.null(enum)) {
    code[which(is_variable) + 1] <- list(as.name(".options"))
    return(evaluate_on_options(enum, code, ".options", scope))
  }
  is_only_first_variable <- identical(which(unname(is_variable)), 1L)
  if (name %in% names(basis_emitters) && is_only_first_variable) {
    return(emit_basis(name, code, input, constants, scope))
  }
  emit_arithmetic(name, arguments, scope)
}

# Returns `input` as an enum on whose options the function `name` can be
# evaluated, or NULL if there is no such enum.
enumerate_input <- function(name, input, constants, scope) {
  if (is_enum(input)) {
    if (!is_open_enum(input) || name %in% label_functions) input
  } else if (input$type == "logical") {
    as_enum(input)
  } else if (input$type == "number" && name %in% label_cast_functions) {
    enumerate_numeric_levels(input, scope)
  } else if (
    name == "is.na" || (input$type == "number" && name %in% interval_functions)
  ) {
    enumerate_intervals(input, constants, scope)
  }
}

# Returns an enum with an option for each number in `constants`, and for each
# interval between them.
enumerate_intervals <- function(input, constants, scope) {
  points <- as.double(unlist(Filter(is.numeric, constants)))
  if (length(constants) > 0 && length(points) == 0) {
    abort_untranslatable_term(scope)
  }
  points <- points[is.finite(points)]
  edges <- sort(unique(c(
    -.Machine$double.xmax,
    points,
    get_next_double(points),
    Inf
  )))
  steps <- new_steps(edges, seq(0, length(edges)))
  new_enum(emit_steps(scope$program, input$value, steps), c(-Inf, edges, NA))
}

# Returns an open enum with an option for each numeric level or constant of the
# terms.
enumerate_numeric_levels <- function(input, scope) {
  # The precision with which R converts a double to a factor level.
  digits <- 15
  strings <- collect_term_strings(scope$rule, names(scope$columns))
  points <- parse_numbers(strings)
  points <- sort(unique(signif(points[is.finite(points)], digits)))
  tolerance <- 5 * 10^(floor(log10(abs(points))) - digits)
  edges <- c(rbind(points - tolerance, get_next_double(points + tolerance)))
  steps <- new_steps(cummax(edges), c(0, rbind(seq_along(points), 0)))
  unlisted_value <- setdiff(seq(0, length(points)), points)[[1]]
  options <- set_storage(c(unlisted_value, points, NA), input$storage)
  index <- emit_steps(scope$program, input$value, steps)
  new_enum(index, options, is_open = TRUE)
}
