# Prepares training data for a formula with terms, once for all of its fits. The
# blueprint gets a `derived` entry for each variable that must be computed:
#   call, inputs  its expression, and the columns that the expression reads
#   learns        whether it has fitted parameters, as poly() does
#   by_value      whether to compute it once for each distinct input
#   anchor        inputs to append to each batch, if some batches fail without
#   field         the schema field of its value, if that is a single column
#   center        a constant to subtract from an offset: see R/data-offsets.R
# An R learner applies the terms itself, so they must be valid for model.frame()
# only if `needs$any_builtin`.
prepare_terms <- function(training, columns, needs) {
  any_builtin <- needs$any_builtin
  terms <- stats::delete.response(expand_dot(
    training$blueprint$formula,
    names(columns)
  ))
  if (any_builtin) {
    check_builtin_terms(terms)
    training$blueprint$terms <- terms
  }
  env <- environment(training$blueprint$formula)
  calls <- get_used_variables(terms)
  find_input_names <- function(calls) {
    variable_names <- unlist(lapply(
      Filter(is.call, calls),
      find_free_variables
    ))
    intersect(variable_names, names(columns))
  }
  input_columns <- lapply(
    columns[find_input_names(calls)],
    replace_declared_missing
  )
  if (!any_builtin) {
    calls <- unique(unlist(lapply(
      calls,
      find_computable_calls,
      input_columns,
      env
    )))
  }
  input_names <- find_input_names(calls)
  input_columns <- input_columns[input_names]
  calls <- Filter(
    function(call) any(find_free_variables(call) %in% input_names),
    calls
  )
  derived <- lapply(calls, function(call) {
    list(
      call = call,
      inputs = intersect(find_free_variables(call), input_names)
    )
  })
  names(derived) <- vapply(calls, deparse_variable, "")
  values <- lapply(derived, function(term) {
    eval_term(term$call, input_columns, env)
  })

  training <- encode_term_inputs(training, input_columns, derived, values)
  inputs <- decode_inputs(
    training$dataset,
    training$blueprint$schema,
    input_names
  )
  discrete_names <- c(
    training$blueprint$code_columns,
    input_names[!vapply(inputs, is.numeric, NA)]
  )
  training$blueprint$derived <- Map(
    function(term, value, name) {
      predict_call <- stats::makepredictcall(value, term$call)
      term$learns <- !identical(predict_call, term$call)
      term$by_value <- !term$learns && all(term$inputs %in% discrete_names)
      check_term_not_missing(value, inputs[term$inputs], name)
      term$field <- describe_term(value, name, any_builtin)
      if (any_builtin) {
        levels <- term$field$levels
        check_categories(value, levels, name, needs$all_ensembles)
      }
      check_row_wise(term, predict_call, value, inputs[term$inputs], env)
      term$anchor <- if (any_builtin) {
        find_anchor(predict_call, value, inputs[term$inputs], env)
      }
      term
    },
    derived,
    values,
    names(derived)
  )
  training
}

check_builtin_terms <- function(terms) {
  if (attr(terms, "intercept") == 0) {
    abort_input(c(
      "The built-in learners always have an intercept.",
      i = "Change {.arg formula}, or wrap another model with {.fn learner}."
    ))
  }
}

replace_declared_missing <- function(column) {
  load_class_package(column)
  if (
    is.object(column) && !inherits(column, c(native_column_classes, "POSIXlt"))
  ) {
    missing_indices <- which(is.na(column) & !is.na(unclass(column)))
    if (length(missing_indices) > 0) column[missing_indices] <- NA
  }
  column
}

# Returns the subexpressions of `call` that evaluate to a column. Any other call
# is the learner's syntax, such as s(x) or (1 | g), and is searched recursively.
find_computable_calls <- function(call, columns, env) {
  if (!any(find_free_variables(call) %in% names(columns))) {
    return(list())
  }
  value <- if (!rlang::is_call(call, c("|", "||"))) try_term(call, columns, env)
  if (is.name(call) || NROW(value) == NROW(columns[[1]])) {
    return(list(call))
  }
  unlist(lapply(as.list(call)[-1], find_computable_calls, columns, env))
}

check_term_not_missing <- function(value, inputs, name) {
  is_empty <- function(column) compute_missing_rate(column) == 1
  if (is_empty(value) && !any(vapply(inputs, is_empty, NA))) {
    abort_input("The term {.code {name}} is missing in every row.")
  }
}

describe_term <- function(value, name, any_builtin) {
  if (NCOL(value) > 1) {
    return(NULL)
  }
  field <- describe_column(value, name)
  field$missing <- compute_missing_rate(value)
  # An R learner receives a difftime in its original units.
  field$units <- if (any_builtin) field$units
  field
}

