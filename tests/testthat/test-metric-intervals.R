test_that("compute_wilson_interval() equals prop.test()'s interval", {
  expect_equal(
    compute_wilson_interval(0.2, 50),
    as.vector(prop.test(10, 50, correct = FALSE)$conf.int)
  )
})

test_that("invert_score_test() with a binomial variance is Wilson's interval", {
  bounds <- invert_score_test(0.2, function(p) p * (1 - p) / 50, qnorm(0.975))
  expect_near(bounds, compute_wilson_interval(0.2, 50), 1e-5)
})

test_that("compute_logit_interval() with no variance is Wilson's interval", {
  expect_equal(
    compute_logit_interval(1, 0, c(-2, 2), 10, 0),
    compute_wilson_interval(1, 10)
  )
})

test_that("compute_trial_counts() ignores a variance that is rounding error", {
  expect_equal(
    compute_trial_counts(c(1, 0.5, 0.2), c(1e-33, 1e-33, 0.004), c(11, 12, 13)),
    c(11, 12, 40)
  )
})
