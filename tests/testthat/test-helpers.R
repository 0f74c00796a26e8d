test_that("expect_near() and expect_between() fail on empty input", {
  expect_failure(expect_near(NULL, 1, 1))
  expect_failure(expect_near(1, NULL, 1))
  expect_failure(expect_between(NULL, 0, 1))
})

test_that("is_accepted() is FALSE only for an input error", {
  expect_true(is_accepted(NULL))
  expect_false(is_accepted(abort_input("Invalid input.")))
  expect_error(is_accepted(stop("internal error")), "internal error")
  expect_error(is_accepted(warning("unexpected")), "unexpected")
})
