# Reads a sample of a lazy table into R. With a response, one pass counts the
# classes, and a second reads every rare row and a weighted sample of the rest.

# Returns the sample as `data`, the `positive` label and, if any class was
# subsampled, the `factors` that multiply the rows' weights. `roles` is a list
# of the arguments that name columns, such as `weights`. `schema` is that of a
# fitted rule, or NULL.
read_lazy <- function(
  formula,
  data,
  positive,
  roles,
  all_columns = FALSE,
  schema = NULL
) {
  table_columns <- get_lazy_names(data)
  prototype <- vctrs::new_data_frame(rlang::rep_named(
    table_columns,
    list(logical())
  ))
  weights <- roles$weights
  roles <- unlist(Map(check_role, roles, list(prototype), names(roles)))
  input <- exclude_from_dot(formula, prototype, roles)
  predictors <- read_formula(input$formula, input$data)$predictors
  response <- intersect(all.vars(formula[[2]]), table_columns)
  if (length(response) > 1) {
    abort_input(c(
      "The response must use one column of a lazy table, not
       {.val {response}}.",
      i = "Combine them with {.fn dplyr::mutate}."
    ))
  }
  is_used <- all_columns | table_columns %in% c(response, predictors, roles)
  columns <- table_columns[is_used]
  check_rereadable(data)
  data <- normalize_mixed_types(data, columns)
  count_strata <- if (is_arrow(data)) count_arrow_strata else count_sql_strata
  strata <- check_strata(
    count_strata(data, response, weights),
    response,
    weights
  )
  strata$cutoff <- compute_weight_cutoffs(
    strata,
    get_row_budget(length(columns))
  )
  sampled <- if (is_arrow(data)) {
    sample_arrow_rows(data, columns, response, weights, strata)
  } else {
    value_columns <- c(response, predictors, roles[names(roles) != "group"])
    id_columns <- setdiff(columns, value_columns)
    sample_sql_rows(
      data,
      columns,
      response,
      weights,
      strata,
      id_columns,
      schema
    )
  }
  stratum_indices <- match_strata(sampled[[response]], strata)
  report_sample(strata, tabulate(stratum_indices, nrow(strata)))
  # `formula` may name a column only to exclude it.
  sampled[setdiff(intersect(all.vars(formula), table_columns), columns)] <- NA
  is_subsampled <- !all(is.na(strata$cutoff))
  list(
    data = sampled,
    positive = positive %||%
      if (is_subsampled) choose_lazy_positive(formula, strata),
    factors = if (is_subsampled) {
      compute_weight_factors(strata, stratum_indices, sampled[weights])
    }
  )
}

# Returns the row index in `strata` of each of `values`. They are compared as
# text, since batches can differ in their factor levels or numeric type.
match_strata <- function(values, strata) {
  # Dates that fetch_rows() restored are still numbers in `strata`.
  if (is.numeric(strata$value) && inherits(values, c("Date", "POSIXct"))) {
    values <- as.double(values)
  }
  vctrs::vec_match(as.character(values), as.character(strata$value))
}

# A response with more distinct values than this is not categorical.
max_strata <- 1000

# `strata` has a row for each response `value`, with its `row_count`, its total
# `weight`, and the `valid_count` of its weights that are finite and not
# negative. Returns those of the non-missing values, by ascending `row_count`.
check_strata <- function(strata, response, weights) {
  names(strata) <- c("value", "row_count", "weight", "valid_count")
  if (nrow(strata) > max_strata) {
    abort_input(c(
      "The response {.val {response}} has more than {max_strata} distinct
       values.",
      i = "Compute a column of classes with {.fn dplyr::mutate}."
    ))
  }
  strata[-1] <- lapply(strata[-1], as.double)
  is_missing <- is.na(strata$value)
  if (any(is_missing)) {
    cli::cli_inform(
      "Left out {format_count(sum(strata$row_count[is_missing]))} of the table's
       rows, where {.var {response}} is missing."
    )
  }
  strata <- strata[!is_missing, ]
  labels <- as.character(strata$value)
  if (nrow(strata) < 2) {
    abort_input(c(
      "{.var {response}} must have at least 2 classes, but has {nrow(strata)}.",
      i = if (nrow(strata) == 1) "Every row is {.val {labels}}."
    ))
  }
  invalid_count <- sum(strata$row_count - strata$valid_count)
  if (invalid_count > 0) {
    abort_input(
      "The weight in {.val {weights}} is missing, negative or infinite for
       {format_count(invalid_count)} of the table's rows."
    )
  }
  strata[order(strata$row_count, labels, method = "radix"), ]
}

