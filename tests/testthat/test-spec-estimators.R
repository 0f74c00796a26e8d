test_that("each estimator_*() uses the expected training and test rows", {
  data <- data.frame(id = 1:103, y = seeded(sample(rep(0:1, c(90, 13)))))
  record_splits <- function(estimator, sampler = "over") {
    recorded <- new.env()
    result <- assess(
      y ~ id,
      data,
      new_spy_learner(recorded),
      sampler,
      estimator
    )
    ids <- function(frames) lapply(frames, `[[`, "id")
    list(
      train = ids(recorded$train),
      test = ids(recorded$test),
      estimate = result$estimate
    )
  }
  cv <- record_splits(estimator_cv(5, 2))
  expect_equal(sort(unlist(cv$test[1:5])), 1:103)
  expect_false(identical(cv$test[1:5], cv$test[6:10]))
  expect_between(lengths(cv$test), 20, 21)
  expect_between(sapply(cv$test, function(ids) sum(data$y[ids])), 2, 3)
  expect_equal(
    cv$estimate,
    mean(sapply(cv$test, function(ids) {
      compute_pairwise_auc(data$y[ids] == 1, ids)
    }))
  )
  expect_length(record_splits(estimator_cv(20, 1))$test, 13)

  holdout <- record_splits(estimator_holdout(0.3))
  expect_equal(as.vector(table(data$y[holdout$test[[1]]])), c(27, 4))
  boot <- lapply(record_splits(estimator_boot(4))[1:2], `[`, 1:4)
  runs <- list(cv = cv, holdout = holdout, boot = boot)
  for (estimator in names(runs)) {
    run <- runs[[estimator]]
    expect_identical(
      lapply(run$train, setdiff, x = 1:103),
      run$test,
      info = estimator
    )
    expect_equal(
      unique(sapply(run$train, function(ids) mean(data$y[ids]))),
      0.5,
      info = estimator
    )
  }
  resubstitution <- record_splits("resubstitution")
  expect_identical(resubstitution$test, resubstitution$train)
  expect_identical(record_splits("rose")$test, list(1:103))
})
