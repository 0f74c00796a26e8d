people <- generate_people()
rule <- seeded(fit_balanced(y ~ . - id, people, "logit"))

compute_expression_risks <- function(rule, table) {
  risk <- as_sql(rule, dbplyr::remote_con(table))
  scored <- dplyr::mutate(table, .risk = !!risk)
  scored <- dplyr::collect(dplyr::select(scored, "id", ".risk"))
  scored[order(scored$id), ]
}

test_engines(
  "augment() accepts labels and logicals stored as integers",
  function(as_lazy, ...) {
    stored <- transform(
      people,
      zip = as.integer(zip),
      member = as.integer(member)
    )
    expect_same_results(augment_in_engine(rule, as_lazy(stored)), rule, people)
  }
)

test_engines(
  "augment() reads blanks and text from an imported CSV file as R does",
  function(as_lazy, engine) {
    con <- get_test_connection(engine)
    file <- withr::local_tempfile()
    stored <- transform(people, moment = format(moment, "%FT%H:%M:%OS2Z"))
    utils::write.csv(stored, file, na = "", row.names = FALSE, quote = FALSE)
    DBI::dbWriteTable(con, "from_csv", file)
    table <- dplyr::tbl(con, "from_csv")
    blank_count_query <- "SELECT COUNT(*) FROM from_csv WHERE age = ''"
    expect_equal(DBI::dbGetQuery(con, blank_count_query)[[1]], 51)

    expect_same_results(compute_expression_risks(rule, table), rule, people)
    scored <- dplyr::collect(dplyr::select(augment(rule, table), ".risk"))
    expect_same_results(scored, rule, people)
    r_only_rule <- fit_balanced(y ~ cos(age), people, "logit")
    scored <- augment(r_only_rule, table, into = new_table_name(engine))
    scored <- dplyr::collect(dplyr::select(scored, ".risk"))
    expect_same_results(scored, r_only_rule, people)
    refitted <- suppressMessages(fit_balanced(
      y ~ age,
      table,
      "logit",
      positive = "TRUE"
    ))
    expect_equal(refitted$blueprint$schema$age$missing, 51 / 1500)

    DBI::dbExecute(con, "UPDATE from_csv SET age = 'n/a' WHERE id = 1500")
    expect_error(compute_expression_risks(rule, table), "cannot read age.*n/a")
    expect_input_error(
      augment(r_only_rule, table, into = new_table_name(engine)),
      '"age".*n/a'
    )
  },
  "sqlite"
)

test_engines(
  "augment() reads SQLite dates as days, and times in the fitted zone",
  function(as_lazy, engine) {
    r_only_rule <- fit_balanced(y ~ weekdays(day) + moment, people, "logit")
    scored <- augment_in_engine(
      r_only_rule,
      as_lazy(people),
      into = new_table_name(engine)
    )
    expect_same_results(scored, r_only_rule, people)
    r_only_rule <- drop_row_sketch(r_only_rule)
    expect_equal(
      suppressMessages(
        assess_rule(
          r_only_rule,
          as_lazy(transform(people, y = format(y)))
        )$estimate
      ),
      assess_rule(r_only_rule, people)$estimate
    )
    yyyymmdd_table <- as_lazy(transform(
      people,
      day = as.integer(format(day, "%Y%m%d"))
    ))
    expect_input_error(augment(rule, yyyymmdd_table), '"day"')

    zoned <- people
    attr(zoned$moment, "tzone") <- "Asia/Tokyo"
    tokyo_rule <- fit_balanced(y ~ moment, zoned, "logit")
    zoned$moment <- format(zoned$moment)
    expect_error(
      compute_expression_risks(tokyo_rule, as_lazy(zoned)),
      "cannot read moment"
    )
    scored <- augment_in_engine(
      tokyo_rule,
      as_lazy(zoned),
      into = new_table_name(engine)
    )
    expect_same_results(scored, tokyo_rule, zoned)
  },
  "sqlite"
)

test_engines(
  "as_sql() and augment() read timestamps in the connection's time zone",
  function(as_lazy, engine) {
    zone <- "America/New_York"
    con <- if (engine == "duckdb") {
      connect_to_duckdb(timezone_out = zone, tz_out_convert = "force")
    } else {
      DBI::dbConnect(RPostgres::Postgres(), timezone = zone)
    }
    withr::defer(DBI::dbDisconnect(con))
    types <- c(id = "INTEGER", moment = "TIMESTAMP")
    stored <- transform(people, moment = format(moment))[names(types)]
    DBI::dbWriteTable(
      con,
      "clocks",
      stored,
      field.types = types,
      temporary = TRUE
    )
    table <- dplyr::tbl(con, "clocks")
    local_times <- data.frame(moment = as.POSIXct(stored$moment, zone))
    expect_equal(
      as.double(dplyr::pull(table, "moment")),
      as.double(local_times$moment)
    )
    time_rule <- fit_balanced(y ~ moment, people, "logit")
    expect_same_results(
      compute_expression_risks(time_rule, table),
      time_rule,
      local_times
    )
    expect_same_results(
      augment_in_engine(time_rule, table),
      time_rule,
      local_times
    )
  },
  c("duckdb", "postgres")
)

test_engines(
  "augment() matches predict() on single-precision columns",
  function(as_lazy, engine) {
    type <- if (engine %in% c("mariadb", "spark")) "FLOAT" else "REAL"
    table <- dplyr::mutate(
      as_lazy(people),
      age = dbplyr::sql(!!sprintf("CAST(age AS %s)", type))
    )
    if (engine == "mariadb") {
      table <- dplyr::compute(table)
    }
    data <- dplyr::collect(dplyr::arrange(table, id))
    tree <- fit_balanced(y ~ age + zip, data, "c45", "over", bags = 1)
    expect_same_results(augment_in_engine(tree, table), tree, data)
  },
  c("duckdb", "postgres", "mariadb", "spark")
)
