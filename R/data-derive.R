# Returns the `columns` that a model receives from its variables' `values`, in
# the order of model.matrix(). A categorical main effect `is_unexpanded`, since
# the learners keep its dummies sparse. `sources` names the predictors of each
# column.
derive_columns <- function(transform, values, blueprint) {
  inputs <- attr(values, "inputs")
  factor_values <- values
  factor_names <- names(transform$levels)
  factor_values[factor_names] <- Map(
    as_contrast_factor,
    decode_untransformed(values[factor_names], blueprint),
    transform$levels
  )
  derive_main_effect <- function(variable_indices, source_values) {
    list(
      columns = split_term_columns(
        source_values[[variable_indices]],
        names(source_values)[[variable_indices]]
      ),
      variables = variable_indices
    )
  }
  blocks <- if (transform$as_matrix) {
    factors <- attr(transform$terms, "factors")
    factors <- factors[transform$used, , drop = FALSE]
    multiply_pair <- function(a, b) {
      multiply_values(a, b, transform$zero_times_infinity)
    }
    lapply(seq_len(ncol(factors)), function(term) {
      variable_indices <- which(factors[, term] > 0)
      if (!transform$expands[[term]]) {
        return(derive_main_effect(variable_indices, values))
      }
      columns <- expand_interaction(
        factor_values[variable_indices],
        factors[variable_indices, term] == 2,
        multiply_pair
      )
      list(columns = columns, variables = variable_indices, is_product = TRUE)
    })
  } else {
    lapply(seq_along(values), derive_main_effect, factor_values)
  }
  columns <- lapply(blocks, `[[`, "columns")
  sources <- lapply(blocks, function(block) {
    unique(unlist(inputs[block$variables], use.names = FALSE))
  })
  is_main_effect <- vapply(
    blocks,
    function(block) is.null(block$is_product),
    NA
  )
  list(
    columns = unlist(columns, recursive = FALSE),
    sources = rep(sources, lengths(columns)),
    is_unexpanded = rep(
      is_main_effect & lengths(columns) == 1,
      lengths(columns)
    )
  )
}

as_contrast_factor <- function(value, levels) {
  # Contrasts need two levels. An empty padding level gets no coefficient.
  padded <- make.unique(c(levels, "(other)", "(other)"))
  factor(value, padded[seq_len(max(2, length(levels)))])
}

split_term_columns <- function(value, name) {
  if (!is.matrix(value)) {
    return(rlang::set_names(list(value), name))
  }
  suffixes <- if (ncol(value) > 1) colnames(value) %||% seq_len(ncol(value))
  rlang::set_names(
    split_matrix_columns(strip_matrix_attributes(value)),
    paste0(name, suffixes)
  )
}

# Returns the products of the columns of `values`. A factor has a dummy for each
# level but the first, or for every level where `all_levels` is TRUE.
expand_interaction <- function(values, all_levels, multiply_pair) {
  column_counts <- vapply(values, function(x) max(nlevels(x) - 1, NCOL(x)), 0)
  if (prod(column_counts) * NROW(values[[1]]) > limits$products) {
    abort_input(c(
      "The term {.code {paste(names(values), collapse = ':')}} would take
       {format_count(prod(column_counts))} columns of
       {format_count(NROW(values[[1]]))} rows. The limit is
       {format_count(limits$products)} numbers.",
      i = "Merge categories, or use a tree, which finds interactions itself."
    ))
  }
  column_sets <- Map(expand_numeric_columns, values, names(values), all_levels)
  Reduce(
    function(left, right) {
      left_indices <- rep(seq_along(left), length(right))
      right_indices <- rep(seq_along(right), each = length(left))
      product_names <- paste(
        names(left)[left_indices],
        names(right)[right_indices],
        sep = ":"
      )
      rlang::set_names(
        Map(multiply_pair, left[left_indices], right[right_indices]),
        product_names
      )
    },
    column_sets
  )
}

# With `zero_times_infinity = 0`, a zero dummy cancels an infinite value.
multiply_values <- function(a, b, zero_times_infinity) {
  product <- a * b
  if (anyNA(product)) {
    product[is.na(product) & !is.na(a) & !is.na(b)] <- zero_times_infinity
  }
  product
}

expand_numeric_columns <- function(value, name, all_levels) {
  if (!is.factor(value)) {
    columns <- split_term_columns(value, name)
    return(lapply(columns, function(x) as.double(unclass(x))))
  }
  codes <- as.integer(value)
  dummy_codes <- setdiff(seq_len(nlevels(value)), if (!all_levels) 1)
  dummies <- lapply(dummy_codes, function(code) as.double(codes == code))
  rlang::set_names(dummies, paste0(name, levels(value)[dummy_codes]))
}
