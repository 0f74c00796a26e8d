# 95% intervals for the accuracy of the rule that an evaluation describes. They
# allow for the sampling of test rows and for the variance between fits. An
# evaluation of the kind "rule" tests one fixed rule, so has only the first.

# `null_auc` is the result of find_auc_nearest_null(), or NULL for a single
# split.
compute_metric_interval <- function(
  evaluation,
  metric,
  measurement,
  predicted,
  null_auc
) {
  estimate <- measurement$estimate
  if (has_one_class(evaluation)) {
    return(compute_single_class_interval(evaluation, metric, estimate))
  }
  sets <- get_metric_sets(evaluation, metric, predicted)
  bounds <- switch(
    get_metric_methods(metric)$interval,
    score = compute_score_interval(evaluation, metric, measurement, sets),
    gini = compute_gini_interval(evaluation, measurement, sets),
    band = compute_ks_interval(evaluation, metric, measurement, sets),
    confusion = {
      compute_confusion_interval(evaluation, metric, sets, predicted, null_auc)
    },
    identity = ,
    log = ,
    logit = c(
      compute_wald_interval(evaluation, metric, measurement, sets, null_auc),
      compute_separation_bounds(evaluation$truth, metric, sets)
    )
  )
  unsplit_bounds <- compute_unsplit_tree_bounds(evaluation, metric, predicted)
  range(bounds, unsplit_bounds, estimate, na.rm = TRUE)
}

# A tree with no split has constant scores, so its metrics are known, and can be
# far from the mean over fits. If the fraction of such fits exceeds the
# interval's tail probability, returns the values of `metric` for those fits,
# at the prevalence's bounds. Otherwise returns NULL.
compute_unsplit_tree_bounds <- function(evaluation, metric, predicted) {
  if (!depends_on_tree_structure(evaluation, metric)) {
    return(NULL)
  }
  is_constant <- detect_unsplit_trees(evaluation)
  if (mean(is_constant) <= interval_probabilities[[1]]) {
    return(NULL)
  }
  inputs <- get_metric_input(evaluation, metric, predicted)[is_constant]
  input <- stats::median(unlist(inputs))
  truth <- evaluation$truth
  prevalences <- compute_class_priors(truth)[[2]]
  if (!evaluation$known_prevalence) {
    trial_count <- compute_effective_trials(truth, seq_len(truth$row_count))
    prevalences <- compute_wilson_interval(prevalences, trial_count)
  }
  scored_sets <- lapply(prevalences, function(prevalence) {
    weights <- c(1 - prevalence, prevalence)
    list(labels = as.raw(0:1), scores = c(input, input), weights = weights)
  })
  as.vector(measure_sets(scored_sets, metric))
}

# Returns, for each split, whether its test scores are constant. All are FALSE
# if chance explains their count: a small fold can fall entirely in one leaf.
detect_unsplit_trees <- function(evaluation) {
  is_median <- lapply(evaluation$scores, function(x) x == stats::median(x))
  is_constant <- vapply(is_median, function(x) isTRUE(all(x)), NA)
  labels <- as.integer(evaluation$truth$labels[unlist(evaluation$test_rows)])
  split_count <- length(is_constant)
  class_probabilities <- vapply(
    split(unlist(is_median), labels),
    function(x) mean(x, na.rm = TRUE)^(length(x) / split_count),
    0
  )
  max_chance_count <- stats::qbinom(
    interval_probabilities[[2]],
    split_count,
    prod(class_probabilities)
  )
  is_constant & sum(is_constant) > max_chance_count
}

# Whether `metric` changes abruptly with the structure of a refitted tree.
depends_on_tree_structure <- function(evaluation, metric) {
  evaluation$is_single_tree &&
    length(evaluation$test_rows) > 1 &&
    get_metric_trait(metric, "input") != "risks"
}

# The effective number of independent rows that limit the precision of `metric`.
count_metric_evidence <- function(evaluation, metric, predicted) {
  counts <- count_independent_units(
    evaluation$truth,
    unlist(evaluation$test_rows)
  )
  switch(
    get_metric_methods(metric)$evidence,
    all = sum(counts),
    minority = min(counts),
    negatives = counts[[1]],
    positives = counts[[2]],
    flagged = sum(counts) * mean(unlist(predicted))
  )
}

