# The "balanced" attribute of balance()'s output. Nothing in the rows themselves
# shows that they are no longer a sample of the population.
new_balanced_attribute <- function(formula, classes) {
  list(
    response = get_response_name(formula),
    positive = if (length(classes$values) == 2) as.character(classes$values[2])
  )
}

get_balanced_positive <- function(formula, data) {
  metadata <- attr(data, "balanced", exact = TRUE)
  if (
    is.list(metadata) &&
      identical(metadata$response, get_response_name(formula))
  ) {
    metadata$positive
  }
}

is_balanced <- function(data) {
  is.list(attr(data, "balanced", exact = TRUE))
}

check_not_balanced <- function(data, hint, arg = rlang::caller_arg(data)) {
  if (is_balanced(data)) {
    abort_input(c(
      "{.arg {arg}} came from {.fn balance}, so an estimate made on it would
       flatter: even pure noise scores well.",
      i = hint
    ))
  }
}
