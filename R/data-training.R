# From an input (R/data-input.R) to training data: list(blueprint, dataset).

# Training data for a sampler. The formula's terms are not prepared.
read_sampling_data <- function(formula, data, positive, weights = NULL) {
  input <- read_input(formula, data, positive, weights = weights)
  training <- encode_training_data(
    input$formula,
    input$data,
    input$positive,
    allow_multiclass = TRUE
  )
  orient_classes(add_roles(training, input), input)
}

# Training data for learners. `needs` is their get_data_needs().
read_training_data <- function(input, needs) {
  input <- unstack_events(infer_predictors(input, needs))
  training <- prepare_training_data(
    input$formula,
    exclude_from_dot(input$formula, input$data, input$excluded_columns)$data,
    input$positive,
    needs,
    allow_multiclass = TRUE
  )
  training <- add_roles(training, input)
  notes <- screen_predictors(training, needs)
  training$blueprint <- record_input_decisions(training$blueprint, input, notes)
  training <- expand_counted_rows(training, input)
  training <- set_prevalence(orient_classes(training, input), input$prevalence)
  dataset <- update_dataset(
    training$dataset,
    is_exchangeable = has_exchangeable_rows(training$dataset),
    is_resampled = input$is_balanced
  )
  is_counted <- !is.null(input$counts) || isTRUE(training$blueprint$has_counts)
  list(
    blueprint = validate_fields(training$blueprint, blueprint_types),
    dataset = group_copies(dataset, is_counted)
  )
}

# Encodes the rows whose response is observed.
encode_training_data <- function(
  formula,
  data,
  positive,
  allow_multiclass = FALSE
) {
  parsed_formula <- read_formula(formula, data)
  classes <- read_classes(
    compute_response(formula, data),
    positive,
    get_response_name(formula),
    allow_multiclass = allow_multiclass
  )
  columns <- slice_columns(data, parsed_formula$predictors, classes$source_rows)
  schema <- new_schema(columns)
  dataset <- encode_dataset(columns, schema, length(classes$labels))
  list(
    blueprint = new_blueprint(
      formula = formula,
      schema = schema,
      classes = classes[names(classes) %in% c("values", "counts", "rest")],
      derived = if (!parsed_formula$plain) list(),
      code_columns = parsed_formula$codes
    ),
    dataset = update_dataset(
      dataset,
      labels = classes$labels,
      class_count = length(classes$counts),
      source_rows = classes$source_rows,
      is_code = names(schema) %in%
        parsed_formula$codes &
        is_numeric_kind(dataset$kinds)
    )
  )
}

compute_response <- function(formula, data) {
  name <- get_response_name(formula)
  response <- if (is.name(formula[[2]])) {
    .subset2(data, name)
  } else {
    call_user(
      eval(formula[[2]], data, environment(formula)),
      "Computing the response"
    )
  }
  if (NROW(response) != nrow(data)) {
    abort_input(
      "The response {.var {name}} has {NROW(response)} value{?s} for
       {nrow(data)} row{?s}."
    )
  }
  response
}

# NULL `row_indices` means all rows.
slice_columns <- function(data, column_names, row_indices) {
  columns <- .subset(data, column_names)
  if (is.null(row_indices)) {
    return(columns)
  }
  lapply(columns, vctrs::vec_slice, row_indices)
}

# Also prepares the formula's terms, and checks that the learners can use each
# predictor.
prepare_training_data <- function(
  formula,
  data,
  positive,
  needs,
  allow_multiclass = FALSE
) {
  training <- encode_training_data(formula, data, positive, allow_multiclass)
  blueprint <- training$blueprint
  predictors <- names(blueprint$schema)
  parsed_formula <- list(predictors = predictors, plain = !has_terms(blueprint))
  blueprint$formula <- build_learner_formula(
    formula,
    parsed_formula,
    names(data)
  )
  response <- formula[[2]]
  if (
    is.call(response) && any(find_free_variables(response) %in% names(data))
  ) {
    # Kept so that the rule can be assessed on new rows.
    blueprint$response <- freeze(formula[-3], bound = names(data))
  }
  training$blueprint <- blueprint
  if (has_terms(blueprint)) {
    columns <- slice_columns(data, predictors, training$dataset$source_rows)
    training <- prepare_terms(training, columns, needs)
  }
  training$blueprint$schema <- check_schema(training, data, needs)
  training
}

# Of two classes, the positive one is by default the rarer in the population.
orient_classes <- function(training, input) {
  classes <- training$blueprint$classes
  labels <- as.character(classes$values)
  if (
    length(labels) > 2 ||
      !is.null(resolve_positive_label(labels, input$positive))
  ) {
    return(training)
  }
  if (!is.null(input$prevalence) && min(classes$priors) >= 0.4) {
    abort_input(c(
      "Give {.arg positive}: the class whose {.arg prevalence} is
       {input$prevalence}.",
      i = "Neither {.val {labels[1]}} nor {.val {labels[2]}} is clearly the rare
           one in {.arg data}."
    ))
  }
  if (classes$priors[[2]] > 0.5 + 1e-9) {
    training$blueprint$classes <- lapply(classes, rev)
    training$dataset$labels <- xor(training$dataset$labels, as.raw(1))
  }
  training
}

# Weights the rows to a known `prevalence`, unless that is NULL.
set_prevalence <- function(training, prevalence) {
  if (!is.null(prevalence)) {
    training$dataset <- update_dataset(
      training$dataset,
      weights = reweight_to_prevalence(training$dataset, prevalence),
      has_known_prevalence = TRUE
    )
    training$blueprint$classes$priors <- compute_class_priors(training$dataset)
  }
  training
}

# Returns two-class training data: class `class_index` versus the rest.
binarize_training_data <- function(training, class_index) {
  training$blueprint$classes <-
    binarize_classes(training$blueprint$classes, class_index)
  training$dataset <- update_dataset(
    training$dataset,
    labels = as.raw(training$dataset$labels == as.raw(class_index - 1)),
    class_count = 2L
  )
  training
}
