events <- generate_events()
positive_count <- sum(events$y == quoted_event_label)
event_formula <- y ~ `a "b"; c`

test_engines(
  "balance() samples duplicate rows independently and reproducibly",
  function(as_lazy, ...) {
    duplicates <- data.frame(x = rep(1:3, 2000), y = rep(1:0, c(60, 5940)))
    table <- as_lazy(cbind(duplicates, id = 1:6000))
    draw_sample <- function(seed, table) {
      set.seed(seed)
      with_row_budget(1000, balance(y ~ x, table, "none"))
    }
    data <- draw_sample(1, table)
    expect_identical(draw_sample(1, table), data)
    # Spark may list a copy's files in another order.
    if (!inherits(table, "tbl_spark")) {
      table_copy <- as_lazy(cbind(duplicates, id = 1:6000))
      expect_setequal(draw_sample(1, table_copy)$id, data$id)
    }
    expect_lt(mean(draw_sample(2, table)$id %in% data$id), 0.3)
    expect_equal(as.vector(rowsum(data$.weight, data$y)), c(5940, 60))
    expect_gt(ks.test(data$id[data$y == 0], "punif", 60, 6000)$p.value, 1e-3)
    without_ids <- draw_sample(1, dplyr::select(table, "x", "y"))
    expect_near(table(without_ids$x) / nrow(without_ids), 1 / 3, 0.06)
  }
)

test_engines(
  "balance() samples rows with probability proportional to `weights`",
  function(as_lazy, ...) {
    data <- data.frame(id = 1:6006, y = rep(1:0, c(60, 5946)))
    data$w <- c(rep(c(1, 4, 0), 2000), rep(2000, 6))
    table <- as_lazy(data)
    set.seed(1)
    sampled <- with_row_budget(
      1500,
      balance(y ~ id, table, "none", weights = "w")
    )
    expect_equal(sampled$w[sampled$id > 6000], rep(2000, 6))
    expect_equal(rowsum(sampled$w, sampled$y), rowsum(data$w, data$y))
    low_weight <- sampled[sampled$y == 0 & sampled$id <= 6000, ]
    expect_near(mean(data$w[low_weight$id] == 4), 0.8, 0.05)
    expect_near(low_weight$w, 9900 / nrow(low_weight), 1e-9)
  }
)

test_engines(
  "fit_balanced() accepts a response column with 1,000 fractional values",
  function(as_lazy, ...) {
    data <- data.frame(x = seeded(rnorm(6000)), days = rep(0:999, 6) / 3)
    table <- as_lazy(data)
    for (budget in c(6000, 5500)) {
      rule <- with_row_budget(
        budget,
        seeded(fit_balanced(I(days >= 300) ~ x, table, "logit"))
      )
      expect_lt(
        abs(rule$blueprint$classes$priors[[2]] - 0.1),
        0.01,
        label = paste("the prevalence error for budget", budget)
      )
    }
  },
  c("sqlite", "duckdb", "postgres", "mariadb")
)

test_engines(
  "balance() reads 19-digit ids without rounding them",
  function(as_lazy, engine) {
    table <- dplyr::mutate(
      as_lazy(events[1:300, ]),
      long = dbplyr::sql("1234567890123450000 + id"),
      large = dbplyr::sql("1e20 * w")
    )
    data <- suppressMessages(balance(event_formula, table, "none"))
    expect_equal(
      as.character(data$long),
      sprintf("123456789012345%04d", data$id)
    )
    expect_equal(data$large, 1e20 * data$w)
  },
  c("sqlite", "duckdb", "postgres", "mariadb", "spark")
)

test_engines(
  "fit_balanced() reads Parquet files whose factor levels differ",
  function(...) {
    directory <- withr::local_tempdir()
    partitions <- split(events, events$y == "ok" & events$id < 2000)
    for (name in names(partitions)) {
      partitions[[name]]$y <- factor(partitions[[name]]$y)
      arrow::write_parquet(partitions[[name]], file.path(directory, name))
    }
    table <- arrow::open_dataset(directory)
    rule <- with_row_budget(
      2000,
      seeded(fit_balanced(event_formula, table, "logit"))
    )
    expect_equal(rule$blueprint$classes$priors[[2]], positive_count / 6000)
  },
  "arrow"
)