# The value in the AUC's interval that is nearest to 0.5. The point estimate
# would overstate the distance from 0.5 exactly when its error is largest.
find_auc_nearest_null <- function(evaluation) {
  bounds <- add_estimates(evaluation, "auc", NULL)$measurements[[1]]$bounds
  clamp(0.5, bounds[[1]], bounds[[2]])
}

# A weight that decays from 1 at an `auc` of 0.5 to 0 far from it. Near 0.5,
# splits that train on one another's test rows have correlated errors.
compute_null_weight <- function(evaluation, auc, counts) {
  trains_on_test_rows <- length(evaluation$test_rows) > 1 &&
    evaluation$kind != "time"
  if (!trains_on_test_rows || anyNA(auc)) {
    return(0)
  }
  exp(-interval_tuning$null_decay * (auc - 0.5)^2 / sum(1 / counts))
}

# The variance of the true value of `metric` between splits, where it applies to
# the final rule too: the next time window is another draw, and so is the final
# fit of a single tree, whose structure changes with a few training rows.
compute_split_variance <- function(
  evaluation,
  metric,
  split_values,
  components,
  stratum = "overall"
) {
  if (
    evaluation$kind != "time" && !depends_on_tree_structure(evaluation, metric)
  ) {
    return(0)
  }
  compute_excess_variance(split_values, components, stratum)
}

# The AUC's score interval. Unlike a Wald interval, it has a positive width when
# the estimate is 1.
compute_score_interval <- function(evaluation, metric, measurement, sets) {
  components <- compute_variance_components(
    evaluation$truth,
    sets,
    function(scored) compute_metric_influence(scored, metric)
  )
  counts <- components$counts
  estimate <- measurement$estimate
  minority <- which.min(counts)
  minority_count <- counts[[minority]]
  between_fit_variance <- minority_count *
    (components$total[[minority]] - components$between_row[[minority]])
  split_variance <- compute_split_variance(
    evaluation,
    metric,
    measurement$values,
    components
  )
  # A variance from few rows is noisy, so it is shrunk towards the variance
  # under no signal, which is `sum(1 / counts) / 12`.
  prior_count <- interval_tuning$auc_prior_count
  shrinkage <- prior_count / (minority_count + prior_count)
  compute_variance <- function(auc) {
    test_variance <- combine_variance_components(
      components,
      "overall",
      compute_null_weight(evaluation, auc, counts),
      interval_tuning$auc_null_gain
    )
    observed_variance <- test_variance +
      interval_tuning$auc_instability * between_fit_variance * abs(auc - 0.5) +
      split_variance
    observed_scale <- observed_variance /
      max(estimate * (1 - estimate), min_proportion)
    scale <- (1 - shrinkage) * observed_scale + shrinkage * sum(1 / counts) / 3
    auc * (1 - auc) * scale
  }
  invert_score_test(estimate, compute_variance, compute_critical_value(counts))
}

# The Gini coefficient is `2 * auc - 1`.
compute_gini_interval <- function(evaluation, measurement, sets) {
  fields <- c("values", "estimate")
  measurement[fields] <- lapply(measurement[fields], function(x) (x + 1) / 2)
  2 * compute_score_interval(evaluation, "auc", measurement, sets) - 1
}

# The Kolmogorov-Smirnov statistic is a maximum over thresholds, so it is biased
# upwards, and its interval uses a band that holds at every threshold.
compute_ks_interval <- function(evaluation, metric, measurement, sets) {
  components <- compute_variance_components(
    evaluation$truth,
    sets,
    function(scored) compute_metric_influence(scored, metric)
  )
  tail_probability <- interval_probabilities[[1]]
  split_variance <- compute_split_variance(
    evaluation,
    metric,
    measurement$values,
    components
  )
  half_width <- sqrt(
    -log(tail_probability) /
      2 *
      sum(1 / components$counts) +
      stats::qnorm(tail_probability)^2 * split_variance
  )
  clamp(measurement$estimate + c(-1, 1) * half_width, 0, 1)
}

