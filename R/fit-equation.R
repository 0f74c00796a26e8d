# Formats a linear model as lines of text that suffice to compute its risks.

format_equation <- function(rule, model, max_terms = 60) {
  features <- model$features[model$terms - length(model$schema)]
  calibration <- get_linear_calibration(rule, model)
  features <- lapply(features, scale_effects, calibration[["slope"]])
  intercept <- calibration[["intercept"]] +
    calibration[["slope"]] * model$estimate[[1]]
  is_calibration_applied <- !identical(unname(calibration), c(0, 1))
  terms <- Map(
    build_equation_terms,
    features,
    model$schema,
    names(model$schema)
  )
  terms <- vctrs::vec_rbind(!!!unname(terms))
  terms <- vctrs::vec_slice(terms, terms$estimate != 0)
  printed_terms <- utils::head(terms, max_terms)
  omitted_count <- nrow(terms) - max_terms
  coefficients <- format(format_coefficients(c(
    intercept,
    abs(printed_terms$estimate)
  )))
  signs <- ifelse(printed_terms$estimate < 0, "-", "+")
  formula_terms <- rule$blueprint$terms
  variables <- as.list(attr(formula_terms, "variables"))[-1]
  offsets <- lapply(variables[attr(formula_terms, "offset")], `[[`, 2)
  offsets <- vapply(offsets, deparse1, "")
  notes <- c(
    if (any(startsWith(printed_terms$term, "["))) {
      "[...] is 1 if true, and 0 if not."
    },
    describe_imputation(features, model$schema, max_terms),
    describe_fitted_terms(rule$models[[1]]$transform$terms),
    describe_calibration(
      if (!is_calibration_applied) {
        uncenter_calibrator(rule$calibrator, get_offset_center(rule$blueprint))
      },
      length(rule$models)
    )
  )
  c(
    paste("  log-odds =", coefficients[[1]], "  (Intercept)"),
    sprintf(
      "           %s %s * %s",
      signs,
      coefficients[-1],
      printed_terms$term
    ),
    sprintf("           + %s", offsets),
    if (omitted_count > 0) {
      paste("  ... and", omitted_count, "more terms, which tidy() lists")
    },
    "  risk = 1 / (1 + exp(-log-odds))",
    strwrap(notes, exdent = 2)
  )
}

# Multiplies the effects of `feature` by `slope`. For the type "line", only the
# first value is an effect: the others are on the scale of the input.
scale_effects <- function(feature, slope) {
  effect_indices <- if (feature$type == "line") 1 else TRUE
  feature$values[effect_indices] <- slope * feature$values[effect_indices]
  feature$if_missing <- slope * feature$if_missing
  feature
}

format_coefficients <- function(x) {
  sprintf("%.7g", x)
}

# Returns the slope of a numeric column or the effects of its levels, and a
# missing-value term. That term is 0, and so is omitted, if a missing category
# has the same effect as an unseen one.
build_equation_terms <- function(feature, field, name) {
  is_numeric <- is.null(field$levels)
  missing_effect <- feature$if_missing
  if (!is_numeric && missing_effect == feature$values[[1]]) {
    missing_effect <- 0
  }
  vctrs::data_frame(
    term = c(
      if (is_numeric) name else sprintf("[%s = %s]", name, field$levels),
      sprintf("[%s is missing]", name)
    ),
    estimate = c(feature$values[if (is_numeric) 1 else -1], missing_effect)
  )
}

describe_imputation <- function(features, schema, max_terms) {
  types <- vapply(schema, `[[`, "", "type")
  is_numeric <- vapply(features, `[[`, "", "type") == "line"
  # The second value of a "line" feature is its centre. The first value of a
  # lookup feature is the effect of an unseen category.
  fill_values <- unlist(Map(
    function(feature, index) feature$values[[index]],
    features,
    1 + is_numeric
  ))
  pairs <- paste(format_coefficients(fill_values), "for", names(schema))
  format_list <- function(prefix, pairs) {
    suffix <- if (length(pairs) > max_terms) ", ..." else "."
    if (length(pairs) > 0) {
      paste0(prefix, toString(utils::head(pairs, max_terms)), suffix)
    }
  }
  units <- lapply(schema[types == "duration"], `[[`, "units")
  c(
    format_list("A missing number is filled with ", pairs[is_numeric]),
    format_list(
      "A new category, or a missing one that has no term above, adds ",
      pairs[!is_numeric]
    ),
    if (any(types %in% c("date", "time"))) {
      "Dates are in days, and times in seconds, since the start of 1970 in UTC."
    },
    sprintf("%s is in %s.", names(units), unlist(units))
  )
}

# Describes the parameters that `terms` estimated from the training rows, such
# as a spline's knots.
describe_fitted_terms <- function(terms) {
  original <- vapply(as.list(attr(terms, "variables")), deparse1, "")
  fitted <- vapply(as.list(attr(terms, "predvars")), deparse1, "")
  sprintf("%s stands for %s.", original, fitted)[original != fitted]
}

describe_calibration <- function(calibration, bag_count) {
  c(
    if (bag_count > 1) {
      paste(
        "This is the first of",
        bag_count,
        "bags, whose risks are averaged."
      )
    },
    if (!is.null(calibration)) {
      paste0(
        "The log-odds are then calibrated, by straight lines that go on past ",
        "the ends, through the points (before, after): ",
        toString(sprintf(
          "(%s, %s)",
          format_coefficients(calibration$knots),
          format_coefficients(calibration$log_odds)
        )),
        "."
      )
    }
  )
}
