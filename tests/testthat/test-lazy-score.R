training_data <- generate_quoting_data()
scoring_data <- cbind(training_data[1:330, ], id = 1:330)
sql_rule <- seeded(fit_balanced(y ~ ., training_data, "logit"))
r_only_rule <- seeded(fit_balanced(y ~ . + cos(count), training_data, "logit"))

test_engines(
  "augment() writes any rule to `into`, and never overwrites a table",
  function(as_lazy, engine) {
    table <- as_lazy(scoring_data)
    initial_objects <- list_engine_objects(engine)
    rlang::local_options(rosebud.lazy_rows = if (engine != "spark") 100)
    expect_input_error(
      augment(r_only_rule, table),
      "`into` must be.*cos\\(count\\)"
    )
    table_names <- replicate(2, new_table_name(engine))
    expect_scored(
      r_only_rule,
      table,
      scoring_data,
      into = table_names[[1]],
      threshold = 0.2
    )
    expect_scored(sql_rule, table, scoring_data, into = table_names[[2]])
    expect_input_error(
      augment(r_only_rule, table, into = table_names[[2]]),
      "already exists"
    )
    expect_input_error(
      augment(r_only_rule, dplyr::select(table, -"count")),
      '"count"'
    )
    expect_setequal(
      list_engine_objects(engine),
      c(initial_objects, basename(table_names))
    )
    expect_equal(nrow(dplyr::collect(table)), 330)
  }
)

test_engines(
  "augment() keeps an Arrow query's order, and survives garbage collection",
  function(as_lazy, engine) {
    skip_if_not_installed("duckdb")
    sorted <- dplyr::arrange(as_lazy(scoring_data), dplyr::desc(id))
    scored <- augment(sql_rule, sorted)
    gc()
    expect_equal(dplyr::pull(dplyr::filter(scored, id > 0), "id"), 330:1)
    written <- augment(r_only_rule, sorted, into = new_table_name(engine))
    expect_equal(dplyr::collect(written)$id, 330:1)
  },
  "arrow"
)

test_engines(
  "augment() reads a RecordBatchReader with `into`, and rejects a second pass",
  function(as_lazy, engine) {
    new_reader <- function() {
      batches <- lapply(
        split(scoring_data, scoring_data$id %/% 30),
        arrow::record_batch
      )
      arrow::RecordBatchReader$create(batches = batches)
    }
    new_query <- function() dplyr::filter(new_reader(), id > 0)
    expect_scored(
      sql_rule,
      new_reader(),
      scoring_data,
      into = new_table_name(engine)
    )
    expect_scored(
      sql_rule,
      new_query(),
      scoring_data,
      into = new_table_name(engine)
    )
    expect_input_error(augment(sql_rule, new_query()), "only once")
    joined <- dplyr::semi_join(as_lazy(scoring_data), new_query(), "id")
    expect_input_error(fit_balanced(y ~ count, joined, "logit"), "only once")
  },
  "arrow"
)
