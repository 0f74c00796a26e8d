# Access to the engine of a lazy table: dbplyr (including sparklyr) or Arrow.

# Rejects `data` if any of its sources is a RecordBatchReader, which a second
# pass would find empty. `hint` is added to the error message.
check_rereadable <- function(data, hint = NULL) {
  if (inherits(data, "RecordBatchReader")) {
    abort_input(c(
      "The rows come from a RecordBatchReader, which can be read only once.",
      i = "Store them first, with {.fn arrow::write_dataset}.",
      i = hint
    ))
  }
  if (inherits(data, "arrow_dplyr_query")) {
    sources <- list(data$.data, data$join$right_data, data$union_all$right_data)
    lapply(sources, check_rereadable, hint)
  }
}

# Materializes a sorted Arrow query, since a scan ignores arrange(). Arrow sorts
# in memory in any case.
compute_if_sorted <- function(data) {
  is_sorted <- inherits(data, "arrow_dplyr_query") &&
    length(data$arrange_vars) > 0
  if (is_sorted) call_engine(dplyr::compute(data)) else data
}

get_lazy_names <- function(data) {
  call_engine(if (is_arrow(data)) names(data) else colnames(data))
}

#' @export
get_column_names.rosebud_lazy <- function(data, arg) {
  get_lazy_names(data)
}

# Evaluates `code`, and rethrows any error as a failure of `action`.
call_engine <- function(code, action = "Reading the table") {
  call_user(code, action)
}

# Returns the maximum number of rows to hold in R at once.
get_row_budget <- function(column_count) {
  max_rows <- 1e6
  max_values <- 5e7
  default <- min(max_rows, ceiling(max_values / column_count))
  budget <- getOption("rosebud.lazy_rows", default)
  check_count(budget, 100, limits$rows, arg = "rosebud.lazy_rows")
}

# Combines `con` with its dialect from R/lazy-dialects.R. Identifiers and labels
# reach SQL only through `name()` and `value()`, which use the quoting of the
# engine. `prefix` is for aliases, and none of `reserved_names` starts with it.
new_engine <- function(con, reserved_names = character()) {
  kind <- c(intersect(class(con), names(dialect_constructors)), "other")[[1]]
  overrides <- (dialect_constructors[[kind]] %||% new_dbplyr_dialect)(con)
  # dbplyr's simulated connections have no driver to do the quoting.
  if (inherits(con, "TestConnection")) {
    overrides <- utils::modifyList(overrides, new_dbplyr_quoting())
  }
  dialect <- utils::modifyList(new_standard_dialect(), overrides)
  prefix <- "rosebud_"
  while (any(startsWith(tolower(reserved_names), prefix))) {
    prefix <- paste0(prefix, "_")
  }
  utils::modifyList(
    dialect,
    list(
      con = con,
      kind = kind,
      is_spark = kind == "spark_connection",
      is_sqlite = kind == "SQLiteConnection",
      prefix = prefix,
      name = function(x) dialect$name(con, x),
      value = function(x) {
        dialect$value(con, if (is_categorical(x)) as.character(x) else x)
      }
    )
  )
}

# Returns the engine of the dbplyr table `data`, whose query is the FROM clause
# `source`.
new_table_engine <- function(data) {
  engine <- new_engine(dbplyr::remote_con(data), get_lazy_names(data))
  query <- call_engine(dbplyr::sql_render(data))
  c(engine, source = paste0("(", query, ") rosebud_source"))
}

# Evaluates `code`, a DBI call that returns rows, and restores the types in
# `schema` that the engine cannot store. All query results are read here.
fetch_rows <- function(engine, code, schema = NULL) {
  engine$restore_types(call_engine(code), schema)
}

# `...` is a sprintf() format and its arguments, which must be quoted already.
run_query <- function(engine, ..., schema = NULL) {
  fetch_rows(engine, DBI::dbGetQuery(engine$con, sprintf(...)), schema)
}

# `source` is a quoted table name, or a subquery with an alias.
count_table_rows <- function(engine, source) {
  as.double(run_query(engine, "SELECT COUNT(*) FROM %s", source)[[1]])
}

# `...` is as in run_query().
run_statement <- function(engine, ...) {
  call_engine(DBI::dbExecute(engine$con, sprintf(...)), "Writing the table")
}
