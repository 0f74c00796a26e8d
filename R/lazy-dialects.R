# The SQL dialect of each engine. These fields are sprintf() formats, whose
# arguments are already quoted:
#   double, text   cast a value to that type
#   number, logical, date, time   convert a column to a double: NaN to NULL, a
#                  logical to 0 or 1, a date or time to days or seconds
#                  since 1970
#   literal        a numeric literal that must be a double
#   edge           a bin edge, of which a query can have very many
#   exact          text to compare with a binary collation
#   trim           removes the characters of `spaces()` from both ends of a text
#   functions      the functions of R/export-formulas.R
#   field, lambda  a record field, and a lambda applied to that record
# The other fields are:
#   fence          ends a subquery, so that the planner does not inline it
#   expression     how an expression names values: "subquery", "lambda", or
#                  "inline" if it cannot
#   zone           the time zone in which the driver interprets stored times
#   row_order      returns the window clause that numbers rows, given a seed
#   restore_types  converts fetched columns to the types in a schema
#   is_tested      whether the engine is verified to convert text and times as
#                  its R driver does

new_standard_dialect <- function() {
  list(
    double = "CAST(%s AS DOUBLE PRECISION)",
    text = "CAST(%s AS TEXT)",
    logical = "CAST(%s AS INTEGER)",
    literal = "%s",
    edge = "%s",
    exact = "%s",
    trim = "TRIM(%s, %s)",
    spaces = function(engine) {
      engine$value(paste(label_whitespace, collapse = ""))
    },
    functions = list(
      `&` = "(%s AND %s)",
      `|` = "(%s OR %s)",
      `==` = "(%s = %s)",
      is.na = "(%s IS NULL)",
      abs = "ABS(%s)",
      sqrt = "SQRT(%s)",
      pow = "POWER(%s, %s)",
      exp = "EXP(%s)",
      expm1 = "(EXP(%s) - 1)",
      log = "LN(%s)",
      log1p = "LN(1 + %s)"
    ),
    read = build_typed_column_sql,
    read_text = build_typed_label_sql,
    expression = "inline",
    nests = TRUE,
    most_columns = Inf,
    needs_index = TRUE,
    row_order = function(seed) "",
    restore_types = function(data, schema) data,
    is_tested = TRUE,
    name = function(con, x) as.character(DBI::dbQuoteIdentifier(con, x)),
    value = function(con, x) {
      needs_no_quoting <- is.logical(x) || length(x) == 0
      as.character(if (needs_no_quoting) x else DBI::dbQuoteLiteral(con, x))
    }
  )
}

# Vectorizes `quote_scalar`, which would concatenate the elements of a vector.
vectorize_quoting <- function(quote_scalar) {
  function(con, x) {
    vapply(seq_along(x), function(i) as.character(quote_scalar(con, x[i])), "")
  }
}

new_postgres_dialect <- function(con) {
  list(
    # The driver receives numbers as text, so R reads a REAL of 37.1 as 37.1,
    # not as 37.0999985. The cast to TEXT reproduces that.
    number = "NULLIF(NULLIF(TRIM(CAST(%s AS TEXT)), '')::FLOAT8, 'NaN')",
    date = "(EXTRACT(EPOCH FROM CAST(%s AS DATE)) / 86400)",
    # A timestamp without a time zone uses that of the connection.
    time = "EXTRACT(EPOCH FROM CAST(%s AS TIMESTAMPTZ))",
    literal = "%s::FLOAT8",
    fence = "OFFSET 0",
    expression = "subquery",
    most_columns = 1664
  )
}

new_duckdb_dialect <- function(con) {
  list(
    number = "NULLIF(CAST(%s AS DOUBLE), 'NaN')",
    date = "(EPOCH(CAST(%s AS DATE)) / 864e2)",
    time = "(EPOCH_US(%s) / 1e6)",
    zone = if (identical(con@tz_out_convert, "force")) con@timezone_out,
    expression = "lambda",
    field = "%2$s := %1$s",
    lambda = "([%3$s FOR %2$s IN [STRUCT_PACK(%1$s)]][1])",
    needs_index = FALSE
  )
}

new_sqlite_dialect <- function(con) {
  list(
    number = "CAST(%s AS REAL)",
    # SQLite deduplicates bare constants in quadratic time. IFNULL() avoids
    # that.
    edge = "IFNULL(%s, 0)",
    exact = "%s COLLATE BINARY",
    # Builds differ in whether they have LN(), and in the base of LOG().
    functions = list(
      log = "(LOG10(%s) * 2.302585092994046)",
      log1p = "(LOG10(1 + %s) * 2.302585092994046)"
    ),
    read = build_sqlite_column_sql,
    read_text = build_sqlite_label_sql,
    restore_types = restore_sqlite_dates,
    fence = "LIMIT -1 OFFSET 0",
    expression = "subquery",
    # Before version 3.46, the parser stack allowed few nested subqueries.
    nests = FALSE,
    most_columns = 2000
  )
}

