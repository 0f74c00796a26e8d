# Shapley values of a rule's log-odds. The core computes those of a model's
# additive output, which are also the rule's if it has one bag and a linear
# calibration. Other rules are evaluated on coalitions that mix a row with the
# reference rows, where that is cheap enough, and otherwise the values of the
# output are rescaled to sum to the log-odds.
#
# A `shapley` list has `values`, a matrix by row and variable, and the `base`
# that is added to a row's values to give its log-odds.

# The number of tree nodes that the core may visit for each row.
tree_node_budget <- 2e5

# The target number of cells in one batch of coalition rows.
coalition_batch_cells <- 2e6

# The calibrated log-odds of a two-class `rule`, excluding any offset.
compute_binary_log_odds <- function(rule, dataset) {
  apply_calibrator(rule$calibrator, predict_scores(rule, dataset))
}

# Returns a `shapley` list for each of get_class_rules(), excluding any offset.
# `log_odds` (from compute_binary_log_odds()) and `populations` are by class.
compute_shapley_values <- function(
  rule,
  dataset,
  log_odds,
  populations,
  precise
) {
  rules <- get_class_rules(rule)
  if (dataset$row_count == 0) {
    empty <- list(
      values = matrix(0, 0, length(rule$blueprint$schema)),
      base = numeric()
    )
    return(rep(list(empty), length(rules)))
  }
  references <- populations[[1]]$references
  # Rescaling the bags' values would not preserve a monotone constraint.
  is_bagged_monotone <- length(rule$learner$monotone) > 0 &&
    length(rule$models) > 1
  use_coalitions <- any(
    precise,
    has_few_predictors(rule),
    is_bagged_monotone
  ) &&
    !has_affine_log_odds(rule)
  if (use_coalitions && !is.null(references)) {
    value_function <- function(dataset) {
      combine_log_odds(rule, lapply(rules, compute_binary_log_odds, dataset))
    }
    players <- seq_along(rule$blueprint$schema)
    return(evaluate_game(value_function, dataset, references, players))
  }
  node_budget <- if (precise) Inf else tree_node_budget
  by_class <- lapply(seq_along(rules), function(k) {
    compute_rescaled_shapley(rules[[k]], dataset, populations[[k]], node_budget)
  })
  bases <- combine_log_odds(rule, lapply(by_class, `[[`, "base"))
  totals <- combine_log_odds(rule, log_odds)
  lapply(seq_along(rules), function(k) {
    # Averaging bags and normalizing classes leave a residual, which is
    # distributed in proportion to the absolute values.
    values <- by_class[[k]]$values
    residuals <- totals[, k] - bases[, k] - rowSums(values)
    magnitudes <- abs(values) + 1e-300
    list(
      values = values + residuals * magnitudes / rowSums(magnitudes),
      base = bases[[1, k]]
    )
  })
}

# Adds each offset's population mean to the base, and divides its deviation from
# that mean equally among its input variables.
add_offset_contributions <- function(shapley, rule, dataset, population) {
  offsets <- compute_offset_values(rule, dataset)
  for (k in seq_along(offsets)) {
    inputs <- match(attr(offsets, "inputs")[[k]], names(rule$blueprint$schema))
    deviations <- c(offsets[[k]]) - population$offsets[[k]]
    shapley$values[, inputs] <- shapley$values[, inputs] +
      deviations / length(inputs)
  }
  shapley$base <- shapley$base + sum(population$offsets)
  shapley
}

# Returns the finite log-odds of the rule's risks, as a matrix by row and class.
# `by_class` has the log-odds of each of get_class_rules().
combine_log_odds <- function(rule, by_class) {
  UseMethod("combine_log_odds")
}

#' @export
combine_log_odds.rosebud_rule <- function(rule, by_class) {
  replace_infinite_log_odds(cbind(by_class[[1]]))
}

#' @export
combine_log_odds.rosebud_multiclass <- function(rule, by_class) {
  risks <- normalize_class_risks(
    as_risks(by_class),
    rule$blueprint$classes$priors
  )
  columns <- lapply(seq_along(by_class), function(k) {
    log(risks[, k] / rowSums(risks[, -k, drop = FALSE]))
  })
  replace_infinite_log_odds(do.call(cbind, columns))
}

