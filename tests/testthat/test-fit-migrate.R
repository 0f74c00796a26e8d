# Returns the class of `object` and of each non-NULL field in it, named by path.
# Unnamed lists are represented by their first element. The fitted model of a
# custom learner belongs to the user, so it is not traversed.
list_field_classes <- function(object, path = "rule") {
  if (is.null(object)) {
    return(NULL)
  }
  class_name <- if (is.numeric(object)) "numeric" else toString(class(object))
  classes <- rlang::set_names(class_name, path)
  if (!is.list(object) || length(object) == 0 || endsWith(path, "$fitted")) {
    return(classes)
  }
  fields <- if (is.null(names(object))) list(`1` = object[[1]]) else object
  paths <- paste0(path, "$", names(fields))
  c(classes, unlist(unname(Map(list_field_classes, fields, paths))))
}

# Fits a new rule like the fixture rule `name`: see fixtures/make-fixture.R.
refit_rule <- function(rule, name, data) {
  rule <- get_class_rules(rule)[[1]]
  role_data <- cbind(data, w = 1 + data$id %% 3, g = data$id %/% 3)
  fit_rule <- function(formula, learner = rule$learner$kind) {
    fit_balanced(formula, data, learner, rule$sampler$kind, length(rule$models))
  }
  fit_grouped_rule <- function() {
    fit_balanced(y ~ count + day, role_data, "logit", group = "g")
  }
  switch(
    name,
    terms = fit_rule(y ~ log1p(count) * text),
    offset = fit_rule(y ~ count + offset(log1p(id))),
    classes = fit_rule(id %% 3 ~ count + day),
    custom = fit_rule(y ~ id, new_glm_learner()),
    boost = fit_rule(y ~ . - id, learner_boost(5)),
    blend = fit_balanced(y ~ . - id - g, role_data, weights = "w"),
    grouped = fit_grouped_rule(),
    recalibrated = recalibrate(fit_grouped_rule(), prevalence = 0.1),
    fit_rule(y ~ . - id)
  )
}

# Path patterns of the optional fields in which the migrated rule `name` may
# differ from a new one: those that format `version` did not record, and
# settings that it must retain.
list_exempt_fields <- function(version, name) {
  format_1_fields <- c(
    "draws",
    "validation",
    "real_models",
    "stand_ins",
    "blueprint\\$(roles|terms|derived\\$.+)",
    "schema\\$\\w+\\$(zone|class|storage)",
    # Every categorical term was dummy-coded.
    "models\\$1\\$schema\\$text[ab]?",
    "calibrator\\$takes_probabilities",
    "learner\\$fit"
  )
  format_2_fields <- c(
    "baseline",
    "population",
    "validation\\$(brier|oe_ratio|calibration_slope)",
    "validation\\$(is_forward|fits|histogram)",
    "fields\\$(deviance|separated|degrees|profile_\\w+)",
    "calibrator\\$pseudocount",
    # The default is now NULL.
    "learner\\$firth"
  )
  format_3_fields <- c(
    "categories",
    "row_sketch",
    "validation\\$(class_sizes|histogram\\$spread)"
  )
  c(
    if (version <= 1) format_1_fields,
    if (version <= 2) format_2_fields,
    if (version <= 3) format_3_fields,
    # Format 2 did not calibrate an ensemble.
    if (version == 2 && name == "boost") "calibrator",
    # The reference level of a text column depends on the locale's collation.
    "schema\\$log1p\\(count\\):text[^$]+",
    # An offset without a center is used as it is.
    if (name == "offset") "center",
    # These are the call's arguments, and refit_rule() passes more of them.
    "settings",
    # In any format, only a fit that detected separation has this field.
    "fields\\$shrunk"
  )
}

for (version in seq_len(format_version)) {
  saved <- read_format_fixture(version)
  for (name in names(saved$rules)) {
    case <- describe_loop_case(version = as.double(version), name)
    test_that(paste("migrate_rule() gives a new rule's structure:", case), {
      migrated <- migrate_rule(saved$rules[[name]])
      refitted <- suppressMessages(seeded(refit_rule(
        migrated,
        name,
        saved$newdata
      )))
      expect_identical(migrated$format_version, format_version)

      actual <- list_field_classes(migrated)
      expected <- list_field_classes(refitted)
      shared_paths <- intersect(names(actual), names(expected))
      expect_identical(actual[shared_paths], expected[shared_paths])

      unshared_paths <- setdiff(c(names(actual), names(expected)), shared_paths)
      exempt_fields <- paste(list_exempt_fields(version, name), collapse = "|")
      is_exempt <- grepl(
        paste0("\\$(", exempt_fields, ")(\\$|$)"),
        unshared_paths
      )
      expect_identical(unshared_paths[!is_exempt], character())
    })
  }
}
