test_that("write_c_column() reads the column's zero-based index", {
  fragment <- write_c_column(list(name = "b"), "v1", list(numbers = letters))
  expect_identical(fragment$statements, "const double v1 = numbers[1];")
})

test_that("format_c_tree_groups() sorts by depth and pads the last group", {
  nodes <- data.frame(tree = c(1, 2, 2, 2), child = c(NA, 3, NA, NA))
  forest <- list(nodes = nodes, roots = c(1, 2))
  expect_identical(
    format_c_tree_groups(forest, padding_index = 5),
    "{1, {1, 0, 4, 4, 4, 4, 4, 4}}"
  )
})
