data <- seeded(generate_export_data())

untranslatable_formulas <- local({
  # Masks base::log().
  log <- function(x) x^3
  c(
    y ~ log(x),
    y ~ tolower(shop),
    y ~ nchar(paste0(shop, count)),
    y ~ I(shop > "b")
  )
})
for (formula in untranslatable_formulas) {
  test_that(paste("as_c() rejects the term in", deparse1(formula)), {
    expect_untranslatable_term(formula, data)
  })
}

test_that("as_c() matches augment() for terms with non-default arguments", {
  bounds <- c(1, 9)
  formula <- y ~ scale(x, scale = FALSE) +
    scale(count, FALSE):log(tenths, base = 3) +
    factor(tenths) +
    cut(count, c(-Inf, 4, 7, Inf), right = FALSE) +
    splines::bs(x, degree = 1, knots = c(0, 0.5)) +
    splines::ns(count, knots = 5, Boundary.knots = bounds) +
    I(count %in% bounds) +
    I(-x / (+count - 6)) +
    factor(x > 1):as.numeric(moment) +
    ifelse(shop == "Ab", "a", "b")
  newdata <- rbind(
    data,
    transform(data, x = 3 * x, tenths = tenths + 0.1, shop = toupper(shop))
  )
  expect_formula_exports(formula, data, newdata)
})
