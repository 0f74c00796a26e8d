# Checks that an engine converts a rule's columns as R does: from the declared
# type of a column, or else from all of its distinct values.

# Adds to `engine` the `stored_types` of `columns`, as infer_column_type() names
# them, and the `column_sql` that selects each for reading into R.
add_stored_types <- function(engine, data, columns) {
  if (engine$is_sqlite) {
    return(add_sqlite_types(engine, columns))
  }
  engine$column_sql <- rlang::set_names(engine$name(columns), columns)
  data <- dplyr::select(dplyr::ungroup(data), dplyr::all_of(columns))
  types <- call_engine(
    if (engine$is_spark) {
      vapply(sparklyr::sdf_schema(data), get_spark_type, "")
    } else {
      vapply(dplyr::collect(utils::head(data, 0)), get_collected_type, "")
    }
  )
  engine$stored_types <- rlang::set_names(types, columns)
  engine
}

# At a daylight saving transition, a driver and its engine can resolve a local
# time differently, so its type is "other".
get_collected_type <- function(values) {
  is_local <- inherits(values, "POSIXct") && !is_utc(attr(values, "tzone")[1])
  if (is_local || is.list(values)) "other" else infer_column_type(values)
}

get_spark_type <- function(column) {
  patterns <- c(
    number = "^(Byte|Short|Integer|Long|Float|Double|Decimal)Type",
    category = "^StringType",
    logical = "^BooleanType",
    date = "^DateType",
    time = "^TimestampType",
    other = ""
  )
  names(which.max(vapply(patterns, grepl, NA, column$type)))
}

# RSQLite infers a column's type from its first row, and reads a blank among
# numbers as 0. So such blanks are selected as NULL, and other mixed columns as
# text.
add_sqlite_types <- function(engine, columns) {
  quoted <- engine$name(columns)
  engine$column_sql <- rlang::set_names(quoted, columns)
  is_text <- sprintf("TYPEOF(%s) IN ('text', 'blob')", quoted)
  # A bit mask of the values in each column: 1 number, 2 blank, 4 other text.
  type_bit <- "CASE WHEN %s THEN IIF(TRIM(%s) = '', 2, 4) ELSE %2$s NOTNULL END"
  mask_sql <- sprintf("SUM(DISTINCT %s)", sprintf(type_bit, is_text, quoted))
  type_masks <- run_query(
    engine,
    "SELECT %s FROM %s",
    toString(mask_sql),
    engine$source
  )
  type_masks <- vapply(type_masks, as.integer, 0L, USE.NAMES = FALSE)
  has_blanks <- type_masks %in% 3
  is_mixed <- type_masks %in% c(5, 7)
  as_number <- sprintf("IIF(%s, NULL, %s)", is_text, quoted)
  as_text <- sprintf(
    "IIF(%1$s OR %2$s ISNULL, %2$s, QUOTE(%2$s))",
    is_text,
    quoted
  )
  engine$column_sql[has_blanks] <- as_number[has_blanks]
  engine$column_sql[is_mixed] <- as_text[is_mixed]
  types <- ifelse(
    type_masks %in% c(1, 3),
    "number",
    ifelse(is_mixed, "other", "category")
  )
  engine$stored_types <- rlang::set_names(types, columns)
  engine
}

# Returns `data` as a table in which each of `columns` has a single type.
normalize_mixed_types <- function(data, columns) {
  if (!is_sqlite(data)) {
    return(data)
  }
  engine <- add_sqlite_types(new_table_engine(data), columns)
  select_list <- toString(paste(engine$column_sql, "AS", engine$name(columns)))
  query <- paste("SELECT", select_list, "FROM", engine$source)
  dplyr::tbl(engine$con, dbplyr::sql(query))
}

is_sqlite <- function(data) {
  inherits(data, "tbl_lazy") &&
    inherits(dbplyr::remote_con(data), "SQLiteConnection")
}

