build_test_query <- function(engine) {
  program <- new_program()
  x <- emit_test_column(program)
  build_program_query(program, list(x, x), engine, "id", unlist, Inf)
}

test_that("program_query() writes a stage as a common table expression", {
  expect_identical(
    build_test_query(new_mock_engine()),
    paste(
      "WITH t_stage_1 AS (SELECT id, x AS t_1 FROM input)",
      "SELECT id, t_1, t_1 FROM t_stage_1"
    )
  )
})

test_that("program_query() writes a stage as a subquery if the engine nests", {
  expect_identical(
    build_test_query(new_mock_engine(nests = TRUE)),
    "SELECT id, t_1, t_1 FROM (SELECT id, x AS t_1 FROM input) t_stage_1"
  )
})

test_that("program_query() rejects a stage above the engine's column limit", {
  engine <- new_mock_engine(most_columns = 1)
  expect_match(
    catch_export_error(build_test_query(engine), identity),
    "needs 2 columns.*allows 1"
  )
})
