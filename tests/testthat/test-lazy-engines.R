test_that("get_row_budget() limits rows and values, unless the option is set", {
  rlang::local_options(rosebud.lazy_rows = NULL)
  expect_equal(get_row_budget(10), 1e6)
  expect_equal(get_row_budget(500), 1e5)
  expect_equal(with_row_budget(200, get_row_budget(500)), 200)
})

test_engines(
  "get_column_names() returns the columns of a lazy table",
  function(as_lazy, ...) {
    table <- as_lazy(data.frame(a = 1, b = 2))
    expect_identical(get_column_names(table, "data"), c("a", "b"))
  }
)

test_engines(
  "new_engine() chooses a prefix that no reserved name starts with",
  function(as_lazy, engine) {
    prefix <- new_engine(get_test_connection(engine), "ROSEBUD_1")$prefix
    expect_identical(prefix, "rosebud__")
  },
  "sqlite"
)
