#' Simulate estimators of accuracy
#'
#' Shows how far each way of estimating the AUC (the area under the ROC curve)
#' falls from the true AUC of the fitted model, on simulated data. Use it to
#' learn which estimator to trust for a given sample size and rarity. The
#' defaults are the design of section 4a in Menardi and Torelli (2014), which
#' gives their Table 6.
#'
#' Each trial draws `n` rows, of which a binomial number are positive. It then
#' fits a model and estimates its AUC in each of these ways:
#'
#' | Estimator | The model is fitted to | The AUC is estimated on |
#' |---|---|---|
#' | `"resubstitution"` | all rows, without balancing | the same rows |
#' | `"holdout"` | a random 75%, without balancing | the other 25% |
#' | `"rose"` | a ROSE sample | the original rows |
#' | `"cv"`, `"boot"` | a ROSE sample | held-out rows: see [estimator_cv()] |
#'
#' The model's true AUC is measured on `truth_size` fresh rows, half of them
#' positive. An estimate is undefined if the training or test rows have too few
#' of a class. Such trials are counted, and left out of the summaries.
#'
#' @inheritParams simulate_remedies
#' @param n A whole number: how many rows each trial draws.
#' @param learner A learner, a string that names one, or a list of these, as in
#'   [assess()]. The paper's tree splits on deviance.
#' @param estimator A character vector of names from the table below.
#' @param truth_size A whole number: how many rows the true AUC is measured on.
#' @param replicates A whole number: how many trials to run at each share.
#' @return A data frame with a row for each `learner`, `share` and `estimator`,
#'   and these further columns:
#'
#' * `bias`: the mean of the estimate minus the true AUC.
#' * `sd`: the standard deviation of the estimates.
#' * `rmse`: their root mean squared error.
#' * `bias_se`, `sd_se`, `rmse_se`: the Monte Carlo standard errors of those
#'   three, which shrink as `replicates` grows.
#' * `undefined`: the number of trials left out.
#' @inherit sampler_rose references
#' @family simulations
#' @examples
#' simulate_estimators(
#'   shares = 0.025, learner = "logit", estimator = c("rose", "cv"),
#'   generator = function(n, share) generate_gaussians(n, share, noise = 8),
#'   truth_size = 4000, replicates = 10
#' )
#' @export
simulate_estimators <- function(
  n = 1000,
  shares = c(0.5, 0.1, 0.025, 0.01),
  learner = list(learner_cart("deviance"), "logit"),
  estimator = c("resubstitution", "holdout", "rose"),
  generator = generate_gaussians,
  truth_size = 20000,
  rose = NULL,
  positive = NULL,
  replicates = 100
) {
  replicates <- check_count(replicates, 2, limits$replicates)
  config <- list(
    learners = as_specs(learner, "learner"),
    estimators = check_each(
      estimator,
      check_choice,
      names(get_paper_methods())
    ),
    generator = check_function(generator),
    truth_size = check_count(
      truth_size,
      4,
      limits$rows / simulation_batch_size
    ),
    rose = check_rose_sampler(rose),
    positive = positive
  )
  cells <- create_design_cells(check_number(n), shares)
  aucs <- do.call(
    rbind,
    run_simulation(cells, replicates, simulate_estimator_batch, config)
  )

  keys <- vctrs::vec_expand_grid(
    share = cells$share,
    estimator = config$estimators,
    learner = names(config$learners)
  )
  summaries <- lapply(seq_len(nrow(keys)), function(i) {
    summarize_errors(aucs[2 * i - 1, ], aucs[2 * i, ])
  })
  result <- cbind(
    keys[c("learner", "share", "estimator")],
    vctrs::vec_rbind(!!!summaries)
  )
  new_result(
    result[order(match(result$learner, result$learner)), ],
    "rosebud_estimators",
    title = paste("Error of the estimated AUC over", replicates, "trials"),
    footnote = c(
      "_se: Monte Carlo standard errors.",
      "undefined: trials left out because a part of the data lacked a class."
    )
  )
}

# Each estimator as the paper defines it, with the sampler used for fitting.
get_paper_methods <- function(rose = NULL) {
  new_method <- function(estimator, sampler) {
    list(estimator = estimator, sampler = sampler)
  }
  list(
    resubstitution = new_method(estimator_resubstitution(), sampler_none()),
    holdout = new_method(estimator_holdout(stratify = FALSE), sampler_none()),
    rose = new_method(estimator_rose(), rose),
    cv = new_method(estimator_cv(), rose),
    boot = new_method(estimator_boot(), rose)
  )
}

