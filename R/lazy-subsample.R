# The two passes of read_lazy(), in SQL and in Arrow. A row is sampled if its
# weight exceeds its class's `cutoff` times a uniform variate. The variate
# depends on the row's index, not its values, so duplicates are independent.

build_weight_sql <- function(engine, weights) {
  if (is.null(weights)) "1" else sprintf(engine$number, engine$name(weights))
}

# Returns the table that check_strata() takes.
count_sql_strata <- function(data, response, weights) {
  engine <- new_table_engine(data)
  weight <- build_weight_sql(engine, weights)
  is_valid <- build_sql_case(paste(weight, "BETWEEN 0 AND 1e300"), 1, 0)
  sums <- sprintf(engine$double, sprintf("SUM(%s)", c(1, weight, is_valid)))
  response <- engine$name(response)
  select_list <- toString(paste0(c(response, sums), " AS rosebud_", 1:4))
  query <- "SELECT %s FROM %s GROUP BY %s LIMIT %s"
  run_query(engine, query, select_list, engine$source, response, max_strata + 1)
}

# `id_columns` are those of `columns` that may be read as text.
sample_sql_rows <- function(
  data,
  columns,
  response,
  weights,
  strata,
  id_columns,
  schema
) {
  engine <- new_table_engine(data)
  select_list <- engine$name(columns)
  response_sql <- engine$name(response)
  labels <- engine$value(strata$value)
  if (rlang::is_bare_double(strata$value)) {
    response_sql <- sprintf(engine$number, response_sql)
    labels <- format_sql_double(strata$value, engine)
  }
  is_subsampled <- !is.na(strata$cutoff)
  predicate <- if (!all(is_subsampled)) {
    sprintf("%s IN (%s)", response_sql, toString(labels[!is_subsampled]))
  }
  source <- engine$source
  if (any(is_subsampled)) {
    alias <- make_unique_name("rosebud_row", columns)
    random <- build_uniform_sql(engine, alias)
    subquery <- "(SELECT %s, %s AS %s FROM %s) rosebud_drawn"
    source <- sprintf(
      subquery,
      toString(select_list),
      random$column,
      alias,
      source
    )
    cutoffs <- format_sql_double(strata$cutoff[is_subsampled], engine)
    cutoff <- build_sql_case(
      labels[is_subsampled],
      cutoffs,
      "NULL",
      response_sql
    )
    weight <- build_weight_sql(engine, weights)
    is_sampled <- paste(weight, ">", random$uniform, "*", cutoff)
    predicate <- paste(c(predicate, is_sampled), collapse = " OR ")
  }
  read_sample <- function(select_list) {
    query <- "SELECT %s FROM %s WHERE %s"
    run_query(
      engine,
      query,
      toString(select_list),
      source,
      predicate,
      schema = schema
    )
  }
  sampled <- read_sample(select_list)
  # Some drivers round 64-bit integers to doubles, which merges distinct ids.
  is_inexact <- columns %in%
    id_columns &
    vapply(sampled, exceeds_exact_integers, NA)
  if (any(is_inexact)) {
    as_text <- paste(sprintf(engine$text, select_list), "AS", select_list)
    sampled <- read_sample(ifelse(is_inexact, as_text, select_list))
    sampled[is_inexact] <- lapply(sampled[is_inexact], parse_unless_integer)
  }
  sampled
}

exceeds_exact_integers <- function(x) {
  rlang::is_bare_double(x) && any(is.finite(x) & abs(x) >= 2^53)
}

parse_unless_integer <- function(text) {
  if (all(grepl("^-?[0-9]+$", text) | is.na(text))) text else as.double(text)
}