# A metric of predicted classes is a function of the false positive rate, the
# recall and the prevalence, so their distributions are propagated through it.
# A refit shifts the threshold, which moves both rates in the same direction.
compute_confusion_interval <- function(
  evaluation,
  metric,
  sets,
  predicted,
  null_auc
) {
  truth <- evaluation$truth
  rates <- rowMeans(compute_rates(truth, sets$rows, sets$scores), na.rm = TRUE)
  if (anyNA(rates)) {
    return(c(0, 1))
  }
  components <- compute_variance_components(truth, sets, compute_rate_influence)
  counts <- components$counts
  split_rates <- compute_rates(truth, evaluation$test_rows, predicted)
  null_weight <- compute_null_weight(evaluation, null_auc, counts)
  recall_variance <- combine_variance_components(
    components,
    "positive",
    null_weight,
    interval_tuning$recall_null_gain
  ) +
    compute_split_variance(
      evaluation,
      metric,
      split_rates[2, ],
      components,
      "positive"
    )
  variances <- c(components$between_row[["negative"]], recall_variance)
  trial_counts <- compute_trial_counts(rates, variances, counts)

  # A refitted threshold can jump, so its errors have heavier tails than normal.
  deviates <- lattice_normals *
    if (evaluation$kind == "rule") 1 else interval_tuning$refit_deviate_scale
  t_scales <- vapply(counts, compute_critical_value, 0) /
    stats::qnorm(interval_probabilities[[2]])
  threshold_variance <- compute_threshold_variance(
    evaluation,
    split_rates[1, ],
    components,
    null_weight
  )
  simulate_rate <- function(class_index) {
    sampled <- compute_wilson_bound(
      deviates[, class_index] * t_scales[[class_index]],
      rates[[class_index]],
      trial_counts[[class_index]]
    )
    clamp(sampled + deviates[, 3] * sqrt(threshold_variance), 0, 1)
  }

  row_indices <- unique(unlist(sets$rows))
  prevalence <- compute_class_priors(slice_dataset(truth, row_indices))[[2]]
  if (!evaluation$known_prevalence) {
    prevalence <- compute_wilson_bound(
      lattice_normals[, 4] * max(t_scales),
      prevalence,
      compute_effective_trials(truth, row_indices)
    )
  }
  values <- core_compute_confusion_metric(
    metric,
    simulate_rate(2),
    simulate_rate(1),
    prevalence
  )
  stats::quantile(values, interval_probabilities, na.rm = TRUE, names = FALSE)
}

# Returns the false positive rate (row 1) and the recall (row 2), with a column
# for each element of `row_sets`.
compute_rates <- function(truth, row_sets, predicted) {
  scored_sets <- Map(new_scored_rows, list(truth), row_sets, predicted)
  values <- measure_sets(scored_sets, c("specificity", "recall"))
  clamp(rbind(1 - values[1, ], values[2, ]), 0, 1)
}

# The between-fit variance of the false positive rate, from its `split_rates`.
compute_threshold_variance <- function(
  evaluation,
  split_rates,
  components,
  null_weight
) {
  if (evaluation$kind == "rule") {
    return(0)
  }
  if (length(split_rates) < interval_tuning$min_threshold_splits) {
    # Too few fits for an estimate, so use the learner type's typical variance.
    scale <- interval_tuning$tree_threshold_variance *
      evaluation$is_single_tree +
      interval_tuning$minority_threshold_variance / min(components$counts)
    return(mean(split_rates * (1 - split_rates), na.rm = TRUE) * scale)
  }
  excess <- interval_tuning$threshold_inflation *
    compute_excess_variance(split_rates, components, "negative")
  # A stable learner's fits differ mostly by their held-out rows, which the
  # final fit includes. So only a large excess indicates an unstable threshold.
  shrinkage <- interval_tuning$threshold_shrinkage *
    (1 - null_weight) *
    (!evaluation$is_single_tree) *
    components$total[["negative"]]
  if (excess > 0) excess^2 / (excess + shrinkage) else 0
}

