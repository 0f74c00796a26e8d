# parsnip models and tidymodels workflows as learners.

#' @export
import_learner.model_spec <- function(x) {
  require_package("parsnip", "to use a parsnip model")
  check_finalized_classifier(x, x, "parsnip model")
  parsnip_spec <- freeze_parsnip_args(x)
  fit <- function(formula, data, weights) {
    weights <- if (!is.null(weights)) parsnip::importance_weights(weights)
    with_one_hot(parsnip::fit(
      parsnip_spec,
      formula,
      data,
      case_weights = weights
    ))
  }
  new_tidymodels_learner(
    parsnip_spec,
    parsnip_spec,
    fit,
    parsnip::case_weights_allowed(parsnip_spec)
  )
}

#' @export
import_learner.workflow <- function(x) {
  require_package("workflows", "to use a workflow")
  workflow <- x
  spec <- call_user(
    workflows::extract_spec_parsnip(workflow),
    "Finding the model of the workflow in `learner`"
  )
  check_finalized_classifier(workflow, spec, "workflow")
  workflow[[c("fit", "actions", "model", "spec")]] <- freeze_parsnip_args(spec)
  workflow$pre <- freeze(workflow$pre)
  fit <- function(formula, data, weights) {
    fit_workflow(workflow, formula, data, weights)
  }
  # A workflow without case weights is fitted to a weighted resample instead.
  supports_weights <- !is.null(workflow$pre$actions$case_weights)
  new_tidymodels_learner(workflow, spec, fit, supports_weights)
}

fit_workflow <- function(workflow, formula, data, weights) {
  response <- get_response_name(formula)
  positive <- levels(data[[response]])[[2]]
  if (!is.null(workflow$pre$actions$case_weights)) {
    workflow <- workflows::remove_case_weights(workflow)
  }
  if (length(workflow$pre$actions) == 0) {
    workflow <- workflows::add_formula(workflow, formula)
  } else {
    check_columns_only(formula, data, "A workflow with a preprocessor")
  }
  if (!is.null(weights)) {
    weight_name <- make_unique_name(".weight", names(data))
    data[[weight_name]] <- parsnip::importance_weights(weights)
    workflow <- workflows::add_case_weights(workflow, !!weight_name)
  }
  recipe_action <- workflow$pre$actions$recipe
  if (!is.null(recipe_action)) {
    data <- as_recipe_expects(data, workflow)
    if (is.factor(data[[response]])) {
      data[[response]] <- droplevels(data[[response]])
    }
    workflow <- workflows::update_recipe(
      workflow,
      rebuild_recipe(recipe_action$recipe, data, response),
      blueprint = recipe_action$blueprint
    )
  }
  fitted <- generics::fit(workflow, data)
  outcomes <- workflows::extract_mold(fitted)$outcomes
  check_workflow_outcome(names(outcomes), response)
  if (!positive %in% outcomes[[1]]) {
    abort_input(
      "The workflow changes the labels of {.var {response}}, so that none is the
       positive class, {.val {positive}}."
    )
  }
  structure(fitted, positive = positive)
}

check_workflow_outcome <- function(outcome, response) {
  if (!identical(outcome, response)) {
    abort_input(
      "The workflow predicts {.val {outcome}}, but the response of
       {.arg formula} is {.val {response}}."
    )
  }
}

# A recipe requires the columns and levels of its template. Returns a recipe
# with the same roles and steps, whose template is `data`.
rebuild_recipe <- function(recipe, data, response) {
  info <- recipe$var_info
  check_workflow_outcome(info$variable[info$role %in% "outcome"], response)
  missing_columns <- setdiff(
    info$variable[info$role %in% "predictor"],
    names(data)
  )
  if (length(missing_columns) > 0) {
    abort_input(c(
      "{.arg formula} must include the recipe's
       {cli::qty(missing_columns)}predictor{?s} {.var {missing_columns}}.",
      i = "Add {cli::qty(missing_columns)}{?it/them} to {.arg formula}, or
           assign {?it/them} another role in the recipe."
    ))
  }
  info <- info[info$variable %in% names(data), ]
  weight_names <- find_case_weights_column(data)
  is_first_role <- !duplicated(info$variable)
  rebuilt <- recipes::recipe(
    vctrs::vec_ptype(data),
    vars = c(info$variable[is_first_role], weight_names),
    roles = c(
      info$role[is_first_role],
      rep("case_weights", length(weight_names))
    )
  )
  for (i in which(!is_first_role)) {
    rebuilt <- recipes::add_role(
      rebuilt,
      !!info$variable[[i]],
      new_role = info$role[[i]]
    )
  }
  rebuilt$steps <- recipe$steps
  rebuilt$strings_as_factors <- recipe$strings_as_factors
  rebuilt
}

