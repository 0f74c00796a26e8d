test_that("gives_risks() is FALSE after external sampling, or for R code", {
  expect_true(gives_risks(learner_logit(), sampler_none()))
  expect_false(gives_risks(learner_logit(), sampler_over()))
  expect_true(gives_risks(learner_boost(), sampler_over()))
  expect_false(gives_risks(new_glm_learner(), sampler_none()))
})

test_that("is_single_tree() is FALSE for several bags of a random sampler", {
  expect_true(is_single_tree(learner_cart(), sampler_over(), 1))
  expect_true(is_single_tree(learner_cart(), sampler_none(), 5))
  expect_false(is_single_tree(learner_cart(), sampler_over(), 5))
  expect_false(is_single_tree(learner_logit(), sampler_none(), 1))
})

test_that("get_leaf_learners() replaces a selector by its candidates", {
  learners <- list(learner_select(c("logit", "cart")), learner_boost())
  kinds <- vapply(get_leaf_learners(learners), `[[`, "", "kind")
  expect_identical(kinds, c("logit", "cart", "boost"))
})

test_that("check_learner_use() rejects several bags for a scorecard", {
  expect_no_error(check_learner_use(learner_scorecard(), 2, NULL))
  check_learner_use(learner_scorecard(), 2, 3) |>
    expect_input_error("`bags` must be 1 for a scorecard, not 3")
})
