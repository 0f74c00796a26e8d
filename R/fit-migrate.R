# Migrates a saved rule to the current format, one version at a time. Other code
# may assume the current format. CONTRIBUTING.md lists the formats.

migrate_rule <- function(saved) {
  if (saved$format_version == format_version) {
    return(saved)
  }
  if (is_multiclass(saved)) {
    rules <- lapply(saved$rules, migrate_rule)
    return(new_multiclass_rule(migrate_blueprint(saved), rules))
  }
  steps <- list(migrate_rule_1, migrate_rule_2, migrate_rule_3)
  for (migrate in steps[seq(saved$format_version, length(steps))]) {
    saved <- migrate(saved)
  }
  saved
}

migrate_rule_1 <- function(saved) {
  saved$classes <- migrate_classes_1(saved$classes)
  saved$schema <- lapply(saved$schema, c, list(missing = NA_real_))
  calibration <- saved$calibration
  if (!is.null(calibration)) {
    knot_spacing <- max(1, abs(calibration$center), 1 / calibration$slope)
    saved$calibration <- list(
      knots = calibration$center + c(0, knot_spacing),
      log_odds = calibration$intercept + c(0, knot_spacing * calibration$slope),
      cushion = calibration$cushion
    )
  }
  if (saved$learner$kind != "custom") {
    saved$models <- lapply(saved$models, migrate_model_1)
  }
  saved
}

migrate_classes_1 <- function(classes) {
  c(classes, list(shares = classes$counts / sum(classes$counts)))
}

migrate_model_1 <- function(saved) {
  if (!is.null(saved$transform)) {
    # Format 1 used every variable, and dummy-coded every categorical term.
    terms <- saved$transform$terms
    saved$transform$used <- seq_len(length(attr(terms, "variables")) - 1)
    saved$transform$expands <- rep(TRUE, length(attr(terms, "order")))
    saved$transform$zero_times_infinity <- NaN
    saved$model <- migrate_model_1(saved$model)
  } else if (saved$family == "logit") {
    # Format 1 treated an infinite value as missing.
    bounds <- rep(NaN, length(saved$fields$centers))
    saved$fields[c("lowest", "highest")] <- list(bounds)
  }
  saved
}

migrate_rule_2 <- function(saved) {
  saved$version <- "0.2.0 or earlier"
  if (!is.null(saved$operation)) {
    saved$operation$repeats <- 1
  }
  saved$calibration <-
    rename_fields(saved$calibration, c(cushion = "pseudocount"))
  if (saved$learner$kind != "custom") {
    # Format 2 stored the influences of an ensemble in its models.
    influences <- lapply(saved$models, function(model) {
      get_record(model)$fields$influence
    })
    if (!is.null(influences[[1]])) {
      saved$population <- list(influences = influences)
    }
    saved$models <- lapply(saved$models, migrate_model_2)
  } else if (!is.null(saved$calibration$pseudocount)) {
    # Format 1 treated a custom learner's scores in [0, 1] as probabilities.
    saved$calibration$of_probabilities <- TRUE
  }
  saved
}

migrate_model_2 <- function(saved) {
  if (!is.null(saved$transform)) {
    saved$model <- migrate_model_2(saved$model)
  } else if (saved$family == "ensemble") {
    saved$fields[c("covers", "centers", "influence")] <- NULL
    # Format 2 had an element for each of the three member kinds, even if
    # unused.
    member_indices <- which(saved$fields$shares > 0)
    saved$fields$members <- member_indices - 1
    saved$fields$shares <- saved$fields$shares[member_indices]
    saved$fields$sizes <- saved$fields$sizes[member_indices]
  }
  saved
}

# Format 4 has typed objects, and standard names for their fields.
migrate_rule_3 <- function(saved) {
  is_custom <- saved$learner$kind == "custom"
  migrate_models <- function(models) {
    if (!is.null(models)) lapply(models, migrate_model_3, is_custom)
  }
  unchanged_fields <- c(
    c("version", "draws", "unvalidated", "population", "periods"),
    c("selection", "recalibrations")
  )
  rlang::exec(
    new_rule,
    blueprint = migrate_blueprint(saved),
    learner = migrate_spec(saved$learner),
    sampler = migrate_spec(saved$sampler),
    models = migrate_models(saved$models),
    calibrator = migrate_calibrator(saved$calibration),
    sample_counts = saved$sampled,
    validation = migrate_validation(saved$operation),
    baseline = if (!is.null(saved$baseline)) {
      lapply(saved$baseline, migrate_histogram)
    },
    real_models = migrate_models(saved$real_models),
    !!!saved[intersect(unchanged_fields, names(saved))]
  )
}

# `saved` is a rule or an assessment's `task`, in format 3 or earlier.
migrate_blueprint <- function(saved) {
  design <- saved$design
  stopifnot(identical(names(saved$schema), design$predictors))
  new_blueprint(
    formula = saved$formula,
    schema = saved$schema,
    classes = migrate_classes_3(saved$classes),
    roles = saved$roles,
    response = design$response,
    has_counts = design$counted,
    terms = design$terms,
    derived = if (!design$plain) as.list(design$derived),
    code_columns = design$codes
  )
}

migrate_classes_3 <- function(classes) {
  rename_fields(classes, c(shares = "priors"))
}

migrate_spec <- function(saved) {
  if (!rlang::is_list(saved)) {
    return(saved)
  }
  if (!inherits(saved, "rosebud_part")) {
    return(if (is.object(saved)) saved else lapply(saved, migrate_spec))
  }
  role <- sub("^rosebud_", "", class(saved)[[1]])
  rlang::exec(new_spec, role, !!!lapply(unclass(saved), migrate_spec))
}

migrate_model_3 <- function(saved, is_custom) {
  if (is_custom) {
    return(new_model("custom", saved))
  }
  if (is.null(saved$transform)) {
    return(wrap_record(saved))
  }
  transform <- saved$transform
  transform$expands <- transform$expands %||%
    (attr(transform$terms, "order") > 1)
  transform$zero_times_infinity <- transform$zero_times_infinity %||% 0
  wrap_record(saved$model, list(transform = transform, schema = saved$schema))
}

migrate_calibrator <- function(saved) {
  if (!is.null(saved)) {
    new_calibrator(
      saved$knots,
      saved$log_odds,
      pseudocount = saved$pseudocount,
      takes_probabilities = saved$of_probabilities
    )
  }
}

migrate_validation <- function(saved) {
  saved$points <-
    rename_fields(saved$points, c(false_alarms = "false_positive_rate"))
  saved$tally <- migrate_histogram(saved$tally)
  if (length(saved) > 0) rename_fields(saved, c(tally = "histogram"))
}

migrate_histogram <- function(saved) {
  rename_fields(saved, c(shares = "proportions"))
}
