# The points of each curve, computed from scored rows.

# The x-coordinates of the averaged ROC curve and of the cost curve.
curve_grid <- 0:200 / 200

compute_roc_points <- function(scored) {
  points <- compute_operating_points(scored)
  vctrs::data_frame(
    threshold = points$threshold,
    fpr = points$false_positive_rate,
    tpr = points$recall
  )
}

compute_pr_points <- function(scored) {
  points <- compute_operating_points(scored)
  vctrs::data_frame(
    threshold = points$threshold[-1],
    recall = points$recall[-1],
    precision = compute_point_metric(points, "precision")[-1]
  )
}

compute_cost_points <- function(scored) {
  roc <- compute_roc_points(scored)
  # Only a vertex of the ROC curve's convex hull can minimize the cost.
  roc <- roc[grDevices::chull(roc$fpr, roc$tpr), ]
  compute_min_cost <- function(weight) {
    min(weight * (1 - roc$tpr) + (1 - weight) * roc$fpr)
  }
  vctrs::data_frame(
    probability_cost = curve_grid,
    expected_cost = vapply(curve_grid, compute_min_cost, 0)
  )
}

compute_gain_points <- function(scored) {
  interpolate_gain(compute_operating_points(scored))
}

compute_value_gain_points <- function(scored, value) {
  check_risks(scored$scores, "A gain curve with `value`")
  scored$scores <- scored$scores * value
  flagged <- accumulate_by_score(scored$scores, scored$weights)$flagged
  weighted_values <- (scored$weights %||% 1) * value
  positive_value <- accumulate_by_score(
    scored$scores,
    weighted_values,
    scored$labels
  )$hits
  if (max(positive_value) == 0) {
    abort_input(
      "{.arg value} is 0 for every positive row, but must be above 0 for at
       least one."
    )
  }
  interpolate_gain(list(
    flagged = c(0, flagged) / max(flagged),
    recall = c(0, positive_value) / max(positive_value)
  ))
}

interpolate_gain <- function(points) {
  # Rounded, so that a fraction such as 0.01 can be matched exactly.
  flagged <- sort(unique(signif(c(points$flagged[-1], 1:100 / 100), 12)))
  recall <- stats::approx(
    points$flagged,
    points$recall,
    flagged,
    rule = 2,
    ties = max
  )$y
  vctrs::data_frame(flagged = flagged, recall = recall, lift = recall / flagged)
}

compute_benefit_points <- function(scored, thresholds) {
  check_risks(scored$scores, "A decision curve")
  points <- compute_operating_points(scored)
  prevalence <- attr(points, "prevalence")
  if (is.null(thresholds)) {
    # Thresholds that flag under 1% of the rows give noisy estimates.
    top_index <- findInterval(min(0.01, prevalence), points$flagged)
    top_risk <- points$threshold[[top_index]]
    max_threshold <- min(max(pretty(c(0, top_risk, 2 * prevalence))), 0.99)
    thresholds <- 1:100 / 100 * max_threshold
  }
  indices <- 1 + findInterval(-thresholds, -points$threshold, left.open = TRUE)
  false_positive_cost <- thresholds / (1 - thresholds) * (1 - prevalence)
  vctrs::data_frame(
    threshold = thresholds,
    benefit = prevalence *
      points$recall[indices] -
      false_positive_cost * points$false_positive_rate[indices],
    treat_all = prevalence - false_positive_cost
  )
}

compute_calibration_points <- function(scored, bins) {
  risks <- scored$scores
  check_risks(risks, "A calibration curve")
  weights <- get_row_weights(scored)
  bin_indices <- assign_calibration_bins(scored, bins)
  by_bin <- lapply(split(seq_along(risks), bin_indices), function(row_indices) {
    fractions <- weights[row_indices] / sum(weights[row_indices])
    labels <- as.integer(scored$labels[row_indices])
    observed <- min(sum(fractions * labels), 1)
    trial_count <- compute_effective_trials(scored, row_indices)
    bounds <- compute_wilson_interval(observed, trial_count)
    c(
      predicted = sum(fractions * risks[row_indices]),
      observed = observed,
      lower = bounds[[1]],
      upper = bounds[[2]],
      n = sum(scored$counts[row_indices] %||% length(row_indices))
    )
  })
  structure(
    as.data.frame(do.call(rbind, unname(by_bin))),
    layers = list(
      smooth = fit_calibration_spline(scored, weights),
      spread = compute_risk_histogram(risks, weights)
    )
  )
}

