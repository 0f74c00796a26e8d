# Runs `test(as_lazy, engine)` as one test for each of `engines`.
# `as_lazy(data)` copies `data` to the engine, and returns it as a lazy table.
# tools/with-servers.sh starts the servers.
test_engines <- function(description, test, engines = names(engine_packages)) {
  for (engine in engines) {
    testthat::test_that(paste0(description, ": ", engine), {
      testthat::skip_if_not_installed("dbplyr", "2.3.0")
      testthat::skip_if_not_installed(engine_packages[[engine]])
      if (engine %in% c("postgres", "mariadb", "spark")) {
        has_servers <- nzchar(Sys.getenv("ROSEBUD_TEST_GATEWAY"))
        testthat::skip_if_not(has_servers, "no servers")
      }
      if (engine %in% c("arrow", "spark")) {
        # CRAN allows two threads. Arrow's DuckDB connection inherits this
        # count.
        arrow::set_cpu_count(2)
        arrow::set_io_thread_count(2)
      }
      test(function(data) create_lazy_table(engine, data), engine)
    })
  }
}

engine_packages <- c(
  sqlite = "RSQLite",
  duckdb = "duckdb",
  arrow = "arrow",
  postgres = "RPostgres",
  mariadb = "RMariaDB",
  spark = "sparklyr"
)

connections <- new.env()

get_test_connection <- function(engine) {
  if (is.null(connections[[engine]])) {
    con <- switch(
      engine,
      sqlite = DBI::dbConnect(RSQLite::SQLite()),
      duckdb = connect_to_duckdb(),
      postgres = DBI::dbConnect(RPostgres::Postgres()),
      mariadb = DBI::dbConnect(
        RMariaDB::MariaDB(),
        dbname = "rosebud",
        username = "rosebud",
        password = Sys.getenv("PGPASSWORD"),
        host = "127.0.0.1",
        port = as.integer(Sys.getenv("ROSEBUD_TEST_MARIADB"))
      ),
      spark = start_spark()
    )
    withr::defer(
      if (engine == "spark") {
        sparklyr::spark_disconnect(con)
      } else {
        DBI::dbDisconnect(con)
      },
      testthat::teardown_env()
    )
    connections[[engine]] <- con
  }
  connections[[engine]]
}

connect_to_duckdb <- function(...) {
  DBI::dbConnect(duckdb::duckdb(config = list(threads = "2")), ...)
}

start_spark <- function() {
  # Spark writes its logs and tables to the working directory.
  spark_directory <- tempfile("spark")
  dir.create(spark_directory)
  withr::local_dir(spark_directory)
  # Executors run `Rscript`, which R CMD check shadows with a stub.
  withr::local_path(R.home("bin"))
  withr::local_envvar(
    R_LIBS = paste(.libPaths(), collapse = .Platform$path.sep),
    R_TESTS = NA,
    SPARK_LOCAL_DIRS = spark_directory
  )
  config <- utils::modifyList(
    sparklyr::spark_config(),
    list(
      spark.driver.bindAddress = "127.0.0.1",
      spark.driver.host = "127.0.0.1",
      spark.sql.catalogImplementation = "in-memory",
      spark.sql.codegen.wholeStage = "false",
      spark.sql.shuffle.partitions = 2,
      spark.ui.enabled = "false",
      sparklyr.connect.enablehivesupport = FALSE,
      sparklyr.connect.timeout = 300,
      sparklyr.gateway.address = "127.0.0.1",
      sparklyr.gateway.port = as.integer(Sys.getenv("ROSEBUD_TEST_GATEWAY")),
      # Full JIT compilation would take longer than the tests.
      `sparklyr.shell.driver-java-options` = "-XX:TieredStopAtLevel=1"
    )
  )
  # sparklyr warns that the web UI is disabled.
  suppressWarnings(sparklyr::spark_connect("local[2]", config = config))
}

new_table_name <- function(engine) {
  path <- tempfile("table")
  if (engine == "arrow") path else basename(path)
}

create_lazy_table <- function(engine, data) {
  name <- new_table_name(engine)
  if (engine %in% c("arrow", "spark")) {
    path <- tempfile()
    dir.create(path)
    rows_per_file <- 1600
    row_indices <- seq_len(nrow(data))
    for (indices in split(row_indices, row_indices %/% rows_per_file)) {
      file <- sprintf("%s/%09d.parquet", path, indices[[1]])
      arrow::write_parquet(data[indices, , drop = FALSE], file)
    }
  }
  if (engine == "arrow") {
    return(arrow::open_dataset(path))
  }
  con <- get_test_connection(engine)
  if (engine == "spark") {
    view <- "CREATE TEMPORARY VIEW %s USING PARQUET OPTIONS (path %s)"
    DBI::dbExecute(con, sprintf(view, name, DBI::dbQuoteString(con, path)))
  } else {
    DBI::dbWriteTable(con, name, data)
  }
  dplyr::tbl(con, name)
}

# Lists the tables, or for Arrow the temporary files, to detect leaks.
list_engine_objects <- function(engine) {
  if (engine == "arrow") {
    return(list.files(tempdir(), all.files = TRUE))
  }
  sort(DBI::dbListTables(get_test_connection(engine)))
}

with_row_budget <- function(max_rows, code) {
  suppressMessages(rlang::with_options(code, rosebud.lazy_rows = max_rows))
}
