test_that("choose_draw_count() pools 100 rows for each minority row", {
  create_dataset <- function(row_count, positive_count, column_count = 1) {
    columns <- rep(list(numeric(row_count)), column_count)
    new_dataset(
      columns,
      row_count,
      as.raw(seq_len(row_count) <= positive_count)
    )
  }
  expect_equal(choose_draw_count(create_dataset(200, 20)), 10)
  # The pool has at most 10,000 rows, and a wide dataset is drawn once.
  expect_equal(choose_draw_count(create_dataset(2000, 500)), 5)
  expect_equal(choose_draw_count(create_dataset(20, 5, column_count = 20)), 1)
})

test_that("choose_inner_effort() repeats only a built-in learner's folds", {
  data <- seeded(generate_gaussians(200, 0.1))
  get_effort <- function(...) {
    effort <- choose_inner_effort(create_test_job(y ~ ., data, ...))
    c(effort$folds, effort$repeats)
  }
  expect_equal(get_effort("logit", "none"), c(5, 1))
  expect_equal(get_effort("logit", "rose"), c(10, 12))
  expect_equal(get_effort("cart", "rose"), c(5, 3))
  expect_equal(get_effort(new_glm_learner(), "rose"), c(5, 1))
})
