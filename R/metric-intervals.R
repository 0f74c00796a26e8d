#' How the intervals of accuracy are computed
#'
#' [assess()] and [assess_rule()] give a 95% interval for each metric. It is for
#' the value that the rule fitted to all of the data would have on many new rows
#' from the same population. `vignette("benchmarks")` reports how often the
#' intervals hold that value.
#'
#' @section The test rows:
#' The variance that comes from the test rows is estimated from each row's
#' influence on the metric, which is the infinitesimal jackknife. For the AUC
#' this is the method of DeLong and others (1988), and under cross-validation
#' that of LeDell and others (2015). With `group`, influences are summed within
#' each group before they are squared, as in Obuchowski (1997). The critical
#' value is Student's, and its degrees of freedom are one less than the
#' effective number of rows or groups in the rarer class. That is Kish's
#' effective sample size, `sum(w)^2 / sum(w^2)` for weights `w`.
#'
#' The share of positives is itself an estimate, and the intervals allow for
#' that, unless `prevalence` gives it.
#'
#' * **The AUC's** interval is a score interval, like Wilson's for a proportion.
#'   It holds each value from which the estimate is within the critical number
#'   of standard errors, where the variance at a value `a` is proportional to
#'   `a * (1 - a)`. So it keeps its width when the estimate is near 1.
#'   The Gini coefficient's interval is the AUC's, rescaled.
#' * **The Kolmogorov-Smirnov statistic** has the half-width of Kolmogorov's
#'   band, `1.36 * sqrt(1 / n0 + 1 / n1)` for effective class sizes `n0` and
#'   `n1`. The band holds at every threshold, so the interval is conservative.
#' * **Recall, precision** and the other metrics of predicted classes are
#'   functions of the recall, the false positive rate and the prevalence. Each
#'   of those gets the distribution that its Wilson intervals imply, and the
#'   interval is the middle 95% of the metric's values over those distributions.
#' * **Average precision** has a Wald interval on the log-odds scale.
#' * **The metrics of risks**, such as the Brier score, have Wald intervals.
#'
#' If the scores separate the classes, the test rows show no errors, although
#' new rows may. A Wald interval is then extended to the metric's value when a
#' fraction of either class has the scores of the other class. That fraction is
#' the upper Wilson bound for no errors.
#'
#' @section The fitting:
#' Those methods treat the fitted model as fixed, which it is in
#' [assess_rule()]. In [assess()] each split fits another model, and the splits
#' train on one another's test rows. So corrections are added, whose constants
#' are listed in the next section.
#'
#' A single tree can change its structure when a few training rows change, so
#' the final tree's accuracy differs from the mean over the splits. For metrics
#' of ranks and of predicted classes, the variance between splits beyond what
#' their test rows explain is added. If over 2.5% of the fitted trees give
#' constant scores, and small folds do not explain that, the interval also
#' includes their value, such as an AUC of 0.5. Both corrections need several
#' splits, so a single holdout has neither.
#'
#' Under `time`, the variance between windows beyond what their rows explain is
#' added too. The estimate then describes a window that follows its training
#' rows. If the rate is rising, the risks are too low in that window, and so the
#' calibration intercept is positive.
#'
#' For a paper's Methods you might write: "Confidence intervals were based on
#' the influence function of each metric (LeDell and others, 2015), clustered by
#' hospital, with the small-sample corrections of the R package rosebud."
#'
#' @section The constants:
#' The constants are heuristics of this package, and are not part of the cited
#' methods. They were chosen by simulation, partly on the samples for which the
#' benchmarks report coverage, so that coverage may be optimistic. They cannot
#' be set. Only `auc_prior_count` and `logit_minority_variance` apply to a fixed
#' rule.
#'
#' Below, `m` is the effective size of the rarer class, and `p` is its
#' proportion. The *between-row* variance is the part that all fits share, and
#' the *between-fit* variance is the remainder. The *null weight* `w` is 1 at an
#' AUC of 0.5, where the splits' errors are most correlated. It is 0 for a
#' single split and under `time`.
#'
#' * `null_decay` (12): `w` is `exp(-12 * (auc - 0.5)^2 / (1 / n0 + 1 / n1))`,
#'   for effective class sizes `n0` and `n1`.
#' * `auc_null_gain` (2), `recall_null_gain` (1.5) and `wald_null_gain` (0.6):
#'   the between-row variance of the AUC, of the recall and of a Wald interval
#'   is multiplied by `1 + gain * w`.
#' * `null_fit_reduction` (0.75): the between-fit variance is multiplied by
#'   `1 - 0.75 * w`.
#' * `auc_prior_count` (5): the AUC's variance is shrunk towards its value under
#'   no signal, which gets a weight of `5 / (m + 5)`.
#' * `auc_instability` (0.04): the AUC's variance gains
#'   `0.04 * m * abs(auc - 0.5)` times the rarer class's between-fit variance.
#' * `refit_variance_gain` (0.35): the variance of a Wald interval is multiplied
#'   by 1.35.
#' * `refit_deviate_scale` (1.1): for predicted classes, the errors of the
#'   recall and the false positive rate are multiplied by 1.1.
#' * `min_threshold_splits` (3): with at least this many splits, the threshold's
#'   variance is estimated from the variance of their false positive rates,
#'   beyond what their test rows explain.
#' * `threshold_inflation` (1.3) and `threshold_shrinkage` (5): that excess is
#'   multiplied by 1.3 to give `e`. The variance that is added is
#'   `e^2 / (e + 5 * (1 - w) * v)` for a sampling variance `v`, or `e` for a
#'   single tree.
#' * `minority_threshold_variance` (0.1) and `tree_threshold_variance` (0.02):
#'   with fewer splits, the variance that is added is `(1 - r) * r` for a false
#'   positive rate `r`, times `0.1 / m`, or `0.1 / m + 0.02` for a single tree.
#' * `logit_minority_variance` (0.15): the variance of the log-odds of average
#'   precision gains `0.15 / m`.
#' * `tree_tie_error` (0.12): for a single tree, that variance also gains
#'   `(0.12 * (1 - w))^2`, because pooled folds have fewer ties than one tree.
#' * `brier_min_error` (0.5) and `log_loss_min_error` (0.3): the variance of the
#'   Brier score gains `(0.5 * p^2 / m)^2`, and that of the log loss gains
#'   `(0.3 * p / m)^2`, because even constant risks are estimated.
#'
#' @references DeLong, E. R., DeLong, D. M. and Clarke-Pearson, D. L. (1988).
#'   Comparing the areas under two or more correlated receiver operating
#'   characteristic curves: a nonparametric approach. *Biometrics*, 44, 837-845.
#'
#'   LeDell, E., Petersen, M. and van der Laan, M. (2015). Computationally
#'   efficient confidence intervals for cross-validated area under the ROC curve
#'   estimates. *Electronic Journal of Statistics*, 9, 1583-1607.
#'
#'   Obuchowski, N. A. (1997). Nonparametric analysis of clustered ROC curve
#'   data. *Biometrics*, 53, 567-578.
#' @name rosebud-intervals
NULL

