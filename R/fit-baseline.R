# The reference distributions for drift(). `rule$baseline` has a histogram of
# each predictor in the training data, and `rule$validation` has one of the
# log-odds. A histogram stores no training row. Its fields are:
#   edges        the bin edges. Unless `is_open`, the outer two are the training
#                range
#   common       for a categorical predictor, the indices of the labels that
#                have a separate bin
#   proportions  the weight below the range, in each bin, above the range, and
#                missing
#   size         the effective sample size
#   spread       for grouped data, the result of estimate_design_effects()
#   categories   for a categorical predictor, the result of
#                summarise_categories(). Rules before format 4 lack it

min_rows_per_histogram_bin <- 20
max_numeric_histogram_bins <- 10
max_category_histogram_bins <- 20
min_common_category_count <- 10

# Groups are pooled into this many sets to estimate the design effects.
group_set_count <- 256

new_baseline <- function(dataset, schema, max_row_count = 1e4) {
  is_numeric <- is_numeric_kind(dataset$kinds)
  histograms <- vector("list", length(is_numeric))
  names(histograms) <- names(schema)
  histograms[is_numeric] <- compute_numeric_bins(
    dataset$columns[is_numeric],
    dataset$row_count
  )
  if (dataset$row_count > max_row_count) {
    row_indices <- ceiling(
      compute_golden_sequence(seq_len(max_row_count)) * dataset$row_count
    )
    dataset <- slice_dataset(dataset, sort(row_indices))
  }
  columns <- dataset$columns
  for (index in which(!is_numeric)) {
    field <- schema[[index]]
    codes <- encode_field_labels(columns[[index]], field)
    histograms[[index]] <- compute_category_bins(
      codes,
      length(get_field_labels(field))
    )
    histograms[[index]]$categories <- summarise_categories(
      codes,
      length(get_field_labels(field)),
      dataset
    )
    columns[[index]] <- get_category_bin_indices(codes, histograms[[index]])
  }
  fill_histograms(histograms, columns, dataset)
}

compute_numeric_bins <- function(columns, row_count) {
  bin_count <- clamp(
    row_count %/% min_rows_per_histogram_bin,
    2,
    max_numeric_histogram_bins
  )
  dataset <- new_dataset(columns, row_count)
  edges <- call_core(core_compute_coarse_edges(
    dataset,
    bin_count,
    new_control()
  ))
  lapply(edges, function(column_edges) list(edges = column_edges))
}

# Rare categories are pooled in the first bin. Unseen categories count as below
# the range.
compute_category_bins <- function(codes, level_count) {
  max_bins <- max_category_histogram_bins
  counts <- tabulate(codes, level_count)
  common <- which(
    counts >= min_common_category_count | (counts > 0 & level_count <= max_bins)
  )
  common <- sort(utils::head(common[order(-counts[common])], max_bins))
  list(edges = seq_len(length(common) + 2), common = common)
}

# Returns each label's proportion of the weight (`proportions`), and the
# Good-Turing estimate of the proportion of new rows in `unseen` categories:
# that of the categories that occur in only one row or group.
summarise_categories <- function(codes, level_count, dataset) {
  proportions <- sum_by_code(codes, level_count, dataset$weights) /
    sum(dataset$weights %||% dataset$row_count)
  if (!is.null(dataset$groups)) {
    codes <- vctrs::vec_unique(vctrs::data_frame(
      code = codes,
      group = dataset$groups
    ))[[1]]
  }
  is_singleton <- tabulate(codes, level_count) == 1
  list(proportions = proportions, unseen = sum(proportions[is_singleton]))
}

# Returns the total of `weights` for each code from 1 to `level_count`.
sum_by_code <- function(codes, level_count, weights) {
  if (is.null(weights)) {
    return(tabulate(codes, level_count))
  }
  is_valid <- codes %in% seq_len(level_count)
  as.vector(rowsum(
    c(weights[is_valid], numeric(level_count)),
    c(codes[is_valid], seq_len(level_count))
  ))
}

get_category_bin_indices <- function(codes, histogram) {
  bin_indices <- match(codes, histogram$common, nomatch = 0L) + (codes > 0)
  as.integer(bin_indices)
}

# Returns the category labels of the schema entry `field`. For a text column
# inside a term, the rule stores only the labels that the term uses.
get_field_labels <- function(field) {
  field$declared %||% field$levels %||% levels(field$prototype) %||% field$known
}

# Returns each row's index into the labels of `field`. An unseen category gets
# 0. Unmatched text gets the label count plus 1, because the rule cannot
# determine whether it occurred in training. `column` comes from a dataset or
# from conform_frame().
encode_field_labels <- function(column, field) {
  labels <- get_field_labels(field)
  if (is.logical(column)) {
    return(column + 1L)
  }
  is_open <- field$type == "text" && is.null(field$prototype)
  unmatched_code <- if (is_open) length(labels) + 1L else 0L
  match(levels(column) %||% field$levels, labels, nomatch = unmatched_code)[
    column
  ]
}

