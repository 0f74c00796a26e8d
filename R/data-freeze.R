# A saved rule must hold the current values of the functions and constants that
# its code uses, but not the caller's other variables, which may be large or
# private.

# Detaches every function and formula in `value` from its enclosing frames.
# `state$pairs` maps visited functions to their copies, since they may be
# mutually recursive. `state$classes` are the classes whose S3 methods they may
# need.
freeze <- function(value, state = new.env(), bound = character()) {
  if (rlang::is_closure(value)) {
    freeze_function(value, state)
  } else if (inherits(value, "formula")) {
    enclosing_env <- environment(value) %||% globalenv()
    environment(value) <- freeze_scope(
      get_function_code(value),
      enclosing_env,
      bound,
      state
    )
    value
  } else if (typeof(value) == "list" && !isS4(value)) {
    map_recursive_elements(value, function(element) {
      freeze(element, state, bound)
    })
  } else {
    value
  }
}

# Applies `fun` to a list's recursive elements without S3 dispatch.
map_recursive_elements <- function(value, fun) {
  elements <- unclass(value)
  is_recursive <- vapply(elements, is.recursive, NA)
  if (!any(is_recursive)) {
    return(value)
  }
  elements[is_recursive] <- lapply(elements[is_recursive], fun)
  `oldClass<-`(elements, oldClass(value))
}

freeze_function <- function(fun, state) {
  enclosing_env <- environment(fun)
  # A function with a class, such as a memoised one, depends on its frame.
  needs_frame <- isNamespace(enclosing_env) ||
    (is.object(fun) && !rlang::is_lambda(fun)) ||
    "parent.env" %in% all.names(body(fun))
  if (needs_frame) {
    return(fun)
  }
  for (pair in state$pairs) {
    if (identical(pair$original, fun)) {
      return(pair$copy)
    }
  }
  copy <- rlang::zap_srcref(fun)
  environment(copy) <- new.env()
  state$pairs <- c(state$pairs, list(list(original = fun, copy = copy)))
  freeze_scope(
    get_function_code(copy),
    enclosing_env,
    character(),
    state,
    environment(copy)
  )
  copy
}

# Returns an environment with only the bindings that `code` reads from
# `enclosing_env`. `bound` are variables that are supplied at evaluation.
freeze_scope <- function(
  code,
  enclosing_env,
  bound,
  state = new.env(),
  scope = new.env()
) {
  free_names <- find_free_names(code)
  # Code must keep its frame if it assigns to it, uses its `...`, or computes
  # variable names at run time.
  shared_names <- c(free_names$assigned, intersect(free_names$values, "..."))
  needs_frame <- length(shared_names) > 0 || length(free_names$look_ups) > 0
  function_env <- new.env(
    parent = if (needs_frame) enclosing_env else topenv(enclosing_env)
  )
  parent.env(scope) <- function_env

  # A variable named by a string, as in get("k"), is copied too, so that it
  # exists in a new process.
  fully_read_names <- c(
    free_names$values,
    if (needs_frame) get_function_names(free_names["strings"])
  )
  for (name in setdiff(
    c(fully_read_names, names(free_names$fields)),
    c(shared_names, bound)
  )) {
    fields <- if (!name %in% fully_read_names) {
      free_names$fields[names(free_names$fields) == name]
    }
    copy_binding(name, enclosing_env, scope, state, "any", fields)
  }
  called_names <- get_function_names(free_names)
  classes <- c(state$classes, free_names$strings)
  indirect_names <- find_indirect_functions(
    called_names,
    classes,
    as.list(scope),
    enclosing_env
  )
  for (name in setdiff(c(called_names, indirect_names), shared_names)) {
    copy_binding(name, enclosing_env, function_env, state, "function")
  }
  scope
}

# Returns the user's functions that code can call without naming them: methods
# of `called_names` for `classes`, and functions named by strings in
# `constants`.
find_indirect_functions <- function(
  called_names,
  classes,
  constants,
  enclosing_env
) {
  frames <- rlang::env_parents(
    new.env(parent = enclosing_env),
    topenv(enclosing_env)
  )
  defined_names <- unlist(lapply(Filter(Negate(isNamespace), frames), names))
  methods <- outer(called_names, c(classes, "default"), paste, sep = ".")
  strings <- rapply(constants, function(text) text, "character", how = "unlist")
  defined_names[defined_names %in% c(methods, strings)]
}

collect_nested_classes <- function(x) {
  element_classes <- if (typeof(x) == "list") {
    lapply(unclass(x), collect_nested_classes)
  }
  unique(c(oldClass(x), unlist(element_classes, use.names = FALSE)))
}

copy_binding <- function(name, env, scope, state, mode, fields = NULL) {
  binding <- find_binding(name, env, mode)
  if (!is.null(binding$package)) {
    # An active binding, so that the rule neither holds the package's code nor
    # needs the package to be attached.
    qualified_name <- call("::", as.name(binding$package), as.name(name))
    makeActiveBinding(
      name,
      rlang::new_function(NULL, qualified_name, baseenv()),
      scope
    )
  } else if (!is.null(binding)) {
    assign(name, freeze(keep_fields(binding$value, fields), state), scope)
  }
}

# Reduces a list or environment that is read only by name to its `fields`.
keep_fields <- function(value, fields) {
  is_subsettable <- is.data.frame(value) ||
    (!is.object(value) && typeof(value) %in% c("list", "environment"))
  if (is.null(fields) || !is_subsettable) {
    return(value)
  }
  indices <- pmatch(fields, names(value), duplicates.ok = TRUE)
  field_names <- unique(names(value)[indices[!is.na(indices)]])
  lapply(rlang::set_names(field_names), function(name) value[[name]])
}
