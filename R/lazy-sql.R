#' A rule as SQL
#'
#' @description
#' Writes a rule as SQL, for a query or a view that runs without R. The risks
#' are those of [predict()][predict.rosebud_rule], even for missing values and
#' unseen categories, though the SQL cannot warn of them.
#'
#' What is written depends on `con`:
#'
#' * Given a dbplyr table, it is a whole query, which returns the table's
#'   columns and those that `augment()` adds. Prefer this where you have the
#'   table: the columns' types are checked as in [lazy-tables], the query runs
#'   faster, and the rule may have several classes.
#' * Given a connection, it is one expression for the risk, to put in a query of
#'   your own. Nothing is sent to the database, so you must make sure that the
#'   columns have the types that they had in training.
#'
#' @section Size:
#' Every built-in learner can be written, up to a total of 250,000 tree splits,
#' bins and category labels. A booster has a few thousand of those. A forest or
#' the default blend has about 70,000, which make 4 MB of SQL. If a rule exceeds
#' this limit or your database's own, use [learner_boost()], or `augment()` with
#' `into`, or [as_c()].
#'
#' @section Terms:
#' A formula may have interactions and offsets. Its terms may use these:
#'
#' * `+`, `-`, `*`, `/`, and `^` with a constant power;
#' * comparisons, `&`, `|`, `!`, `ifelse()`, and `pmin()` or `pmax()` of two
#'   values;
#' * `abs()`, `sqrt()`, `exp()`, `expm1()`, the logarithms, `plogis()` and
#'   `qlogis()`;
#' * `scale()`, `poly()` of one variable, `splines::ns()` and `splines::bs()`;
#' * `factor()`, `relevel()`, `%in%`, `is.na()`, `is.finite()`, and `cut()` or
#'   `findInterval()` with given breaks;
#' * `as.numeric()`, and the difference of two dates.
#'
#' Any other term is refused, with an error that names it: compute it as a
#' column before you fit. Where an offset is missing, so is the risk, though
#' `predict()` would stop with an error.
#'
#' Maths libraries differ in the last digit of a logarithm or a spline. So if a
#' tree splits on a spline, or on arithmetic with a logarithm, a row that lies
#' exactly at the split point may take the other branch than it does in R.
#'
#' @section Engines:
#' The SQL is tested on SQLite, DuckDB, PostgreSQL (through RPostgres), Spark
#' and MariaDB (through RMariaDB).
#'
#' Any other dbplyr back end gets the same standard SQL as MariaDB, with
#' dbplyr's own quoting and function names for it. **It has never been run on
#' SQL Server, Snowflake, BigQuery, Oracle, Redshift or MySQL itself**, so
#' compare some rows with `predict()` before you rely on it. On such a database,
#' categories are compared under the column's collation (which may ignore case),
#' times are read as UTC, and a category or a name with a backslash is refused.
#'
#' On those databases and on MariaDB, one expression may take at most a
#' megabyte, which a blend exceeds, so give a table. If you cannot connect, give
#' a stand-in such as `dbplyr::lazy_frame(x = 1, con = dbplyr::simulate_mssql(),
#' .name = "cases")`.
#'
#' A SQLite column may hold values of any type. A blank is missing there, and a
#' value that cannot be read stops the query with the column's name. Dates and
#' times may be ISO 8601 text, or days and seconds since 1970 as RSQLite writes
#' them. PostgreSQL and MariaDB stop if arithmetic overflows.
#'
#' @param rule A `rosebud_rule`, from [fit_balanced()].
#' @param con A DBI or Spark connection, or a dbplyr table.
#' @param threshold A number from 0 to 1, only for when `con` is a table: a row
#'   is classed as positive if its risk is above it. `NULL` means the
#'   prevalence.
#' @return One string of the classes `"sql"` and `"character"`, as from
#'   `dbplyr::sql()`.
#' @examplesIf rlang::is_installed(c("dbplyr", "RSQLite"))
#' rare <- generate_gaussians(500, share = 0.05)
#' rule <- fit_balanced(y ~ ., rare, "boost")
#' con <- DBI::dbConnect(RSQLite::SQLite())
#' cases <- dplyr::copy_to(con, rare, "cases")
#' query <- paste("SELECT", as_sql(rule, con), "AS risk FROM cases LIMIT 3")
#' DBI::dbGetQuery(con, query)
#' predict(rule, rare[1:3, ])
#'
#' DBI::dbExecute(con, paste("CREATE TEMP VIEW scored AS", as_sql(rule, cases)))
#' DBI::dbGetQuery(con, "SELECT * FROM scored LIMIT 3")
#' DBI::dbDisconnect(con)
#' @export
as_sql <- function(rule, con, threshold = NULL) {
  rule <- check_rule(rule, allow_multiclass = TRUE)
  require_package("dbplyr", "to write SQL")
  if (!inherits(con, c("DBIConnection", "tbl_lazy"))) {
    abort_argument(con, "con", "a database connection or a dbplyr table")
  }
  build_sql <- if (is_lazy(con)) build_scoring_query else build_risk_expression
  sql <- catch_export_error(build_sql(rule, con, threshold), function(reason) {
    abort_input(c(
      "This rule cannot be written in SQL: {reason}.",
      i = "{.fn augment} with {.arg into} scores a table with any rule, and
           {.fn as_c} writes one of any size."
    ))
  })
  dbplyr::sql(sql)
}

