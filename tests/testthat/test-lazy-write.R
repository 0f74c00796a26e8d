training_data <- generate_quoting_data()
scoring_data <- cbind(training_data[1:330, ], id = 1:330)
sql_rule <- seeded(fit_balanced(y ~ ., training_data, "logit"))
r_only_rule <- seeded(fit_balanced(y ~ . + cos(count), training_data, "logit"))

test_engines(
  "augment() accepts an Id(), I() or in_schema() name as `into`",
  function(as_lazy, engine) {
    table <- as_lazy(scoring_data)
    con <- get_test_connection(engine)
    create <- if (engine == "sqlite") {
      "ATTACH ':memory:' AS"
    } else {
      "CREATE SCHEMA"
    }
    DBI::dbExecute(con, paste(create, "mart"))
    targets <- list(
      a = DBI::Id(schema = "mart", table = "a"),
      b = I("mart.b"),
      c = dbplyr::in_schema("mart", "c")
    )
    for (name in names(targets)) {
      augment(sql_rule, table, into = targets[[name]])
      query <- paste0("SELECT id FROM mart.", name)
      expect_equal(sort(DBI::dbGetQuery(con, query)$id), 1:330, info = name)
    }
    expect_input_error(augment(sql_rule, table, into = targets$a), "exists")
    expect_input_error(augment(sql_rule, table, into = targets$b), "exists")
    expect_input_error(augment(sql_rule, table, into = targets$c), "exists")
  },
  setdiff(names(engine_packages), "arrow")
)

test_engines(
  "augment() leaves no table or file when scoring fails",
  function(as_lazy, engine) {
    failing_learner <- learner(
      function(formula, data) NULL,
      function(model, new) if (any(new$x > 1400)) stop("no") else new$x
    )
    environment(failing_learner$predict) <- environment(
      failing_learner$fit
    ) <- globalenv()
    rule <- fit_balanced(y ~ x, make_small_data(), failing_learner, "rose")
    table <- as_lazy(data.frame(x = 1:1450))
    initial_objects <- list_engine_objects(engine)
    rlang::local_options(rosebud.lazy_rows = if (engine != "spark") 500)
    expect_input_error(
      augment(rule, table, into = new_table_name(engine)),
      "failed"
    )
    expect_identical(list_engine_objects(engine), initial_objects)
  }
)

test_engines(
  "augment() handles quoted names and empty tables, and merges warnings",
  function(as_lazy, ...) {
    expect_input_error(
      augment(sql_rule, scoring_data, into = "scored"),
      "`into`"
    )
    expect_scored(
      r_only_rule,
      as_lazy(scoring_data),
      scoring_data,
      into = "odd \"name\"; --"
    )
    unseen <- as_lazy(replace(scoring_data, "colour", "green"))
    expect_warning(
      with_row_budget(110, augment(r_only_rule, unseen, into = "unseen")),
      "3 batches"
    )
    empty <- augment(r_only_rule, as_lazy(scoring_data[0, ]), into = "empty")
    expect_equal(dim(dplyr::collect(empty)), c(0, ncol(scoring_data) + 3))
  },
  "sqlite"
)
