# Sparse predictors stay sparse under samplers that only select rows.

check_sparse <- function(sampler, row_count, column_count) {
  traits <- get_traits(sampler)
  if (traits$makes_values) {
    abort_input(c(
      "The {.val {sampler$kind}} sampler generates synthetic values, so it does
       not support sparse predictors.",
      i = "Use a sampler that only selects rows, such as {.val over} or
           {.val under}, or convert the predictors to dense columns."
    ))
  }
  cell_count <- as.double(row_count) * column_count
  if (traits$searches && cell_count > limits$searched_cells) {
    abort_input(c(
      "The {.val {sampler$kind}} sampler searches a dense copy of the sparse
       predictors, which may have {format_count(limits$searched_cells)} cells,
       not {format_count(row_count)} x {format_count(column_count)}.",
      i = "{.val over}, {.val under} and {.val both} have no such limit."
    ))
  }
}

# Whether `sampler` reads predictor values, and not only class labels.
reads_predictors <- function(sampler) {
  get_traits(sampler)$makes_values || get_traits(sampler)$searches
}

# Whether `column` is a sparse vector, as recipes stores them. None can exist
# before sparsevctrs is loaded.
is_sparse_column <- function(column) {
  isNamespaceLoaded("sparsevctrs") && sparsevctrs::is_sparse_vector(column)
}
