test_that("learner() returns a spec that holds `fit` and `predict`", {
  spec <- learner(glm, predict)
  expect_s3_class(spec, "rosebud_custom_learner")
  expect_identical(spec$fit, glm)
  expect_identical(spec$predict, predict)
  expect_false(is_builtin(spec))
  expect_named(get_default_sampler(spec), "rose")
})

test_that("learner() names the argument that is not a function", {
  expect_input_error(learner("glm", identity), "`fit`")
  expect_input_error(learner(identity, NULL), "`predict`")
})
