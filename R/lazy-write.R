# Scores a lazy table in batches in R, into a new table or dataset.
# A `job` has:
#   score             the function from new_batch_scorer()
#   predictors        the names of its input columns
#   schema            their fitted types
#   output_prototype  its output columns, with no rows
#   retained_columns  the names of the columns to copy to the output
#   id_column         an unused column name, for row ids

# Returns the quoted name of the table `into`, which must not exist.
quote_new_table_name <- function(engine, into) {
  components <- if (inherits(into, "Id")) {
    into@name
  } else if (inherits(into, c("dbplyr_schema", "dbplyr_catalog"))) {
    vapply(unclass(into), as.character, "")
  } else if (rlang::is_string(into) && nzchar(into)) {
    into
  } else {
    abort_argument(into, "into", "the name of a new table, or a DBI::Id()")
  }
  # As in dbplyr, a name in I() is SQL already.
  is_sql <- inherits(into, c("AsIs", "sql", "SQL"))
  components <- as.character(components)
  name <- paste(
    if (is_sql) components else engine$name(components),
    collapse = "."
  )
  if (table_exists(engine, name)) {
    abort_output_exists(paste(components, collapse = "."))
  }
  name
}

table_exists <- function(engine, name) {
  # In PostgreSQL, a failed query would abort an open transaction.
  if (engine$kind == "PqConnection") {
    query <- "SELECT TO_REGCLASS(%s) IS NOT NULL"
    return(run_query(engine, query, engine$value(name))[[1]])
  }
  # Not every driver's dbExistsTable() takes a schema.
  query <- "SELECT 1 FROM %s WHERE 0 = 1"
  is.data.frame(try(run_query(engine, query, name), silent = TRUE))
}

abort_output_exists <- function(name) {
  abort_input(
    "{.arg into} must be a new name, but {.val {name}} already exists."
  )
}

# Uses a single statement, so that the table is created atomically.
create_table <- function(engine, name, query) {
  format_clause <- if (engine$is_spark) "USING PARQUET" else ""
  run_statement(engine, "CREATE TABLE %s %s AS %s", name, format_clause, query)
}

try_drop_objects <- function(engine, object_type, names) {
  for (name in engine$name(names)) {
    try(
      run_statement(engine, "DROP %s IF EXISTS %s", object_type, name),
      silent = TRUE
    )
  }
}

# Returns a query of the table that adds `row_id_sql` as `job$id_column`.
build_numbered_query <- function(job, engine, row_id_sql) {
  query <- "SELECT %s AS %s, rosebud_source.* FROM %s"
  sprintf(query, row_id_sql, job$id_column, engine$source)
}

# A connection cannot write while it streams a result, so the rows are numbered
# in a temporary table, and read by id range. R reads only the predictors.
score_in_batches <- function(job, engine, into) {
  temp_tables <- basename(tempfile(rep("rosebud_", 2)))
  numbered_table <- engine$name(temp_tables[[1]])
  on.exit(try_drop_objects(engine, "TABLE", temp_tables))
  id_column <- job$id_column
  numbered_query <- build_numbered_query(job, engine, "ROW_NUMBER() OVER ()")
  run_statement(
    engine,
    "CREATE TEMPORARY TABLE %s AS %s",
    numbered_table,
    numbered_query
  )
  if (engine$needs_index) {
    index <- engine$name(paste0(temp_tables[[1]], "_index"))
    run_statement(
      engine,
      "CREATE INDEX %s ON %s (%s)",
      index,
      numbered_table,
      id_column
    )
  }
  row_count <- count_table_rows(engine, numbered_table)
  batch_size <- get_row_budget(length(job$predictors))
  select_list <- engine$name(job$predictors)
  if (engine$is_sqlite) {
    engine$source <- numbered_table
    select_list <- paste(
      add_sqlite_types(engine, job$predictors)$column_sql,
      "AS",
      select_list
    )
  }
  select_list <- toString(c(id_column, select_list))
  query <- "SELECT %s FROM %s WHERE %s BETWEEN %.0f AND %.0f"
  for (start in seq(1, max(row_count, 1), by = batch_size)) {
    end <- start + batch_size - 1
    batch <- run_query(
      engine,
      query,
      select_list,
      numbered_table,
      id_column,
      start,
      end,
      schema = job$schema
    )
    scored <- job$score(batch[-1])
    scored[[id_column]] <- as.double(batch[[id_column]])
    call_engine(action = "Writing the table", {
      if (start == 1) {
        DBI::dbCreateTable(
          engine$con,
          temp_tables[[2]],
          scored,
          temporary = TRUE
        )
      }
      DBI::dbAppendTable(engine$con, temp_tables[[2]], scored)
    })
  }
  join_scores(job, engine, into, temp_tables, names(job$output_prototype))
}

