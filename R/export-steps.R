# Emits and simplifies step functions, as new_steps() defines them.

# Returns a constant if `input` is constant or all the steps have one value.
emit_steps <- function(program, input, steps) {
  steps <- simplify_steps(program, input, steps)
  if (!is.name(steps$input)) {
    return(evaluate_step_function(steps, steps$input))
  }
  if (vctrs::vec_unique_count(c(steps$values, steps$if_missing)) == 1) {
    return(steps$if_missing)
  }
  rlang::exec(emit_instruction, program, "steps", list(steps$input), !!!steps)
}

# `index` is zero-based. The last element of `values` is for a missing `index`.
emit_lookup <- function(program, index, values) {
  emit_steps(program, index, as_lookup_steps(values))
}

# Returns equivalent steps with the earliest possible `input` and no redundant
# edge.
simplify_steps <- function(program, input, steps) {
  producer <- get_instruction(program, input)
  if (identical(producer$type, "steps")) {
    values <- evaluate_step_function(steps, producer$values)
    if_missing <- evaluate_step_function(steps, producer$if_missing)
    steps <- new_steps(producer$edges, values, if_missing)
    input <- producer$input
  } else if (!is.null(producer$increasing_function)) {
    # Another math library's logarithm may differ in the last digit and cross an
    # edge, so compare the operand with the inverted edges instead.
    edges <- invert_increasing_function(
      match.fun(producer$increasing_function),
      c(-Inf, steps$edges)
    )
    values <- c(steps$if_missing, steps$values)
    steps <- new_steps(edges, values, steps$if_missing)
    return(simplify_steps(program, producer$operand, steps))
  } else if (!is.null(producer$tolerance)) {
    # C4.5 puts an edge just above a training value, which a rounding error
    # could cross.
    steps$edges <- steps$edges + producer$tolerance
  }
  c(list(input = input), merge_steps(steps))
}

# Drops empty intervals, and merges adjacent intervals that have equal values.
merge_steps <- function(steps) {
  starts <- c(-Inf, steps$edges)
  indices <- which(!duplicated(starts, fromLast = TRUE))
  values <- new_steps(NULL, steps$values)$values
  indices <- indices[!duplicated(vctrs::vec_identify_runs(values[indices]))]
  new_steps(starts[indices[-1]], values[indices], steps$if_missing)
}

# Slightly more than the 64 bits of a double.
double_bisection_count <- 70

# For each of `targets`, returns the smallest double x with fn(x) >= target.
invert_increasing_function <- function(fn, targets) {
  meets_target <- function(x) (suppressWarnings(fn(x)) >= targets) %in% TRUE
  upper <- rep(.Machine$double.xmax, length(targets))
  lower <- -upper
  infinite_results <- ifelse(
    meets_target(-Inf),
    -Inf,
    ifelse(meets_target(upper), NA, Inf)
  )
  for (iteration in seq_len(double_bisection_count)) {
    midpoint <- lower / 2 + upper / 2
    # In a wide interval, the geometric mean bisects the exponent.
    min_magnitude <- pmax(pmin(abs(lower), abs(upper)), min_positive_double)
    max_magnitude <- pmax(abs(lower), abs(upper))
    is_wide <- max_magnitude / 4 > min_magnitude
    geometric_mean <- sign(midpoint) * sqrt(min_magnitude) * sqrt(max_magnitude)
    midpoint[is_wide] <- geometric_mean[is_wide]
    is_above <- meets_target(midpoint)
    upper[is_above] <- midpoint[is_above]
    lower[!is_above] <- midpoint[!is_above]
  }
  ifelse(is.na(infinite_results), upper, infinite_results)
}

min_positive_double <- 2^-1074

# Returns the smallest double above `x`, by adding just over half a unit in the
# last digit.
get_next_double <- function(x) {
  x + pmax(abs(x) * 2^-53 * (1 + 2^-52), min_positive_double)
}
