#' Refit a rule
#'
#' Fits a new rule with the settings of an existing one: its formula, learner,
#' sampler, bags, positive class, role columns and prevalence. A rule from
#' [learner_select()] is refitted with the learner that was selected.
#'
#' A rule keeps neither its training rows nor the fitting function of a model
#' written in R. So `data` is required, and so is `learner` for such a model.
#'
#' @param object A rule from [fit_balanced()].
#' @param formula A formula, in which `.` stands for the same side of the rule's
#'   formula, as in `. ~ . - age`.
#' @param data A data frame of training rows.
#' @param ... Named arguments of [fit_balanced()], which replace the rule's.
#' @return A rule.
#' @examples
#' rare <- generate_gaussians(500, share = 0.1)
#' rule <- fit_balanced(y ~ ., rare, "logit")
#' coef(update(rule, . ~ . - x2, rare))
#' @importFrom stats update
#' @export
update.rosebud_rule <- function(object, formula = . ~ ., data, ...) {
  rule <- check_rule(object, allow_multiclass = TRUE)
  if (missing(data)) {
    abort_input("{.arg data} is required: a rule keeps no training rows.")
  }
  check_formula(formula)
  changes <- list(...)
  allowed <- setdiff(names(formals(fit_balanced)), c("formula", "data"))
  if (!all(rlang::names2(changes) %in% allowed)) {
    abort_input("Each of {.arg ...} must be named as one of {.arg {allowed}}.")
  }
  arguments <- get_fit_arguments(rule, changes$learner)
  if (!identical(formula[[2]], quote(.))) {
    arguments$positive <- NULL
  }
  arguments[names(changes)] <- changes
  formula <- update_rule_formula(rule$blueprint, formula)
  rlang::inject(fit_balanced(formula, data, !!!arguments))
}

# The arguments that fitted `rule`. `new_learner` is NULL, or replaces its own.
get_fit_arguments <- function(rule, new_learner) {
  settings <- rule$settings %||%
    abort_input(
      "The rule was saved without its settings. Call {.fn fit_balanced}."
    )
  class_rule <- get_class_rules(rule)[[1]]
  if (is.null(new_learner) && !is_builtin(class_rule$learner)) {
    abort_input(
      "{.arg learner} is required: a rule does not keep an R model's
       {.arg fit}."
    )
  }
  classes <- rule$blueprint$classes$values
  is_counted <- is_events_response(rule$blueprint$response[[2]])
  c(
    settings,
    as.list(rule$blueprint$roles),
    list(
      learner = class_rule$learner,
      positive = if (length(classes) == 2 && !is_counted) classes[[2]]
    )
  )
}

update_rule_formula <- function(blueprint, formula) {
  replace_dot <- function(code, value) {
    do.call(substitute, list(code, list(. = value)))
  }
  predictors <- build_term_sum(names(blueprint$schema))
  old_terms <- if (has_terms(blueprint)) {
    replace_dot(blueprint$formula[[3]], call("(", predictors))
  } else {
    predictors
  }
  is_unchanged <- identical(formula[[3]], quote(.))
  old_response <- (blueprint$response %||% blueprint$formula)[[2]]
  # The rule's constants and functions come before those of the new formula.
  sources <- list(blueprint$formula, blueprint$response)
  env <- new.env(parent = environment(formula))
  for (source in Filter(Negate(is.null), sources)) {
    for (name in intersect(all.names(source), list_frozen_names(source))) {
      env[[name]] <- get(name, environment(source))
    }
  }
  rlang::new_formula(
    replace_dot(formula[[2]], old_response),
    if (is_unchanged) {
      old_terms
    } else {
      replace_dot(formula[[3]], call("(", old_terms))
    },
    env
  )
}

# The names that a formula's environments define, below the top level.
list_frozen_names <- function(formula) {
  env <- environment(formula)
  frames <- rlang::env_parents(new.env(parent = env), topenv(env))
  unlist(lapply(utils::head(frames, -1), names))
}

#' @importFrom stats fitted
#' @export
fitted.rosebud_rule <- function(object, ...) {
  abort_input(c(
    "A rule keeps no training rows, so it has no fitted values.",
    i = "Call {.code predict(rule, data)}, or {.fn assess} for out-of-fold
         risks."
  ))
}
