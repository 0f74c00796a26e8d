for (formula in c(
  y ~ log1p(count),
  y ~ log(count, 3),
  y ~ splines::ns(count, 2)
)) {
  test_engines(
    paste("SQL splits match augment() at training values:", deparse1(formula)),
    function(copy_table, ...) {
      data <- seeded(generate_export_data())
      data$id <- seq_len(nrow(data))
      table <- copy_table(data)
      rule <- seeded(fit_balanced(formula, data, "c45", "over", bags = 1))
      expect_gt(length(unique(predict(rule, data))), 4)
      expect_same_results(augment_in_engine(rule, table), rule, data)
    },
    "sqlite"
  )
}

test_that("merge_steps() drops empty intervals and merges equal neighbors", {
  steps <- new_steps(c(1, 2, 2, 3), c(5, 5, 9, 6, 7))
  expect_identical(merge_steps(steps), new_steps(c(2, 3), c(5, 6, 7)))
})

test_that("invert_increasing_function() returns the smallest solution", {
  expect_identical(invert_increasing_function(floor, c(-1.5, 2.5)), c(-1, 3))
})

test_that("get_next_double() returns the adjacent double", {
  expect_identical(get_next_double(c(0, 1)), c(2^-1074, 1 + 2^-52))
})