# Stores each term input in the simplest type that leaves the terms' `values`
# unchanged: character or unclassed numeric if possible, and otherwise the
# column's class, as the field's `prototype`. So tolower() of a factor accepts
# new labels, and relevel() of a factor still works.
encode_term_inputs <- function(training, input_columns, derived, values) {
  env <- environment(training$blueprint$formula)
  schema <- training$blueprint$schema
  input_names <- names(input_columns)
  term_labels <- lapply(input_names, collect_term_labels, derived, values, env)
  schema[input_names] <- Map(
    describe_input,
    input_columns,
    schema[input_names],
    input_names,
    term_labels
  )
  encoded <- encode_dataset(
    input_columns,
    schema[input_names],
    training$dataset$row_count
  )
  column_indices <- match(input_names, names(schema))
  for (name in c("columns", "kinds", "level_counts")) {
    training$dataset[[name]][column_indices] <- encoded[[name]]
  }

  find_changed_term <- function(schema, name, transform_input = identity) {
    Find(
      function(term) {
        required_names <- derived[[term]]$inputs
        inputs <- decode_inputs(training$dataset, schema, required_names)
        inputs[[name]] <- transform_input(inputs[[name]])
        value <- try_term(derived[[term]]$call, inputs, env)
        !are_term_values_equal(value, values[[term]], levels = TRUE)
      },
      names(Filter(function(term) name %in% term$inputs, derived))
    )
  }
  for (name in names(Filter(function(x) !is.null(x$prototype), schema))) {
    unclassed_schema <- schema
    unclassed_schema[[name]]$prototype <- NULL
    if (
      !is.ordered(input_columns[[name]]) &&
        is.null(find_changed_term(unclassed_schema, name))
    ) {
      schema <- unclassed_schema
    } else if (!is.factor(input_columns[[name]])) {
      abort_if_changed(
        find_changed_term(schema, name),
        name,
        input_columns[[name]]
      )
    }
  }
  for (name in names(Filter(function(x) isTRUE(x$padded), schema))) {
    schema[[name]]$padded <- !is.null(schema[[name]]$prototype) ||
      !is.null(find_changed_term(schema, name, round_trip_numbers))
  }
  training$blueprint$schema <- schema
  training
}

abort_if_changed <- function(term, name, column) {
  if (!is.null(term)) {
    abort_input(c(
      "The term {.code {term}} depends on attributes of the
       {.cls {class(column)[[1]]}} column {.val {name}}, but a sample keeps only
       its values.",
      i = "Precompute the term as a column of {.arg data}."
    ))
  }
}

# Returns the labels that the terms of column `name` produce or contain as
# constants.
collect_term_labels <- function(name, derived, values, env) {
  reads_column <- vapply(derived, function(term) name %in% term$inputs, NA)
  categorical_values <- Filter(
    function(x) infer_column_type(x) == "category",
    values[reads_column]
  )
  constants <- lapply(derived[reads_column], function(term) {
    find_constants(term$call, env)
  })
  c(
    unlist(lapply(categorical_values, get_observed_levels), use.names = FALSE),
    unlist(Filter(is.character, unlist(constants, FALSE)), use.names = FALSE)
  )
}

# A categorical input has the type "text", with no fixed levels, since labels
# that the terms discard may be private. To restore new rows read from a file:
#   known   the labels that the terms use, to which new labels are matched
#   padded  whether parsing a label as a number would change a term
#   width   the number of digits in each label, if that is constant
describe_text <- function(labels, term_labels) {
  labels <- labels[validEnc(labels)]
  field <- list(type = "text")
  normalized <- normalize_labels(labels)
  is_retained <- normalized %in%
    c(normalize_labels(term_labels[validEnc(term_labels)]), "") |
    !is.na(as.logical(labels))
  field$known <- labels[is_retained]
  field$padded <- any(round_trip_numbers(labels) != labels)
  widths <- setdiff(nchar(labels, "bytes"), 0)
  if (field$padded && length(widths) == 1 && !any(grepl("\\D", labels))) {
    field$width <- widths
  }
  field
}

round_trip_numbers <- function(text) {
  numbers <- parse_numbers(text)
  ifelse(is.na(numbers), text, sprintf("%.15g", numbers))
}

describe_input <- function(column, field, name, term_labels) {
  if (field$type %in% c("category", "ordered")) {
    field <- describe_text(field$levels, as.character(term_labels))
  } else if (field$type == "number") {
    field$storage <- typeof(read_column(column, name))
  } else if (identical(field$zone, "")) {
    field$zone <- get_local_time_zone()
  }
  if (is.factor(column)) {
    field$prototype <- factor(
      NULL,
      levels(column),
      ordered = is.ordered(column)
    )
  } else if (is.object(column) && !inherits(column, native_column_classes)) {
    field$prototype <- vctrs::vec_ptype(column)
  }
  field
}

# The time zone is recorded so that a term's hour is the same on every machine.
get_local_time_zone <- function() {
  zone <- Sys.getenv("TZ")
  if (!nzchar(zone)) {
    zone <- suppressWarnings(Sys.timezone())
  }
  if (is.na(zone)) "" else zone
}

decode_inputs <- function(dataset, schema, input_names) {
  Map(decode_column, dataset$columns[input_names], schema[input_names])
}

# Returns notes on the terms' unseen and missing values, for the warning about
# new rows.
describe_term_anomalies <- function(dataset, blueprint) {
  derived <- Filter(
    function(term) !term$learns && !is.null(term$field),
    blueprint$derived
  )
  describe_term_values <- function(term, name) {
    # Errors are ignored: an R learner may be able to compute the term, and a
    # built-in learner reports the failure when it scores.
    value <- tryCatch(
      compute_term(term$call, term, dataset, blueprint),
      rosebud_error = function(error) NULL
    )
    has_complete_inputs <- !any(vapply(dataset$columns[term$inputs], anyNA, NA))
    training_levels <- term$field$declared %||% term$field$levels
    c(
      if (!is.null(training_levels) && !is.logical(value)) {
        describe_unseen_levels(value, training_levels, name)
      },
      if (has_complete_inputs) {
        describe_missing_values(value, term$field$missing, name)
      }
    )
  }
  unlist(Map(describe_term_values, derived, names(derived)), FALSE, FALSE)
}
