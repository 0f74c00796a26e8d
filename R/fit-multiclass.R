# A multiclass rule holds one two-class, one-vs-rest rule for each class.

multiclass_rule_types <- c(
  format_version = "number",
  blueprint = "rosebud_blueprint",
  settings = "list?", # as in a two-class rule
  rules = "list" # by class
)

new_multiclass_rule <- function(blueprint, rules) {
  new_object(
    list(format_version = format_version, blueprint = blueprint, rules = rules),
    c("rosebud_multiclass", "rosebud_rule"),
    multiclass_rule_types
  )
}

#' @export
validate_rule.rosebud_multiclass <- function(rule) {
  blueprint <- validate_fields(rule, multiclass_rule_types)$blueprint
  has_same_schema <- function(class_rule) {
    identical(validate_rule(class_rule)$blueprint$schema, blueprint$schema)
  }
  stopifnot(
    identical(names(rule$rules), as.character(blueprint$classes$values)),
    length(rule$rules) == sum(blueprint$classes$priors > 0),
    vapply(rule$rules, has_same_schema, NA)
  )
  rule
}

# Returns a matrix with one column for each class.
#' @export
predict_risks.rosebud_multiclass <- function(rule, dataset) {
  risks <- lapply(rule$rules, predict_risks, dataset)
  normalize_class_risks(risks, rule$blueprint$classes$priors)
}

#' @export
predict_display_scores.rosebud_multiclass <- function(rule, dataset) {
  do.call(cbind, lapply(rule$rules, predict_display_scores, dataset))
}

#' @export
predict_columns.rosebud_multiclass <- function(rule, dataset, threshold) {
  risks <- predict_risks(rule, dataset)
  columns <- split_matrix_columns(risks)
  names(columns) <- paste0(".risk_", colnames(risks))
  c(columns, list(.class = classify_risks(rule, risks, threshold)))
}

#' @export
classify_risks.rosebud_multiclass <- function(rule, risks, threshold) {
  check_no_threshold(rule, threshold)
  classes <- rule$blueprint$classes
  classes$values[predict_class_indices(risks, classes$priors)]
}

# A multiclass `rule` has no decision threshold.
check_no_threshold <- function(rule, threshold) {
  if (!is.null(threshold)) {
    abort_input(
      "{.arg threshold} must be NULL unless the rule has two classes, but it has
       {length(rule$rules)}."
    )
  }
}

is_multiclass <- function(rule) {
  inherits(rule, "rosebud_multiclass")
}

#' @export
print.rosebud_multiclass <- function(x, ...) {
  x <- check_rule(x, allow_multiclass = TRUE)
  learners <- unique(vapply(x$rules, function(rule) format(rule$learner), ""))
  writeLines(strwrap(
    exdent = 2,
    c(
      paste("Learner:", learners),
      paste("Sampler:", format(x$rules[[1]]$sampler)),
      describe_classes(x$blueprint$classes),
      "`$rules` holds the rule of each class against the rest."
    )
  ))
  invisible(x)
}

#' @export
tidy.rosebud_multiclass <- function(x, ...) {
  tables <- lapply(check_rule(x, allow_multiclass = TRUE)$rules, tidy, ...)
  vctrs::vec_rbind(!!!tables, .names_to = "class")
}

get_class_rules <- function(rule) {
  if (is_multiclass(rule)) rule$rules else list(rule)
}

# Normalises `risks`, a list of one-vs-rest risks by class, to a matrix whose
# rows sum to 1.
normalize_class_risks <- function(risks, priors) {
  # The small multiple of `priors` determines the result when all of a row's
  # risks are 0, as they can be for trees.
  risk_matrix <- do.call(
    cbind,
    Map(function(class_risks, prior) class_risks + 1e-12 * prior, risks, priors)
  )
  risk_matrix / rowSums(risk_matrix)
}

# Returns the index of the class with the highest ratio of risk to prior, as the
# default two-class threshold does. The most probable class would seldom be a
# rare one. Ties go to the first class.
predict_class_indices <- function(risks, priors) {
  lifts <- risks / rep(priors, each = nrow(risks))
  max_lifts <- lifts[cbind(seq_len(nrow(lifts)), max.col(lifts, "first"))]
  max.col(!exceeds_threshold(max_lifts, lifts), "first")
}
