# A calibrator is a monotone map from a learner's scores to log-odds for the
# population. It is fitted to out-of-fold scores: shifting the prior back would
# repair a logit, but it over-corrects a forest. It is saved in rules, where
# NULL is the calibrator of log-odds that need no calibration.
calibrator_types <- c(
  knots = "double", # see src/core/learn/calibration.h
  log_odds = "double",
  pseudocount = "number?", # added first, to keep a tree's log-odds finite
  takes_probabilities = "flag?"
)

new_calibrator <- function(knots, log_odds, ...) {
  fields <- list(knots = knots, log_odds = log_odds, ...)
  new_object(fields, "rosebud_calibrator", calibrator_types)
}

# A linear calibrator keeps an ensemble's log-odds additive. The scores of a
# learner written in R are only known to increase with the risk.
get_score_scale <- function(learner) {
  if (!gives_log_odds(learner)) {
    "ranks"
  } else if (get_traits(learner)$samples_itself) {
    "linear"
  } else {
    "log_odds"
  }
}

# `scale` is from get_score_scale().
fit_calibrator <- function(oof_scores, scale) {
  truth <- oof_scores$truth
  scored <- attach_scores(truth, oof_scores$scores)
  if (!is.null(truth$offsets)) {
    # As in a fit, offsets enter through the negatives' weights.
    is_negative <- truth$labels == as.raw(0)
    scored$weights <- truth$weights * exp(is_negative * truth$offsets)
  }
  map <- call_core(core_fit_calibration(
    scored,
    as.integer(oof_scores$folds),
    scale,
    oof_scores$repeats,
    new_control()
  ))
  calibrator <- new_calibrator(
    map$knots,
    map$log_odds,
    pseudocount = oof_scores$pseudocount
  )
  if (!oof_scores$is_forward && is.null(truth$offsets)) {
    return(calibrator)
  }
  log_odds <- calibrate_oof_scores(calibrator, oof_scores, "population_scores")
  shift <- compute_level_shift(attach_scores(truth, log_odds))
  rescale_calibrator(calibrator, shift)
}

# The calibrator whose log-odds are `shift + slope *` this one's.
rescale_calibrator <- function(calibrator, shift, slope = 1) {
  calibrator$log_odds <- shift + slope * calibrator$log_odds
  calibrator
}

# What to add to the log-odds of scored rows for their risks to average their
# positive proportion.
compute_level_shift <- function(scored) {
  scored$scores <- clamp(scored$scores, -100, 100)
  call_core(core_fit_intercept_shift(scored, new_control()))
}

# From scores to log-odds.
apply_calibrator <- function(calibrator, scores) {
  if (isTRUE(calibrator$takes_probabilities)) {
    scores <- stats::qlogis(clamp(scores, 0, 1))
  }
  interpolate_knots(calibrator, add_pseudocount(scores, calibrator$pseudocount))
}

# The log-odds, with offsets, from one `field` of the out-of-fold scores.
calibrate_oof_scores <- function(calibrator, oof_scores, field) {
  interpolate_knots(calibrator, oof_scores[[field]]) +
    (oof_scores$truth$offsets %||% 0)
}

# For scores that have had any pseudocount.
interpolate_knots <- function(calibrator, scores) {
  if (is.null(calibrator)) {
    return(scores)
  }
  call_core(
    core_apply_calibration(calibrator$knots, calibrator$log_odds, scores)
  )
}

# Whether a job's fit, one split of its result, is to be calibrated.
needs_calibrator <- function(job, fit) {
  length(fit$folds) > 0 || !gives_risks(job$learner, job$sampler)
}

# The calibrator on the scale of offsets from which `center` was not subtracted,
# on which coefficients are reported.
uncenter_calibrator <- function(calibrator, center) {
  if (!is.null(calibrator)) {
    calibrator$knots <- calibrator$knots - center
    calibrator$log_odds <- calibrator$log_odds - center
  }
  calibrator
}
