# Code shared by the simulations. R generates a batch of data frames and stacks
# them in one dataset. Each data frame is then one split, so that run_jobs()
# processes the whole batch in one multithreaded call.

# Replicates per batch. It is constant, so that results do not depend on the
# number of workers.
simulation_batch_size <- 10

max_generator_attempts <- 100

# Calls `simulate_batch(cell, replicate_count, config, key)` on each batch of
# each cell (a combination of `n` and `share`). Returns a matrix for each cell,
# with a column for each replicate.
run_simulation <- function(cells, replicates, simulate_batch, config) {
  key <- draw_key()
  config$positive <- with_random_stream(key, validate_generator(cells, config))
  start_indices <- seq(1, replicates, by = simulation_batch_size)
  batches <- vctrs::vec_expand_grid(
    cell = seq_len(nrow(cells)),
    start_index = start_indices
  )
  batches$replicate_count <- pmin(
    simulation_batch_size,
    replicates - batches$start_index + 1
  )
  results <- map_jobs(
    vctrs::vec_chop(batches),
    run_simulation_batch,
    cells = cells,
    simulate_batch = simulate_batch,
    config = config,
    key = key,
    report = new_progress(nrow(batches), env = environment())
  )
  lapply(unname(split(results, batches$cell)), function(x) do.call(cbind, x))
}

run_simulation_batch <- function(batch, cells, simulate_batch, config, key) {
  cell <- cells[batch$cell, ]
  key <- c(key, 0, batch$cell, batch$start_index)
  with_cell_context(
    with_random_stream(
      key,
      simulate_batch(cell, batch$replicate_count, config, key)
    ),
    cell
  )
}

with_cell_context <- function(code, cell) {
  withCallingHandlers(code, rosebud_error = function(error) {
    abort_input(
      "The cell with n = {format_count(cell$n)} and share = {cell$share} cannot
       run.",
      parent = error
    )
  })
}

create_design_cells <- function(n, shares) {
  cells <- vctrs::vec_expand_grid(
    share = check_each(shares, check_fraction),
    n = check_each(n, check_count, 4, limits$rows / simulation_batch_size)
  )
  for (cell in vctrs::vec_chop(cells)) {
    counts <- get_cell_class_counts(cell)
    if (min(counts) < 2) {
      with_cell_context(
        cell = cell,
        abort_input(
          "{.arg n} and {.arg shares} must give at least 2 rows of each class,
           not {describe_counts(counts)}."
        )
      )
    }
  }
  cells
}

get_cell_class_counts <- function(cell) {
  positive_count <- round(cell$n * cell$share)
  c(cell$n - positive_count, positive_count)
}

# Calls the generator on every cell before any fit, and returns the positive
# label. The label is determined once, from data with a clear minority class.
validate_generator <- function(cells, config) {
  for (cell in vctrs::vec_chop(cells)) {
    with_cell_context(cell = cell, {
      stack_generated_data(
        list(generate_valid_data(config, cell$n, cell$share)),
        config
      )
    })
  }
  imbalanced_data <- generate_valid_data(config, 1000, 0.1)
  classes <- read_classes(imbalanced_data$y, config$positive, "y")
  as.character(classes$values[[2]])
}

# Retries, because a generator with random class counts can return fewer than 2
# rows of a class.
generate_valid_data <- function(config, n, share) {
  for (attempt in seq_len(max_generator_attempts)) {
    data <- call_user(config$generator(n, share), "`generator`")
    check_generated_data(data, n)
    if (sum(vctrs::vec_count(data$y, "none")$count >= 2) >= 2) {
      return(data)
    }
  }
  abort_input(
    "{.arg generator} must return at least 2 rows of each class, but did not in
     {max_generator_attempts} attempts."
  )
}

check_generated_data <- function(data, n) {
  actual <- if (!is.data.frame(data)) {
    describe_value(data)
  } else if (nrow(data) != n || !"y" %in% names(data)) {
    paste(nrow(data), "rows of", toString(names(data), 60))
  } else if (anyNA(data$y)) {
    "a data frame with missing values in `y`"
  }
  if (!is.null(actual)) {
    abort_input(
      "{.arg generator} must return a data frame of {n} rows with a column
       {.var y}, not {actual}."
    )
  }
}

# Returns the `training` data of all `frames`, and the row indices of each frame
# in it as `row_sets`.
stack_generated_data <- function(frames, config) {
  if (length(unique(lapply(frames, names))) > 1) {
    abort_input(
      "{.arg generator} must return the same column names on every call."
    )
  }
  data <- call_user(vctrs::vec_rbind(!!!frames), "Stacking the generated data")
  formula <- build_dot_formula("y")
  row_counts <- vapply(frames, nrow, 0L)
  list(
    training = prepare_training_data(
      formula,
      data,
      config$positive,
      get_data_needs(config$learners)
    ),
    row_sets = Map(
      seq.int,
      cumsum(row_counts) - row_counts + 1L,
      cumsum(row_counts)
    )
  )
}

# The simulation has its own progress bar.
create_batch_jobs <- function(training, config, samplers, key, bags = 1) {
  cross_jobs(training, config$learners, samplers, key, bags, progress = FALSE)
}

# Returns the AUC of each vector in `scores`, for the rows in `row_sets`.
compute_aucs <- function(training, row_sets, scores) {
  measure_row_sets(training$dataset, row_sets, scores, "auc")
}

check_rose_sampler <- function(rose) {
  if (is.null(rose)) {
    return(sampler_rose(
      scale = "raw",
      bandwidth = "diagonal",
      counts = "binomial"
    ))
  }
  if (!inherits(rose, "rosebud_sampler") || rose$kind != "rose") {
    abort_argument(rose, "rose", "made by sampler_rose()")
  }
  as_spec(rose, "sampler")
}

compute_monte_carlo_se <- function(x) {
  stats::sd(x) / sqrt(length(x))
}
