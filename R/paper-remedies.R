#' Simulate remedies for a rare class
#'
#' Compares four ways to train a model on simulated data with a rare class: no
#' balancing, [ROSE][sampler_rose], [Lee's noisy replicates][sampler_lee], and
#' bagged ROSE, which averages the models fitted to several ROSE samples. Give
#' your own generator and learner to learn which suits data like yours. The
#' defaults are the design of Table 2 in Menardi and Torelli (2014), which gives
#' their Tables 3, 4 and 5.
#'
#' Each replicate draws a training set with `round(n * share)` positives, and
#' one test set on which every remedy's AUC (the area under the ROC curve) is
#' measured. The test set is half positive, so that it always has both classes;
#' the AUC does not depend on the class shares. For a fair comparison, a ROSE
#' sample has as many rows as Lee's: the number of negatives, plus `copies`
#' times the number of positives.
#'
#' @param n A vector of whole numbers: the training set sizes.
#' @param shares A numeric vector: the shares of the positive class to try, each
#'   between 0 and 1.
#' @param copies A vector of whole numbers: how many replicates Lee's method
#'   makes of each positive row.
#' @param bags A vector of whole numbers: how many models Lee's method and
#'   bagged ROSE average.
#' @param learner A learner, or a string that names one, as in [fit_balanced()].
#' @param generator A function of `(n, share)` that returns a data frame of `n`
#'   rows: the response `y`, with `round(n * share)` positives, and predictors.
#'   A data set with fewer than two rows of a class is drawn again.
#' @param test_size A whole number: how many rows each test set has.
#' @param rose A sampler made by [sampler_rose()]. `NULL` means classic ROSE, as
#'   it was published, and not that function's defaults.
#' @param noise A number: the amount of noise in [sampler_lee()]. The paper does
#'   not give its value.
#' @param positive One label of `y`: the positive class, as in [balance()].
#' @param replicates A whole number: how many data sets to draw for each
#'   combination of `n` and `shares`.
#' @return A data frame with a row for each remedy at each setting, and these
#'   columns:
#'
#' * `remedy`: `"none"`, `"rose"`, `"lee"` or `"bagged_rose"`.
#' * `n`, `share`, `copies`, `bags`: the setting, with `NA` where one does not
#'   apply.
#' * `auc`: the mean test AUC over the replicates.
#' * `se`: its Monte Carlo standard error.
#' @inherit sampler_rose references
#' @family simulations
#' @examples
#' simulate_remedies(250, c(0.1, 0.025), copies = 2, bags = 5, replicates = 20)
#' @export
simulate_remedies <- function(
  n = c(250, 1000, 5000),
  shares = c(0.1, 0.05, 0.025, 0.01),
  copies = c(2, 5, 10),
  bags = c(5, 10, 20),
  learner = learner_cart(leaves = 8),
  generator = generate_gaussians,
  test_size = 250,
  rose = NULL,
  noise = 0.5,
  positive = NULL,
  replicates = 100
) {
  replicates <- check_count(replicates, 2, limits$replicates)
  copies <- check_each(copies, check_count, max = limits$rows)
  bagged_remedies <- vctrs::vec_expand_grid(
    remedy = c("lee", "bagged_rose"),
    copies = copies,
    bags = check_each(bags, check_count, max = limits$bags)
  )
  config <- list(
    remedies = vctrs::vec_rbind(
      vctrs::data_frame(remedy = "none"),
      vctrs::data_frame(remedy = "rose", copies = copies),
      bagged_remedies
    ),
    learners = list(as_spec(learner, "learner")),
    generator = check_function(generator),
    test_size = check_count(
      test_size,
      4,
      limits$rows / simulation_batch_size
    ),
    rose = check_rose_sampler(rose),
    noise = check_number(noise, min = 0),
    positive = positive
  )
  cells <- create_design_cells(n, shares)
  for (cell in vctrs::vec_chop(cells)) {
    with_cell_context(create_remedy_samplers(cell, config), cell)
  }
  aucs <- do.call(
    rbind,
    run_simulation(cells, replicates, simulate_remedy_batch, config)
  )

  result <- vctrs::vec_cbind(
    vctrs::vec_rep(config$remedies, nrow(cells)),
    vctrs::vec_rep_each(cells, nrow(config$remedies)),
    auc = rowMeans(aucs),
    se = apply(aucs, 1, compute_monte_carlo_se)
  )
  columns <- c("remedy", "n", "share", "copies", "bags", "auc", "se")
  new_result(
    result[order(match(result$remedy, result$remedy)), columns],
    "rosebud_remedies",
    title = paste("Mean test AUC over", replicates, "replicates"),
    footnote = "se: the Monte Carlo standard error."
  )
}

create_remedy_samplers <- function(cell, config) {
  Map(
    function(remedy, copies) {
      size <- sum(get_cell_class_counts(cell) * c(1, copies))
      switch(
        remedy,
        none = sampler_none(),
        lee = sampler_lee(copies, config$noise),
        update_spec(config$rose, "sampler", size = size)
      )
    },
    config$remedies$remedy,
    config$remedies$copies
  )
}

# Returns the test AUCs, with a row for each remedy and a column for each
# replicate.
simulate_remedy_batch <- function(cell, replicate_count, config, key) {
  batch <- stack_generated_data(
    config = config,
    c(
      lapply(seq_len(replicate_count), function(i) {
        generate_valid_data(config, cell$n, cell$share)
      }),
      lapply(seq_len(replicate_count), function(i) {
        generate_valid_data(config, config$test_size, 0.5)
      })
    )
  )
  resamples <- as_resamples(lapply(seq_len(replicate_count), function(i) {
    list(
      train = batch$row_sets[[i]],
      test = batch$row_sets[[replicate_count + i]]
    )
  }))
  samplers <- create_remedy_samplers(cell, config)
  bags <- replace(config$remedies$bags, is.na(config$remedies$bags), 1)
  aucs <- matrix(NA_real_, length(samplers), replicate_count)
  for (bag_count in unique(bags)) {
    selected_samplers <- samplers[bags == bag_count]
    results <- run_jobs(
      create_batch_jobs(
        batch$training,
        config,
        selected_samplers,
        key,
        bag_count
      ),
      resamples
    )
    aucs[bags == bag_count, ] <- do.call(
      rbind,
      lapply(results, function(result) {
        compute_aucs(batch$training, result$test_rows, result$scores)
      })
    )
  }
  aucs
}
