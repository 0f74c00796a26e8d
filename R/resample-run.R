# Samples, fits and scores each job on each split, in the one loop of
# src/core/evaluate/jobs.cpp. A job's result has, for each split:
#
#   test_rows, scores  its test rows, and their log-odds or R learner's scores
#   reference_scores   the scores of the resamples' reference rows
#   training_counts    how many rows it trained on
#   prevalences        their positive proportion, by weight
#   sample_counts      the classes' sizes in each bag
#   models             by bag, if `keep_models`
#   fit_scores, folds  what compute_oof_scores() needs, if `validate` or the
#                      learner tunes itself
run_jobs <- function(jobs, resamples, keep_models = FALSE, validate = FALSE) {
  options <- list(keep_models = keep_models, validate = validate)
  batches <- group_jobs(unname(jobs), resamples$count)
  fit_counts <- vapply(batches, count_fits, 0)
  report <- new_progress(sum(fit_counts), jobs[[1]]$progress)
  is_remote <- has_workers() & pluck_field(batches, "calls_r", NA)
  outputs <- vector("list", length(batches))
  outputs[!is_remote] <-
    run_batches(batches[!is_remote], resamples, options, report)
  outputs[is_remote] <- lapply(which(is_remote), function(i) {
    done_count <- sum(fit_counts[!is_remote | seq_along(batches) < i])
    run_on_workers(batches[[i]], resamples, options, function(done) {
      report(done_count + done)
    })
  })
  results <- vector("list", length(jobs))
  for (i in seq_along(batches)) {
    indices <- batches[[i]]$job_indices
    results[indices] <-
      lapply(seq_along(indices), as_job_result, outputs[[i]], batches[[i]])
  }
  results
}

run_job <- function(job, resamples, ...) {
  run_jobs(list(job), resamples, ...)[[1]]
}

# Fits each job to all of its rows. Each result is that of the one split.
fit_jobs <- function(jobs, validate = FALSE) {
  resamples <- new_resamples("final", 1)
  results <- run_jobs(jobs, resamples, keep_models = TRUE, validate = validate)
  lapply(results, get_split_result, 1)
}

get_split_result <- function(result, split_index) {
  lapply(result, `[[`, split_index)
}

# From the core's output for each split of a batch.
as_job_result <- function(learner_index, by_split, batch) {
  result <- transpose_records(lapply(by_split, function(split) {
    c(split$learners[[learner_index]], split[names(split) != "learners"])
  }))
  if (diff(batch$bag_range) > 0) {
    lapply(c(result$scores, result$reference_scores), check_average)
  }
  if (!batch$uses_callback) {
    result$models <-
      lapply(result$models, lapply, wrap_record, batch$derivation)
  }
  result$training_counts <- unlist(result$training_counts)
  result$prevalences <- unlist(result$prevalences)
  result
}

run_batches <- function(batches, resamples, options, report = ignore_progress) {
  # Such a learner would call the sampler's R code from its threads.
  is_serial <- any(vapply(batches, FUN.VALUE = NA, function(batch) {
    batch$samples_itself && has_r_code(batch$job$sampler)
  }))
  batches <- lapply(batches, function(batch) {
    job <- batch$job
    batch$learners <- if (batch$uses_callback) {
      lapply(batch$learners, as_callback, job)
    } else {
      lapply(batch$learners, as_core_learner, batch$dataset)
    }
    batch$key <- derive_key(job$key, "samples")
    batch$sampler <- as_core_sampler(job$sampler, batch$dataset, batch$key)
    batch
  })
  control <- new_control(report, is_serial)
  call_core(core_run_jobs(batches, resamples, options, control))
}

# A learner that R must fit, as the core's loop calls it.
as_callback <- function(learner, job) {
  # Exchangeable folds share one level, so a user's model, which may be slow to
  # predict, does not score the reference rows.
  skips_reference <- !is_builtin(learner) && job$dataset$is_exchangeable
  fit <- function(sample, datasets, key) {
    if (skips_reference) {
      datasets[-1] <- list(slice_dataset(sample, integer()))
    }
    with_random_stream(key, {
      fit <- fit_model(learner, sample, job$blueprint, job$sampler, key, job)
      score <- function(dataset) {
        score_model(fit$model, dataset, job$blueprint, learner)
      }
      list(
        scores = lapply(datasets, score),
        model = fit$model,
        folds = as.list(fit$folds)
      )
    })
  }
  list(fit = fit, gives_log_odds = gives_log_odds(learner))
}

# Each of future's workers runs the loop on some of the splits. A single split
# is divided by bag, so that it too can use them.
run_on_workers <- function(batch, resamples, options, report) {
  range_name <- if (resamples$count == 1) "bag_range" else "split_range"
  indices <- seq_len(batch[[range_name]][[2]])
  fit_count <- count_fits(batch) / length(indices)
  outputs <- map_jobs(
    indices,
    run_batch_slice,
    batch = batch,
    range_name = range_name,
    resamples = resamples,
    options = options,
    report = function(done) report(done * fit_count)
  )
  if (resamples$count > 1) outputs else list(join_bags(outputs, batch$learners))
}

run_batch_slice <- function(index, batch, range_name, resamples, options) {
  batch[[range_name]] <- c(index, index)
  run_batches(list(batch), resamples, options)[[1]][[1]]
}

# One split's output, from the output of each of its bags.
join_bags <- function(by_bag, learners) {
  split <- by_bag[[1]]
  split$sample_counts <- do.call(c, lapply(by_bag, `[[`, "sample_counts"))
  split$learners <- lapply(seq_along(learners), function(i) {
    fields <- transpose_records(lapply(by_bag, function(bag) bag$learners[[i]]))
    is_list <- names(fields) %in% c("models", "folds")
    c(
      lapply(fields[!is_list], average_bags, learners[[i]]),
      lapply(fields[is_list], do.call, what = c)
    )
  })
  split
}
