report_separation <- function(rule) {
  note <- describe_separation(rule)
  if (!is.null(note)) {
    cli::cli_inform("{note}", class = "rosebud_separation")
  }
}

# Explains why a logit's likelihood has no maximum, and how the fit handled it.
# Returns NULL if a maximum exists or `rule` is not a logit.
describe_separation <- function(rule) {
  if (!get_traits(rule$learner)$linear) {
    NULL
  } else if (length(get_record_fields(rule)$separated) > 0) {
    describe_separated_terms(rule)
  } else if (!isTRUE(rule$learner$firth)) {
    describe_wide_fit(rule)
  }
}

describe_separated_terms <- function(rule, max_terms = 8) {
  fit <- get_model_fields(rule)
  terms <- fit$terms$term[fit$separated]
  omitted_count <- length(terms) - max_terms
  paste0(
    "The classes are separated, as by a category with no positive, so there ",
    "is no finite estimate for ",
    toString(paste0("`", utils::head(terms, max_terms), "`")),
    if (omitted_count > 0) paste(" and", omitted_count, "more"),
    if (!is.null(fit$shrunk)) {
      ". The fit was shrunk by Firth's method, at the same average risk."
    } else if (is.null(rule$learner$firth)) {
      paste(
        ". There are too many coefficients to shrink, so the fit stopped at",
        "arbitrary large values. learner_ridge() suits such data."
      )
    } else {
      ". With `firth = FALSE` the fit stopped at arbitrary large values."
    }
  )
}

# Only the minimum-norm fit estimates more coefficients than it has rows. It is
# computed in another basis, so the core reports no separated terms.
describe_wide_fit <- function(rule) {
  is_estimated <- get_record_fields(rule)$status == 1
  coefficient_count <- 1 + sum(is_estimated)
  row_count <- sum(rule$sample_counts[, 1])
  if (coefficient_count > row_count) {
    paste(
      "The logit has",
      format_count(coefficient_count),
      "coefficients for",
      format_count(row_count),
      "rows, so it can separate the classes even by noise. The fit was not",
      "shrunk, and stopped at arbitrary large values. learner_ridge() suits",
      "such data."
    )
  }
}