# Returns each class's quota of `budget`, given ascending `row_counts`. The
# minority classes are read in full if they need at most `max_minority_fraction`
# of it. Otherwise the classes that must be subsampled get equal quotas.
allocate_budget <- function(row_counts, budget) {
  max_minority_fraction <- 0.9
  if (sum(utils::head(row_counts, -1)) <= max_minority_fraction * budget) {
    return(pmin(row_counts, budget - cumsum(row_counts) + row_counts))
  }
  quotas <- row_counts
  for (i in seq_along(quotas)) {
    quotas[[i]] <- min(quotas[[i]], budget %/% (length(quotas) - i + 1))
    budget <- budget - quotas[[i]]
  }
  quotas
}

# Returns, by class, the weight at which a row's inclusion probability reaches
# 1, or NA if the class is read in full. Below it, the probability is
# proportional to the weight (Poisson sampling).
compute_weight_cutoffs <- function(strata, budget) {
  quotas <- allocate_budget(strata$row_count, budget)
  # A margin of four standard deviations keeps the sample within `budget`.
  expected_sizes <- pmax(quotas - 4 * sqrt(quotas), quotas / 2)
  ifelse(quotas < strata$row_count, strata$weight / expected_sizes, NA)
}

describe_sample <- function(strata, sample_sizes) {
  is_complete <- sample_sizes == strata$row_count
  paste(
    ifelse(is_complete, "all", paste(format_count(sample_sizes), "of")),
    format_count(strata$row_count),
    encodeString(as.character(strata$value), quote = '"')
  )
}

report_sample <- function(strata, sample_sizes) {
  cli::cli_inform(c(
    "Read {format_count(sum(sample_sizes))} of
     {format_count(sum(strata$row_count))} rows:
     {describe_sample(strata, sample_sizes)}.",
    i = if (any(sample_sizes < strata$row_count)) {
      "They are weighted to stand for the table. The option
       {.code rosebud.lazy_rows} sets how many to read."
    }
  ))
}

# Subsampling can change which class is rarer, so the positive class is chosen
# from the total weights in `strata`. Returns NULL for more than two classes.
choose_lazy_positive <- function(formula, strata) {
  values <- rlang::rep_named(all.vars(formula[[2]]), list(strata$value))
  labels <- call_user(
    eval(formula[[2]], values, environment(formula)),
    "Computing the response"
  )
  classes <- vctrs::vec_split(strata$weight, labels)
  if (nrow(classes) == 2) {
    totals <- vapply(classes$val, sum, 0)
    name <- get_response_name(formula)
    index <- choose_positive(classes$key, totals, NULL, name, FALSE)
    as.character(classes$key[index])
  }
}

# Returns factors that restore each class's total weight exactly. Rows with an
# inclusion probability of 1 keep their weights, and the others divide the
# remainder equally. `weight_frame` has the column of weights, or no column.
compute_weight_factors <- function(strata, stratum_indices, weight_frame) {
  weights <- if (length(weight_frame) > 0) {
    as.double(weight_frame[[1]])
  } else {
    rep(1, length(stratum_indices))
  }
  is_random <- (weights < strata$cutoff[stratum_indices]) %in% TRUE
  classes <- factor(stratum_indices, seq_len(nrow(strata)))
  certain_totals <- vapply(split(weights * !is_random, classes), sum, 0)
  random_counts <- tabulate(stratum_indices[is_random], nrow(strata))
  new_weights <- pmax(strata$weight - certain_totals, 0) / random_counts
  ifelse(is_random, new_weights[stratum_indices] / weights, 1)
}

apply_weight_factors <- function(weights, factors) {
  as.double(weights %||% 1) * factors
}

