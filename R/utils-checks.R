# Argument validators. Each returns its argument, so that a constructor can
# validate and store a field in one expression.

abort_argument <- function(x, arg, expected) {
  abort_input("{.arg {arg}} must be {expected}, not {describe_value(x)}.")
}

# Calls the rlang validator `check`, with the error class "rosebud_error".
# rlang's validators take twice as long as an inline test, so they are called
# only after an inline test has failed.
check_with_rlang <- function(check, x, arg, ...) {
  # rlang would read an integer64 as its underlying double.
  value <- if (is.object(x) && is.numeric(x)) as.double(x) else x
  check(value, ..., arg = arg, call = get_user_call(), class = "rosebud_error")
}

is_number <- function(x) {
  is.numeric(x) && !is.object(x) && length(x) == 1 && !is.na(x)
}

check_number <- function(
  x,
  min = -Inf,
  max = Inf,
  finite = TRUE,
  arg = rlang::caller_arg(x)
) {
  if (!is_number(x) || x < min || x > max || (finite && is.infinite(x))) {
    check_with_rlang(
      rlang::check_number_decimal,
      x,
      arg,
      min = as.double(min),
      max = as.double(max),
      allow_infinite = FALSE
    )
  }
  as.double(x)
}

# With the default `max`, `x` may be Inf, which means no limit.
check_count <- function(x, min = 1, max = Inf, arg = rlang::caller_arg(x)) {
  if (!is_number(x) || x != floor(x) || x < min || x > max) {
    range <- as.double(c(min, max))
    check_with_rlang(
      rlang::check_number_whole,
      x,
      arg,
      min = range[1],
      max = range[2]
    )
  }
  as.double(x)
}

check_fraction <- function(x, arg = rlang::caller_arg(x)) {
  if (!is_number(x) || x <= 0 || x >= 1) {
    abort_argument(x, arg, "one number above 0 and below 1")
  }
  as.double(x)
}

check_sample_size <- function(size) {
  if (!is.null(size)) check_count(size, 2, limits$rows)
}

# Applies `check` to each element of the non-empty vector `x`, and returns the
# unique results.
check_each <- function(x, check, ..., arg = rlang::caller_arg(x)) {
  if (!is.atomic(x) || length(x) == 0) {
    abort_argument(x, arg, "a vector of one or more values")
  }
  unique(unlist(lapply(unname(x), check, ..., arg = arg)))
}

check_flag <- function(x, arg = rlang::caller_arg(x)) {
  if (!rlang::is_bool(x)) {
    check_with_rlang(rlang::check_bool, x, arg)
  }
  x
}

# If `x` equals `choices`, as a default argument does, returns the first choice.
check_choice <- function(x, choices, arg = rlang::caller_arg(x)) {
  if (identical(x, choices)) {
    return(choices[[1]])
  }
  if (!rlang::is_string(x, choices)) {
    abort_argument(x, arg, paste("one of", toString(dQuote(choices, FALSE))))
  }
  x
}

check_function <- function(x, arg = rlang::caller_arg(x)) {
  if (!is.function(x)) {
    abort_argument(x, arg, "a function")
  }
  x
}

check_list <- function(x, arg = rlang::caller_arg(x)) {
  if (!is.list(x) && !is.null(x)) {
    abort_argument(x, arg, "a list")
  }
  x
}

check_data <- function(x, arg = rlang::caller_arg(x)) {
  if (!is.data.frame(x)) {
    check_with_rlang(rlang::check_data_frame, x, arg)
  }
  x
}

check_dots_empty <- function(...) {
  if (...length() > 0) {
    arg_names <- rlang::names2(rlang::enquos(...))
    arg_names[arg_names == ""] <- "..."
    abort_input("Unknown argument{?s}: {.arg {arg_names}}.")
  }
}

# Returns two non-negative numbers in the order of `element_names`. `x` is
# matched by name if it has names, and otherwise by position.
check_pair <- function(x, element_names, arg = rlang::caller_arg(x)) {
  has_valid_names <- is.null(names(x)) || setequal(names(x), element_names)
  if (!is.numeric(x) || length(x) != 2 || !has_valid_names) {
    abort_argument(
      x,
      arg,
      paste0("two numbers, c(", toString(element_names), ")")
    )
  }
  ordered_values <- if (is.null(names(x))) x else unname(x[element_names])
  vapply(ordered_values, check_number, 0, min = 0, arg = arg)
}
