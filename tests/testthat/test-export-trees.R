test_that("emit_bins() reserves bin 0 for missing values", {
  program <- new_program()
  splits <- data.frame(threshold = c(1, 2), limit = c(NA, 3), if_missing = 0)
  bins <- emit_bins(program, emit_test_column(program), splits)
  expect_equal(bins$max_bin, 4)
  expect_equal(bins$lower, c(2, 3))
  expect_equal(bins$upper, c(5, 4))
  expect_equal(get_instruction(program, bins$value)$if_missing, 0)
})

test_that("group_splits_by_depth() omits leaves", {
  nodes <- data.frame(child = c(2, NA, 4, NA, NA, NA))
  forest <- list(nodes = nodes, roots = c(1, 6))
  expect_equal(group_splits_by_depth(forest), list(1, 3))
})
