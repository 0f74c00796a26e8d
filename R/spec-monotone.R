# Monotone constraints: a named vector with 1 for a variable in which the risk
# is non-decreasing, and -1 for one in which it is non-increasing.

check_monotone <- function(monotone) {
  if (length(monotone) == 0) {
    return(NULL)
  }
  is_valid <- is.numeric(monotone) &&
    all(monotone %in% c(-1, 1)) &&
    rlang::is_named(monotone) &&
    !anyDuplicated(names(monotone))
  if (!is_valid) {
    abort_argument(
      monotone,
      "monotone",
      "a vector of 1 and -1, named by different variables"
    )
  }
  rlang::set_names(as.double(monotone), names(monotone))
}

# The learner as the core reads it, with `directions` for each dataset column.
as_core_learner <- function(learner, dataset) {
  if (!is.null(learner$monotone)) {
    lapply(names(learner$monotone), check_monotone_variable, dataset)
    directions <- unname(learner$monotone[names(dataset$columns)])
    learner$directions <- replace(directions, is.na(directions), 0)
  }
  learner
}

check_monotone_variable <- function(name, dataset) {
  column_names <- names(dataset$columns)
  uses_variable <- vapply(dataset$sources, function(x) name %in% x, NA)
  terms <- setdiff(column_names[uses_variable], name)
  if (length(terms) > 0) {
    abort_input(c(
      "{.arg monotone} names {.var {name}}, which enters the term{?s}
       {.code {terms}}.",
      i = "Use it untransformed in {.arg formula}. The learner estimates its
           shape."
    ))
  }
  if (!name %in% column_names) {
    abort_input(
      "{.arg monotone} names {.var {name}}, which is not a predictor."
    )
  }
  if (dataset$kinds[[match(name, column_names)]] == "nominal") {
    abort_input(c(
      "{.arg monotone} names {.var {name}}, whose values have no order.",
      i = "Convert it to a numeric vector or an ordered factor."
    ))
  }
}

# An offset is added outside the model, so it must itself satisfy the
# constraints of `learner`.
check_monotone_offsets <- function(learner, blueprint) {
  for (call in get_offset_calls(blueprint)) {
    for (name in intersect(names(learner$monotone), all.vars(call))) {
      direction <- learner$monotone[[name]]
      if (!isTRUE(direction * infer_direction(call, name) >= 0)) {
        abort_input(c(
          "{.arg monotone} is {direction} for {.var {name}}, but
           {.code {deparse1(call)}} can move the risk in the other direction.",
          i = "Remove {.var {name}} from {.arg monotone} or from the offset."
        ))
      }
    }
  }
}

# Returns 1 if the expression `code` is non-decreasing in the variable `name`,
# -1 if it is non-increasing, 0 if it is constant, and NA if that is unknown.
infer_direction <- function(code, name) {
  if (!name %in% all.vars(code)) {
    return(0)
  }
  if (is.name(code)) {
    return(1)
  }
  arguments <- as.list(code)[-1]
  directions <- vapply(arguments, infer_direction, 0, name)
  if (rlang::is_call(code, "-")) {
    directions[[length(directions)]] <- -directions[[length(directions)]]
  } else if (!is_increasing_call(code)) {
    return(NA_real_)
  }
  directions <- setdiff(directions, 0)
  if (length(directions) == 1) directions else NA_real_
}

# Whether the call `code` is known to be non-decreasing in each argument that is
# not a literal.
is_increasing_call <- function(code) {
  is_literal <- vapply(as.list(code)[-1], is_nonnegative_literal, NA)
  increasing_functions <- c(
    c("offset", "(", "I", "+", "pmin", "pmax", "as.numeric"),
    c("log1p", "log2", "log10", "sqrt", "qlogis")
  )
  rlang::is_call(code, increasing_functions) ||
    rlang::is_call(code, "log", n = 1) ||
    (rlang::is_call(code, "*") && any(is_literal)) ||
    (rlang::is_call(code, "/") && is_literal[[2]])
}

is_nonnegative_literal <- function(code) {
  is.numeric(code) && isTRUE(code >= 0)
}

# Removes the constraints on `variables` from `learner` and its candidates.
drop_constraints <- function(learner, variables) {
  if (!is.null(learner[["candidates"]])) {
    learner$candidates <- lapply(
      learner$candidates,
      drop_constraints,
      variables
    )
  }
  is_dropped <- names(learner$monotone) %in% variables
  if (any(is_dropped)) {
    learner["monotone"] <- list(check_monotone(learner$monotone[!is_dropped]))
  }
  learner
}

# A sentence for a rule's printout, or NULL if it has no constraints.
describe_monotone <- function(learner) {
  monotone <- learner$monotone
  format_clause <- function(direction, verb) {
    variables <- names(monotone)[monotone == direction]
    if (length(variables) > 0) paste("never", verb, "with", toString(variables))
  }
  if (length(monotone) > 0) {
    clauses <- c(format_clause(1, "falls"), format_clause(-1, "rises"))
    paste("Monotone: the risk", paste(clauses, collapse = ", and "))
  }
}
