# An offset() in the formula is a fixed component of each row's log-odds. A
# built-in model's scores exclude it, and it is added after calibration.
#
# A model is fitted to offsets minus their `center`, so that its log-odds stay
# in the core's linear range whatever the unit of exposure. The center is stored
# in the offset's entry of `blueprint$derived`, and compute_term() subtracts it.

has_offset <- function(blueprint) {
  !is.null(attr(blueprint$terms, "offset"))
}

compute_offsets <- function(blueprint, dataset) {
  terms <- blueprint$terms
  variables <- attr(terms, "variables")
  offset_indices <- attr(terms, "offset")
  values <- compute_variable_values(
    variables,
    variables,
    offset_indices,
    dataset,
    blueprint
  )
  for (name in names(values)) {
    value <- values[[name]]
    if (!is.numeric(value) || NCOL(value) != 1) {
      abort_input(
        "The offset {.code {name}} must be a numeric vector, not
         {describe_value(value)}."
      )
    }
    abort_rows(is.na(value), name, "missing", "offset")
  }
  as.double(Reduce(`+`, values))
}

# Returns the sum of the offsets' centers, which is 0 if there are none.
get_offset_center <- function(blueprint) {
  sum(unlist(lapply(blueprint$derived, `[[`, "center")))
}

# Adds each row's centered offset to the dataset of `training`, and the center
# to its blueprint. The center is an integer, so that it prints exactly.
add_offsets <- function(training) {
  blueprint <- training$blueprint
  offsets <- compute_offsets(blueprint, training$dataset)
  center <- round(stats::median(offsets))
  offsets <- offsets - center
  invalid_count <- sum(!is.finite(offsets) | abs(offsets) > limits$offset)
  if (invalid_count > 0) {
    abort_input(c(
      "The offset is infinite, or differs from its median by more than
       {limits$offset}, for {format_count(invalid_count)}
       {cli::qty(invalid_count)}row{?s}.",
      i = "It is added to the log-odds, so supply the log of an exposure, and
           remove rows with zero exposure."
    ))
  }
  name <- deparse_variable(get_offset_calls(blueprint)[[1]])
  training$blueprint$derived[[name]]$center <- center
  training$dataset$offsets <- offsets
  training
}

get_offset_calls <- function(blueprint) {
  terms <- blueprint$terms
  as.list(attr(terms, "variables"))[attr(terms, "offset") + 1]
}
