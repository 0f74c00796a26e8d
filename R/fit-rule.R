# A rule is what fit_balanced() returns. It is saved data: a change to its
# fields needs a step in R/fit-migrate.R.
rule_types <- c(
  format_version = "number",
  version = "string?", # of the package that fitted it
  blueprint = "rosebud_blueprint",
  learner = "rosebud_learner",
  sampler = "rosebud_sampler",
  models = "list", # by bag
  calibrator = "rosebud_calibrator?",
  sample_counts = "numeric", # a matrix of the classes' sizes, by bag
  draws = "number?",
  validation = "list?", # see R/fit-validation.R
  unvalidated = "character?", # why there is no validation
  baseline = "list?", # see R/fit-baseline.R
  population = "list?", # see R/fit-population.R
  row_sketch = "list?", # to recognise the training rows
  periods = "data.frame?",
  real_models = "list?", # a logit of the rows before sampling, for inference
  settings = "list?", # for update(): arguments that no other field records
  selection = "data.frame?",
  recalibrations = "data.frame?"
)

new_rule <- function(...) {
  fields <- list(format_version = format_version, ...)
  new_object(fields, "rosebud_rule", rule_types)
}

update_rule <- function(rule, ...) {
  update_object(rule, list(...), rule_types)
}

# Returns `rule` in the current format, or signals an error if it is invalid.
# The core validates the numeric fields of the models and the calibrator on
# loading.
check_rule <- function(rule, allow_multiclass = FALSE) {
  if (!inherits(rule, "rosebud_rule")) {
    abort_argument(rule, "rule", "a rule from fit_balanced()")
  }
  rule <- get_cached_rule(rule) %||% open_saved_rule(rule)
  if (!allow_multiclass && is_multiclass(rule)) {
    abort_input(c(
      "The rule must have two classes, not {length(rule$rules)}.",
      i = "Its {.code $rules} holds the rule of each class against the rest."
    ))
  }
  rule
}

# The most recently checked rules, each as `saved` and as `checked`. R copies a
# list that is referenced here before modifying it, so an equal address implies
# an unchanged rule.
rule_cache <- new.env()
max_cached_rules <- 8

get_cached_rule <- function(rule) {
  for (entry in rule_cache$entries) {
    if (
      rlang::is_reference(rule, entry$saved) ||
        rlang::is_reference(rule, entry$checked)
    ) {
      return(entry$checked)
    }
  }
}

open_saved_rule <- function(saved) {
  check_format_version(if (is.list(saved)) saved$format_version, "rule")
  rule <- tryCatch(validate_rule(migrate_rule(saved)), error = function(error) {
    abort_input("The rule is damaged: a field is missing or invalid.")
  })
  # A custom learner's model may be large, so the cache must not keep it alive.
  if (is_builtin(get_class_rules(rule)[[1]]$learner)) {
    entries <- c(list(list(saved = saved, checked = rule)), rule_cache$entries)
    rule_cache$entries <- utils::head(entries, max_cached_rules)
  }
  rule
}

validate_rule <- function(rule) {
  UseMethod("validate_rule")
}

#' @export
validate_rule.rosebud_rule <- function(rule) {
  validate_fields(rule, rule_types)
  blueprint <- validate_fields(rule$blueprint, blueprint_types)
  types <- vapply(blueprint$schema, `[[`, "", "type")
  has_levels <- vapply(blueprint$schema, function(x) is.character(x$levels), NA)
  if (!is.null(rule$calibrator) || !gives_risks(rule$learner, rule$sampler)) {
    validate_fields(rule$calibrator, calibrator_types)
  }
  stopifnot(
    !is.null(get_traits(rule$learner)),
    has_levels == types %in% c("category", "ordered", "logical"),
    length(blueprint$classes$values) == 2,
    sum(blueprint$classes$counts > 0) == 2,
    sum(blueprint$classes$priors > 0) == 2,
    identical(length(rule$models), ncol(rule$sample_counts)),
    vapply(rule$models, inherits, NA, "rosebud_model")
  )
  rule
}

is_recalibrated <- function(rule) {
  !is.null(rule$recalibrations)
}
