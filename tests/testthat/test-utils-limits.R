test_that("sampler_smote() accepts `neighbors` up to its limit", {
  expect_no_error(sampler_smote(neighbors = limits$neighbors))
  expect_input_error(
    sampler_smote(neighbors = limits$neighbors + 1),
    "`neighbors`"
  )
})

test_that("estimator_cv() applies the replicate limit to folds * repeats", {
  expect_no_error(estimator_cv(10, limits$replicates / 10))
  expect_input_error(
    estimator_cv(11, limits$replicates / 10),
    "folds \\* repeats"
  )
})
