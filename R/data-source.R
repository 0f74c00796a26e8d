# Generics over the source of the rows: a data frame, or a lazy table of dbplyr,
# sparklyr or Arrow. The methods for lazy tables are in the lazy layer.

is_lazy <- function(data) {
  inherits(data, "tbl_lazy") || is_arrow(data)
}

is_arrow <- function(data) {
  classes <- c("Dataset", "ArrowTabular", "RecordBatchReader")
  inherits(data, c(classes, "arrow_dplyr_query"))
}

# Returns an empty object to dispatch on, since lazy tables share no class.
get_source_type <- function(data) {
  type <- list()
  class(type) <- if (is_lazy(data)) "rosebud_lazy" else "rosebud_frame"
  type
}

# `arg` is the argument name to report if `data` is not a table.
get_column_names <- function(data, arg) {
  UseMethod("get_column_names", get_source_type(data))
}

#' @export
get_column_names.rosebud_frame <- function(data, arg) {
  names(check_data(data, arg))
}

# Calls `callback` at least once, with each batch of rows as a data frame that
# has at least `columns`. `schema` gives the fitted types of the columns, for
# engines that do not store them. A data frame is a single batch.
for_each_batch <- function(data, columns, schema, callback) {
  UseMethod("for_each_batch", get_source_type(data))
}

#' @export
for_each_batch.rosebud_frame <- function(data, columns, schema, callback) {
  callback(data)
}

# Returns the rows on which to test a rule as `data`, and the `factors` that
# multiply their weights, or NULL. `group` and `weights` are column names or
# NULL, `columns` are required, and `labelled` is whether the response is too.
collect_test_rows <- function(
  data,
  blueprint,
  group,
  weights,
  columns,
  labelled
) {
  UseMethod("collect_test_rows", get_source_type(data))
}

#' @export
collect_test_rows.rosebud_frame <- function(
  data,
  blueprint,
  group,
  weights,
  columns,
  labelled
) {
  list(data = data, factors = NULL)
}
