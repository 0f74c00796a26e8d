test_that("flag_by_capacity() pools the splits of a round only under cv", {
  flag_splits <- function(kind) {
    evaluation <- list(
      kind = kind,
      test_rows = list(1:2, 3:4),
      scores = list(c(4, 3), c(2, 1)),
      repeat_indices = c(1, 1)
    )
    unname(unlist(flag_by_capacity(evaluation, list(NULL, NULL), 0.5)))
  }
  expect_equal(flag_splits("cv"), c(1, 1, 0, 0))
  expect_equal(flag_splits("time"), c(1, 0, 1, 0))
})

test_that("average_row_risks() averages each row's risk over the repeats", {
  evaluation <- list(
    truth = list(labels = as.raw(c(0, 1))),
    test_rows = list(1:2, 2:1),
    risks = list(c(0.1, 0.6), c(0.8, 0.3))
  )
  expect_equal(average_row_risks(evaluation)$scores, c(0.2, 0.7))
})
