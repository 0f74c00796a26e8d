test_that("plan_sql() binds a reused value and inlines the result", {
  program <- new_program()
  x <- emit_test_column(program)
  results <- list(emit_sum(program, list(x, x)))
  plan <- plan_sql(program, results, new_mock_engine(), function(alias, ...) {
    alias
  })
  expect_named(plan$bindings, "t_1")
  expect_match(plan$results[[1]]$sql, "t_1 + t_1", fixed = TRUE)
})

test_that("check_inline_size() reports the actual and the maximum size", {
  fragment <- new_sql_fragment(strrep("x", max_inline_sql_bytes + 1))
  expect_match(
    catch_export_error(check_inline_size(fragment), identity),
    "1,000,001 bytes.*1,000,000"
  )
})
