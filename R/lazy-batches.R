# Iterates over a lazy table in batches of rows.

#' @export
for_each_batch.rosebud_lazy <- function(data, columns, schema, callback) {
  batch_size <- get_row_budget(length(columns))
  with_merged_warnings(
    if (is_arrow(data)) {
      for_each_arrow_batch(data, columns, batch_size, function(batch) {
        callback(as.data.frame(batch))
      })
    } else {
      engine <- new_table_engine(normalize_mixed_types(data, columns))
      select_list <- toString(engine$name(columns))
      if (engine$is_spark) {
        for_each_spark_batch(engine, select_list, batch_size, callback)
      } else {
        for_each_sql_batch(engine, select_list, batch_size, schema, callback)
      }
    }
  )
}

# Streams the columns in `select_list`. Only the first batch can be empty.
for_each_sql_batch <- function(
  engine,
  select_list,
  batch_size,
  schema,
  callback
) {
  query <- paste("SELECT", select_list, "FROM", engine$source)
  result <- call_engine(DBI::dbSendQuery(engine$con, query))
  on.exit(DBI::dbClearResult(result))
  fetch_batch <- function() {
    fetch_rows(engine, DBI::dbFetch(result, batch_size), schema)
  }
  batch <- fetch_batch()
  callback(batch)
  while (nrow(batch) == batch_size && nrow(batch <- fetch_batch()) > 0) {
    callback(batch)
  }
}

# sparklyr cannot stream a result, so each batch is a separate query for one
# hash partition of the rows.
for_each_spark_batch <- function(engine, select_list, batch_size, callback) {
  row_count <- count_table_rows(engine, engine$source)
  batch_count <- max(ceiling(row_count / batch_size), 1)
  query <- "SELECT %1$s FROM %2$s WHERE PMOD(HASH(%1$s), %3$.0f) = %4$.0f"
  for (index in seq_len(batch_count) - 1) {
    callback(run_query(
      engine,
      query,
      select_list,
      engine$source,
      batch_count,
      index
    ))
  }
}

# Calls `callback` with an Arrow table of each `batch_size` rows, in order. The
# last can be shorter, and is empty only if it is also the first.
for_each_arrow_batch <- function(data, columns, batch_size, callback) {
  reader <- call_engine({
    data <- dplyr::select(dplyr::ungroup(data), dplyr::all_of(columns))
    # A multithreaded scanner has unbounded read-ahead.
    arrow::Scanner$create(data, use_threads = FALSE)$ToRecordBatchReader()
  })
  on.exit(reader$Close())
  schema <- reader$schema
  buffer <- list()
  bind_buffer <- function() {
    rlang::exec(arrow::Table$create, !!!buffer, schema = schema)
  }
  values_per_gc <- 4e7
  batches_per_gc <- ceiling(values_per_gc / batch_size / length(columns))
  row_count <- batch_count <- 0
  while (!is.null(batch <- call_engine(reader$read_next_batch()))) {
    while (row_count + batch$num_rows >= batch_size) {
      buffer <- c(buffer, batch$Slice(0, batch_size - row_count))
      batch <- batch$Slice(batch_size - row_count)
      callback(bind_buffer())
      buffer <- list()
      row_count <- 0
      batch_count <- batch_count + 1
      # Arrow's allocations do not trigger R's garbage collector.
      if (batch_count %% batches_per_gc == 0) {
        gc(full = FALSE)
      }
    }
    buffer <- c(buffer, batch)
    row_count <- row_count + batch$num_rows
  }
  if (row_count > 0 || batch_count == 0) {
    callback(bind_buffer())
  }
}

# Evaluates `code`, and merges its batches' warnings of unseen categories.
with_merged_warnings <- function(code) {
  conditions <- list()
  result <- withCallingHandlers(code, rosebud_unseen = function(condition) {
    conditions[[length(conditions) + 1]] <<- condition
    invokeRestart("muffleWarning")
  })
  if (length(conditions) > 0) {
    cli::cli_warn(
      "{length(conditions)} batch{?es} of rows raised a warning. The first
       follows.",
      class = "rosebud_unseen",
      parent = conditions[[1]]
    )
  }
  result
}