# The statistics behind the intervals. R/assess-intervals.R applies them to an
# evaluation, and inst/bench/intervals.R measures their coverage.

# The constants of the intervals. The help topic above documents each of them.
interval_tuning <- list(
  # The decay rate of compute_null_weight() in the squared distance of the AUC
  # from 0.5.
  null_decay = 12,
  # At a null weight of 1, the relative increase in the between-row variance.
  auc_null_gain = 2,
  recall_null_gain = 1.5,
  wald_null_gain = 0.6,
  # At a null weight of 1, the fraction of the between-fit variance that
  # averages out.
  null_fit_reduction = 0.75,
  # The weight, in minority rows, of the AUC's variance under no signal.
  auc_prior_count = 5,
  # The coefficient of the between-fit variance in the AUC's variance, per unit
  # of distance from 0.5.
  auc_instability = 0.04,
  # For refitted models, the relative increase in the variance of a Wald
  # interval, and the factor on the deviates of a confusion metric.
  refit_variance_gain = 0.35,
  refit_deviate_scale = 1.1,
  # With fewer splits than this, the between-fit variance of the false positive
  # rate is a multiple of its Bernoulli variance: a constant for a single tree,
  # plus a term that is divided by the minority count.
  min_threshold_splits = 3,
  tree_threshold_variance = 0.02,
  minority_threshold_variance = 0.1,
  # Otherwise it is the excess variance times `threshold_inflation`, shrunk by
  # `threshold_shrinkage` times the sampling variance.
  threshold_inflation = 1.3,
  threshold_shrinkage = 5,
  # On the log-odds scale, the variance that is added (divided by the minority
  # count), and the standard error that is added for a single tree's ties.
  logit_minority_variance = 0.15,
  tree_tie_error = 0.12,
  # The coefficients of the minimum standard errors of refitted losses.
  brier_min_error = 0.5,
  log_loss_min_error = 0.3
)