# Returns the SQL of a `column` to select as `alias`, and that of a `uniform`
# variate computed from it. The seeds come from R's generator.
build_uniform_sql <- function(engine, alias) {
  prime <- 2147483647L
  seeds <- sample.int(prime - 1L, 3)
  if (engine$is_spark) {
    # ROW_NUMBER() would move all the rows to one executor.
    return(list(column = sprintf("RAND(%d)", seeds[[1]]), uniform = alias))
  }
  row_number <- sprintf("ROW_NUMBER() OVER (%s)", engine$row_order(seeds[[1]]))
  if (engine$kind == "duckdb_connection") {
    hash <- sprintf("HASH(HASH(%s, %d))", alias, seeds[[1]])
    return(list(
      column = row_number,
      uniform = paste(hash, "/", format_sql_number(2^64))
    ))
  }
  # The other engines have no seeded hash. A random quadratic modulo `prime`,
  # evaluated by Horner's method, is 3-wise independent.
  add_coefficient <- function(polynomial, coefficient) {
    sprintf("((%s * %s + %d) %% %d)", polynomial, alias, coefficient, prime)
  }
  hash <- sprintf(engine$double, Reduce(add_coefficient, seeds))
  list(
    column = paste(row_number, "%", prime),
    uniform = paste(hash, "/", prime)
  )
}

# Returns the table that check_strata() takes.
count_arrow_strata <- function(data, response, weights) {
  aggregates <- list(row_count = call("n"))
  if (!is.null(weights)) {
    aggregates$weight <- quote(sum(as.double(w)))
    aggregates$valid_count <- quote(sum(
      w >= 0 & as.double(w) <= 1e300,
      na.rm = TRUE
    ))
  }
  strata <- call_engine({
    columns <- c(value = response, w = weights)
    data <- dplyr::select(dplyr::ungroup(data), !!columns)
    # Arrow cannot group by a factor whose levels differ between files.
    type <- arrow::infer_schema(data)$value$type
    if (inherits(type, "DictionaryType")) {
      data <- dplyr::mutate(data, value = as.character(!!quote(value)))
    }
    data <- dplyr::summarise(
      dplyr::group_by(data, !!quote(value)),
      !!!aggregates
    )
    as.data.frame(utils::head(dplyr::compute(data), max_strata + 1))
  })
  strata[if (is.null(weights)) c(1, 2, 2, 2) else 1:4]
}

sample_arrow_rows <- function(data, columns, response, weights, strata) {
  cutoffs <- strata$cutoff
  majority <- nrow(strata)
  # Without `weights`, Arrow subsamples the majority class before R reads it.
  prefilter_rates <- rep(1, majority)
  if (is.null(weights) && !is.na(cutoffs[[majority]])) {
    prefilter_rates[[majority]] <- 1 / cutoffs[[majority]]
  }
  samples <- list()
  values_per_batch <- 2e7
  batch_size <- ceiling(values_per_batch / length(columns))
  for_each_arrow_batch(data, columns, batch_size, function(batch) {
    row_count <- batch$num_rows
    labels <- batch$GetColumnByName(response)
    is_minority <- as.vector(!arrow::is_in(labels, strata$value[majority]))
    rate <- prefilter_rates[[majority]]
    candidates <- if (rate == 1) {
      TRUE
    } else {
      sample.int(row_count, stats::rbinom(1, row_count, rate))
    }
    # Unlike Filter(), Take() would first copy every column in full.
    batch <- batch$Filter(replace(is_minority, candidates, TRUE))
    labels <- batch$GetColumnByName(response)
    stratum_indices <- as.vector(arrow::match_arrow(labels, strata$value)) + 1L
    row_weights <- if (is.null(weights)) {
      1
    } else {
      as.double(as.vector(batch[[weights]]))
    }
    probabilities <- row_weights / (prefilter_rates * cutoffs)[stratum_indices]
    is_sampled <- !is.na(stratum_indices)
    random_indices <- which(!is.na(cutoffs[stratum_indices]))
    uniforms <- stats::runif(length(random_indices))
    is_sampled[random_indices] <- (uniforms <
      probabilities[random_indices]) %in%
      TRUE
    samples[[length(samples) + 1]] <<- batch$Filter(is_sampled)
  })
  sampled <- call_engine(as.data.frame(do.call(arrow::concat_tables, samples)))
  vctrs::new_data_frame(.subset(sampled, columns))
}
