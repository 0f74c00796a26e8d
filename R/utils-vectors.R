# Utilities for vectors and lists.

is_categorical <- function(x) {
  is.factor(x) || is.character(x)
}

# A factor whose levels are in the order of their first appearance.
as_factor_in_order <- function(x) {
  factor(x, unique(x))
}

# Returns at most `max_count` evenly spaced elements of `x`, including the first
# and the last.
subsample_evenly <- function(x, max_count) {
  x[round(seq(1, length(x), length.out = min(length(x), max_count)))]
}

# Splits `x` into consecutive batches of `size` elements. The last may be
# shorter.
split_into_batches <- function(x, size) {
  unname(split(x, (seq_along(x) - 1) %/% size))
}

# Returns `name`, with a suffix if it is in `existing_names`. The comparison is
# case-insensitive, as it is in some SQL engines.
make_unique_name <- function(name, existing_names) {
  utils::tail(make.unique(c(tolower(existing_names), name), sep = "_"), 1)
}

# Splits `values` into consecutive chunks whose lengths are `sizes`.
split_by_sizes <- function(values, sizes) {
  chunk_indices <- seq_along(sizes)
  unname(split(values, factor(rep(chunk_indices, sizes), chunk_indices)))
}

clamp <- function(x, lower, upper) {
  pmin(pmax(x, lower), upper)
}

strip_attributes <- function(column) {
  `attributes<-`(column, NULL)
}

# Maps `indices` to [0, 1) by the fractional parts of multiples of the golden
# ratio. The sequence has low discrepancy, so its smallest values are spread
# evenly over any range of indices.
compute_golden_sequence <- function(indices) {
  multiples <- indices * (sqrt(5) - 1) / 2
  multiples - floor(multiples)
}

# Extracts the field `name` from each evaluation, as a vector like `type`.
pluck_field <- function(evaluations, name, type = "") {
  vapply(evaluations, `[[`, type, name, USE.NAMES = FALSE)
}

# Converts a list of records to a record of lists.
transpose_records <- function(records) {
  lapply(rlang::set_names(names(records[[1]])), function(name) {
    lapply(records, `[[`, name)
  })
}

split_matrix_columns <- function(x) {
  lapply(seq_len(ncol(x)), function(j) x[, j])
}
