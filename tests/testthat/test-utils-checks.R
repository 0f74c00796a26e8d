test_that("check_*() errors name the argument and its actual value", {
  size <- 2.5
  expect_input_error(check_count(size), "`size`.*whole number.*2.5")
  expect_input_error(check_number(size, 0L, 1L), "`size`.*between 0 and 1.*2.5")
  expect_input_error(check_flag(size), "`size`.*TRUE.*2.5")
  expect_input_error(check_data(size), "`size`.*data frame.*2.5")
  error <- expect_input_error(
    sampler_smote(neighbors = "3"),
    '`neighbors`.*"3"'
  )
  expect_identical(error$call[[1]], quote(sampler_smote))
})

test_that("check_count() and check_number() accept Inf only within range", {
  expect_identical(check_count(Inf), Inf)
  expect_identical(check_number(-Inf, finite = FALSE), -Inf)
  expect_input_error(check_count(-Inf), "-Inf")
  expect_input_error(check_count(Inf, max = 5), "Inf")
  expect_input_error(check_number(Inf), "Inf")
  expect_input_error(check_number(-Inf, 0, finite = FALSE), "-Inf")
})

test_that("check_count() and check_number() read integer64 by value", {
  skip_if_not_installed("bit64")
  three <- bit64::as.integer64(3)
  expect_identical(check_count(three), 3)
  expect_input_error(check_number(three, 0, 1), "3")
})
