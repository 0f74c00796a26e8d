# A model is a fitted learner. It is saved in rules, and has one of the classes:
#   core     a record of src/core/learn/model.h, which the core validates
#   derived  a core `model` of the columns that a formula's terms give, with the
#            `transform` and `schema` of R/data-terms.R
#   custom   a user's R model: see R/model-r.R
model_types <- list(
  core = c(family = "string", fields = "list"),
  derived = c(transform = "list", schema = "list", model = "rosebud_model"),
  custom = c(
    fitted = "any",
    categories = "list?",
    stand_ins = "list?",
    packages = "character?"
  )
)

new_model <- function(kind, fields) {
  class <- c(paste0("rosebud_", kind, "_model"), "rosebud_model")
  new_object(fields, class, model_types[[kind]])
}

# The model of a core record, fitted through `derivation` unless that is NULL.
wrap_record <- function(record, derivation = NULL) {
  model <- new_model("core", record)
  if (is.null(derivation)) {
    return(model)
  }
  new_model("derived", c(derivation, list(model = model)))
}

# Returns the `model`, and any `folds` on which the learner tuned itself.
# `sampler` is for a learner that draws its own samples.
fit_model <- function(learner, dataset, blueprint, sampler, key, ...) {
  UseMethod("fit_model")
}

#' @export
fit_model.rosebud_learner <- function(
  learner,
  dataset,
  blueprint,
  sampler,
  key,
  ...
) {
  derived <- if (has_terms(blueprint)) {
    fit_derivation(dataset, blueprint, has_coefficients(learner))
  }
  dataset <- derived$dataset %||% dataset
  if (!get_traits(learner)$samples_itself) {
    sampler <- sampler_none()
  }
  key <- derive_key(key, "samples")
  fit <- call_core(core_fit_model(
    dataset,
    as_core_learner(learner, dataset),
    as_core_sampler(sampler, dataset, key),
    # The key of a job's first split and bag.
    c(key, 0, 0),
    new_control(is_serial = has_r_code(sampler))
  ))
  list(model = wrap_record(fit$record, derived$derivation), folds = fit$folds)
}

# A built-in learner's log-odds without offsets, or an R learner's own scores.
score_model <- function(model, dataset, blueprint, learner) {
  if (dataset$row_count == 0) {
    return(numeric())
  }
  UseMethod("score_model")
}

#' @export
score_model.rosebud_core_model <- function(model, dataset, blueprint, learner) {
  score_core_model(model, dataset)
}

#' @export
score_model.rosebud_derived_model <- function(
  model,
  dataset,
  blueprint,
  learner
) {
  score_core_model(model$model, apply_derivation(model, dataset, blueprint))
}

score_core_model <- function(model, dataset) {
  call_core(core_score_model(model, dataset, new_control()))
}

# A built-in learner's core `model`, the `dataset` that this scores, and the
# predictors that are the `sources` of each of its columns.
unwrap_model <- function(model, dataset, blueprint) {
  UseMethod("unwrap_model")
}

#' @export
unwrap_model.rosebud_core_model <- function(model, dataset, blueprint) {
  list(model = model, dataset = dataset, sources = names(blueprint$schema))
}

#' @export
unwrap_model.rosebud_derived_model <- function(model, dataset, blueprint) {
  dataset <- apply_derivation(model, dataset, blueprint)
  list(model = model$model, dataset = dataset, sources = dataset$sources)
}

# The record and the schema of its columns, of either kind of built-in model.
get_record <- function(model) {
  model[["model"]] %||% model
}

get_model_schema <- function(model, blueprint) {
  model[["schema"]] %||% blueprint$schema
}

# A scorecard's model with `points` added to every total.
shift_scorecard <- function(model, points) {
  record <- call_core(core_shift_scorecard(get_record(model), points))
  derivation <- .subset(model, c("transform", "schema"))
  wrap_record(record, if (!is.null(derivation$transform)) derivation)
}
