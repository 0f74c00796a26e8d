# Returns describe_model() of the model at `bag_index`, with these extra fields:
#   influence  for an ensemble, the influence of each column
#   is_card    whether the terms are a scorecard's integer points
#   inclusive  whether a split means `x <= t`, which C4.5 stores as `x < u`,
#              where u is the next double after t
describe_bag <- function(rule, bag_index, trees = 1) {
  description <- describe_model(
    rule$models[[bag_index]],
    rule$blueprint$schema,
    trees
  )
  # Coefficients are reported for the offset as the formula gives it.
  if (!is.null(description$estimate)) {
    description$estimate[[1]] <- description$estimate[[1]] -
      get_offset_center(rule$blueprint)
  }
  annotations <- list(
    influence = rule$population$influences[[bag_index]],
    is_card = is_scorecard(rule$learner),
    inclusive = identical(rule$learner$kind, "c45")
  )
  c(description, annotations)
}

# Returns the record fields of the first built-in model, after the core has
# validated them, with the `schema` of its columns and any `terms` that have
# coefficients.
get_model_fields <- function(rule) {
  description <- describe_bag(rule, 1)
  terms <- if (!is.null(description$estimate)) {
    tabulate_linear_terms(description, description$schema)
  }
  fields <- get_record_fields(rule)
  if (!is.null(fields$profile_values)) {
    fields$profile_values <- fields$profile_values -
      (fields$profile_terms == 1) * get_offset_center(rule$blueprint)
  }
  c(fields, list(terms = terms, schema = description$schema))
}

get_record_fields <- function(rule) {
  get_record(rule$models[[1]])$fields
}
