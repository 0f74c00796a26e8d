collect_batches <- function(table, columns, schema = NULL) {
  batches <- list()
  add_batch <- function(batch) batches <<- c(batches, list(batch))
  with_row_budget(100, for_each_batch(table, columns, schema, add_batch))
  batches
}

test_engines(
  "for_each_batch() passes each row once, within the row budget",
  function(as_lazy, ...) {
    batches <- collect_batches(as_lazy(data.frame(id = 1:200, x = 0)), "id")
    expect_identical(vapply(batches, nrow, 0L), c(100L, 100L))
    expect_equal(vctrs::vec_rbind(!!!batches), data.frame(id = 1:200))
  },
  c("sqlite", "duckdb", "arrow")
)

test_engines(
  "for_each_batch() passes one empty batch for a table without rows",
  function(as_lazy, ...) {
    table <- dplyr::filter(as_lazy(data.frame(id = 1:3)), id < 0)
    expect_identical(vapply(collect_batches(table, "id"), nrow, 0L), 0L)
  },
  c("sqlite", "duckdb", "arrow")
)

test_engines(
  "collect_test_rows() restores dates, with or without labels",
  function(as_lazy, ...) {
    data <- data.frame(day = .Date(18000 + 1:200), y = c(0, 0, 0, 1))
    rule <- seeded(fit_balanced(y ~ day, data, "logit"))
    table <- as_lazy(data)
    collect_days <- function(labelled) {
      with_row_budget(
        100,
        collect_test_rows(
          table,
          rule$blueprint,
          NULL,
          NULL,
          "day",
          labelled
        )$data$day
      )
    }
    expect_s3_class(collect_days(labelled = TRUE), "Date")
    expect_s3_class(collect_days(labelled = FALSE), "Date")
    expect_length(collect_days(labelled = FALSE), 100)
  },
  "sqlite"
)