# Returns the result of read_input() for a sample of the lazy table `data`.
#' @export
collect_input.rosebud_lazy <- function(
  data,
  formula,
  positive,
  columns,
  prevalence
) {
  sampled <- read_lazy(formula, data, positive, columns)
  input <- rlang::exec(
    read_input,
    formula,
    sampled$data,
    sampled$positive,
    !!!columns,
    prevalence = prevalence
  )
  if (!is.null(sampled$factors)) {
    input$role_columns$weights <- apply_weight_factors(
      input$role_columns$weights,
      sampled$factors
    )
  }
  input
}

#' @export
collect_test_rows.rosebud_lazy <- function(
  data,
  blueprint,
  group,
  weights,
  columns,
  labelled
) {
  sample_rows <- if (labelled) sample_labelled_rows else sample_unlabelled_rows
  sampled <- sample_rows(blueprint, data, group, weights, columns)
  list(data = sampled$data, factors = sampled$factors)
}

# Samples `data` by class, as read_lazy() does. `group` and `weights` default to
# the columns that had those roles in `blueprint`, if `data` has them.
sample_labelled_rows <- function(blueprint, data, group, weights, columns) {
  table_columns <- get_lazy_names(data)
  check_columns(columns, table_columns, "newdata")
  rhs <- build_term_sum(columns)
  response <- get_response_name(blueprint$formula)
  response_formula <- blueprint$response
  formula <- if (is.null(response_formula) || response %in% table_columns) {
    rlang::new_formula(as.name(response), rhs, baseenv())
  } else {
    rlang::new_formula(
      response_formula[[2]],
      rhs,
      environment(response_formula)
    )
  }
  fitted_roles <- as.list(blueprint$roles[blueprint$roles %in% table_columns])
  roles <- list(
    group = group %||% fitted_roles$group,
    weights = weights %||% fitted_roles$weights
  )
  read_lazy(formula, data, NULL, roles, schema = blueprint$schema)
}

# Returns as `data` a deterministic sample, evenly spaced over the table and
# within the row budget, with `columns` and any group, weight and count columns.
sample_unlabelled_rows <- function(blueprint, data, group, weights, columns) {
  table_columns <- get_lazy_names(data)
  required <- c(columns, group, weights)
  check_columns(required, table_columns, "newdata")
  has_counts <- is_events_response(blueprint$response[[2]])
  optional <- c(
    blueprint$roles,
    if (has_counts) get_response_columns(blueprint, table_columns)
  )
  columns <- intersect(table_columns, c(required, optional))
  budget <- get_row_budget(length(columns))
  reservoir <- NULL
  keys <- numeric()
  row_count <- 0
  for_each_batch(data, columns, blueprint$schema, function(batch) {
    reservoir <<- call_engine(vctrs::vec_rbind(reservoir, batch))
    keys <<- c(keys, compute_golden_sequence(row_count + seq_len(nrow(batch))))
    row_count <<- row_count + nrow(batch)
    retained_indices <- sort(utils::head(order(keys), budget))
    reservoir <<- vctrs::vec_slice(reservoir, retained_indices)
    keys <<- keys[retained_indices]
  })
  if (row_count > budget) {
    cli::cli_inform(
      "Read {format_count(budget)} of {format_count(row_count)} rows."
    )
  }
  list(data = reservoir)
}

# Balances a sample of `data`. Without `weights`, the result has a column of
# sampling weights only if they are unequal.
#' @export
sample_source.rosebud_lazy <- function(
  data,
  formula,
  sampler,
  positive,
  weights,
  provenance,
  ...
) {
  if (provenance) {
    abort_input(
      "A lazy table has no row numbers for {.arg provenance}. Keep an id column
       instead: it follows the parent."
    )
  }
  roles <- list(weights = weights)
  sampled <- read_lazy(formula, data, positive, roles, all_columns = TRUE)
  weight_column <- weights
  if (!is.null(sampled$factors)) {
    weight_column <- weights %||%
      make_unique_name(".weight", names(sampled$data))
    sampled$data[[weight_column]] <- apply_weight_factors(
      sampled$data[[weight_column]],
      sampled$factors
    )
  }
  balanced <- balance_rows(
    formula,
    sampled$data,
    sampler,
    sampled$positive,
    weight_column,
    provenance = FALSE
  )
  is_added <- !identical(weight_column, weights)
  if (is_added && vctrs::vec_unique_count(balanced[[weight_column]]) == 1) {
    balanced[[weight_column]] <- NULL
  }
  balanced
}
