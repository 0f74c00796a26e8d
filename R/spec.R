# A spec is a sampler, learner or estimator (its `role`): a `kind`, then the
# parameters that the function <role>_<kind>() has checked.
new_spec <- function(role, kind, ...) {
  parameters <- list(...)
  is_valid <- rlang::is_string(kind, names(registry$traits[[role]])) &&
    rlang::is_named2(parameters)
  if (!is_valid) {
    abort_argument(kind, "kind", paste("a kind of", role))
  }
  class <- paste0("rosebud_", c(paste0(kind, "_", role), role, "spec"))
  structure(c(list(kind = kind), parameters), class = class)
}

get_constructor <- function(role, kind) {
  get(paste0(role, "_", kind), topenv())
}

as_spec <- function(x, role) {
  if (inherits(x, paste0("rosebud_", role))) {
    # A user can edit the list, and the core does not validate parameters.
    if (x$kind %in% get_spec_kinds(role)) {
      return(update_spec(x, role))
    }
    return(rlang::exec(new_spec, role, !!!unclass(x)))
  }
  if (rlang::is_string(x, get_spec_kinds(role))) {
    return(get_constructor(role, x)())
  }
  if (is.function(x)) {
    abort_bare_function(x, role)
  }
  import <- switch(role, learner = import_learner, estimator = import_estimator)
  spec <- if (!is.null(import)) import(x)
  spec %||% abort_not_spec(x, role)
}

# Converts another package's object, or returns NULL. See R/interop-*.R.
import_learner <- function(x) {
  UseMethod("import_learner")
}

#' @export
import_learner.default <- function(x) {
  NULL
}

import_estimator <- function(x) {
  UseMethod("import_estimator")
}

#' @export
import_estimator.default <- function(x) {
  NULL
}

abort_not_spec <- function(x, role) {
  kinds <- get_spec_kinds(role)
  example <- paste0(role, "_", kinds[[2]], "()")
  expected <- paste0(
    "made by a function such as ",
    example,
    if (role == "learner") " or learner()",
    ", or one of ",
    toString(dQuote(kinds, FALSE))
  )
  abort_argument(x, role, expected)
}

abort_bare_function <- function(fun, role) {
  is_constructor <- function(kind) identical(fun, get_constructor(role, kind))
  kind <- Find(is_constructor, get_spec_kinds(role))
  abort_input(c(
    "{.arg {role}} cannot be a bare function.",
    i = if (!is.null(kind)) {
      "Call it: {.fn {paste0(role, '_', kind)}}."
    } else if (role == "learner") {
      "To use an R model, give {.fn learner} a function that fits it and one
       that predicts from it."
    }
  ))
}

# Calls the spec's constructor again, so that it checks the changes in `...`.
update_spec <- function(spec, role, ...) {
  parameters <- get_spec_parameters(spec)
  changes <- list(...)
  unknown <- setdiff(names(changes), names(parameters))
  if (length(unknown) > 0) {
    abort_input("The {.val {spec$kind}} {role} has no {.arg {unknown}}.")
  }
  parameters[names(changes)] <- changes
  do.call(get_constructor(role, spec$kind), parameters)
}

get_spec_parameters <- function(spec) {
  unclass(spec)[-1]
}

# Converts one or several specs to a list, named by their unique labels.
as_specs <- function(x, role) {
  is_collection <- is.character(x) || (is.list(x) && !is.object(x))
  inputs <- if (is_collection && length(x) > 0) x else list(x)
  specs <- lapply(inputs, as_spec, role)
  labels <- rlang::names2(specs)
  is_unnamed <- labels == ""
  labels[is_unnamed] <- vapply(specs[is_unnamed], get_default_label, "")
  for (indices in split(which(is_unnamed), labels[is_unnamed])) {
    labels[indices] <- format_variant_labels(specs[indices], role)
  }
  user_labels <- labels[!is_unnamed]
  if (anyDuplicated(user_labels) > 0) {
    abort_input(
      "The names in {.arg {role}} must differ, but
       {.val {user_labels[[anyDuplicated(user_labels)]]}} is repeated."
    )
  }
  # The user's labels go first, so that only generated ones get a suffix.
  indices <- order(is_unnamed)
  labels[indices] <- make.unique(labels[indices], sep = "_")
  rlang::set_names(specs, labels)
}

get_default_label <- function(spec) {
  spec$label %||% spec$kind
}

# Labels specs of one kind by the parameters that differ: "cart(leaves = 4)".
format_variant_labels <- function(specs, role) {
  parameter_sets <- lapply(specs, function(spec) {
    if (spec$kind %in% get_spec_kinds(role)) {
      get_spec_parameters(spec)
    } else {
      spec$settings
    }
  })
  differing_names <- Filter(
    function(name) {
      values <- lapply(parameter_sets, function(parameters) {
        format_setting(parameters[[name]])
      })
      length(unique(values)) > 1 && !is_implied_parameter(name, specs, role)
    },
    unique(unlist(lapply(parameter_sets, names)))
  )
  label <- get_default_label(specs[[1]])
  vapply(parameter_sets, FUN.VALUE = "", function(parameters) {
    parameters <- parameters[intersect(differing_names, names(parameters))]
    values <- vapply(parameters, format_setting, "")
    if (length(values) == 0) {
      return(label)
    }
    paste0(label, "(", toString(paste(names(values), "=", values)), ")")
  })
}

# Whether, in every spec, the parameter `name` has the default value that the
# other parameters imply.
is_implied_parameter <- function(name, specs, role) {
  all(vapply(specs, FUN.VALUE = NA, function(spec) {
    other_parameters <- unclass(spec)[setdiff(names(spec), c("kind", name))]
    default_spec <- if (spec$kind %in% get_spec_kinds(role)) {
      tryCatch(
        do.call(get_constructor(role, spec$kind), other_parameters),
        error = function(error) NULL
      )
    }
    identical(default_spec, spec)
  }))
}

# Labels a spec inside another by its parameters that are not the defaults.
format_nested_spec <- function(spec) {
  role <- get_role(spec)
  default_spec <- tryCatch(
    as_spec(spec$kind, role),
    error = function(error) spec
  )
  format_variant_labels(list(spec, default_spec), role)[[1]]
}

format_setting <- function(value) {
  if (is.function(value)) {
    "<function>"
  } else if (inherits(value, "rosebud_spec")) {
    format_nested_spec(value)
  } else if (inherits(value, "difftime")) {
    format(value)
  } else if (rlang::is_bare_list(value)) {
    paste0("list(", toString(vapply(value, format_setting, "")), ")")
  } else {
    describe_value(value)
  }
}

#' @export
format.rosebud_spec <- function(x, ...) {
  role <- get_role(x)
  if (!x$kind %in% get_spec_kinds(role)) {
    return(paste0("<", role, ": ", get_default_label(x), ">"))
  }
  values <- vapply(get_spec_parameters(x), format_setting, "")
  arguments <- paste(names(values), values, sep = " = ", collapse = ", ")
  paste0(role, "_", x$kind, "(", arguments, ")")
}

#' @export
print.rosebud_spec <- function(x, ...) {
  writeLines(strwrap(format(x), exdent = 2))
  invisible(x)
}
