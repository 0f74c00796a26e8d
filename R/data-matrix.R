# The other forms in which a verb takes its rows: a matrix, predictors with a
# vector of labels, or the data before the formula.

# Returns the `formula` and `data` that a verb's first two arguments mean.
resolve_formula_data <- function(first, second) {
  if (!is_row_source(first)) {
    return(list(formula = first, data = as_row_frame(second)))
  }
  data <- as_row_frame(first)
  if (rlang::is_formula(second) || rlang::is_bare_list(second)) {
    return(list(formula = second, data = data))
  }
  if (is_lazy(data) || NCOL(second) != 1 || NROW(second) != nrow(data)) {
    abort_input(
      "After a table of predictors, the second argument must be a formula or one
       label for each of its rows, not {describe_value(second)}."
    )
  }
  response <- make_unique_name("y", names(data))
  data[[response]] <- if (is.data.frame(second)) second[[1]] else second
  list(formula = build_dot_formula(response), data = data)
}

is_row_source <- function(x) {
  is.data.frame(x) || is_numeric_matrix(x) || is_sparse_matrix(x) || is_lazy(x)
}

# A matrix of text has lost its columns' types.
is_numeric_matrix <- function(x) {
  is.matrix(x) && (is.numeric(x) || is.logical(x))
}

is_sparse_matrix <- function(x) {
  isS4(x) && inherits(x, "dgCMatrix")
}

# A numeric matrix as a data frame, whose columns are V1, V2, ... if it has no
# names. Anything else is returned unchanged.
as_row_frame <- function(x) {
  if (is_numeric_matrix(x)) {
    columns <- split_matrix_columns(unname(x))
    names(columns) <- colnames(x)
    row_count <- nrow(x)
  } else if (is_sparse_matrix(x)) {
    columns <- expand_sparse_columns(x)
    row_count <- x@Dim[[1]]
  } else {
    return(x)
  }
  names(columns) <- names(columns) %||% sprintf("V%d", seq_along(columns))
  vctrs::new_data_frame(columns, n = row_count)
}

# The core reads only dense columns. Integers take half the memory of doubles.
expand_sparse_columns <- function(x) {
  values <- suppressWarnings(as.integer(x@x))
  if (!identical(as.double(values), x@x)) {
    abort_input(c(
      "A sparse matrix must hold whole numbers, such as counts or indicators.",
      i = "Convert it with {.fn as.matrix} if its dense form fits in memory."
    ))
  }
  columns <- lapply(seq_len(x@Dim[[2]]), function(j) {
    indices <- x@p[[j]] + seq_len(x@p[[j + 1]] - x@p[[j]])
    replace(integer(x@Dim[[1]]), x@i[indices] + 1L, values[indices])
  })
  names(columns) <- x@Dimnames[[2]]
  columns
}
