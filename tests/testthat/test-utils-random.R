test_that("with_seed() restores the caller's RNG state", {
  expected <- seeded(runif(2))
  set.seed(1)
  with_seed(99, runif(5))
  expect_identical(runif(2), expected)
})

test_that("with_seed() leaves .Random.seed undefined if it was undefined", {
  withr::local_preserve_seed()
  rlang::env_unbind(globalenv(), ".Random.seed")
  with_seed(1, runif(1))
  expect_false(exists(".Random.seed", globalenv()))
})

test_that("with_stream() depends on `key` and not on the caller's RNG kind", {
  expected <- with_random_stream(c(1, 2), runif(3))
  expect_false(identical(with_random_stream(c(1, 3), runif(3)), expected))
  previous_kinds <- RNGkind("L'Ecuyer-CMRG")
  withr::defer(RNGkind(previous_kinds[[1]]))
  expect_identical(with_random_stream(c(1, 2), runif(3)), expected)
})
