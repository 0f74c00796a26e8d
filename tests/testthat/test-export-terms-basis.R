data <- seeded(generate_export_data())

test_that("as_c() rejects poly() of two variables", {
  expect_untranslatable_term(y ~ poly(x, count, degree = 2), data)
})

test_that("as_c() matches augment() for poly() and ns() when extrapolating", {
  newdata <- transform(data, x = 2 * x, count = 2L * count)
  expect_formula_exports(y ~ poly(x, 3) + splines::ns(count, 3), data, newdata)
})

test_that("build_horner_code() takes coefficients by ascending degree", {
  expect_equal(eval(build_horner_code(c(1, 2, 3), 10)), 321)
  expect_identical(build_horner_code(c(0, 0), quote(x)), 0)
})
