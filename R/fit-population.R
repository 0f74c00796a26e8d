# The background distribution for reasons(). `rule$population` stores no
# training row. Its fields are:
#   means       for a single bag, the training mean of each additive term
#   references  the dataset columns of synthetic rows with the training data's
#               marginals and correlations. NULL if `means` is sufficient
#   joint       by bag, the reference values of multi-column features. They are
#               simulated separately, to preserve their marginal distributions
#   offsets     the mean of each offset
#   influences  by bag, for an ensemble: each column's mean absolute
#               contribution
#   derived     replaces `references` if those would contain text: by bag, the
#               columns that the formula's terms derive from them

# Must equal the number of rows that src/core/learn/shapley/copula.h simulates.
reference_count <- 256

summarise_population <- function(rule, dataset) {
  if (!is_builtin(rule$learner)) {
    return(NULL)
  }
  with_fixed_seed(1, {
    population <- compute_additive_means(rule, dataset)
    if (needs_references(rule)) {
      simulated <- simulate_references(rule, dataset)
      population$joint <- simulated$joint
      if (has_text_predictor(rule)) {
        population$derived <- lapply(rule$models, function(model) {
          get_unclassed_columns(apply_derivation(
            model,
            simulated$dataset,
            rule$blueprint
          ))
        })
      } else {
        population$references <- get_unclassed_columns(simulated$dataset)
      }
    }
    if (get_traits(rule$learner)$ensemble) {
      population$influences <- compute_column_influences(
        rule,
        dataset,
        population
      )
    }
    population
  })
}

# Returns each column's mean absolute contribution, by bag. It samples equally
# many rows from each class, so that the minority class has equal weight. Each
# tree is evaluated against one reference row, which is accurate enough for a
# ranking. The row and tree counts scale with `dataset`, so that this does not
# cost more than the fit.
compute_column_influences <- function(rule, dataset, population) {
  rows_per_class <- clamp(dataset$row_count %/% 500, 16, 64)
  population$budget <- 1e4
  population$most_trees <- max(150, dataset$row_count %/% 50)
  indices_by_class <- split(
    seq_len(dataset$row_count),
    as.integer(dataset$labels)
  )
  row_indices <- lapply(indices_by_class, function(class_indices) {
    class_dataset <- list(
      row_count = length(class_indices),
      weights = dataset$weights[class_indices]
    )
    class_indices[sample_stratified_indices(class_dataset, rows_per_class)]
  })
  dataset <- slice_dataset(dataset, unlist(row_indices, use.names = FALSE))
  lapply(seq_along(rule$models), function(bag_index) {
    view <- unwrap_model(rule$models[[bag_index]], dataset, rule$blueprint)
    players <- seq_along(view$sources)
    shapley <- compute_core_shapley(
      bag_index,
      rule,
      dataset,
      view,
      population,
      players
    )
    colMeans(abs(shapley$parts))
  })
}

# Returns a population for each class rule from the user's `data`, whose rows
# can serve directly as references.
read_population <- function(rule, data) {
  test_set <- read_test_rows(rule$blueprint, data, NULL, NULL, labelled = FALSE)
  dataset <- conform_dataset(test_set$data, rule$blueprint$schema)
  dataset <- update_dataset(dataset, weights = test_set$weights)
  lapply(get_class_rules(rule), function(class_rule) {
    with_fixed_seed(1, {
      references <- dataset
      if (dataset$row_count > reference_count || !is.null(dataset$weights)) {
        sorted <- slice_dataset(
          dataset,
          order(predict_scores(class_rule, dataset))
        )
        row_indices <- sample_stratified_indices(sorted, reference_count)
        references <- slice_dataset(
          sorted,
          row_indices[sample.int(length(row_indices))]
        )
      }
      c(
        compute_additive_means(class_rule, dataset),
        list(references = references$columns)
      )
    })
  })
}

has_text_predictor <- function(rule) {
  any(vapply(rule$blueprint$schema, `[[`, "", "type") == "text")
}

get_unclassed_columns <- function(dataset) {
  lapply(unname(dataset$columns), strip_attributes)
}

# Returns a dataset with the column types of `dataset` and the reference values
# in `columns`.
create_reference_dataset <- function(dataset, columns) {
  if (is.null(columns)) {
    return(slice_dataset(dataset, integer()))
  }
  is_valid <- length(columns) == length(dataset$columns) &&
    all(mapply(
      is_valid_reference_column,
      columns,
      dataset$kinds,
      dataset$level_counts
    )) &&
    all(lengths(columns) == length(columns[[1]]))
  if (!is_valid) {
    abort_input(
      "The rule is damaged: the columns of its {.field population} do not match
       its predictors."
    )
  }
  columns <- Map(copy_column_attributes, columns, dataset$columns)
  names(columns) <- names(dataset$columns)
  references <- replace_columns(
    new_dataset(list(), length(columns[[1]])),
    dataset
  )
  update_dataset(references, columns = columns)
}

