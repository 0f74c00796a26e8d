test_that("is_balanced() is TRUE only for the output of balance()", {
  data <- make_small_data()
  expect_false(is_balanced(data))
  expect_true(is_balanced(balance(y ~ x, data, "over")))
  expect_false(is_balanced(structure(data, balanced = TRUE)))
})

test_that("get_balanced_positive() requires the response that was balanced", {
  balanced <- balance(y ~ x, make_small_data(), "over")
  expect_identical(get_balanced_positive(y ~ x, balanced), "yes")
  expect_null(get_balanced_positive(x ~ y, balanced))
  expect_null(get_balanced_positive(y ~ x, make_small_data()))
})

test_that("check_not_balanced() names the argument and adds the hint", {
  newdata <- balance(y ~ x, make_small_data(), "over")
  expect_input_error(check_not_balanced(newdata, "Hint."), "`newdata`.*Hint")
  expect_no_error(check_not_balanced(make_small_data(), "Hint."))
})