new_spark_dialect <- function(con) {
  standard <- new_standard_dialect()
  list(
    double = "CAST(%s AS DOUBLE)",
    text = "CAST(%s AS STRING)",
    number = "NANVL(CAST(%s AS DOUBLE), NULL)",
    date = "UNIX_DATE(CAST(%s AS DATE))",
    time = "CAST(CAST(%s AS TIMESTAMP) AS DOUBLE)",
    trim = "BTRIM(%s, %s)",
    expression = "lambda",
    field = "%s AS %s",
    lambda = "TRANSFORM(ARRAY(STRUCT(%s)), %s -> %s)[0]",
    name = vectorize_quoting(function(con, x) {
      standard$name(con, check_spark_names(x))
    }),
    value = vectorize_quoting(function(con, x) {
      standard$value(con, if (is.character(x)) escape_for_spark(x) else x)
    })
  )
}

# sparklyr does not escape backslashes, backticks or Spark's ${variables}, and
# DBI misparses the quotes that it does escape.
escape_for_spark <- function(text) {
  text <- gsub("\\", "\\\\", text, fixed = TRUE)
  text <- gsub('"', "\\u0022", text, fixed = TRUE)
  gsub("$", "\\u0024", text, fixed = TRUE)
}

check_spark_names <- function(names) {
  has_unpaired_quote <- grepl("['\"]", gsub("'[^']*'|\"[^\"]*\"", "", names))
  unquotable <- names[has_unpaired_quote | grepl("`|[$][{]", names)]
  if (length(unquotable) > 0) {
    abort_input(c(
      "sparklyr cannot quote the identifier{?s} {.val {unquotable}}.",
      i = "A name must not contain a backtick, an unpaired quote or a variable."
    ))
  }
  names
}

# The fallback for any other back end, from dbplyr's translation and quoting.
new_dbplyr_dialect <- function(con) {
  translate <- function(name, argument = "%1$s") {
    code <- call(name, dbplyr::sql(argument))
    as.character(call_engine(
      dbplyr::translate_sql(!!code, con = con),
      "Writing SQL"
    ))
  }
  double <- translate("as.double")
  # dbplyr defaults to NUMERIC, which has a scale of 0 in most engines.
  if (grepl("NUMERIC", double)) {
    double <- new_standard_dialect()$double
  }
  date <- build_epoch_days_sql(
    translate("year"),
    translate("month"),
    translate("day")
  )
  time_fields <- vapply(c("hour", "minute", "second"), translate, "")
  overrides <- list(
    double = double,
    number = double,
    text = translate("as.character"),
    logical = translate("as.integer"),
    date = date,
    time = build_sql_sum(paste(
      format_sql_number(c(86400, 3600, 60, 1)),
      "*",
      c(date, time_fields)
    )),
    trim = paste0(translate("trimws"), "%2$s"),
    spaces = function(engine) "",
    functions = list(
      log = translate("log"),
      log1p = translate("log", "1 + %s")
    ),
    most_columns = 1000,
    is_tested = FALSE
  )
  c(overrides, new_dbplyr_quoting())
}

new_dbplyr_quoting <- function() {
  new_quoter <- function(wrap) {
    vectorize_quoting(function(con, x) {
      dbplyr::escape(wrap(check_backslashes(x)), con = con)
    })
  }
  list(name = new_quoter(dbplyr::ident), value = new_quoter(identity))
}

# Returns SQL for the days since 1970, from SQL for `year`, `month` and `day`.
# Years are shifted to start in March, so that a leap day comes last.
build_epoch_days_sql <- function(year, month, day) {
  is_before_march <- sprintf("FLOOR((14 - %s) / 12e0)", month)
  year <- sprintf("(%s - %s)", year, is_before_march)
  build_sql_sum(c(
    paste(day, "- 719469"),
    sprintf(
      "FLOOR((153 * (%s + 12 * %s - 3) + 2) / 5e0)",
      month,
      is_before_march
    ),
    sprintf(
      "FLOOR(%s / %s) * %s",
      year,
      c("1e0", "4e0", "1e2", "4e2"),
      c(365, 1, -1, 1)
    )
  ))
}

# Some engines treat a backslash as an escape character, and dbplyr's quoting
# does not distinguish them.
check_backslashes <- function(x) {
  unquotable <- grep("\\", x, fixed = TRUE, value = TRUE)
  if (length(unquotable) > 0) {
    abort_export(
      "the backslash in {.val {unquotable[[1]]}} cannot be quoted safely"
    )
  }
  x
}

new_mariadb_dialect <- function(con) {
  dialect <- new_dbplyr_dialect(con)
  overrides <- list(
    time = paste0("(", dialect$time, " + MICROSECOND(%1$s) / 1e6)"),
    # The default collations ignore case, accents and trailing spaces.
    exact = "CAST(%s AS BINARY)",
    trim = "REGEXP_REPLACE(%s, %s, '')",
    spaces = function(engine) {
      engine$value(sprintf(
        "^[%1$s]+|[%1$s]+$",
        paste(label_whitespace, collapse = "")
      ))
    },
    # Without ORDER BY, ROW_NUMBER() differs between runs on the same rows.
    row_order = function(seed) sprintf("ORDER BY RAND(%d)", seed),
    fence = "LIMIT 18446744073709551615",
    is_tested = TRUE
  )
  # The driver knows whether the server escapes backslashes.
  quoting <- new_standard_dialect()[c("name", "value")]
  utils::modifyList(dialect, c(overrides, quoting))
}

dialect_constructors <- list(
  PqConnection = new_postgres_dialect,
  duckdb_connection = new_duckdb_dialect,
  SQLiteConnection = new_sqlite_dialect,
  spark_connection = new_spark_dialect,
  MariaDBConnection = new_mariadb_dialect,
  MySQLConnection = new_mariadb_dialect
)