# Bins `columns` by the `edges` of `histograms`, and sets `proportions`, `size`
# and `spread`. The dataset `truth` supplies the weights, groups and counts.
fill_histograms <- function(histograms, columns, truth) {
  dataset <- replace_columns(truth, new_dataset(columns, truth$row_count))
  set_count <- if (is.null(truth$groups)) 1 else group_set_count
  edges <- lapply(histograms, add_edge_tolerance)
  totals <- call_core(core_compute_histograms(
    dataset,
    edges,
    set_count,
    new_control()
  ))
  size <- compute_kish_size(truth)
  Map(histograms, totals, f = function(histogram, set_weights) {
    dim(set_weights) <- c(set_count, length(set_weights) / set_count)
    histogram$proportions <- .colSums(
      set_weights,
      set_count,
      ncol(set_weights)
    ) /
      sum(set_weights)
    histogram$size <- size
    histogram$spread <- if (set_count > 1) estimate_design_effects(set_weights)
    histogram
  })
}

# Returns the edges of `histogram`, moved so that a value on an edge stays in
# its bin after rounding to float32. A bin includes its lower edge, so only the
# upper end of the training range moves up.
add_edge_tolerance <- function(histogram) {
  edges <- histogram$edges
  if (length(edges) == 0 || !all(is.finite(edges))) {
    return(edges)
  }
  float32_epsilon <- 2^-23
  tolerances <- float32_epsilon * abs(edges)
  last <- length(edges)
  # Keeps the bins of a narrow range far from 0, such as that of timestamps.
  shifts <- -pmin(tolerances, (edges[[last]] - edges[[1]]) / 1000)
  if (!isTRUE(histogram$is_open)) {
    shifts[c(1, last)] <- c(-1, 1) * tolerances[c(1, last)]
  }
  edges + shifts
}

# Kish's effective sample size. A row with count n is treated as n observations.
compute_kish_size <- function(dataset) {
  weights <- dataset$weights
  if (is.null(weights)) {
    return(dataset$row_count)
  }
  1 / sum((weights / sum(weights))^2 / (dataset$counts %||% 1))
}

# Estimates the sampling variance of the bin proportions under cluster sampling.
# `set_weights` has a row for each set of groups and a column for each bin. The
# sample's contribution to the stability index is approximately a weighted sum
# of squared normals, whose weights are the eigenvalues of the design-effect
# matrix (Rao and Scott). Returns the eigenvalues' `sum`, their Euclidean norm
# (`squares`), and the degrees of `freedom` of the estimate.
estimate_design_effects <- function(set_weights) {
  set_weights <- set_weights[, colSums(set_weights) > 0, drop = FALSE] /
    sum(set_weights)
  set_totals <- rowSums(set_weights)
  proportions <- colSums(set_weights)
  effective_set_count <- 1 / sum(set_totals^2)
  residuals <- t(set_weights - outer(set_totals, proportions)) /
    sqrt(proportions)
  design_effects <- tcrossprod(residuals) *
    effective_set_count /
    max(effective_set_count - 1, 1)
  c(
    sum = sum(diag(design_effects)),
    squares = sqrt(sum(design_effects^2)),
    freedom = effective_set_count - 1
  )
}

# Returns the histogram of the log-odds in `new_rows`, a result of
# predict_new_row_log_odds().
compute_log_odds_histogram <- function(new_rows) {
  columns <- list(new_rows$log_odds)
  # The log-odds are unbounded, so the outer edges are dropped.
  edges <- compute_numeric_bins(columns, new_rows$truth$row_count)[[1]]$edges
  bins <- list(edges = edges[-c(1, length(edges))], is_open = TRUE)
  histogram <- fill_histograms(list(bins), columns, new_rows$truth)[[1]]
  variance <- new_rows$repeats / histogram$size
  histogram$size <- 1 / sum(variance, new_rows$equating_variance)
  histogram
}

# Returns the variance that equating adds to the bin proportions of
# `oof_scores`, as the reciprocal of a sample size. Equating matches the
# quantiles of two models' scores of the reference rows. Each set of quantiles
# has sampling error, which cancels as far as the models rank those rows alike.
# Equating also assumes that both models have the same in-sample optimism,
# though they differ by one fold of rows, and so by about that fraction of it.
estimate_equating_variance <- function(dataset, oof_scores, fit) {
  in_sample <- fit$fit_scores
  if (length(in_sample) == 0) {
    return(0)
  }
  indices <- match(core_select_reference_rows(dataset), oof_scores$row_indices)
  is_tested <- !is.na(indices)
  scores <- list(in_sample[is_tested], oof_scores$scores[indices[is_tested]])
  if (min(vapply(scores, vctrs::vec_unique_count, 0)) < 2) {
    return(0)
  }
  correlation <- stats::cor(rank(scores[[1]]), rank(scores[[2]]))
  sampling_variance <- 2 * (1 - max(correlation, 0)^2) / length(in_sample)
  # The optimism is the standardized shift from in-sample to held-out scores.
  count <- sum(is_tested)
  rank_sum <- sum(rank(unlist(scores))[seq_len(count)])
  auc <- (rank_sum - count * (count + 1) / 2 + 0.5) / (count^2 + 1)
  optimism <- sqrt(2) * stats::qnorm(auc)
  fold_count <- max(oof_scores$fit_count / oof_scores$repeats, 2)
  # A shift adds its square to the PSI, here spread over the degrees of freedom.
  sampling_variance +
    (optimism / fold_count)^2 / (max_numeric_histogram_bins - 1)
}