summarize_errors <- function(estimates, true_aucs) {
  is_defined <- !is.na(estimates)
  errors <- (estimates - true_aucs)[is_defined]
  estimates <- if (any(is_defined)) estimates[is_defined] else NA_real_
  errors <- if (any(is_defined)) errors else NA_real_
  # The standard error of a root mean square, by the delta method.
  compute_rms_se <- function(x) {
    compute_monte_carlo_se(x^2) /
      (2 * max(sqrt(mean(x^2)), .Machine$double.eps))
  }
  vctrs::data_frame(
    bias = mean(errors),
    sd = stats::sd(estimates),
    rmse = sqrt(mean(errors^2)),
    bias_se = compute_monte_carlo_se(errors),
    sd_se = compute_rms_se(estimates - mean(estimates)),
    rmse_se = compute_rms_se(errors),
    undefined = sum(!is_defined)
  )
}

# Returns a matrix with a column for each replicate. For each estimator and then
# each learner, it has a row of estimates and a row of true AUCs.
simulate_estimator_batch <- function(cell, replicate_count, config, key) {
  positive_counts <- stats::rbinom(replicate_count, cell$n, cell$share)
  is_usable <- pmin(positive_counts, cell$n - positive_counts) >= 2
  row_count <- 2 * length(config$learners) * length(config$estimators)
  results <- matrix(NA_real_, row_count, replicate_count)
  if (!any(is_usable)) {
    return(results)
  }
  priors <- positive_counts[is_usable] / cell$n
  batch <- stack_generated_data(
    config = config,
    c(
      lapply(priors, function(prior) {
        generate_valid_data(config, cell$n, prior)
      }),
      lapply(priors, function(prior) {
        generate_valid_data(config, config$truth_size, 0.5)
      })
    )
  )
  methods <- unname(get_paper_methods(config$rose)[config$estimators])
  by_estimator <- lapply(methods, evaluate_paper_method, batch, config, key)
  results[, is_usable] <- do.call(rbind, unlist(by_estimator, FALSE))
  results
}

evaluate_paper_method <- function(method, batch, config, key) {
  training <- batch$training
  replicate_count <- length(batch$row_sets) / 2
  truth_rows <- batch$row_sets[replicate_count + seq_len(replicate_count)]
  replicates <- lapply(seq_len(replicate_count), function(i) {
    prepare_replicate(
      training,
      batch$row_sets[[i]],
      method,
      config,
      c(key, 0, i)
    )
  })
  # One fit scores both the estimator's test rows and the independent sample.
  splits <- Map(
    function(replicate, row_indices) {
      list(train = replicate$train, test = c(replicate$test, row_indices))
    },
    replicates,
    truth_rows
  )
  jobs <- create_batch_jobs(training, config, list(method$sampler), key)
  results <- run_jobs(jobs, as_resamples(splits))
  test_rows <- lapply(replicates, function(replicate) {
    as.integer(replicate$test)
  })
  has_estimate <- lengths(test_rows) == 0
  lapply(seq_along(results), function(learner_index) {
    scores <- results[[learner_index]]$scores
    estimates <- compute_aucs(
      training,
      test_rows,
      Map(utils::head, scores, lengths(test_rows))
    )
    estimates[has_estimate] <- vapply(
      replicates[has_estimate],
      function(x) x$estimates[[learner_index]],
      0
    )
    true_aucs <- compute_aucs(
      training,
      truth_rows,
      Map(utils::tail, scores, lengths(truth_rows))
    )
    rbind(estimates, true_aucs)
  })
}

# Returns the `train` rows of a replicate's model. A single-split estimator
# describes that split's model, and returns its `test` rows to be scored with
# the batch. Any other describes the model of all `row_indices`, and returns
# each learner's `estimates`.
prepare_replicate <- function(training, row_indices, method, config, key) {
  dataset <- slice_dataset(training$dataset, row_indices)
  training <- list(blueprint = training$blueprint, dataset = dataset)
  jobs <- create_batch_jobs(training, config, list(rose = method$sampler), key)
  run_estimator <- function() {
    resamples <- create_resamples(method$estimator, training$dataset, key)
    if (resamples$count > 1) {
      evaluations <- evaluate_jobs(jobs, resamples, c(auc = "auc"))
      estimates <- vapply(
        evaluations,
        function(x) x$measurements$auc$estimate,
        0
      )
      return(list(train = row_indices, estimates = estimates))
    }
    split <- get_splits(resamples, training$dataset)[[1]]
    check_sampler(
      method$sampler,
      count_labels(training$dataset$labels[split$train])
    )
    list(train = row_indices[split$train], test = row_indices[split$test])
  }
  tryCatch(run_estimator(), rosebud_refusal = function(error) {
    list(
      train = row_indices,
      estimates = rep(NA_real_, length(config$learners))
    )
  })
}
