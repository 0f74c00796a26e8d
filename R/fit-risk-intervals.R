# Returns each row's risk under a logit, with a Wald interval computed on the
# log-odds scale. `level` is the coverage.
compute_risk_intervals <- function(rule, dataset, level) {
  if (is_multiclass(rule)) {
    abort_input(c(
      "{.code interval = TRUE} requires a rule with two classes, not
       {length(rule$rules)}.",
      i = "{.code $rules} holds the rule of each class against the rest."
    ))
  }
  is_adjusted <- !get_traits(rule$sampler)$identity || !is.null(rule$calibrator)
  if (get_traits(rule$learner)$linear && is_adjusted) {
    abort_input(c(
      "A logit's risks have no intervals after a sampler or a recalibration.",
      i = 'Fit it with {.code sampler = "none"}.'
    ))
  }
  fit <- get_unsampled_logit(rule, "intervals for its risks")
  is_estimated <- !is.na(fit$terms$estimate)
  covariance <- get_coefficient_covariance(fit)[
    is_estimated,
    is_estimated,
    drop = FALSE
  ]
  df <- get_degrees_of_freedom(fit)[is_estimated]
  log_odds <- predict_log_odds(rule, dataset)
  if (dataset$row_count > 0) {
    dataset <- unwrap_model(rule$models[[1]], dataset, rule$blueprint)$dataset
  }
  margin <- numeric(dataset$row_count)
  # Batches bound the memory: the model matrix can be far larger than `dataset`.
  batch_size <- 10000
  for (row_indices in split_into_batches(
    seq_len(dataset$row_count),
    batch_size
  )) {
    model_matrix <- build_logit_matrix(
      fit,
      slice_dataset(dataset, row_indices)
    )[,
      is_estimated,
      drop = FALSE
    ]
    margin[row_indices] <- compute_link_margins(
      model_matrix,
      covariance,
      df,
      level
    )
  }
  as_tibble(as_risks(list(
    risk = log_odds,
    lower = log_odds - margin,
    upper = log_odds + margin
  )))
}

# Returns the half-width of each row's interval on the log-odds scale. A row
# uses the smallest `df` among its nonzero terms, and gets NA if any of them has
# no standard error.
compute_link_margins <- function(model_matrix, covariance, df, level) {
  quantiles <- stats::qt((1 + level) / 2, df)
  quantiles[is.na(diag(covariance))] <- NA
  max_quantile <- 0
  for (term_index in seq_along(quantiles)) {
    max_quantile <- pmax(
      max_quantile,
      ifelse(model_matrix[, term_index] == 0, 0, quantiles[[term_index]])
    )
  }
  covariance[is.na(covariance)] <- 0
  max_quantile *
    sqrt(pmax(rowSums((model_matrix %*% covariance) * model_matrix), 0))
}

# Returns a compact form of the model matrix, with one element per column of
# `dataset`. A numeric column has the `values` of its terms. A categorical
# column has each row's `level_indices`, and the `term_levels` that are terms. A
# level with no training rows is not a term but, unlike the reference level, has
# an effect. Its standard error is unknown, so its rows get NA.
encode_logit_columns <- function(fit, dataset) {
  is_numeric <- is_numeric_kind(dataset$kinds)
  sizes <- ifelse(is_numeric, 2, dataset$level_counts + 2)
  is_term <- split_by_sizes(fit$status != 0, sizes)
  effects <- split_by_sizes(fit$effects, sizes)
  lapply(seq_along(sizes), function(index) {
    values <- strip_attributes(dataset$columns[[index]])
    if (!is_numeric[[index]]) {
      level_indices <- replace(values + 1L, is.na(values), sizes[[index]])
      is_unknown <- !is_term[[index]] & effects[[index]] != 0
      level_indices[is_unknown[level_indices]] <- NA
      return(list(
        level_indices = level_indices,
        term_levels = which(is_term[[index]])
      ))
    }
    nonfinite_indices <- which(!is.finite(values))
    replacements <- ifelse(
      values[nonfinite_indices] > 0,
      fit$highest[[index]],
      fit$lowest[[index]]
    )
    is_missing <- replace(
      logical(dataset$row_count),
      nonfinite_indices,
      is.na(replacements)
    )
    values[nonfinite_indices] <- replace(
      replacements,
      is.na(replacements),
      fit$centers[[index]]
    )
    list(values = list(values, is_missing)[is_term[[index]]])
  })
}

# Returns the dense model matrix, with one column per term of `fit`.
build_logit_matrix <- function(fit, dataset) {
  by_column <- lapply(encode_logit_columns(fit, dataset), function(column) {
    if (is.null(column$level_indices)) {
      do.call(cbind, column$values)
    } else {
      outer(column$level_indices, column$term_levels, `==`)
    }
  })
  do.call(cbind, c(list(rep(1, dataset$row_count)), by_column))
}

# Returns the weighted column sums of the model matrix over its complete rows,
# without allocating the matrix.
sum_logit_columns <- function(fit, dataset, weights) {
  columns <- encode_logit_columns(fit, dataset)
  for (column in columns) {
    weights[is.na(column$level_indices)] <- 0
  }
  by_column <- lapply(columns, function(column) {
    if (is.null(column$level_indices)) {
      return(lapply(column$values, function(x) sum(weights * x)))
    }
    term_indices <- match(
      column$level_indices,
      column$term_levels,
      nomatch = 0L
    )
    # A zero-weight row per term makes `rowsum()` return absent terms too.
    all_indices <- c(0L, seq_along(column$term_levels))
    rowsum(c(weights, 0 * all_indices), c(term_indices, all_indices))[-1]
  })
  c(sum(weights), unlist(by_column, use.names = FALSE))
}
