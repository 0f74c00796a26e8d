#' Pick the best of several learners
#'
#' A learner that cross-validates several candidates on the training rows, and
#' then fits the best. Use it to choose between models or settings, and still
#' get an honest estimate of accuracy.
#'
#' If you compare learners with [assess()] and report the winner's figure, that
#' figure is too good, because the winner was partly lucky. Assessing this
#' learner instead repeats the choice inside every fold. That is nested
#' cross-validation, which avoids the bias (Varma and Simon, 2006).
#'
#' Each candidate uses the sampler that you give, or else its own default. The
#' folds keep groups whole, and with `time` they test only on later rows.
#'
#' [fit_balanced()] returns an ordinary rule of the chosen learner. Its
#' `$selection` is a data frame with a row for each candidate, and the columns
#' `learner`, `metric`, `estimate` and `chosen`.
#'
#' @param candidates A list or character vector of two or more learners, as in
#'   [assess()]. A tie goes to the first.
#' @param metric A string: a metric of [measure()] for which higher or lower is
#'   better. If it needs a threshold, as recall does, a row is flagged when its
#'   risk is above the prevalence.
#' @inherit learner_logit return
#' @family learners
#' @references Varma, S. and Simon, R. (2006). Bias in error estimation when
#'   using cross-validation for model selection. *BMC Bioinformatics*, 7, 91.
#' @examples
#' ring <- generate_ring(500, share = 0.1)
#' best <- learner_select(c("logit", "cart"))
#' fit_balanced(y ~ ., ring, best)$selection
#' assess(y ~ ., ring, best, estimator = estimator_cv(5, 1))
#' @export
learner_select <- function(candidates, metric = "auc") {
  candidates <- if (!missing(candidates)) as_specs(candidates, "learner")
  if (length(candidates) < 2) {
    abort_input(
      "{.arg candidates} must hold two or more learners, not
       {length(candidates)}."
    )
  }
  directional_metrics <- get_metric_names()[
    get_metric_trait(get_metric_names(), "better") != 0
  ]
  new_spec(
    "learner",
    "select",
    candidates = candidates,
    metric = check_choice(metric, directional_metrics)
  )
}

# A placeholder: as_candidate_job() substitutes each candidate's default.
#' @export
get_default_sampler.rosebud_select_learner <- function(learner) {
  list(own = sampler_none())
}

#' @export
fit_rules.rosebud_select_learner <- function(learner, jobs) {
  lapply(jobs, select_rule)
}

# Within an assessment, a selector's model is the rule that it selects. `job` is
# the outer job.
#' @export
fit_model.rosebud_select_learner <- function(
  learner,
  dataset,
  blueprint,
  sampler,
  key,
  job,
  ...
) {
  training <- list(
    blueprint = recount_classes(blueprint, dataset),
    dataset = dataset
  )
  inner_job <- new_job(
    training,
    learner,
    sampler,
    key,
    bags = if (job$draws == 0) job$bags,
    has_default_sampler = job$has_default_sampler,
    progress = FALSE
  )
  list(model = select_rule(inner_job))
}

#' @export
score_model.rosebud_rule <- function(model, dataset, blueprint, learner) {
  predict_log_odds(model, dataset)
}

# Returns the rule of the candidate with the best estimate on inner splits of
# `job$dataset`.
select_rule <- function(job) {
  selector <- job$learner
  candidates <- unname(Map(
    as_candidate_job,
    selector$candidates,
    names(selector$candidates),
    list(job)
  ))
  inner_jobs <- lapply(
    candidates,
    update_job,
    key = derive_key(job$key, "selection"),
    draws = reduce_draw_count(job$draws)
  )
  metric <- rlang::set_names(selector$metric)
  resamples <- create_selection_resamples(inner_jobs)
  evaluations <- evaluate_jobs(inner_jobs, resamples, metric)
  estimates <- vapply(evaluations, function(x) x$measurements[[1]]$estimate, 0)
  best_index <- find_first_maximum(
    get_metric_trait(metric, "better") * estimates
  )
  selection <- vctrs::data_frame(
    learner = names(selector$candidates),
    metric = selector$metric,
    estimate = estimates,
    chosen = seq_along(estimates) == best_index
  )
  rule <- fit_rules(candidates[[best_index]]$learner, candidates[best_index])[[
    1
  ]]
  update_rule(rule, selection = selection)
}

as_candidate_job <- function(learner, label, job) {
  is_default <- isTRUE(job$has_default_sampler)
  update_job(
    job,
    learner = learner,
    learner_label = label,
    sampler = if (is_default) get_default_sampler(learner)[[1]] else job$sampler
  )
}

# The splits must be valid for every candidate's sampler. Among the default
# samplers, only a non-identity one has size requirements.
create_selection_resamples <- function(jobs) {
  is_identity <- vapply(
    jobs,
    function(job) get_traits(job$sampler)$identity,
    NA
  )
  job <- jobs[[which.min(is_identity)]]
  fold_count <- 5
  # Small data is resampled repeatedly, to approach `target_test_count` scores.
  target_test_count <- 3000
  max_repeats <- 3
  repeats <- clamp(
    round(target_test_count / job$dataset$row_count),
    1,
    max_repeats
  )
  splits <- create_inner_splits(job, fold_count, repeats)
  splits <- Filter(function(split) length(split$test) > 0, splits)
  add_reference_rows(as_resamples(splits, estimator = "inner"), job$dataset)
}
