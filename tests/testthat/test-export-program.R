test_that("emit_instruction() reuses an identical instruction", {
  program <- new_program()
  x <- emit_test_column(program)
  expect_identical(emit_test_column(program), x)
  expect_identical(program$instruction_count, 1L)
})

test_that("get_required_instructions() omits unused instructions", {
  program <- new_program()
  x <- emit_test_column(program)
  emit_test_column(program, "unused")
  total <- emit_sum(program, list(x, 1))
  expect_named(get_required_instructions(program, list(total)), c("v1", "v3"))
})

test_that("with_obstacle() passes the formatted reason to its handler", {
  count <- 3
  reason <- catch_export_error(abort_export("it has {count}\n  bins"), identity)
  expect_identical(reason, "it has 3 bins")
})