# A Wald interval, on the scale that `metric_methods` gives for `metric`.
compute_wald_interval <- function(
  evaluation,
  metric,
  measurement,
  sets,
  null_auc
) {
  methods <- get_metric_methods(metric)
  # A level metric varies with the test rows' prevalence, unless stratified
  # splits have fixed that.
  follows_prevalence <- methods$is_level &&
    evaluation$kind %in% c("time", "rset", "rule")
  components <- compute_variance_components(
    evaluation$truth,
    sets,
    function(scored) methods$influence(scored, metric),
    stratified = methods$is_stratified ||
      (!follows_prevalence && evaluation$known_prevalence)
  )
  null_weight <- compute_null_weight(evaluation, null_auc, components$counts)
  is_refitted <- evaluation$kind != "rule"
  test_variance <- combine_variance_components(
    components,
    "overall",
    null_weight,
    interval_tuning$wald_null_gain
  )
  refit_factor <- 1 + interval_tuning$refit_variance_gain * is_refitted
  variance <- refit_factor *
    test_variance +
    compute_split_variance(evaluation, metric, measurement$values, components)
  critical <- c(-1, 1) * compute_critical_value(components$counts)
  minority_count <- min(components$counts)
  estimate <- measurement$estimate
  switch(
    methods$interval,
    logit = {
      # Pooled folds have fewer ties than the single tree that they describe.
      tie_error <- interval_tuning$tree_tie_error *
        evaluation$is_single_tree *
        (1 - null_weight)
      compute_logit_interval(
        estimate,
        variance,
        critical,
        minority_count,
        tie_error
      )
    },
    log = estimate * exp(critical * sqrt(variance) / estimate),
    identity = {
      # A fit has estimation error even if its risks are constant.
      proportion <- min(compute_class_priors(evaluation$truth))
      min_error <- is_refitted *
        proportion /
        minority_count *
        methods$min_error(proportion)
      bounds <- estimate + critical * sqrt(variance + min_error^2)
      clamp(bounds, methods$bounds[[1]], methods$bounds[[2]])
    }
  )
}

# If the scores separate the classes in every set, no test row shows the effect
# of an error, and the influence values understate the variance. Returns the
# values of `metric` when a fraction of either class has the scores of the other
# class. That fraction is the upper Wilson bound for no errors. Returns NULL if
# the classes overlap.
compute_separation_bounds <- function(truth, metric, sets) {
  for (i in seq_along(sets$rows)) {
    is_positive <- as.integer(truth$labels[sets$rows[[i]]]) == 1
    scores <- sets$scores[[i]]
    if (min(scores[is_positive], Inf) <= max(scores[!is_positive], -Inf)) {
      return(NULL)
    }
  }
  counts <- count_independent_units(truth, unlist(sets$rows))
  scored_sets <- Map(new_scored_rows, list(truth), sets$rows, sets$scores)
  vapply(0:1, FUN.VALUE = 0, function(label) {
    fraction <- compute_wilson_interval(0, counts[[label + 1]])[[2]]
    perturbed_sets <- lapply(scored_sets, add_class_overlap, label, fraction)
    mean(measure_sets(perturbed_sets, metric), na.rm = TRUE)
  })
}

# Moves `fraction` of the weight of class `label` to the other class's scores.
add_class_overlap <- function(scored, label, fraction) {
  weights <- get_row_weights(scored)
  is_in_class <- as.integer(scored$labels) == label
  moved_weights <- fraction *
    sum(weights[is_in_class]) *
    proportions(weights[!is_in_class])
  list(
    labels = c(scored$labels, rep(as.raw(label), length(moved_weights))),
    scores = c(scored$scores, scored$scores[!is_in_class]),
    weights = c(weights * (1 - fraction * is_in_class), moved_weights)
  )
}

# If a segment's test rows have one class, proportions still have Wilson
# intervals. Other metrics depend on the absent class, and have none.
compute_single_class_interval <- function(evaluation, metric, estimate) {
  row_indices <- unique(unlist(evaluation$test_rows))
  trial_count <- compute_effective_trials(evaluation$truth, row_indices)
  switch(
    get_metric_methods(metric)$single_class,
    proportion = compute_wilson_interval(estimate, trial_count),
    ratio = {
      scored <- pool_test_rows(evaluation, "risks")
      expected <- stats::weighted.mean(scored$scores, get_row_weights(scored))
      observed <- as.double(scored$labels[[1]])
      compute_wilson_interval(observed, trial_count) / expected
    },
    none = c(NA_real_, NA_real_)
  )
}

has_one_class <- function(evaluation) {
  min(count_labels(evaluation$truth$labels[unlist(evaluation$test_rows)])) == 0
}
