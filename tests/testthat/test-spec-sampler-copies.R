test_that("sampler_over() keeps every row, and sampler_under() repeats none", {
  data <- cbind(make_small_data(), id = 1:20)
  over <- balance(y ~ x, data, "over")
  expect_setequal(over$id, 1:20)
  expect_equal(as.vector(table(over$y)), c(16, 16))
  under <- balance(y ~ x, data, "under")
  expect_equal(anyDuplicated(under$id), 0)
  expect_equal(as.vector(table(under$y)), c(4, 4))
  both <- balance(y ~ x, data, sampler_both(size = 18))
  expect_equal(
    as.vector(tapply(both$id, both$y, vctrs::vec_unique_count)),
    c(9, 4)
  )
  expect_identical(balance(y ~ x, data, "none"), data)
})

test_that("sampler_both() and sampler_under() draw rows uniformly", {
  data <- make_small_data()
  over <- seeded(balance(y ~ x, data, sampler_both(size = 1e5)))
  expect_gt(chisq.test(table(over$x[over$y == "no"]))$p.value, 0.001)
  retained <- replicate(400, balance(y ~ x, data, "under")$x[1:4])
  expect_gt(chisq.test(table(retained))$p.value, 0.001)
})
