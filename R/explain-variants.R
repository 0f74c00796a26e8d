# Scores variants of a test set for partial_effect() and variable_importance(),
# and computes their intervals. A variant is the test set with one column
# replaced. `test_set` is a result of read_test_rows().

# The target number of values in one batch of variants, which bounds memory.
variant_batch_cells <- 2e5

# Returns a list of `summarize(risks, i)` for each index `i` of `variables`, in
# order. Variant `i` has `make_column(i)` as its column `variables[[i]]`.
map_variants <- function(rule, test_set, variables, make_column, summarize) {
  row_count <- nrow(test_set$data)
  column_count <- as.double(ncol(test_set$data))
  if (all(vapply(get_class_rules(rule), supports_core_variants, NA))) {
    score_variants <- score_core_variants
    # Each batch scores the unchanged columns once, so wide data needs large
    # batches to amortize that cost.
    batch_size <- max(
      variant_batch_cells %/% row_count,
      ceiling(column_count / 4)
    )
  } else {
    score_variants <- score_stacked_variants
    batch_size <- max(variant_batch_cells %/% (row_count * column_count), 1)
  }
  batches <- split_into_batches(seq_along(variables), batch_size)
  by_batch <- lapply(batches, function(batch) {
    columns <- lapply(batch, make_column)
    risks <- score_variants(rule, test_set, variables[batch], columns)
    lapply(seq_along(batch), function(k) {
      row_indices <- (k - 1) * row_count + seq_len(row_count)
      summarize(vctrs::vec_slice(risks, row_indices), batch[[k]])
    })
  })
  unlist(by_batch, recursive = FALSE)
}

# Whether the core scores the input columns directly: the rule has no
# transformed term, offset or R learner.
supports_core_variants <- function(rule) {
  !has_terms(rule$blueprint) &&
    !has_offset(rule$blueprint) &&
    is_builtin(rule$learner)
}

# Returns the concatenated risks of the variants in which each of `columns`
# replaces the matching one of `variables`. The core processes the unchanged
# columns only once.
score_core_variants <- function(rule, test_set, variables, columns) {
  dataset <- test_set$dataset
  column_indices <- match(variables, names(rule$blueprint$schema))
  schema <- rule$blueprint$schema[column_indices]
  variants <- list(
    dataset = convert_dataset(columns, schema, dataset$row_count),
    column_indices = column_indices
  )
  dataset <- update_dataset(dataset, variants = variants)
  predict_dataset(rule, dataset, "prob")
}

# As score_core_variants(), but with one predict() call on stacked copies of the
# data, since per-call overhead may dominate the cost of an R learner.
score_stacked_variants <- function(rule, test_set, variables, columns) {
  data <- test_set$data
  copy_count <- length(columns)
  stacked <- if (copy_count == 1) data else vctrs::vec_rep(data, copy_count)
  for (variable in unique(variables)) {
    chunks <- rep(list(data[[variable]]), copy_count)
    chunks[variables == variable] <- columns[variables == variable]
    stacked[[variable]] <- vctrs::list_unchop(chunks)
  }
  predict_quietly(rule, stacked)
}

# read_test_rows() has already warned about any unseen values in `data`.
predict_quietly <- function(rule, data) {
  suppressWarnings(stats::predict(rule, data), classes = "rosebud_unseen")
}

# Returns `estimate` and its 95% t limits on `df` degrees of freedom, or NA
# limits if `df` < 1. `influence` has each row's influence value, and is summed
# within any `groups`.
compute_t_interval <- function(estimate, influence, groups, df) {
  if (df < 1) {
    return(c(estimate, NA, NA))
  }
  variance <- sum_unit_squares(influence, list(groups = groups)) * (df + 1) / df
  estimate + c(0, -1, 1) * stats::qt(0.975, df) * sqrt(variance)
}

# The effective number of groups, or rows, in the rarest class, minus 1.
compute_interval_df <- function(test_set) {
  row_count <- length(test_set$source_rows)
  dataset <- new_dataset(list(), row_count, raw(row_count))
  dataset <- set_row_fields(
    dataset,
    test_set[c("weights", "groups", "counts")]
  )
  labels <- as.integer(test_set$labels %||% dataset$labels)
  effective_sizes <- vapply(
    split(seq_len(row_count), labels),
    function(row_indices) count_independent_units(dataset, row_indices)[[1]],
    0
  )
  round(min(effective_sizes), 6) - 1
}
