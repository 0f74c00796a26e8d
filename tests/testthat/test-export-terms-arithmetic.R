data <- seeded(generate_export_data())

for (formula in c(
  y ~ pmin(x, 1, na.rm = TRUE),
  y ~ pmin(x),
  y ~ pmin(x, base = 1),
  y ~ I(2^x),
  y ~ I(moment - as.POSIXct("1970-01-01", "UTC"))
)) {
  test_that(paste("as_c() rejects the term in", deparse1(formula)), {
    expect_untranslatable_term(formula, data)
  })
}

test_that("as_c() matches augment() for powers and logarithms", {
  expect_formula_exports(y ~ I(x^3) + I(tenths^-0.5) + log2(count + 1), data)
})
