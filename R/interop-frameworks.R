# Code shared by the parsnip and mlr3 adapters.

# Registers with each framework when its namespace loads, or immediately if it
# is already loaded. Never loads a framework.
register_frameworks <- function() {
  hooks <- list(
    parsnip = register_engines,
    mlr3 = register_mlr3_learner,
    mlr3pipelines = register_mlr3_pipeop
  )
  for (package in names(hooks)) {
    setHook(packageEvent(package, "onLoad"), hooks[[package]])
    if (isNamespaceLoaded(package)) {
      hooks[[package]]()
    }
  }
}

# Returns the spec `x`, or the spec of kind `x`, with `settings` applied.
configure_spec <- function(x, role, settings) {
  spec <- as_spec(x, role)
  if (length(settings) == 0) {
    return(spec)
  }
  updated <- rlang::inject(update_spec(spec, role, !!!settings))
  # For a kind name, call the constructor again, so that defaults that depend on
  # `settings` are recomputed.
  if (is.character(x)) do.call(get_constructor(role, x), settings) else updated
}

# Returns `risks` as a matrix with one column for each of `levels`. A level that
# is not a class of `rule` gets 0.
risks_by_level <- function(risks, rule, levels) {
  classes <- check_rule(rule, allow_multiclass = TRUE)$blueprint$classes
  risks <- risks_by_class(risks)
  level_risks <-
    matrix(0, nrow(risks), length(levels), dimnames = list(NULL, levels))
  level_risks[, match(as.character(classes$values), levels)] <- risks
  level_risks
}

# Wraps a framework's model as a learner. `fit` is called with `formula`, `data`
# and `weights`, which is NULL if all weights are equal.
new_framework_learner <- function(fit, predict, supports_weights) {
  fit_weighted <- function(formula, data, weights) {
    fit(formula, data, if (any(weights != weights[[1]])) weights)
  }
  fit_unweighted <- function(formula, data) fit(formula, data, NULL)
  learner(if (supports_weights) fit_weighted else fit_unweighted, predict)
}

# Rejects a `formula` with transformations or interactions, for a model that
# receives only columns. `model_type` is the subject of the error message.
check_columns_only <- function(formula, data, model_type) {
  if (!read_formula(formula, data)$plain) {
    abort_input(
      "{model_type} defines its own terms, so {.arg formula} must list only
       column names, not {.code {deparse1(formula[[3]])}}."
    )
  }
}

# Rejects a model whose `untuned_args` hold a call to `placeholder`, such as
# tune(), instead of a value.
check_no_placeholders <- function(model_type, placeholder, untuned_args) {
  if (length(untuned_args) > 0) {
    abort_input(c(
      "The {model_type} in {.arg learner} must have a value for
       {.arg {untuned_args}}, not a {.fn {placeholder}} placeholder.",
      i = "Set each value, or pass several models to {.fn learner_select}."
    ))
  }
}