# Creates `into` by joining `tables`: the numbered rows, and their scores, whose
# columns are `outputs`.
join_scores <- function(job, engine, into, tables, outputs) {
  tables <- engine$name(tables)
  columns <- c(
    sprintf("a.%s", engine$name(job$retained_columns)),
    sprintf(
      "b.%s AS %s",
      engine$name(outputs),
      engine$name(names(job$output_prototype))
    )
  )
  query <- "SELECT %1$s FROM %2$s AS b JOIN %3$s AS a ON a.%4$s = b.%4$s"
  query <- sprintf(
    query,
    toString(columns),
    tables[[2]],
    tables[[1]],
    job$id_column
  )
  order_clause <- if (!engine$is_spark) paste0("ORDER BY a.", job$id_column)
  create_table(engine, into, paste(query, order_clause))
}

# Writes to a sibling of `into` and then renames it, so that the output
# directory appears atomically.
score_in_arrow <- function(job, data, into) {
  if (!rlang::is_string(into) || !dir.exists(dirname(into))) {
    abort_argument(
      into,
      "into",
      "the path of a new directory whose parent exists"
    )
  }
  if (file.exists(into)) {
    abort_output_exists(into)
  }
  staging_directory <- tempfile(".rosebud", dirname(into))
  on.exit(unlink(staging_directory, recursive = TRUE))
  dir.create(staging_directory, showWarnings = FALSE)
  batch_size <- get_row_budget(length(job$retained_columns))
  file_count <- 0
  for_each_arrow_batch(data, get_lazy_names(data), batch_size, function(batch) {
    table <- batch[job$retained_columns]
    scored <- job$score(as.data.frame(batch[job$predictors]))
    for (name in names(scored)) {
      table[[name]] <- scored[[name]]
    }
    file_count <<- file_count + 1
    path <- file.path(
      staging_directory,
      sprintf("part-%09.0f.parquet", file_count)
    )
    call_engine(arrow::write_parquet(table, path), "Writing the dataset")
  })
  if (file.exists(into) || !file.rename(staging_directory, into)) {
    abort_output_exists(into)
  }
  arrow::open_dataset(into)
}

# As score_in_batches(), but the executors score the partitions.
score_in_spark <- function(job, engine, into) {
  require_package("arrow", "to score a Spark table with this rule")
  views <- basename(tempfile(rep("rosebud_", 3)))
  on.exit(try_drop_objects(engine, "VIEW", views))
  id_column <- job$id_column
  session <- sparklyr::spark_session(engine$con)
  run_spark_sql <- function(...) sparklyr::invoke(session, "sql", sprintf(...))
  # sparklyr would sanitize the original names when it passes them to R.
  inputs <- engine$name(job$predictors)
  inputs <- paste0(inputs, " AS x", seq_along(inputs))
  batch_size <- get_row_budget(length(inputs))
  outputs <- paste0("y", seq_along(job$output_prototype))
  types <- c("character", vapply(job$output_prototype, typeof, ""))
  call_engine(action = "Scoring the table", {
    # The checkpoint gives a row the same id on both sides of the join.
    row_id_sql <- "CAST(MONOTONICALLY_INCREASING_ID() AS STRING)"
    numbered_table <- run_spark_sql(
      "%s",
      build_numbered_query(job, engine, row_id_sql)
    )
    numbered_table <- sparklyr::invoke(numbered_table, "localCheckpoint")
    sparklyr::invoke(numbered_table, "createTempView", views[[1]])
    cluster <- sparklyr::spark_context(engine$con)
    row_count <- sparklyr::invoke(numbered_table, "count")
    parallelism <- sparklyr::invoke(cluster, "defaultParallelism")
    partition_count <- row_count %/% batch_size + parallelism
    query <- "SELECT /*+ REPARTITION(%.0f) */ %s FROM %s"
    partitioned <- run_spark_sql(
      query,
      partition_count,
      toString(c(id_column, inputs)),
      views[[1]]
    )
    sparklyr::spark_apply(
      sparklyr::sdf_register(partitioned, views[[2]]),
      rlang::set_env(score_partition, baseenv()),
      columns = as.list(rlang::set_names(types, c(id_column, outputs))),
      memory = FALSE,
      packages = FALSE,
      # Without Arrow, sparklyr takes milliseconds to serialize each row.
      arrow = TRUE,
      arrow_max_records_per_batch = batch_size,
      context = list(score = job$score),
      name = views[[3]]
    )
  })
  join_scores(job, engine, into, views[c(1, 3)], outputs)
}

score_partition <- function(batch, context) {
  data.frame(batch[1], context$score(batch[-1]))
}