# Treats a risk of 0 as 1e-12, and a risk of 1 as 1 - 1e-12.
replace_infinite_log_odds <- function(log_odds) {
  is_infinite <- is.infinite(log_odds)
  replace(log_odds, is_infinite, sign(log_odds[is_infinite]) * log(1e12))
}

# For a two-class `rule`: the mean of the bags' Shapley values, times the secant
# slope of the rule's log-odds between the base and each row.
compute_rescaled_shapley <- function(rule, dataset, population, node_budget) {
  population$budget <- node_budget / length(rule$models)
  by_bag <- lapply(
    seq_along(rule$models),
    compute_bag_shapley,
    rule,
    dataset,
    population
  )
  # Not average_bags(): these are additive terms, which have no risk scale.
  average_field <- function(name) {
    Reduce(`+`, lapply(by_bag, `[[`, name)) / length(by_bag)
  }
  values <- average_field("values")
  base <- average_field("base")
  # The secant slope is undefined at the base, so use a nearby point.
  min_difference <- 1e-6
  differences <- rowSums(values)
  differences[abs(differences) < min_difference] <- min_difference

  scores <- c(base, base + differences)
  if (by_bag[[1]]$is_risk) {
    scores <- stats::qlogis(clamp(scores, 0, 1))
  }
  log_odds <- apply_calibrator(rule$calibrator, scores)
  log_odds <- replace_infinite_log_odds(as.vector(log_odds))
  slopes <- (log_odds[-1] - log_odds[[1]]) / differences
  list(values = values * slopes, base = log_odds[[1]])
}

# Returns a `shapley` list for the additive output of the model at `bag_index`,
# with `is_risk` for whether that output is a probability or log-odds. The
# core's players are the distinct sets of source variables of its columns.
compute_bag_shapley <- function(bag_index, rule, dataset, population) {
  model <- rule$models[[bag_index]]
  view <- unwrap_model(model, dataset, rule$blueprint)
  if (!has_terms(rule$blueprint)) {
    players <- seq_along(rule$blueprint$schema)
    result <- compute_core_shapley(
      bag_index,
      rule,
      dataset,
      view,
      population,
      players
    )
    return(c(list(values = result$parts), result[c("base", "is_risk")]))
  }
  sources <- lapply(view$sources, function(x) {
    which(names(rule$blueprint$schema) %in% x)
  })
  variable_sets <- unique(sources)
  players <- match(sources, variable_sets)
  result <- compute_core_shapley(
    bag_index,
    rule,
    dataset,
    view,
    population,
    players
  )
  references <- population$references
  values <- matrix(0, dataset$row_count, length(rule$blueprint$schema))
  for (player in seq_along(variable_sets)) {
    inputs <- variable_sets[[player]]
    input_values <- matrix(0, dataset$row_count, length(inputs))
    if (length(inputs) > 1 && !is.null(references)) {
      value_function <- new_term_value_function(
        rule,
        model,
        view,
        players == player,
        result$is_risk
      )
      shapley <- evaluate_game(value_function, dataset, references, inputs)
      input_values <- shapley[[1]]$values
    }
    residuals <- result$parts[, player] - rowSums(input_values)
    values[, inputs] <- values[, inputs] +
      input_values +
      residuals / length(inputs)
  }
  c(list(values = values), result[c("base", "is_risk")])
}

# Returns a function that gives the model's additive output for a dataset of
# coalition rows. Only the derived columns that `in_term` selects are taken from
# that dataset: the others keep the values of the explained row.
new_term_value_function <- function(rule, model, view, in_term, is_risk) {
  function(coalitions) {
    dataset <- slice_dataset(view$dataset, coalitions$source_rows)
    derived_columns <- unwrap_model(
      model,
      coalitions,
      rule$blueprint
    )$dataset$columns
    columns <- replace(dataset$columns, in_term, derived_columns[in_term])
    dataset <- update_dataset(dataset, columns = columns)
    scores <- score_core_model(view$model, dataset)
    as.matrix(if (is_risk) as_risks(scores) else scores)
  }
}