# Returns each row's bin index. The bins have about equal weight, in increasing
# order of risk, and tied risks share a bin.
assign_calibration_bins <- function(scored, bin_count) {
  weights <- get_row_weights(scored)
  cumulative <- accumulate_by_score(scored$scores, weights)
  total_weight <- max(cumulative$flagged)
  midpoint_ranks <- total_weight -
    (cumulative$flagged + c(0, cumulative$flagged[-nrow(cumulative)])) / 2
  quantile_indices <- floor(midpoint_ranks * bin_count / total_weight)
  bin_indices <- match(quantile_indices, rev(unique(quantile_indices)))[
    match(scored$scores, cumulative$score)
  ]
  totals <- rowsum(cbind(weights, scored$counts %||% 1), bin_indices)
  sizes <- totals[, 1] * bin_count / total_weight
  merge_small_bins(sizes, totals[, 2])[bin_indices]
}

# A block of ties can leave the adjacent bin with few rows. `sizes` are the
# bins' weights relative to the target weight. A bin below half of the target is
# merged with its smaller neighbour. If that is over twice the target, merging
# would hide a distinct risk, such as a tree's highest, so it needs a row count
# below `min_row_count` too. Returns the new index of each bin.
merge_small_bins <- function(sizes, row_counts, min_row_count = 30) {
  bin_indices <- seq_along(sizes)
  while (length(sizes) > 1) {
    previous_sizes <- c(Inf, sizes[-length(sizes)])
    next_sizes <- c(sizes[-1], Inf)
    candidates <- which(
      sizes < 0.5 &
        (pmin(previous_sizes, next_sizes) <= 2 | row_counts < min_row_count)
    )
    if (length(candidates) == 0) {
      break
    }
    index <- candidates[[which.min(sizes[candidates])]]
    first <- index - (previous_sizes[[index]] < next_sizes[[index]])
    sizes[[first]] <- sum(sizes[first + 0:1])
    row_counts[[first]] <- sum(row_counts[first + 0:1])
    sizes <- sizes[-(first + 1)]
    row_counts <- row_counts[-(first + 1)]
    bin_indices <- bin_indices - (bin_indices > first)
  }
  bin_indices
}

# The observed rate as a function of risk, from a logistic regression on a
# natural spline of the log-odds. The grid excludes the extreme rows at each
# end: 2% of the rows or 10, whichever is fewer.
fit_calibration_spline <- function(scored, weights) {
  labels <- as.integer(scored$labels)
  log_odds <- stats::qlogis(clamp(scored$scores, 1e-8, 1 - 1e-8))
  # For speed, rows are aggregated into narrow cells of log-odds.
  cells_per_log_odds <- 20
  cells <- rowsum(
    cbind(weights, weights * labels, weights * log_odds, 1),
    as.integer(round(cells_per_log_odds * log_odds))
  )
  cell_weights <- cells[, 1]
  positive_weights <- cells[, 2]
  cell_log_odds <- unname(cells[, 3] / cell_weights)
  cell_row_counts <- cells[, 4]
  compute_quantiles <- function(masses, probabilities) {
    cell_log_odds[1 + findInterval(probabilities * sum(masses), cumsum(masses))]
  }

  class_counts <- count_labels(scored$labels)
  minority_weights <- if (which.min(class_counts) == 2) {
    positive_weights
  } else {
    cell_weights - positive_weights
  }
  knot_count <- 2 + sum(min(class_counts) >= c(20, 100, 1000))
  knots <- unique(compute_quantiles(
    minority_weights / sum(minority_weights) + cell_weights / sum(weights),
    seq(0.05, 0.95, length.out = knot_count)
  ))
  if (length(knots) < 2) {
    return(vctrs::data_frame(predicted = numeric(), observed = numeric()))
  }
  build_basis <- function(x) {
    apply(diag(length(knots)), 2, function(knot_values) {
      stats::splinefun(knots, knot_values, "natural")(x)
    })
  }
  fit <- suppressWarnings(stats::glm.fit(
    build_basis(cell_log_odds),
    clamp(positive_weights / cell_weights, 0, 1),
    cell_weights / mean(weights),
    family = stats::quasibinomial()
  ))
  trim <- min(0.02, 10 / length(labels))
  grid_range <- compute_quantiles(cell_row_counts, c(trim, 1 - trim))
  grid <- seq(grid_range[[1]], grid_range[[2]], length.out = 200)
  vctrs::data_frame(
    predicted = stats::plogis(grid),
    observed = stats::plogis(drop(build_basis(grid) %*% fit$coefficients))
  )
}

# The fraction of the weight (`share`) in each of `bin_count` bins, which have
# equal width on the plot's square-root axis.
compute_risk_histogram <- function(risks, weights, bin_count = 60) {
  width <- max(sqrt(max(risks)), 1e-4) / bin_count
  bin_indices <- as.integer(pmin(sqrt(risks) / width, bin_count - 1))
  totals <- rowsum(weights, bin_indices)
  vctrs::data_frame(
    predicted = ((as.integer(rownames(totals)) + 0.5) * width)^2,
    share = unname(totals[, 1]) / sum(weights)
  )
}
