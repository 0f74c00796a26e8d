# nolint start: object_name_linter. The ROSE package fixed these names.

#' @rdname rose-scripts
#' @export
ROSE.eval <- function(
  formula,
  data = NULL,
  learner,
  acc.measure = "auc",
  extr.pred = NULL,
  method.assess = "CV",
  K = 1,
  B = 100,
  control.rose = list(),
  control.learner = list(),
  control.predict = list(),
  control.accuracy = list(),
  trace = FALSE,
  subset = getOption("subset"),
  na.action = getOption("na.action"),
  seed = NULL
) {
  measure <- match_choice(acc.measure, c("auc", "precision", "recall", "F"))
  method <- match_choice(method.assess, c("CV", "holdout", "LKOCV", "BOOT"))
  if (missing(learner)) {
    abort_input("{.arg learner} must be a fitting function, but is missing.")
  }
  check_flag(trace)
  check_list(control.rose)
  check_list(control.learner)
  check_list(control.predict)
  check_list(control.accuracy)
  if (!is.null(attr(data, "balanced"))) {
    cli::cli_warn(
      "{.arg data} is already balanced, so the estimate is optimistic."
    )
  }
  subset <- rlang::enquo(subset)
  env <- parent.frame()
  input <- read_script_data(formula, data, subset, na.action, env, raw = FALSE)
  input <- recode_script_response(input, control.accuracy$positive)
  group_size <- check_count(K, max = nrow(input$data) - 1)
  bootstrap_count <- check_count(B, max = limits$replicates)
  # Seeding each sample would make all samples identical, so `control.rose$seed`
  # seeds the whole call.
  seed <- seed %||% control.rose$seed
  control.rose$seed <- NULL
  choose_sampler <- call_user(
    do.call(new_script_rose_factory, as.list(control.rose)),
    "Reading `control.rose`"
  )
  learners <- list(new_script_learner(
    input[c("formula", "response", "predictors", "values")],
    names(input$data),
    check_function(learner),
    control.learner,
    control.predict,
    check_function(extr.pred %||% identity, "extr.pred")
  ))
  training <- prepare_training_data(
    if (input$plain) build_dot_formula(input$response) else input$formula,
    input$data,
    input$values[2],
    get_data_needs(learners)
  )
  sampler <- choose_sampler(training$blueprint$classes$counts)
  acc <- with_optional_seed(seed, {
    job <- new_job(training, learners[[1]], sampler, draw_key())
    iterations <- run_script_iterations(
      job,
      method,
      group_size,
      bootstrap_count,
      trace
    )
    if (method == "LKOCV") {
      iterations <- lapply(iterations, function(groups) list(unlist(groups)))
    }
    compute_script_accuracy(input, iterations, measure, control.accuracy)
  })
  new_script_result(
    "eval",
    Call = match.call(),
    method = method,
    measure = measure,
    acc = if (method == "CV") average_defined_values(acc, measure) else acc
  )
}

# nolint end

# Recodes the response so that the positive class is the second level or the
# larger value, as ROSE scripts assume.
recode_script_response <- function(input, positive) {
  response <- input$data[[input$response]]
  classes <- read_classes(response, positive, input$response)
  if (!is.null(classes$source_rows)) {
    input$data <- input$data[classes$source_rows, , drop = FALSE]
  }
  values <- classes$values
  values <- if (is_categorical(values)) {
    as_factor_in_order(as.character(values))
  } else {
    sort(values)
  }
  input$data[[input$response]] <- values[1 + as.integer(classes$labels)]
  c(input, list(values = values))
}

# Returns the `test_rows` and `scores` of each iteration.
run_script_iterations <- function(
  job,
  method,
  group_size,
  bootstrap_count,
  trace
) {
  dataset <- job$dataset
  run_resamples <- function(
    resamples,
    offset = 0,
    iteration_count = resamples$count
  ) {
    job <- update_job(
      job,
      key = c(job$key, offset[offset > 0]),
      progress = create_iteration_tracer(offset, iteration_count, trace)
    )
    result <- run_job(job, resamples)
    job$progress(resamples$count - 1)
    result[c("test_rows", "scores")]
  }
  if (method == "CV") {
    return(run_resamples(create_resamples(estimator_cv(), dataset, job$key)))
  }
  if (method != "LKOCV") {
    split_count <- if (method == "BOOT") bootstrap_count else 1
    return(run_resamples(new_resamples("all", split_count)))
  }
  row_indices <- seq_len(dataset$row_count)
  groups <- create_leave_out_groups(row_indices, group_size)
  # Building all splits at once could take memory quadratic in the row count.
  splits_per_batch <- 100
  batches <- split_into_batches(seq_along(groups), splits_per_batch)
  results <- lapply(batches, function(batch) {
    splits <- lapply(groups[batch], function(test) {
      list(train = row_indices[-test], test = test)
    })
    run_resamples(as_resamples(splits), batch[[1]] - 1, length(groups))
  })
  do.call(Map, c(list(c), results))
}

create_leave_out_groups <- function(row_indices, group_size) {
  if (length(row_indices) %% group_size != 0) {
    cli::cli_inform(
      "{.arg K} does not divide {length(row_indices)} rows, so the last group
       has {length(row_indices) %% group_size}."
    )
  }
  lapply(split_into_batches(sample(row_indices), group_size), sort)
}

compute_script_accuracy <- function(input, iterations, measure, control) {
  control$positive <- input$values[2]
  if (measure == "auc") {
    control$plotit <- control$plotit %||% FALSE
  }
  scorer <- if (measure == "auc") roc.curve else accuracy.meas
  truth <- input$data[[input$response]]
  score_iteration <- function(row_indices, scores) {
    scores[scores == missing_prediction_score] <- NA
    rlang::exec(scorer, truth[row_indices], scores, !!!control)[[measure]]
  }
  unlist(
    Map(score_iteration, iterations$test_rows, iterations$scores),
    use.names = FALSE
  )
}

average_defined_values <- function(values, measure) {
  if (anyNA(values)) {
    cli::cli_inform(
      "The average excludes {sum(is.na(values))} of {length(values)} folds, on
       which {measure} is undefined."
    )
  }
  if (all(is.na(values))) NA_real_ else mean(values, na.rm = TRUE)
}

# Returns a progress callback that takes the number of iterations completed
# after `offset`. It prints each iteration once, when the iteration starts.
create_iteration_tracer <- function(offset, iteration_count, trace) {
  last_printed <- offset
  function(completed_count) {
    while (
      trace && last_printed < min(offset + completed_count + 1, iteration_count)
    ) {
      last_printed <<- last_printed + 1
      print_iteration(last_printed, iteration_count)
    }
  }
}

print_iteration <- function(iteration, iteration_count) {
  print_interval <- 10^findInterval(iteration_count, c(50, 500))
  if (iteration == 1) {
    cat("Iteration: \n")
  }
  if (iteration == iteration_count) {
    cat(iteration, "\n", sep = "")
  } else if (iteration %% print_interval == 0) {
    cat(iteration, ", ", sep = "")
  }
}