# The core uses category codes as array indices, so saved codes must be in
# `0:level_count`. A factor comes from new data, not from a saved rule, and
# needs no range check.
is_valid_reference_column <- function(values, kind, level_count) {
  codes <- if (!is_numeric_kind(kind) && !is.factor(values)) values
  length(values) > 0 &&
    is.numeric(strip_attributes(values)) &&
    all(codes %in% c(0:level_count, NA))
}

# Copies the attributes of `column` to `values`, since terms may require a class
# such as Date. Factors remain integer codes.
copy_column_attributes <- function(values, column) {
  if (!is.factor(column)) {
    attributes(values) <- attributes(unname(column[0]))
  }
  values
}

needs_references <- function(rule) {
  is_one_vs_rest <- !is.null(rule$blueprint$classes$rest)
  if (
    !has_affine_log_odds(rule) || (is_one_vs_rest && has_few_predictors(rule))
  ) {
    return(TRUE)
  }
  description <- describe_bag(rule, 1)
  inputs <- lapply(description$features, `[[`, "inputs")
  length(description$trees) > 0 || any(lengths(inputs) > 1)
}

compute_additive_means <- function(rule, dataset, sample_size = 65536) {
  if (dataset$row_count > 2 * sample_size) {
    dataset <- slice_dataset(
      dataset,
      sample_stratified_indices(dataset, sample_size)
    )
    dataset <- update_dataset(dataset, weights = NULL)
  }
  weights <- dataset$weights %||% rep(1, dataset$row_count)
  offsets <- compute_offset_values(rule, dataset)
  list(
    means = if (length(rule$models) == 1) {
      view <- unwrap_model(rule$models[[1]], dataset, rule$blueprint)
      call_core(core_compute_term_means(
        view$model,
        view$dataset,
        new_control()
      ))
    },
    offsets = vapply(offsets, stats::weighted.mean, 0, weights)
  )
}

# Returns a list of each offset's values, with their `inputs` as an attribute.
compute_offset_values <- function(rule, dataset) {
  variables <- attr(rule$blueprint$terms, "variables")
  offset_indices <- attr(rule$blueprint$terms, "offset")
  if (!is.null(offset_indices)) {
    compute_variable_values(
      variables,
      variables,
      offset_indices,
      dataset,
      rule$blueprint
    )
  }
}

# Returns `count` row indices: one drawn from each of `count` strata of equal
# total weight.
sample_stratified_indices <- function(dataset, count) {
  quantiles <- (seq_len(count) - stats::runif(count)) / count
  if (is.null(dataset$weights)) {
    return(as.integer(ceiling(quantiles * dataset$row_count)))
  }
  cumulative_weights <- cumsum(dataset$weights)
  1L +
    findInterval(
      quantiles * cumulative_weights[[dataset$row_count]],
      cumulative_weights[-dataset$row_count]
    )
}

# Simulates reference rows with the copula in src/core/learn/shapley/copula.h.
# Returns their `dataset` and their `joint` feature values.
simulate_references <- function(rule, dataset) {
  rows_per_stratum <- min(ceiling(2 * dataset$row_count / reference_count), 16)
  row_indices <- sample_stratified_indices(
    dataset,
    rows_per_stratum * reference_count
  )
  dataset <- slice_dataset(dataset, row_indices)
  is_nominal <- dataset$kinds == "nominal"
  sort_keys <- lapply(dataset$columns, strip_attributes)
  if (any(is_nominal)) {
    risks <- as_risks(predict_scores(rule, dataset))
    sort_keys[is_nominal] <- lapply(
      sort_keys[is_nominal],
      rank_categories_by_risk,
      risks
    )
  }
  joint <- lapply(rule$models, function(model) {
    view <- unwrap_model(model, dataset, rule$blueprint)
    values <- call_core(core_compute_joint_values(
      view$model,
      view$dataset,
      new_control()
    ))
    split_matrix_columns(matrix(values, dataset$row_count))
  })
  column_bags <- rep(
    c(0, seq_along(joint)),
    c(length(sort_keys), lengths(joint))
  )
  joint <- unlist(joint, recursive = FALSE)
  sort_keys <- new_dataset(c(sort_keys, joint), dataset$row_count)
  strata <- call_core(core_assign_strata(sort_keys, new_control()))
  is_continuous <- c(
    dataset$kinds == "real" & !dataset$is_code,
    logical(length(joint))
  )
  columns <- Map(
    compute_stratum_values,
    c(dataset$columns, joint),
    strata,
    is_continuous
  )
  is_numeric <- c(
    is_numeric_kind(dataset$kinds) & !dataset$is_code,
    # A whole-valued feature can be the code of a combination of categories.
    vapply(joint, function(x) any(x != round(x), na.rm = TRUE), NA)
  )
  columns[is_numeric] <- Map(
    mask_rare_values,
    columns[is_numeric],
    c(dataset$columns, joint)[is_numeric],
    list(!duplicated(row_indices))
  )
  joint <- lapply(seq_along(rule$models), function(bag_index) {
    unlist(columns[column_bags == bag_index], use.names = FALSE)
  })
  list(
    dataset = create_reference_dataset(dataset, columns[column_bags == 0]),
    joint = joint
  )
}

