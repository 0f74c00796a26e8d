# SQL that converts a stored column to the type that a rule was fitted to. Each
# `column` or `label` is an instruction from R/export-program.R.

build_typed_column_sql <- function(engine, column) {
  type <- get_supported_type(column)
  value <- sprintf(engine[[type]], engine$name(column$name))
  if (type == "number") value else sprintf(engine$double, value)
}

build_typed_label_sql <- function(engine, label) {
  name <- engine$name(label$name)
  if (identical(unname(engine$stored_types[label$name]), "number")) {
    return(build_number_label_sql(engine, label, name, name))
  }
  sprintf(engine$text, name)
}

# SQLite is dynamically typed, so each value is converted separately. As in
# predict(), a blank is missing, and an ambiguous value is an error.
build_sqlite_column_sql <- function(engine, column) {
  type <- get_supported_type(column)
  # A time without a UTC offset is in the fitted time zone, but SQLite supports
  # only UTC.
  has_offset <- "(%1$s GLOB '*Z' OR %1$s GLOB '*[-+][0-9][0-9]:[0-9][0-9]')"
  # Pairs of a condition and the numeric value when that condition is true.
  conversions <- switch(
    type,
    number = c("CAST(%1$s AS NUMERIC) = %1$s", "CAST(%s AS REAL)"),
    logical = c(
      "%s IN (1, '1', 'T', 'TRUE', 'True', 'true')",
      "1e0",
      "%s IN (0, '0', 'F', 'FALSE', 'False', 'false')",
      "0e0"
    ),
    # RSQLite stores days or seconds since 1970, which is Julian day 2440587.5.
    # Values beyond 1e6 days are in another unit.
    date = c(
      "TYPEOF(%1$s) <> 'text' AND ABS(%1$s) < 1e6",
      "CAST(%s AS REAL)",
      "DATE(%1$s, '+0 days') = %1$s",
      "JULIANDAY(%s) - 2440587.5"
    ),
    time = c(
      "TYPEOF(%1$s) <> 'text' AND ABS(%1$s) < 864e8",
      "CAST(%s AS REAL)",
      paste(
        "%1$s GLOB '????-??-??*' AND JULIANDAY(%1$s) > 0",
        if (!is_utc(column$field$zone)) paste("AND", has_offset)
      ),
      # JULIANDAY() has millisecond resolution, which the rounding recovers.
      "ROUND((JULIANDAY(%s) - 2440587.5) * 86400, 3)"
    )
  )
  name <- engine$name(column$name)
  conversions <- matrix(gsub("%s", "%1$s", conversions, fixed = TRUE), 2)
  conversions[] <- vapply(
    conversions,
    function(sql) if (grepl("%", sql)) sprintf(sql, name) else sql,
    ""
  )
  # A SQLite query cannot raise an error, but JSON_EXTRACT() fails on an invalid
  # path, and reports that path.
  message <- engine$value(paste0(
    "rosebud cannot read ",
    column$name,
    " as a ",
    type,
    ": "
  ))
  build_sql_case(
    c(conversions[1, ], sprintf("TRIM(%s) <> ''", name)),
    c(conversions[2, ], sprintf("JSON_EXTRACT('{}', %s || %s)", message, name)),
    "NULL"
  )
}

build_sqlite_label_sql <- function(engine, label) {
  name <- engine$name(label$name)
  # Unary plus removes the column affinity, which would coerce numbers to text.
  build_number_label_sql(engine, label, name, paste0("+", name))
}

get_supported_type <- function(column) {
  if (column$field$type == "duration") {
    abort_export(
      "column {.val {column$name}} has the unsupported type duration"
    )
  }
  column$field$type
}

# Maps numbers back to labels, as unparse_labels() does: a file reader may have
# parsed "00123" as 123. `subject` is the SQL to compare with the numbers.
build_number_label_sql <- function(engine, label, name, subject) {
  numbers <- parse_numbers(label$labels)
  is_unambiguous <- is.finite(numbers) & !vctrs::vec_duplicate_detect(numbers)
  labels <- engine$value(label$labels[is_unambiguous])
  build_sql_case(
    format_sql_number(numbers[is_unambiguous]),
    labels,
    sprintf(engine$text, name),
    subject
  )
}