# The tail probabilities of a 95% interval.
interval_probabilities <- c(0.025, 0.975)

# Keeps a proportion, or its variance, away from 0 in a denominator.
min_proportion <- 1e-9

# A standard error of a proportion below this is floating-point rounding error.
min_standard_error <- 1e-12

# The numbers of Bernoulli trials that give `rates` their `variances`. A rate
# that is constant over the rows, such as 0 or 1, gives no estimate of that
# number, and uses its element of `counts`.
compute_trial_counts <- function(rates, variances, counts) {
  bernoulli_variances <- rates * (1 - rates)
  is_constant <- variances < min_standard_error^2 |
    bernoulli_variances < min_standard_error
  ifelse(is_constant, counts, bernoulli_variances / variances)
}

# Student's t quantile for the smallest of the effective `counts`.
compute_critical_value <- function(counts) {
  stats::qt(interval_probabilities[[2]], max(min(counts) - 1, 1))
}

# Inverts a score test: returns the range of values in [0, 1] that are within
# `critical` standard errors of `estimate`, with `compute_variance` evaluated at
# each value. Each bound comes from a grid search that is refined three times.
invert_score_test <- function(estimate, compute_variance, critical) {
  grid_size <- 101
  find_bound <- function(outer) {
    inner <- estimate
    for (refinement in 1:3) {
      grid <- seq.int(inner, outer, length.out = grid_size)
      is_accepted <- (grid - estimate)^2 <= critical^2 * compute_variance(grid)
      last_index <- max(1, which(is_accepted))
      inner <- grid[[last_index]]
      outer <- grid[[min(last_index + 1, grid_size)]]
    }
    inner
  }
  c(find_bound(0), find_bound(1))
}

# Normal deviates on a rank-1 lattice of 1009 points in four dimensions. They
# replace random draws, so that the intervals are deterministic.
lattice_normals <- stats::qnorm(
  (outer(0:1008, c(1, 140, 429, 539)) %% 1009 + 0.5) / 1009
)

# The Wilson bound: the true proportion that is `deviate` standard errors from
# the observed `proportion` of `trial_count` trials.
compute_wilson_bound <- function(deviate, proportion, trial_count) {
  shrinkage <- deviate^2 / trial_count
  half_width <- sign(deviate) *
    sqrt(shrinkage * proportion * (1 - proportion) + shrinkage^2 / 4)
  clamp((proportion + shrinkage / 2 + half_width) / (1 + shrinkage), 0, 1)
}

compute_wilson_interval <- function(proportion, trial_count) {
  deviates <- stats::qnorm(interval_probabilities)
  range(compute_wilson_bound(deviates, proportion, trial_count), proportion)
}

# A Wald interval on the log-odds scale, or Wilson's if `variance` is 0.
# `critical` has both signed critical values, and `extra_error` is a further
# standard error on the log-odds scale.
compute_logit_interval <- function(
  estimate,
  variance,
  critical,
  minority_count,
  extra_error
) {
  if (variance < min_standard_error^2) {
    return(compute_wilson_interval(estimate, minority_count))
  }
  centre <- clamp(estimate, min_proportion, 1 - 0.5 / (minority_count + 1))
  standard_error <- sqrt(
    variance /
      (centre * (1 - centre))^2 +
      interval_tuning$logit_minority_variance / minority_count +
      extra_error^2
  )
  stats::plogis(stats::qlogis(centre) + critical * standard_error)
}
