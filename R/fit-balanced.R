#' Fit a rule for a rare class
#'
#' @description
#' Fits a model that gives each row its risk of belonging to the rare class.
#' Call it as you would call [glm()]. By default the model is [learner_blend()],
#' the most accurate in the package, which needs no tuning.
#'
#' The result is called a rule. [predict()][predict.rosebud_rule] gives its
#' risks, which are those of the real population even if it learned from a
#' balanced sample. [summary()][summary.rosebud_rule] says how accurate it is,
#' and [choose_threshold()] says which rows to flag.
#'
#' @section Calibration:
#' A model's scores can rank rows well and still be wrong as risks. Balancing,
#' in particular, makes them too high. So the training rows are cross-validated,
#' with any sampling done inside each fold, and a logistic regression of the
#' labels on the held-out scores turns scores into risks. This is Platt scaling.
#' It never reverses the order of two rows.
#'
#' * For the ensembles, the log-odds are a straight line in the scores.
#' * For a logit or a tree after a sampler, the line may bend at four points. On
#'   small data the cross-validation is repeated, so that the seed hardly
#'   matters.
#' * For a model written in R, the bent line is fitted to the scores' ranks, so
#'   the scores may be on any scale.
#' * A logit or a tree with no sampler keeps its own probabilities, as `glm()`
#'   or `rpart()` would. So does a scorecard.
#'
#' Each fold's model has its own level and spread. Before the folds are pooled,
#' their scores are moved to the scale of the final model by equipercentile
#' equating: both models score the same training rows, and a held-out score
#' becomes the final model's score at the same percentile. The rule's thresholds
#' and its summary come from the same held-out scores.
#'
#' If a class has too few rows or groups to hold any out, a rule that needs
#' calibrating is refused. Any other is fitted, but it reports no accuracy and
#' offers no thresholds. A rule fitted to the output of [balance()] reports none
#' either, since even noise scores well on balanced rows.
#'
#' @section Several classes:
#' With more than two classes, a rule is fitted for each class against the rest,
#' and a row's risks are scaled to sum to 1. Those rules are in `$rules`. Name
#' one class in `positive` to get just the rule for that class.
#'
#' @inheritParams balance
#' @param learner A string or a learner: the kind of model. A string gives its
#'   default settings: `"blend"`, or its members `"ridge"`, `"forest"` and
#'   `"boost"`; or `"scorecard"`, `"logit"`, `"cart"` or `"c45"`. Or give the
#'   result of a function such as [learner_blend()], of [learner()] for any R
#'   model, or a parsnip or mlr3 model.
#' @param sampler How to balance the training rows: a string such as `"rose"` or
#'   `"none"`, or the result of a function such as [sampler_rose()]. `NULL`
#'   means the learner's own. That is ROSE for a single tree or an R model, and
#'   none for the other learners, which balancing does not help.
#' @param bags A whole number: how many samples to draw. A model is fitted to
#'   each, and their probabilities are averaged. With ROSE this is Menardi and
#'   Torelli's bagged ROSE. `NULL` means one model. A logit after a sampler is
#'   then fitted once to several samples combined, so that it hardly depends on
#'   the seed.
#' @param group A string: the column that says which rows belong together, such
#'   as a customer or a hospital. See [rosebud-rows] for this and the next
#'   three.
#' @param time A string: the column of dates, times or numbers that orders the
#'   rows.
#' @param weights A string: the column that says how many cases each row stands
#'   for.
#' @param prevalence A number between 0 and 1: the positive share of the
#'   population, if the data's differs from it, as in a case-control study.
#' @return A rule: a plain list with a format version, which can be saved with
#'   [saveRDS()]. A built-in learner's rule holds no training row, but it does
#'   hold the names of categories, and a blend can hold their combinations.
#' @references Platt, J. (1999). Probabilistic outputs for support vector
#'   machines and comparisons to regularized likelihood methods. In *Advances in
#'   Large Margin Classifiers*, 61-74. MIT Press.
#'
#'   Kolen, M. J. and Brennan, R. L. (2014). *Test Equating, Scaling, and
#'   Linking*, third edition. Springer.
#' @examples
#' rare <- generate_gaussians(1000, share = 0.05)
#' rule <- fit_balanced(y ~ ., rare)
#' rule
#' predict(rule, head(rare))
#'
#' coef(fit_balanced(y ~ ., rare, "logit"))
#' @export
fit_balanced <- function(
  formula,
  data,
  learner = "blend",
  sampler = NULL,
  bags = NULL,
  positive = NULL,
  group = NULL,
  time = NULL,
  weights = NULL,
  prevalence = NULL
) {
  resolved <- resolve_formula_data(formula, data)
  formula <- resolved$formula
  data <- resolved$data
  if (
    rlang::is_string(learner, get_spec_kinds("sampler")) ||
      inherits(learner, "rosebud_sampler")
  ) {
    abort_input(c(
      "The third argument is {.arg learner}, but was given a sampler.",
      i = 'Name it, as in
           {.code fit_balanced(formula, data, sampler = "smote")}.'
    ))
  }
  learner <- as_spec(learner, "learner")
  samplers <- if (!is.null(sampler)) list(as_spec(sampler, "sampler"))
  input <- read_input(formula, data, positive, group, time, weights, prevalence)
  job <- create_jobs(input, list(learner), samplers, bags)[[1]]
  rules <- fit_rules(learner, split_by_class(job))
  rule <- if (length(rules) == 1) {
    rules[[1]]
  } else {
    new_multiclass_rule(job$blueprint, rules)
  }
  rule$settings <- list(
    sampler = freeze(samplers[[1]]),
    bags = bags,
    prevalence = prevalence
  )
  rule
}

