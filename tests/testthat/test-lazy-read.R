events <- generate_events()
positive_count <- sum(events$y == quoted_event_label)
event_formula <- y ~ `a "b"; c`

test_engines(
  "fit_balanced() on a subsample recovers the table's weighted prevalence",
  function(as_lazy, ...) {
    table <- as_lazy(events)
    rlang::local_options(rosebud.lazy_rows = 2000)
    expect_message(
      rule <- seeded(fit_balanced(
        y ~ . - id - team,
        table,
        weights = "w",
        learner = "logit",
        sampler = "rose"
      )),
      paste0("of 6,000 rows: all ", positive_count)
    )
    expect_named(rule$blueprint$schema, names(events)[[2]])
    expect_equal(rule$blueprint$classes$counts[[2]], positive_count)
    expect_between(sum(rule$blueprint$classes$counts), 1600, 2000)
    prevalence <- weighted.mean(events$y == quoted_event_label, events$w)
    expect_equal(rule$blueprint$classes$priors[[2]], prevalence)
    expect_near(
      weighted.mean(predict(rule, events), events$w) / prevalence,
      1,
      0.08
    )
  }
)

test_engines(
  "fit_balanced() and assess() reject invalid columns and a dropped table",
  function(as_lazy, engine) {
    table <- as_lazy(transform(make_small_data(), w = x - 2))
    expect_input_error(fit_balanced(y ~ z, table, "logit", "rose"), '"z"')
    expect_input_error(
      fit_balanced(
        y ~ x,
        table,
        group = "z",
        learner = "logit",
        sampler = "rose"
      ),
      '"z"'
    )
    expect_input_error(
      fit_balanced(
        y ~ x,
        table,
        weights = "w",
        learner = "logit",
        sampler = "rose"
      ),
      "negative.*1 of"
    )
    expect_input_error(
      assess(y ~ x, dplyr::filter(table, x < 5), "logit", "rose"),
      "has 1"
    )
    expect_input_error(
      assess(y ~ x, dplyr::filter(table, x < 0), "logit", "rose"),
      "has 0"
    )
    if (engine == "arrow") {
      unlink(table$files)
    } else {
      drop <- if (engine == "spark") "DROP VIEW" else "DROP TABLE"
      statement <- paste(drop, dbplyr::remote_name(table))
      DBI::dbExecute(get_test_connection(engine), statement)
    }
    expect_input_error(
      fit_balanced(y ~ x, table, "logit", "rose"),
      "Reading the table failed"
    )
  }
)

test_engines(
  "assess(), assess_rule() and balance() describe the full lazy table",
  function(as_lazy, ...) {
    table <- as_lazy(events)
    metrics <- c("auc", "precision", "brier")
    run_assessment <- function(data) {
      seeded(assess(
        event_formula,
        data,
        metric = metrics,
        group = "team",
        bags = 1,
        learner = "logit",
        sampler = "rose"
      ))
    }
    expected <- run_assessment(events)
    expect_equal(
      with_row_budget(6000, run_assessment(table))$estimate,
      expected$estimate
    )
    expect_near(
      with_row_budget(2500, run_assessment(table))$estimate / expected$estimate,
      1,
      0.1
    )

    temporal <- with_row_budget(
      2500,
      seeded(assess(
        event_formula,
        table,
        time = "id",
        learner = "logit",
        sampler = "rose"
      ))
    )
    expect_identical(temporal$estimator, "time")
    expect_near(temporal$estimate, expected$estimate[[1]], 0.04)

    rule <- seeded(fit_balanced(
      event_formula,
      events,
      weights = "w",
      learner = "logit",
      sampler = "rose"
    ))
    rule <- drop_row_sketch(rule)
    subsampled <- with_row_budget(
      2500,
      seeded(assess_rule(rule, table, metrics))
    )
    expected <- assess_rule(rule, events, metrics)
    expect_near(subsampled$estimate / expected$estimate, 1, 0.1)

    balanced <- with_row_budget(2500, balance(event_formula, table))
    expect_named(balanced, names(events))
    expect_near(mean(balanced$y == quoted_event_label), 0.5, 0.01)
  },
  c("sqlite", "arrow")
)