# Returns a `shapley` list, by row and player, for each column of the matrix
# that `value_function(dataset)` returns. `players` are column indices of
# `dataset`.
evaluate_game <- function(value_function, dataset, references, players) {
  references <- create_reference_dataset(dataset, references)$columns
  reference_count <- length(references[[1]])
  plan <- plan_coalitions(length(players), reference_count)
  coalition_count <- length(plan$reference_indices)
  cells_per_row <- coalition_count * length(dataset$columns)
  batch_size <- clamp(
    coalition_batch_cells %/% cells_per_row,
    1,
    dataset$row_count
  )
  # By player: each coalition row's index into a pool that has the references
  # followed by the rows of one batch.
  batch_indices <- reference_count + seq_len(batch_size)
  pool_indices <- lapply(
    split_matrix_columns(plan$is_present),
    function(is_present) {
      as.integer(
        outer(is_present, batch_indices) + plan$reference_indices * !is_present
      )
    }
  )
  batches <- split_into_batches(seq_len(dataset$row_count), batch_size)
  by_batch <- lapply(batches, function(row_indices) {
    coalition_values <- value_function(build_coalitions(
      dataset,
      rep(row_indices, each = coalition_count),
      references,
      players,
      pool_indices
    ))
    lapply(split_matrix_columns(coalition_values), function(x) {
      crossprod(matrix(x, coalition_count), plan$weights)
    })
  })
  lapply(.mapply(rbind, by_batch, NULL), function(sums) {
    list(values = sums[, -1, drop = FALSE], base = sums[[1]])
  })
}

# Returns the rows of `dataset` at `origin_indices`, with the columns of
# `players` replaced by the pooled values at `pool_indices` (see
# evaluate_game()).
build_coalitions <- function(
  dataset,
  origin_indices,
  references,
  players,
  pool_indices
) {
  row_count <- length(origin_indices)
  batch <- origin_indices[[1]]:origin_indices[[row_count]]
  mix_column <- function(column, reference_column, indices) {
    pool <- if (is.factor(column) && is.factor(reference_column)) {
      c(reference_column, column[batch])
    } else {
      c(strip_attributes(reference_column), strip_attributes(column[batch]))
    }
    # The last batch may be shorter than the others.
    if (length(indices) > row_count) {
      indices <- indices[seq_len(row_count)]
    }
    copy_column_attributes(pool[indices], column)
  }
  columns <- dataset$columns
  columns[players] <- Map(
    mix_column,
    columns[players],
    references[players],
    pool_indices
  )
  columns[-players] <- lapply(columns[-players], `[`, origin_indices)
  rows <- slice_dataset(drop_columns(dataset), origin_indices)
  update_dataset(
    replace_columns(rows, dataset),
    columns = columns,
    source_rows = origin_indices
  )
}

# Returns the coalitions to evaluate for each explained row:
#   is_present         a logical matrix by coalition and player
#   reference_indices  the reference row that supplies the absent players
#   weights            a matrix that maps the coalitions' values to the base,
#                      followed by each player's Shapley value
plan_coalitions <- function(player_count, reference_count) {
  if (player_count <= max_exact_variables) {
    is_present <- expand.grid(rep(list(c(FALSE, TRUE)), player_count))
    is_present <- as.matrix(is_present)
    sizes <- rowSums(is_present)
    # The probability that one given set of `size` players precedes a player.
    compute_weight <- function(size) {
      beta(pmax(size, 0) + 1, pmax(player_count - size, 1))
    }
    weights <- is_present *
      compute_weight(sizes - 1) -
      (!is_present) * compute_weight(sizes)
    coalition_indices <- rep(seq_along(sizes), reference_count)
    is_present <- is_present[coalition_indices, , drop = FALSE]
    weights <- weights[coalition_indices, , drop = FALSE] / reference_count
  } else {
    # Antithetic sampling: each reference has a random permutation of the
    # players, and its reverse.
    ranks <- with_fixed_seed(
      1,
      replicate(reference_count, sample.int(player_count))
    )
    ranks <- t(matrix(rbind(ranks, player_count + 1 - ranks), player_count))
    ranks <- ranks[rep(seq_len(nrow(ranks)), each = player_count + 1), ]
    sizes <- 0:player_count
    is_present <- ranks <= sizes
    weights <- ((ranks == sizes) - (ranks == sizes + 1)) / (2 * reference_count)
  }
  is_empty <- rowSums(is_present) == 0
  list(
    is_present = is_present,
    reference_indices = rep(
      seq_len(reference_count),
      each = nrow(is_present) / reference_count
    ),
    weights = unname(cbind(is_empty / sum(is_empty), weights))
  )
}