build_risk_expression <- function(rule, con, threshold) {
  if (is_multiclass(rule) || !is.null(threshold)) {
    abort_input(c(
      "{.arg con} must be a dbplyr table, not a connection, when
       {.arg threshold} is supplied or {.arg rule} has more than two classes.",
      i = "For a connection, {.fn as_sql} returns one expression for the risk."
    ))
  }
  exported <- export_rule(rule)
  engine <- new_engine(con, names(rule$blueprint$schema))
  build_program_expression(exported$program, exported$risks[[1]], engine)
}

# Returns a query of `data` with the columns that augment() adds. Signals an
# export error if `rule` has more than `size_limit` splits, bins and labels.
build_scoring_query <- function(
  rule,
  data,
  threshold,
  size_limit = max_sql_comparisons
) {
  columns <- get_lazy_names(data)
  check_columns(names(rule$blueprint$schema), columns, "newdata")
  exported <- export_rule(rule, threshold)
  engine <- new_table_engine(data)
  if (inherits(data, "tbl_sql")) {
    engine <- add_stored_types(engine, data, names(rule$blueprint$schema))
  }
  output_columns <- names(get_output_prototype(rule))
  labels <- engine$value(rule$blueprint$classes$values)
  build_select_list <- function(sql) {
    class_index <- length(sql)
    sql[[class_index]] <- build_sql_case(
      seq_along(labels) - 1,
      labels,
      "NULL",
      sql[[class_index]]
    )
    paste(sql, "AS", engine$name(output_columns))
  }
  results <- c(exported$score, exported$risks, exported$class)
  retained_columns <- engine$name(get_retained_columns(rule, columns))
  query <- build_program_query(
    exported$program,
    results,
    engine,
    retained_columns,
    build_select_list,
    size_limit
  )
  if (!is.null(engine$stored_types)) {
    check_stored_types(exported, rule$blueprint$schema, engine)
  }
  query
}

# Returns the columns that augment() adds, as a list of zero-length vectors.
get_output_prototype <- function(rule) {
  risks <- if (is_multiclass(rule)) {
    paste0(".risk_", names(rule$rules))
  } else {
    c(".score", ".risk")
  }
  columns <- rlang::rep_named(risks, list(double()))
  c(columns, list(.class = as.vector(rule$blueprint$classes$values)[0]))
}

# Returns the `columns` that no output replaces. SQL names can ignore case.
get_retained_columns <- function(rule, columns) {
  columns[!tolower(columns) %in% tolower(names(get_output_prototype(rule)))]
}