test_engines(
  "fit_balanced() keeps a subsampled minority class as the positive class",
  function(as_lazy, ...) {
    data <- data.frame(x = 1:3010, y = rep(c("a", "b", NA), c(1000, 2000, 10)))
    table <- as_lazy(data)
    for (budget in c(400, 1200)) {
      info <- paste("budget", budget)
      rule <- with_row_budget(
        budget,
        fit_balanced(factor(y) ~ x, table, "cart")
      )
      expect_identical(
        as.character(rule$blueprint$classes$values),
        c("b", "a"),
        info = info
      )
      expect_equal(rule$blueprint$classes$priors, 2:1 / 3, info = info)
      expect_lte(sum(rule$blueprint$classes$counts), budget, label = info)
      expect_equal(
        rule$blueprint$classes$counts[[2]] == 1000,
        budget == 1200,
        info = info
      )
    }
    expect_input_error(
      fit_balanced(x ~ y, table, "logit", "rose"),
      "more than 1000 distinct"
    )
    expect_input_error(
      with_row_budget(5, fit_balanced(y ~ x, table, "logit", "rose")),
      "lazy_rows"
    )
  },
  c("sqlite", "arrow")
)

test_engines(
  "balance() reads the result of a filtered, grouped or limited query",
  function(as_lazy, ...) {
    table <- as_lazy(transform(events, y = factor(y)))
    subset_query <- dplyr::mutate(
      dplyr::filter(table, id > 1000),
      twice = 2 * id
    )
    draw_sample <- function(query) {
      with_row_budget(900, seeded(balance(y ~ id, query, "none")))
    }
    data <- draw_sample(dplyr::group_by(subset_query, team))
    expect_identical(draw_sample(subset_query), data)
    expect_equal(sum(data$.weight), 5000)
    expect_equal(data$twice, 2 * data$id)
    expect_identical(as.character(data$y), events$y[data$id])
    team_counts <- dplyr::count(table, id = team, y)
    expect_equal(sum(draw_sample(team_counts)$n), 6000)
    expect_equal(nrow(draw_sample(utils::head(table, 500))), 500)
  },
  c("duckdb", "arrow")
)

test_engines(
  "fit_balanced() keeps the class proportions of a multiclass table",
  function(as_lazy, engine) {
    data <- events[c(1, 2)]
    data$y <- ifelse(events$y == "ok", c("B", "it's c", "B"), "a")
    table <- as_lazy(data)
    rule <- with_row_budget(
      1500,
      seeded(fit_balanced(event_formula, table, "logit", "rose"))
    )
    proportions_by_class <- proportions(table(data$y))[as.character(
      rule$blueprint$classes$values
    )]
    expect_equal(rule$blueprint$classes$priors, as.vector(proportions_by_class))
    scored <- dplyr::collect(augment(
      rule,
      table,
      into = new_table_name(engine)
    ))
    expect_equal(as.data.frame(scored), augment(rule, data))
  },
  c("sqlite", "arrow")
)

test_engines(
  "fit_balanced() chooses the positive class by total weight",
  function(as_lazy, ...) {
    data <- data.frame(x = seeded(rnorm(3000)), y = c("a", "a", "b"))
    data$w <- ifelse(data$y == "a", 1.5, 100.5)
    table <- as_lazy(data)
    rule <- with_row_budget(
      600,
      fit_balanced(y ~ x, table, "logit", weights = "w", sampler = "rose")
    )
    expect_identical(as.character(rule$blueprint$classes$values), c("b", "a"))
    expect_equal(rule$blueprint$classes$priors[[2]], 3 / 103.5)
  },
  c("sqlite", "arrow")
)
