#' Data larger than memory
#'
#' You can fit and score data that stays in a database or in files. [assess()],
#' [fit_balanced()], [assess_rule()] and [balance()] take such a lazy table in
#' place of a data frame: a dbplyr table in SQLite, DuckDB, PostgreSQL or
#' MariaDB, an Arrow dataset, or a sparklyr table. They read a sample of it into
#' R.
#'
#' `augment()` scores every row of a lazy table where it is stored. That may
#' work on other dbplyr back ends too, as [as_sql()] explains. The table is
#' never changed. Below, the engine means the database, Arrow or Spark.
#'
#' @section Reading:
#' One pass over the table counts the classes. A second reads the columns in
#' use, for every rare row and a random share of the others. The rows are then
#' weighted up to each class's total, so risks and metrics describe the whole
#' table. With `weights`, a row's chance of being read is in proportion to its
#' weight, and the heaviest rows are always read (Poisson sampling).
#'
#' The option `rosebud.lazy_rows` is the most rows to read. By default it is a
#' million, or fewer if they would hold over 50 million values. If the rare rows
#' would fill over 90% of that limit, they are sampled too. The response must
#' come from one column.
#'
#' `balance()` reads all the columns, and balances just the rows that were read.
#' If the rows that it returns stand for unequal numbers of cases, it adds the
#' column `.weight`. Integer ids too long for a double are read as text, unless
#' they are predictors.
#'
#' The same `set.seed()` reads the same rows, as long as the engine returns them
#' in the same order. It does for a stored table in SQLite or DuckDB, an Arrow
#' dataset, and a Spark table with unchanged partitions. It need not after a
#' join or a summary, or in PostgreSQL's parallel or shared scans of a large
#' table.
#'
#' Arrow computes a join or a summary in memory first. An Arrow record batch
#' reader gives its rows only once, so all that you can do with one is score it
#' `into` a folder.
#'
#' @section Scoring:
#' If [as_sql()] can write the rule, the engine runs it, and `augment()` returns
#' a lazy table. An Arrow dataset needs the duckdb package for that. Filter the
#' table before you score it, since an engine may score every row before it
#' applies a later filter. The engine cannot warn of unseen categories, so watch
#' for them with [drift()].
#'
#' A column whose declared type matches the one in the training data is used as
#' it is. For any other, such as a category stored as a number, all of its
#' distinct values are read once, to check that the engine interprets each as R
#' would. If it does not, `augment()` names the column and asks for `into`.
#' SQLite does not enforce a column's type, so there one pass over the table
#' finds what each column holds.
#'
#' With the argument `into`, any rule can be used. The scored rows are written
#' to a new table, or for Arrow a new folder of Parquet files, which `augment()`
#' returns. The engine does the work if the rule has at most 1,000 splits, bins
#' and labels. Otherwise R does, in batches of at most `rosebud.lazy_rows` rows,
#' which is quicker for an ensemble such as the default blend. For that, a
#' database first copies the table to a temporary one, and Spark's executors
#' need rosebud and arrow installed. Nothing is overwritten, and a failure
#' leaves nothing behind.
#' @examplesIf rlang::is_installed(c("dbplyr", "RSQLite"))
#' con <- DBI::dbConnect(RSQLite::SQLite())
#' cases <- dplyr::copy_to(con, generate_gaussians(5000, share = 0.02), "cases")
#' old <- options(rosebud.lazy_rows = 1000)
#' rule <- fit_balanced(y ~ ., cases, "logit")
#' augment(rule, cases)
#' options(old)
#' DBI::dbDisconnect(con)
#' @name lazy-tables
NULL

#' @export
augment_rows.rosebud_lazy <- function(data, rule, threshold, into) {
  job <- new_scoring_job(rule, get_lazy_names(data), threshold)
  if (is.null(into)) {
    return(catch_export_error(
      build_scored_table(rule, data, threshold),
      function(reason) {
        abort_input(c(
          "{.arg into} must be a new table name or output directory when the
           rule cannot be translated to SQL.",
          i = "The engine cannot run this rule: {reason}."
        ))
      }
    ))
  }
  if (is_arrow(data)) {
    return(with_merged_warnings(score_in_arrow(
      job,
      compute_if_sorted(data),
      into
    )))
  }
  engine <- new_table_engine(data)
  into <- quote_new_table_name(engine, into)
  # R is faster for a large rule, but Spark's executors may not have R.
  size_limit <- if (engine$is_spark) {
    max_sql_comparisons
  } else {
    max_engine_comparisons
  }
  query <- catch_export_error(
    build_scoring_query(rule, data, threshold, size_limit),
    function(reason) NULL
  )
  if (!is.null(query)) {
    create_table(engine, into, query)
  } else if (engine$is_spark) {
    score_in_spark(job, engine, into)
  } else {
    with_merged_warnings(score_in_batches(job, engine, into))
  }
  dplyr::tbl(engine$con, dbplyr::sql(paste("SELECT * FROM", into)))
}

# The number of splits, bins and labels above which R scores faster than SQL.
max_engine_comparisons <- 1000

# Returns a lazy table whose query scores `data`. Arrow runs it through DuckDB.
build_scored_table <- function(rule, data, threshold) {
  if (is_arrow(data)) {
    check_rereadable(data, "{.arg into} needs only one pass.")
    check_arrow_classes(data, rule$blueprint$schema)
    require_package("duckdb", "to score an Arrow dataset without `into`")
    data <- call_engine(arrow::to_duckdb(compute_if_sorted(data)))
  }
  query <- dbplyr::sql(build_scoring_query(rule, data, threshold))
  columns <- c(
    get_retained_columns(rule, get_lazy_names(data)),
    names(get_output_prototype(rule))
  )
  # Without `vars`, the engine would plan the query only for its column names.
  scored <- call_engine(dplyr::tbl(
    dbplyr::remote_con(data),
    query,
    vars = columns
  ))
  # DuckDB unregisters an Arrow table when its `src` is garbage collected.
  scored$src <- data$src
  scored
}

# Returns the `job` that R/lazy-write.R describes, for a table with `columns`.
new_scoring_job <- function(rule, columns, threshold) {
  predictors <- names(rule$blueprint$schema)
  check_columns(predictors, columns, "newdata")
  new_decision(threshold)
  list(
    score = new_batch_scorer(rule, predictors, threshold),
    schema = rule$blueprint$schema,
    predictors = predictors,
    output_prototype = get_output_prototype(rule),
    retained_columns = get_retained_columns(rule, columns),
    id_column = make_unique_name("rosebud_row", columns)
  )
}

# Returns a function that maps a batch, whose columns are `predictors` in order,
# to the columns that augment() adds.
new_batch_scorer <- function(rule, predictors, threshold) {
  # Forces the promises, so that a Spark executor receives their values and not
  # the caller's environment.
  list(rule, predictors, threshold)
  function(batch) {
    columns <- rlang::set_names(as.list(batch), predictors)
    batch <- vctrs::new_data_frame(columns, n = nrow(batch))
    scored <- augment(rule, batch, threshold = threshold)
    scored <- scored[!names(scored) %in% predictors]
    scored$.class <- as.vector(scored$.class)
    scored
  }
}
