gaussians <- seeded(generate_gaussians(600, share = 0.1))
gaussians$id <- 1:600

test_engines(
  "as_sql() writes a blend as a view, and rejects a rule over the size limit",
  function(as_lazy, engine) {
    table <- as_lazy(gaussians)
    con <- get_test_connection(engine)
    blend <- seeded(fit_balanced(y ~ x1 + x2, gaussians))
    DBI::dbExecute(
      con,
      paste("CREATE VIEW blended AS", as_sql(blend, table, 0.3))
    )
    scored <- DBI::dbGetQuery(con, "SELECT * FROM blended")
    expect_named(scored, names(augment(blend, gaussians)))
    expect_same_results(scored, blend, gaussians, 0.3)
    expect_same_results(augment_in_c(blend, gaussians), blend, gaussians)

    data <- seeded(generate_gaussians(3000, share = 0.5))
    large_rule <- seeded(fit_balanced(
      y ~ .,
      data,
      learner_forest(1100, folds = 1)
    ))
    expect_input_error(as_sql(large_rule, con), "limit is\\s+250,000.*as_c")
  },
  "sqlite"
)

test_engines(
  "augment() avoids aliases that collide with the table's column names",
  function(as_lazy, ...) {
    data <- transform(gaussians, rosebud_1 = x1, ROSEBUD__2 = 7, .risk = "old")
    rule <- fit_balanced(y ~ rosebud_1 + x2, data, "logit")
    scored <- augment_in_engine(rule, as_lazy(data))
    expect_same_results(scored, rule, data)
    expect_equal(unique(scored$ROSEBUD__2), 7)
  },
  "sqlite"
)

test_engines(
  "as_sql() rejects invalid arguments and rules that it cannot translate",
  function(as_lazy, engine) {
    con <- get_test_connection(engine)
    rule <- fit_balanced(y ~ x1, gaussians, "logit")
    expect_input_error(as_sql(rule, "sqlite"), "connection")
    expect_input_error(as_sql(rule, con, 0.5), "must be a dbplyr table")
    multiclass_rule <- fit_balanced(I(id %% 3) ~ x1, gaussians, "logit")
    expect_input_error(as_sql(multiclass_rule, con), "must be a dbplyr table")
    durations <- transform(gaussians, wait = .difftime(x1, "mins"))
    expect_input_error(
      as_sql(fit_balanced(y ~ wait, durations, "logit"), con),
      '"wait"'
    )
    r_learner <- learner(function(formula, data) NULL, function(model, new) {
      new$x1
    })
    r_rule <- fit_balanced(y ~ x1, gaussians, r_learner)
    expect_input_error(as_sql(r_rule, con), "written in R")
    expect_input_error(as_c(r_rule), "written in R")
  },
  "sqlite"
)

test_engines(
  "as_sql() of a ridge grows linearly with the number of columns",
  function(as_lazy, engine) {
    get_sql_length <- function(column_count) {
      data <- seeded(data.frame(
        matrix(rnorm(300 * column_count), 300),
        y = 1:300 <= 60
      ))
      nchar(as_sql(
        seeded(fit_balanced(y ~ ., data, "ridge")),
        get_test_connection(engine)
      ))
    }
    expect_lt(get_sql_length(20) / get_sql_length(2), 15)
  },
  "sqlite"
)
