test_that("write_formula() defaults case_when() to a missing value", {
  code <- quote(case_when(x > 0 ~ -x))
  expect_identical(write_formula(code, c_language), "((x > 0.0) ? (-x) : NAN)")
})

test_that("emit_operation() cancels plogis() of qlogis()", {
  program <- new_program()
  x <- emit_test_column(program)
  log_odds <- emit_operation(program, "qlogis", x)
  expect_identical(emit_operation(program, "plogis", log_odds), x)
})