# RSQLite stores dates and times as numbers, and reads them back unclassed. This
# restores the classes of the columns that `schema` has as dates or times.
restore_sqlite_dates <- function(data, schema) {
  for (name in intersect(names(schema), names(data))) {
    values <- data[[name]]
    type <- schema[[name]]$type
    if (!type %in% c("date", "time") || !is.numeric(values)) {
      next
    }
    values <- as.double(values)
    days <- if (type == "date") values else values / 86400
    # As in build_sqlite_column_sql(), larger values are in another unit.
    if (all(abs(days) < 1e6, na.rm = TRUE)) {
      data[[name]] <- if (type == "date") {
        .Date(values)
      } else {
        .POSIXct(values, "UTC")
      }
    }
  }
  data
}

# Signals an export error unless `engine` converts each column as R does.
check_stored_types <- function(exported, schema, engine) {
  for (name in names(schema)) {
    fitted_type <- schema[[name]]$type
    if (fitted_type %in% c("ordered", "text")) {
      fitted_type <- "category"
    }
    is_verified <- engine$is_tested ||
      fitted_type %in% c("number", "logical", "date")
    if (engine$stored_types[[name]] != fitted_type || !is_verified) {
      check_column_conversion(exported, schema[name], engine)
    }
  }
}

# Compares the engine's conversion with R's, for each distinct value of the
# single column in `schema`.
check_column_conversion <- function(exported, schema, engine) {
  name <- names(schema)
  column <- exported$columns[[name]]
  value <- column$index %||% column$value
  labels <- get_instruction(exported$program, value)[["labels"]]
  quoted_name <- engine$name(name)
  aliases <- paste0(engine$prefix, c("stored", "read"))
  engine$source <- sprintf(
    "(SELECT DISTINCT %s FROM %s) rosebud_distinct",
    quoted_name,
    engine$source
  )
  query <- build_program_query(
    exported$program,
    list(value),
    engine,
    quoted_name,
    function(sql) {
      paste(c(engine$column_sql[[name]], sql), "AS", aliases)
    },
    Inf
  )
  abort_mismatch <- function() {
    abort_export(
      "the engine's conversion of column {.val {name}} to its fitted type,
       {schema[[1]]$type}, differs from R's"
    )
  }
  try_fetch <- function(code) {
    tryCatch(suppressWarnings(code), error = function(error) abort_mismatch())
  }
  result <- try_fetch(DBI::dbSendQuery(engine$con, query))
  on.exit(DBI::dbClearResult(result))
  result_schema <- rlang::set_names(schema, aliases[[1]])
  repeat {
    batch <- try_fetch(fetch_rows(
      engine,
      DBI::dbFetch(result, get_row_budget(3)),
      result_schema
    ))
    expected <- conform_column(batch[[2]], schema[[1]], name)
    if (!is.null(labels)) {
      label_indices <- match(expected, labels, nomatch = 0)
      expected <- replace(label_indices, is.na(expected), NA)
    }
    if (!is_nearly_equal(as.double(expected), as.double(batch[[3]]))) {
      abort_mismatch()
    }
    if (nrow(batch) == 0 || DBI::dbHasCompleted(result)) break
  }
}

is_nearly_equal <- function(x, y) {
  is_close <- x == y |
    abs(x - y) <= 4 * .Machine$double.eps * pmin(abs(x), abs(y))
  identical(is.na(x), is.na(y)) && all(is_close, na.rm = TRUE)
}

# Signals an export error for a column whose meaning depends on its R class.
# Arrow stores that class as metadata, but DuckDB receives only the values.
check_arrow_classes <- function(data, schema) {
  prototype <- arrow::as_arrow_table(arrow::infer_schema(data))
  for (name in names(schema)) {
    values <- as.data.frame(prototype[name])[[1]]
    has_missing_codes <- any(
      c("na_values", "na_range") %in% names(attributes(values))
    )
    is_supported <- !is.object(values) ||
      inherits(values, c(native_column_classes, "integer64", "haven_labelled"))
    if (has_missing_codes || !is_supported) {
      abort_export(
        "column {.val {name}} has the class {.cls {class(values)[[1]]}}, which
         only R can convert"
      )
    }
  }
}