# Converts each factor in `data` to the type and level order of the recipe's
# template. A label that the template lacks, such as "not rare", is retained.
as_recipe_expects <- function(data, workflow) {
  template <- workflow$pre$actions$recipe$recipe$template
  for (name in intersect(names(Filter(is.factor, data)), names(template))) {
    prototype <- template[[name]]
    labels <- levels(data[[name]])
    if (is.factor(prototype)) {
      levels <- union(levels(prototype), labels)
      data[[name]] <- factor(
        data[[name]],
        levels,
        ordered = is.ordered(prototype)
      )
    } else {
      values <- suppressWarnings(as.vector(labels, typeof(prototype)))
      data[[name]] <- if (anyNA(values)) data[[name]] else values[data[[name]]]
    }
  }
  data
}

# `model` is the parsnip `spec` itself, or the workflow that contains it.
new_tidymodels_learner <- function(model, spec, fit, supports_weights) {
  wrapped <- new_framework_learner(fit, predict_tidymodels, supports_weights)
  wrapped$label <- class(spec)[[1]]
  wrapped$packages <- union("parsnip", generics::required_pkgs(model))
  if (inherits(model, "workflow")) {
    wrapped$packages <- union(wrapped$packages, "workflows")
  }
  arg_values <- lapply(c(spec$args, spec$eng_args), evaluate_parsnip_arg)
  wrapped$settings <- c(
    engine = spec$engine,
    Filter(Negate(is.null), arg_values)
  )
  wrapped
}

predict_tidymodels <- function(model, newdata) {
  if (!inherits(model, "workflow")) {
    return(with_one_hot(stats::predict(model, newdata, type = "prob"))[[2]])
  }
  newdata <- as_recipe_expects(newdata, model)
  risks <- stats::predict(model, newdata, type = "prob")
  risks[[paste0(".pred_", attr(model, "positive"))]]
}

# parsnip passes the name "contr_one_hot" to model.matrix(), which resolves it
# only on the search path. Attaches that function while `code` is evaluated.
with_one_hot <- function(code) {
  if (!exists("contr_one_hot", globalenv())) {
    namespace <- environment(get("contr_one_hot", asNamespace("parsnip")))
    attachNamespace(namespace, include.only = "contr_one_hot")
    on.exit(detach(
      paste0("package:", environmentName(namespace)),
      character.only = TRUE
    ))
  }
  code
}

check_finalized_classifier <- function(model, spec, model_type) {
  if (!identical(spec$mode, "classification")) {
    abort_input(
      "The {model_type} in {.arg learner} must have the mode
       {.val classification}, not {.val {spec$mode}}."
    )
  }
  check_no_placeholders(model_type, "tune", generics::tune_args(model)$name)
}

# The arguments are quosures. Captures the variables that they refer to, which
# would otherwise be missing in a worker or a reloaded rule.
freeze_parsnip_args <- function(parsnip_spec) {
  parsnip_spec[c("args", "eng_args")] <- freeze(parsnip_spec[c(
    "args",
    "eng_args"
  )])
  parsnip_spec
}

# Returns the value of `argument` for a learner's label, or its source text if
# it can only be evaluated during the fit.
evaluate_parsnip_arg <- function(argument) {
  tryCatch(rlang::eval_tidy(argument), error = function(error) {
    rlang::as_label(argument)
  })
}
