# Returns the names that `code` takes from its enclosing environment:
#   functions  called functions. As in R, a variable does not mask a function
#   values     variables that are read other than by field
#   fields     fields read as `name$field`, each named by its variable
#   strings    string constants, which may name functions
#   numbers    numeric constants
#   assigned   variables assigned with `<<-`
#   look_ups   called functions that resolve further names at run time
find_free_names <- function(code) {
  collected <- new.env()
  walker <- codetools::makeUsageCollector(
    rlang::new_function(NULL, NULL, baseenv()),
    collected = collected,
    enterGlobal = record_free_name,
    enterLocal = record_local_name,
    # A variable is local only after its assignment: `k <- 2 * k` reads a free
    # `k`.
    startCollectLocals = function(arguments, locals, walker) {
      rm(list = setdiff(locals, arguments), envir = walker$env)
    },
    # codetools reports a use of an enclosing function's `...` through `signal`.
    signal = function(message, walker) {
      if (!walker$isLocal("...", walker)) record_name(walker, "values", "...")
    }
  )
  default_walker <- walker
  walker$handler <- function(name, walker) {
    switch(
      name,
      "if" = walk_branches,
      "+" = ,
      "-" = walk_sum,
      "$" = ,
      "[[" = walk_field,
      "for" = function(code, walker) {
        default_walker$handler("for", walker)(code, enter_scope(walker))
      },
      if (!name %in% quoting_functions) default_walker$handler(name, walker)
    )
  }
  # A loop body or a call argument may never be evaluated, so assignments in it
  # get their own scope.
  walker$call <- function(code, walker) {
    if (has_dynamic_target(code, walker)) {
      record_name(walker, "look_ups", rlang::call_name(code))
    }
    default_walker$call(code, enter_scope(walker))
  }
  walker$leaf <- function(leaf, walker) {
    if (rlang::is_string(leaf)) {
      record_name(walker, "strings", leaf)
    }
    if (rlang::is_bare_numeric(leaf)) {
      record_name(walker, "numbers", leaf)
    }
    default_walker$leaf(leaf, walker)
  }
  codetools::walkCode(code, enter_scope(walker))
  as.list(collected)
}

# codetools skips the arguments of these functions, but a formula or eval()
# needs the names in them.
quoting_functions <- c("~", "quote", "bquote", "substitute", "expression")

enter_scope <- function(walker) {
  walker$env <- new.env(parent = walker$env)
  walker
}

record_name <- function(walker, kind, name) {
  walker$collected[[kind]] <- union(walker$collected[[kind]], name)
}

record_free_name <- function(type, name, code, walker) {
  kinds <- c("function" = "functions", variable = "values", "<<-" = "assigned")
  record_name(walker, kinds[[type]], name)
  if (name %in% c("::", ":::")) {
    name <- as.character(code[[3]])
  }
  if (name %in% dynamic_lookup_functions) {
    record_name(walker, "look_ups", name)
  }
}

dynamic_lookup_functions <- c(
  c("get", "get0", "mget", "dynGet", "exists", "env_get", "sym", "syms"),
  c("parse", "str2lang", "str2expression", "parse_expr", "glue", "str_glue"),
  c("as.formula", "reformulate", "UseMethod")
)

# Whether `code` is a call, such as do.call() or eval(), whose target cannot be
# determined statically.
has_dynamic_target <- function(code, walker) {
  is_indirect_call <- rlang::is_call(code, c("do.call", "match.fun", "exec"))
  is_eval_call <- rlang::is_call(code, c("eval", "eval_tidy"))
  if (length(code) < 2 || !(is_indirect_call || is_eval_call)) {
    return(FALSE)
  }
  if (is.name(code[[2]])) {
    return(is_eval_call || walker$isLocal(as.character(code[[2]]), walker))
  }
  if (is.character(code[[2]])) {
    return(code[[2]] %in% dynamic_lookup_functions)
  }
  !rlang::is_call(code[[2]], c("function", "::", quoting_functions))
}

record_local_name <- function(type, name, code, walker) {
  if (type == "function") {
    record_name(walker, "functions", name)
  } else if (type %in% c("<-", "for") && !is.call(code[[2]])) {
    if (
      !name %in% all.names(code[[3]]) ||
        !name %in% find_free_variables(code[[3]])
    ) {
      walker$env[[name]] <- TRUE
    }
  }
}

# After an `if`, a variable is local only if both branches assign it.
walk_branches <- function(code, walker) {
  codetools::walkCode(code[[2]], walker)
  locals <- lapply(as.list(code)[-(1:2)], function(branch) {
    branch_walker <- enter_scope(walker)
    codetools::walkCode(branch, branch_walker)
    names(branch_walker$env)
  })
  for (name in if (length(locals) == 2) Reduce(intersect, locals)) {
    walker$env[[name]] <- TRUE
  }
}

# Iterative, because a formula can have more terms than R's recursion limit.
walk_sum <- function(code, walker) {
  while (rlang::is_call(code, c("+", "-"))) {
    lapply(as.list(code)[-(1:2)], codetools::walkCode, walker)
    code <- code[[2]]
  }
  codetools::walkCode(code, walker)
}

walk_field <- function(code, walker) {
  is_named <- rlang::is_call(code, "$") ||
    (length(code) == 3 && rlang::is_string(code[[3]]))
  if (!is_named) {
    walker$call(code, walker)
  } else if (!is.name(code[[2]])) {
    codetools::walkCode(code[[2]], walker)
  } else if (!walker$isLocal(as.character(code[[2]]), walker)) {
    field <- rlang::set_names(as.character(code[[3]]), as.character(code[[2]]))
    walker$collected$fields <- c(walker$collected$fields, field)
  }
}

# Like all.vars(), but omits field names (the `k` of `settings$k`) and function
# parameters.
find_free_variables <- function(code) {
  names <- all.vars(code)
  if (!any(c("$", "@", "::", ":::", "function") %in% all.names(code))) {
    return(names)
  }
  intersect(names, get_variable_names(find_free_names(code)))
}

get_variable_names <- function(free) {
  union(free$values, names(free$fields))
}

# The names in `free` that may refer to user functions: called names and
# strings, without R's operators and keywords.
get_function_names <- function(free) {
  syntax <- grep("^[^%.[:alpha:]]", free$functions, value = TRUE)
  keywords <- c("if", "for", "while", "repeat", "break", "next")
  names <- setdiff(c(free$functions, free$strings), c(syntax, keywords, ""))
  max_name_bytes <- 255
  names[nchar(names, "bytes") <= max_name_bytes]
}

# Resolves `name` in `env`. Returns the attached `package` that exports it, or
# else its `value` and the `enclosing_env` that binds it. Returns NULL if it has
# no value or is bound in a namespace.
find_binding <- function(name, env, mode = "any") {
  while (!exists(name, env, mode = mode, inherits = FALSE)) {
    if (identical(env, emptyenv()) || isNamespace(env)) {
      return(NULL)
    }
    env <- parent.env(env)
  }
  package <- sub("^package:", "", environmentName(env))
  attached <- identical(env, baseenv()) || package != environmentName(env)
  if (attached && name %in% getNamespaceExports(package)) {
    list(package = package)
  } else if (!isNamespace(env)) {
    lookup <- if (name == "...") quote(list(...)) else as.name(name)
    # A missing argument is bound, but has no value.
    tryCatch(
      list(value = eval(lookup, env), enclosing_env = env),
      error = function(error) NULL
    )
  }
}

get_function_code <- function(x) {
  if (is.function(x)) {
    call("function", formals(x), body(x))
  } else {
    strip_attributes(x)
  }
}