# Nominal categories are unordered, so they are ranked by the mean of their
# `risks`.
rank_categories_by_risk <- function(codes, risks) {
  groups <- vctrs::vec_group_id(codes)
  means <- rowsum(risks, groups)[, 1] / tabulate(groups)
  rank(signif(means, 6), ties.method = "first")[groups]
}

# Returns one value for each stratum. A continuous column uses the stratum mean,
# which preserves the column mean and discloses no training value.
compute_stratum_values <- function(column, strata, is_continuous) {
  values <- column[strata$middles]
  has_mean <- is_continuous & !is.na(strata$means)
  if (any(has_mean)) {
    values <- replace(
      strip_attributes(values),
      has_mean,
      strata$means[has_mean]
    )
  }
  values
}

# A value that this many training rows share identifies none of them.
min_shared_value_count <- 5

# Returns the reference `values` without the rare values of `column`, in which
# `is_distinct_row` marks one copy of each training row. Adjacent values are
# paired, and a rare one is replaced by its pair's mean (microaggregation). This
# preserves the order and the column mean. Whole numbers stay whole, so
# consecutive ones, such as 0 and 1, are unchanged.
mask_rare_values <- function(values, column, is_distinct_row) {
  values <- strip_attributes(values)
  distinct <- sort.int(unique(values[is.finite(values)]), method = "quick")
  row_counts <- tabulate(
    match(strip_attributes(column)[is_distinct_row], distinct),
    length(distinct)
  )
  is_rare <- row_counts > 0 & row_counts < min_shared_value_count
  if (length(distinct) < 2 || !any(is_rare)) {
    return(values)
  }
  indices <- match(values, distinct)
  weights <- ifelse(is_rare, tabulate(indices, length(distinct)), 1)
  # Of an odd number of values, the last is paired with its predecessor.
  lower <- pmin((seq_along(distinct) - 1) %/% 2 * 2 + 1, length(distinct) - 1)
  fraction <- weights[lower + 1] / (weights[lower] + weights[lower + 1])
  means <- (1 - fraction) * distinct[lower] + fraction * distinct[lower + 1]
  if (all(distinct == round(distinct))) {
    means <- round(means)
    is_rare <- is_rare & means > distinct[lower] & means < distinct[lower + 1]
    storage.mode(means) <- typeof(values)
  }
  masked_indices <- which(is_rare[indices])
  replace(values, masked_indices, means[indices[masked_indices]])
}

# Computes the Shapley values of `players` in the core. `view` is the result of
# unwrap_model() for the model at `bag_index`.
compute_core_shapley <- function(
  bag_index,
  rule,
  dataset,
  view,
  population,
  players
) {
  columns <- population$derived[[bag_index]] %||% population$references
  if (!is.null(population$references) && has_terms(rule$blueprint)) {
    references <- create_reference_dataset(dataset, columns)
    columns <- unwrap_model(
      rule$models[[bag_index]],
      references,
      rule$blueprint
    )$dataset$columns
  }
  call_core(core_compute_attributions(
    view$model,
    view$dataset,
    function() create_reference_dataset(view$dataset, columns),
    list(
      columns = columns,
      players = players,
      means = as.double(population$means),
      joint = as.double(population$joint[[bag_index]]),
      budget = population$budget,
      most_trees = population$most_trees %||% Inf
    ),
    new_control()
  ))
}

# Whether `rule` has few enough predictors to be evaluated on coalitions of
# values from an explained row and a reference row.
has_few_predictors <- function(rule) {
  is_ensemble <- get_traits(get_class_rules(rule)[[1]]$learner)$ensemble
  length(rule$blueprint$schema) <= if (is_ensemble) max_exact_variables else 10
}

# Whether the log-odds are an affine function of a single model's additive
# score, and the core's players are the formula's variables.
has_affine_log_odds <- function(rule) {
  !is_multiclass(rule) &&
    all(
      length(rule$models) == 1,
      length(rule$calibrator$knots) <= 2,
      is.null(rule$calibrator$pseudocount),
      !get_traits(rule$learner)$single_tree,
      !has_joint_terms(rule)
    )
}

# Whether any term of the formula depends on more than one variable.
has_joint_terms <- function(rule) {
  inputs <- lapply(rule$blueprint$derived, `[[`, "inputs")
  has_model_matrix <- isTRUE(rule$models[[1]]$transform$as_matrix)
  any(
    lengths(inputs) > 1,
    has_model_matrix & attr(rule$blueprint$terms, "order") > 1
  )
}

# The maximum number of variables for which all coalitions are enumerated.
max_exact_variables <- 4
