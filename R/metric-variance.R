# The sampling variance of a metric, estimated from the rows' influence values.

# Sums `values` within each independent unit (a group, or one copy of a row),
# and returns the sum of the squares. `values` belong to `row_indices` of
# `truth`.
sum_unit_squares <- function(values, truth, row_indices = TRUE) {
  if (is.null(truth$groups)) {
    sum(values^2 / (truth$counts[row_indices] %||% 1))
  } else {
    sum(rowsum(values, truth$groups[row_indices], reorder = FALSE)^2)
  }
}

# Each row's fraction of the total weight of its class.
compute_class_fractions <- function(scored) {
  class_indices <- as.integer(scored$labels) + 1L
  if (is.null(scored$weights)) {
    return((1 / tabulate(class_indices, 2))[class_indices])
  }
  positive_weight <- sum(scored$weights[class_indices == 2])
  scored$weights /
    c(sum(scored$weights[class_indices == 1]), positive_weight)[class_indices]
}

# Below this mean number of tests per row, the between-row variance cannot be
# separated from the between-fit variance.
min_tests_per_row <- 1.1

# Decomposes the variance of a metric that is averaged over `sets` of rows and
# scores. `compute_influence` takes the scored rows of one set. Unless
# `stratified`, the class proportions are treated as random too. Returns:
#   total          the variance when each row is tested once
#   between_row    the part of `total` that is common to all fits
#   counts         the effective number of independent units in each class
#   tests_per_row  the mean number of times that a row was tested
# The first two have the elements `negative`, `positive` and `overall`.
compute_variance_components <- function(
  truth,
  sets,
  compute_influence,
  stratified = TRUE
) {
  influence <- Map(
    function(row_indices, scores) {
      compute_influence(new_scored_rows(truth, row_indices, scores))
    },
    sets$rows,
    sets$scores
  )
  is_usable <- lengths(influence) > 0 & !vapply(influence, anyNA, NA)
  row_indices <- unlist(sets$rows[is_usable])
  counts <- count_independent_units(truth, row_indices)
  scale <- compute_bessel_factors(counts) / sum(is_usable)
  sums <- call_core(core_sum_squared_influence(
    truth,
    sets$rows[is_usable],
    influence[is_usable],
    scale,
    stratified
  ))
  tests_per_row <- length(row_indices) / sum(tabulate(row_indices) > 0)
  total <- tests_per_row * sums$apart
  between_row <- if (tests_per_row < min_tests_per_row) {
    total
  } else {
    cross_products <- sums$together - sums$apart
    clamp(cross_products * tests_per_row / (tests_per_row - 1), 0, total)
  }
  names(total) <- names(between_row) <- c("negative", "positive", "overall")
  list(
    total = total,
    between_row = between_row,
    counts = counts,
    tests_per_row = tests_per_row
  )
}

# The factors on influence values that apply Bessel's correction to a variance.
compute_bessel_factors <- function(counts) {
  sqrt(counts / pmax(counts - 1, 1))
}

# Recombines the `components` of one `stratum`. As `null_weight` approaches 1,
# the between-row variance grows by `null_gain`, and the between-fit variance
# averages out.
combine_variance_components <- function(
  components,
  stratum,
  null_weight,
  null_gain
) {
  between_row <- components$between_row[[stratum]]
  between_fit <- components$total[[stratum]] - between_row
  row_factor <- 1 + null_gain * null_weight
  fit_factor <- 1 - interval_tuning$null_fit_reduction * null_weight
  row_factor * between_row + fit_factor * between_fit
}

# The variance of `split_values` beyond what the sampling of test rows explains.
compute_excess_variance <- function(split_values, components, stratum) {
  split_values <- split_values[!is.na(split_values)]
  if (length(split_values) < 2) {
    return(0)
  }
  sampling_variance <- components$total[[stratum]] *
    length(split_values) /
    components$tests_per_row
  max(0, stats::var(split_values) - sampling_variance)
}

# Kish's effective number of independent units in each class of `row_indices`.
count_independent_units <- function(truth, row_indices) {
  call_core(core_compute_effective_size(truth, as.integer(row_indices)))
}

# The number of independent, equally weighted rows that would estimate the
# positive rate as precisely as `row_indices` of `truth` do.
compute_effective_trials <- function(truth, row_indices) {
  weights <- truth$weights[row_indices] %||% rep(1, length(row_indices))
  fractions <- weights / sum(weights)
  labels <- as.integer(truth$labels[row_indices])
  observed <- sum(fractions * labels)
  if (all(labels == labels[[1]])) {
    return(1 / sum_unit_squares(fractions, truth, row_indices))
  }
  variance <- sum_unit_squares(
    fractions * (labels - observed),
    truth,
    row_indices
  )
  min_fraction <- min(fractions / (truth$counts[row_indices] %||% 1))
  min(observed * (1 - observed) / variance, 1 / min_fraction)
}
