test_that("`subset` resolves columns before the caller's variables", {
  x <- -loans$x
  min_x <- 0
  oversample_x <- function(...) ovun.sample(y ~ x, loans, "over", ...)$data$x
  expect_setequal(oversample_x(subset = x > min_x), loans$x[loans$x > 0])
  with_year <- transform(loans, year = rep(1:2, 300))
  expect_equal(nrow(ROSE(y ~ x, with_year, subset = year == 2)$data), 300)
  expect_input_error(oversample_x(subset = undefined > 0), "`subset`")
})

test_that("a wrapped or `$` response is neither renamed nor a predictor", {
  d <- data.frame(x = loans$x, y = as.integer(loans$y == "bad"))
  expected_data <- ROSE(y ~ ., d, seed = 1)$data
  expected_auc <- eval_glm(y ~ ., d, seed = 1)$acc
  expect_near(expected_auc, true_auc, 0.03)
  for (formula in c(as.factor(y) ~ ., d$y ~ ., d[, 2] ~ d$x, factor(d$y) ~ .)) {
    info <- deparse1(formula)
    expect_equal(ROSE(formula, d, seed = 1)$data, expected_data, info = info)
    expect_equal(eval_glm(formula, d, seed = 1)$acc, expected_auc, info = info)
  }
  d$z <- seq_len(600)
  expect_named(ROSE(I(z > 550) ~ ., d)$data, c("x", "y", "I(z > 550)"))
  expect_input_error(ROSE(I(z > 550) ~ z, d), "both sides")
})

test_that("ROSE() names the column whose NAs remove a whole class", {
  expect_input_error(ROSE(y ~ ., cbind(loans, note = NA)), "600 in note")
  incomplete <- transform(loans, x = ifelse(y == "bad", NA, x))
  expect_input_error(ovun.sample(y ~ x, incomplete), "incomplete.*in x")
})

test_that("ROSE() finds variables in frames, lists and environments", {
  d <- make_small_data()
  expected <- ovun.sample(y ~ x, d, seed = 1)$data
  sample_in_function <- function(x, y, size) {
    ovun.sample(y ~ x, N = size, seed = 1)$data
  }
  expect_identical(
    sample_in_function(d$x, d$y, 20),
    expected[2:1],
    ignore_attr = "balanced"
  )
  expect_identical(
    ovun.sample(y ~ x, list2env(d), seed = 1)$data,
    expected[2:1],
    ignore_attr = "balanced"
  )
  expect_identical(ovun.sample(y ~ ., as.list(d), seed = 1)$data, expected)
  expect_named(ROSE(d$y ~ d$x)$data, c("d$y", "d$x"))
  expect_named(ROSE(y ~ ., data.matrix(d))$data, c("x", "y"))
  nonsyntactic <- setNames(d, c("dose (mg)", "is bad"))
  expect_named(
    ROSE(`is bad` ~ `dose (mg)`, nonsyntactic)$data,
    names(nonsyntactic)
  )
  expect_input_error(ROSE(y ~ undefined, d), '"undefined"')
})

test_that("ROSE() applies `subset` and `na.action`, and counts dropped rows", {
  data <- make_small_data()
  expect_setequal(
    ovun.sample(y ~ x, data, "over", subset = data$x > 10)$data$x,
    c(11:16, 21:24)
  )
  expect_input_error(ROSE(y ~ x, data, subset = 1:30), "`subset`")
  data$x[c(1, 17)] <- NA
  expect_message(actual <- ROSE(y ~ x, data)$data, "dropped 2")
  expect_equal(nrow(actual), 18)
  expect_true(anyNA(
    ovun.sample(y ~ x, data, "over", na.action = na.pass)$data$x
  ))
  expect_input_error(ROSE(y ~ x, data, na.action = na.fail), "`na.action`")
})
