test_that("as_risks() matches plogis() for vectors, matrices and lists", {
  log_odds <- seeded(c(rnorm(1e5, sd = 10), -Inf, Inf, -800, 800))
  inputs <- list(a = log_odds, b = numeric(), c = matrix(c(0, NA, 1, -1), 2))
  expect_equal(as_risks(inputs), lapply(inputs, plogis), tolerance = 1e-15)
  expect_equal(as_risks(c(x = 0)), c(x = 0.5))
})

test_that("core_average_bags() averages log-odds as probabilities", {
  scores <- seeded(matrix(rnorm(60, sd = 3), 20))
  scores[1, 1:2] <- c(-Inf, Inf)
  expect_equal(
    core_average_bags(asplit(scores, 2), TRUE),
    qlogis(rowMeans(plogis(scores)))
  )
})

test_that("core_average_bags() takes the mean of other scores", {
  scores <- seeded(matrix(rnorm(60, sd = 3), 20))
  expect_equal(core_average_bags(asplit(scores, 2), FALSE), rowMeans(scores))
})

test_that("average_bags() rejects an R learner's -Inf and Inf for one row", {
  average_bags(list(-Inf, Inf), new_glm_learner()) |>
    expect_input_error("both -Inf and Inf")
})

test_that("a tree's pseudocount makes infinite log-odds finite", {
  log_odds <- c(-Inf, -Inf, 0, Inf)
  pseudocount <- choose_pseudocount(log_odds, learner_cart())
  expect_equal(pseudocount, 0.375 / 500)
  expect_equal(
    plogis(add_pseudocount(log_odds, pseudocount)),
    (plogis(log_odds) + pseudocount) / (1 + 2 * pseudocount)
  )
  expect_null(choose_pseudocount(log_odds, learner_logit()))
  expect_identical(add_pseudocount(log_odds, NULL), log_odds)
})