# Returns one rule for each two-class job. All `jobs` share `learner` and one
# sampler.
fit_rules <- function(learner, jobs) {
  UseMethod("fit_rules")
}

#' @export
fit_rules.rosebud_learner <- function(learner, jobs) {
  is_unsampled_logit <- get_traits(learner)$linear &&
    gives_risks(learner, jobs[[1]]$sampler)
  final_jobs <- if (is_unsampled_logit) lapply(jobs, as_inference_job) else jobs
  Map(build_rule, jobs, fit_jobs(final_jobs, validate = TRUE))
}

# Returns a job that fits the logit without sampling and estimates its
# covariance matrix.
as_inference_job <- function(job) {
  dataset <- job$dataset
  if (isTRUE(dataset$has_count_groups)) {
    # Counted cases are independent, as in glm().
    dataset <- update_dataset(dataset, groups = NULL)
  }
  update_job(
    job,
    dataset = dataset,
    learner = request_covariance(job$learner),
    sampler = sampler_none()
  )
}

# `fit` is the result of running `job` on its full dataset.
build_rule <- function(job, fit) {
  dataset <- job$dataset
  rule <- new_rule(
    version = getNamespaceVersion("rosebud")[[1]],
    blueprint = job$blueprint,
    learner = job$learner,
    sampler = job$sampler,
    models = fit$models,
    sample_counts = do.call(cbind, fit$sample_counts),
    draws = plan_fits(job)$draws,
    periods = compute_period_rates(dataset),
    row_sketch = new_row_sketch(dataset),
    baseline = new_baseline(dataset, job$blueprint$schema)
  )
  rule <- calibrate_rule(rule, job, fit)
  if (
    get_traits(job$learner)$linear &&
      !is.null(rule$calibrator) &&
      count_terms(dataset) <= limits$covariance
  ) {
    rule$real_models <- fit_jobs(list(as_inference_job(job)))[[1]]$models
  }
  report_separation(rule)
  freeze_rule(update_rule(
    rule,
    population = summarise_population(rule, dataset)
  ))
}

# Sets `calibrator` and `validation` from out-of-fold scores. If those cannot be
# computed, that is an error only when a calibrator is required; otherwise
# `unvalidated` records the reason.
calibrate_rule <- function(rule, job, fit) {
  if (needs_calibrator(job, fit)) {
    oof_scores <- compute_oof_scores(job, fit)
    rule$calibrator <- fit_calibrator(oof_scores, get_score_scale(job$learner))
  } else {
    oof_scores <-
      tryCatch(compute_oof_scores(job, fit), rosebud_refusal = identity)
  }
  if (inherits(oof_scores, "rosebud_refusal")) {
    rule$unvalidated <- rlang::cnd_header(oof_scores)
  } else if (isTRUE(job$dataset$is_resampled)) {
    rule$unvalidated <- paste(
      "The rule was fitted to balanced rows, on which even noise scores well.",
      "Give fit_balanced() the original rows and a sampler."
    )
  } else {
    new_rows <- predict_new_row_log_odds(rule, job$dataset, oof_scores, fit)
    rule$validation <-
      compute_validation(rule, job$dataset, oof_scores, new_rows)
  }
  rule
}

# Returns the case count `n` and the positive `rate` of each non-empty period,
# so that a trend can be reported.
compute_period_rates <- function(dataset) {
  periods <- dataset$periods
  if (is.null(periods)) {
    return(NULL)
  }
  period_indices <- factor(
    findInterval(dataset$times, periods$start),
    seq_len(nrow(periods))
  )
  sum_by_period <- function(values) {
    values <- rep_len(values, dataset$row_count)
    as.vector(tapply(values, period_indices, sum, default = 0))
  }
  weights <- dataset$weights %||% 1
  periods$n <- round(sum_by_period(dataset$counts %||% 1))
  periods$rate <- sum_by_period(weights * as.integer(dataset$labels)) /
    sum_by_period(weights)
  vctrs::vec_slice(periods[c("from", "to", "n", "rate")], periods$n > 0)
}
