test_that("remove_fit_functions() leaves a rule only the `predict` function", {
  rule <- fit_balanced(y ~ x, generate_univariate_data(), new_glm_learner())
  expect_null(rule$learner$fit)
  expect_type(rule$learner$predict, "closure")
})
