test_that("equate_splits() without reference rows returns its input", {
  scores <- list(c(1, 2), c(3, 4))
  reference_scores <- list(double(), double())
  expect_identical(
    equate_splits(scores, reference_scores, learner_logit()),
    scores
  )
})

test_that("equate_splits() removes a constant shift between splits", {
  grid <- seq(-3, 3, length.out = 101)
  scores <- list(c(-1, 0, 1), c(1, 2, 3))
  equated <- equate_splits(scores, list(grid, grid + 2), learner_logit())
  expect_near(equated[[1]], equated[[2]], 0.01)
  expect_gt(min(diff(equated[[1]])), 0)
})

test_that("assess() stores risks only if required or already available", {
  data <- seeded(generate_logistic_data(300, -1))
  get_risks <- function(sampler, metric) {
    result <- assess(y ~ x, data, "logit", sampler, "holdout", metric)
    get_evaluations(result)[[1]]$risks
  }
  expect_null(get_risks("rose", "auc"))
  expect_between(get_risks("rose", "brier")[[1]], 0, 1)
  expect_between(get_risks("none", "auc")[[1]], 0, 1)
})
