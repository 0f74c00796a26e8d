data <- seeded(generate_export_data())

for (formula in c(
  y ~ x * shop,
  y ~ x:shop,
  y ~ shop + offset(x) + offset(tenths)
)) {
  test_that(paste("as_c() matches augment() for", deparse1(formula)), {
    expect_formula_exports(formula, data)
  })
}
