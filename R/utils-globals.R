# Returns the `globals` and `packages` that a worker needs to run code in `x`.
#
# A closure is serialized with its local variables, so only globals are
# exported, and their names are unique. future's own detection would merge the
# locals with the globals, and would not search lists.
find_worker_dependencies <- function(x) {
  # S3 methods are reached by dispatch, so static analysis does not find them.
  dotted_names <- grep(".", ls(globalenv()), fixed = TRUE, value = TRUE)
  methods <- mget(Filter(is_global_method, dotted_names), globalenv())
  dependencies <- rlang::env(globals = methods)
  visit_value(list(x, methods), dependencies)
  # Attach in the caller's order, so that the same names are masked.
  attached <- intersect(rev(.packages()), dependencies$packages)
  list(
    globals = dependencies$globals,
    packages = union(attached, dependencies$packages)
  )
}

is_global_method <- function(name) {
  is.function(globalenv()[[name]]) &&
    utils::isS3method(name, envir = globalenv())
}

visit_value <- function(x, dependencies) {
  if (inherits(x, "rosebud_learner")) {
    dependencies$packages <- union(dependencies$packages, x[["packages"]])
  }
  if (is.list(x)) {
    lapply(Filter(is.recursive, unclass(x)), visit_value, dependencies)
  } else if (is.environment(x)) {
    if (!is.object(x) && !identical(x, topenv(x))) {
      lapply(names(x), visit_name, x, "any", dependencies)
    }
  } else if (is_user_code(x)) {
    free <- find_free_names(get_function_code(x))
    lapply(
      get_function_names(free),
      visit_name,
      environment(x),
      "function",
      dependencies
    )
    variables <- c(get_variable_names(free), free$assigned)
    lapply(variables, visit_name, environment(x), "any", dependencies)
  }
}

# Whether `x` is a function or formula whose environment is not a namespace.
is_user_code <- function(x) {
  enclosing_env <- if (!is.null(x)) environment(x)
  is.environment(enclosing_env) && !isNamespace(enclosing_env)
}

visit_name <- function(name, env, mode, dependencies) {
  binding <- find_binding(name, env, mode)
  dependencies$packages <- union(dependencies$packages, binding$package)
  key <- paste(rlang::obj_address(binding$enclosing_env), name)
  if (!is.null(binding$enclosing_env) && is.null(dependencies[[key]])) {
    dependencies[[key]] <- TRUE
    if (
      any(vapply(rlang::search_envs(), identical, NA, binding$enclosing_env))
    ) {
      dependencies$globals[name] <- list(binding$value)
    }
    visit_value(binding$value, dependencies)
  }
}
