# Reduces the environments that a rule captures to the code and constants that
# prediction requires.

freeze_rule <- function(rule) {
  freeze_state <- new.env()
  if (!is_builtin(rule$learner)) {
    formula <- rule$blueprint$formula
    freeze_state$classes <- collect_nested_classes(rule$models)
    column_names <- c(names(rule$blueprint$schema), get_response_name(formula))
    rule$models <- freeze_model(rule$models, column_names, environment(formula))
  }
  rule$learner <- freeze(remove_fit_functions(rule$learner), freeze_state)
  rule$sampler <- freeze(rule$sampler)
  rule
}

# A formula or closure created in the user's `fit` function captures that call's
# frame and all its parents, so it is frozen. One created by a package is left
# unchanged. `formula_env` is the environment of the rule's formula.
freeze_model <- function(object, column_names, formula_env) {
  if (inherits(object, "formula") || rlang::is_closure(object)) {
    env <- environment(object) %||% formula_env
    is_rule_formula <- !is.function(object) && identical(env, formula_env)
    is_user_defined <- !is_rule_formula &&
      identical(topenv(env), topenv(formula_env))
    return(
      if (is_user_defined) freeze(object, bound = column_names) else object
    )
  }
  if (typeof(object) != "list" || isS4(object)) {
    return(object)
  }
  if (!is.null(attr(object, "terms"))) {
    attr(object, "terms") <- freeze_model(
      attr(object, "terms"),
      column_names,
      formula_env
    )
  }
  map_recursive_elements(object, function(element) {
    freeze_model(element, column_names, formula_env)
  })
}
