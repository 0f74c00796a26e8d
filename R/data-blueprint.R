# A blueprint holds all that is needed to encode new rows as the training rows
# were encoded. It is saved in rules.
blueprint_types <- c(
  formula = "formula", # as a learner gets it
  schema = "list", # by predictor: see R/data-schema.R
  classes = "list", # their `values`, `counts` and `priors`, and any `rest`
  roles = "character?", # the columns of the group, time and weights
  response = "formula?", # one-sided, if the response is computed
  has_counts = "flag?", # whether the weights count cases
  decisions = "character?", # how the predictors were read: see R/data-infer.R
  # For a formula with transformations or interactions:
  terms = "terms?", # if a built-in learner is to apply them
  derived = "list?", # by variable: see R/data-term-inputs.R
  code_columns = "character?" # numbers that a term uses as labels
)

new_blueprint <- function(...) {
  new_object(list(...), "rosebud_blueprint", blueprint_types)
}

update_blueprint <- function(blueprint, ...) {
  update_object(blueprint, list(...), blueprint_types)
}

# Whether the formula does more than list columns.
has_terms <- function(blueprint) {
  !is.null(blueprint$derived)
}

# The blueprint with the classes' counts of cases and their priors in `dataset`.
# `subject` starts the error for a class of no weight.
recount_classes <- function(blueprint, dataset, subject = "The weights are") {
  cases <- update_dataset(dataset, weights = dataset$counts)
  blueprint$classes$counts <- round(call_core(core_sum_class_weights(cases)))
  if (min(blueprint$classes$counts) == 0) {
    abort_input("{subject} 0 in every row of a class.")
  }
  blueprint$classes$priors <- compute_class_priors(dataset)
  blueprint
}
