for (role in c("learner", "sampler", "estimator")) {
  test_that(paste("every kind of", role, "declares the same traits"), {
    trait_names <- lapply(registry$traits[[role]], names)
    expect_length(unique(trait_names), 1)
  })
}

test_that("get_spec_kinds() omits the kinds that have no constructor", {
  expect_includes(get_spec_kinds("estimator"), c("cv", "holdout"))
  expect_false("inner" %in% get_spec_kinds("estimator"))
  expect_false("custom" %in% get_spec_kinds("learner"))
})

test_that("get_role() and get_traits() distinguish two specs of one kind", {
  expect_identical(get_role(sampler_rose()), "sampler")
  expect_identical(get_role(estimator_rose()), "estimator")
  expect_true(get_traits(sampler_rose())$random)
  expect_identical(get_traits(estimator_rose()), list(reuses_rows = TRUE))
})

test_that("get_metric_trait() and get_metric_names() agree on the inputs", {
  expect_identical(
    get_metric_trait(c("brier", "auc", "unknown"), "input"),
    c("risks", "ranks", NA)
  )
  expect_setequal(get_metric_trait(get_metric_names("ranks"), "input"), "ranks")
})
