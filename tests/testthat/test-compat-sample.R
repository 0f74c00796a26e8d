test_that("the arguments are in the same order as in the ROSE package", {
  common_args <- c("subset", "na.action", "seed")
  expect_named(
    formals(ROSE),
    c("formula", "data", "N", "p", "hmult.majo", "hmult.mino", common_args)
  )
  expect_named(
    formals(ovun.sample),
    c("formula", "data", "method", "N", "p", common_args)
  )
  expect_named(
    formals(ROSE.eval),
    c(
      "formula",
      "data",
      "learner",
      "acc.measure",
      "extr.pred",
      "method.assess",
      "K",
      "B",
      paste0("control.", c("rose", "learner", "predict", "accuracy")),
      "trace",
      common_args
    )
  )
})

test_that("ROSE() returns the formula's variables, majority first", {
  data <- transform(
    make_small_data(),
    y = factor(y, c("yes", "maybe", "no")),
    b = 1,
    z = 20:1
  )[20:1, ]
  result <- ROSE(y ~ z + x, data, N = 2000, p = 0.3, seed = 1)
  expect_named(result, c("Call", "method", "data"))
  expect_named(result$data, c("x", "y", "z"))
  expect_identical(rownames(result$data), as.character(1:2000))
  expect_identical(levels(result$data$y), c("no", "yes"))
  expect_identical(rle(as.character(result$data$y))$values, c("no", "yes"))
  expect_near(mean(result$data$y == "yes"), 0.3, 0.03)
  expect_true(all(result$data$x %in% data$x))
  expect_named(ROSE("y ~ . - b", data)$data, c("x", "y", "z"))
  expect_warning(
    actual <- ROSE(y ~ I(x / b) + poly(z, 2), data)$data,
    "raw variables"
  )
  expect_named(actual, names(data))
  unsmoothed <- ROSE(y ~ x + z, data, hmult.majo = 0, hmult.mino = 0)$data
  expect_true(all(paste(unsmoothed$x, unsmoothed$z) %in% paste(data$x, data$z)))
  expect_output(print(summary(result)), "balanced by ROSE.*Median")
})

test_that("ROSE(seed = ) leaves the caller's RNG state unchanged", {
  data <- make_small_data()
  expected <- seeded(ROSE(y ~ x, data, seed = 3))
  expect_identical(runif(1), seeded(runif(1)))
  expect_identical(ROSE(y ~ x, data, seed = 3), expected)
  rm(".Random.seed", envir = globalenv())
  ROSE(y ~ x, data, seed = 3)
  expect_false(exists(".Random.seed", globalenv()))
})

test_that("ovun.sample() returns the class sizes that `N` and `p` specify", {
  data <- make_small_data()
  get_class_sizes <- function(...) {
    as.vector(table(ovun.sample(y ~ x, data, ...)$data$y))
  }
  expect_equal(get_class_sizes("over"), c(16, 16))
  expect_equal(get_class_sizes("ov", N = 27), c(16, 11))
  expect_equal(get_class_sizes("over", N = 20), c(16, 4))
  expect_equal(get_class_sizes("under", N = 11), c(7, 4))
  expect_equal(get_class_sizes("under", p = 0.25), c(12, 4))
  expect_equal(get_class_sizes(N = 30, p = 0.4), c(18, 12))
  data$y <- rep(1:0, c(16, 4))
  expect_equal(get_class_sizes(p = 0.3), c(6, 14))
  expect_input_error(get_class_sizes("over", N = 19), "`N`")
  expect_input_error(get_class_sizes("under", N = 3), "`N`")
  expect_input_error(get_class_sizes("under", N = 10, p = 0.5), "not both")
  expect_input_error(get_class_sizes(p = 1.5), "`p`")
  expect_input_error(get_class_sizes("unknown"), "`method`")
  expect_input_error(ROSE(y ~ x, data, N = -1), "`N`")
})

test_that("a fractional `N` is rounded to a row count", {
  count_rows <- function(...) nrow(ovun.sample(y ~ x, loans, ...)$data)
  expect_equal(count_rows("over", N = 700 / 0.7), 1000)
  doubled_counts <- 2 * table(loans$y)
  expect_equal(
    count_rows("under", N = doubled_counts["bad"]),
    doubled_counts[["bad"]]
  )
  expect_equal(nrow(ROSE(y ~ x, loans, N = 100.4)$data), 100)
})

for (method in c("over", "under")) {
  test_that(paste("ovun.sample() warns and keeps all rows at low p:", method), {
    expect_warning(result <- ovun.sample(y ~ x, loans, method, p = 0.01), "`p`")
    expect_equal(nrow(result$data), 600)
  })
}
