test_that("fit_balanced() with terms matches glm()'s coefficients and risks", {
  data <- generate_term_data()
  settings <- list(degree = 2)
  alias <- sqrt
  formulas <- c(
    y ~ as.numeric(age) + nchar(g) + as.integer(f),
    y ~ log(x) + f + g + I(z > 0),
    y ~ relevel(f, "v") + toupper(g) + factor(code) + weekdays(day),
    y ~ g * f + z:f + x:z,
    y ~ g + g:f,
    y ~ poly(x, settings$degree) * g + scale(z),
    y ~ poly(x, z, degree = 2) + splines::ns(as.numeric(day), 3),
    y ~ alias(x) + sapply(z, function(v) max(v, 0)) + vapply(z, abs, 0):g,
    y ~ g + I(g == "red"):z + I(x - mean(data$x)),
    y ~ z + x - x + log(x)
  )
  for (formula in formulas) {
    reference <- glm(formula, binomial, data)
    rule <- fit_balanced(formula, data, "logit", "none")
    info <- deparse1(formula)
    expect_equal(coef(rule), coef(reference), tolerance = 1e-5, info = info)
    expected <- unname(fitted(reference))
    expect_equal(predict(rule, data), expected, tolerance = 1e-6, info = info)
    expect_equal(
      predict(rule, data[7, ]),
      expected[[7]],
      tolerance = 1e-6,
      info = info
    )
    glm_scores <- suppressWarnings(fit_and_score(
      formula,
      data,
      new_glm_learner()
    ))
    expect_equal(glm_scores, expected, info = info)
  }
})

test_that("derive_columns() keeps a categorical main effect as one column", {
  data <- generate_term_data(3000)
  data$zip <- paste0("z", seq_len(300))
  rule <- fit_balanced(y ~ log(x) + zip, data, "logit", "none")
  expect_named(rule$models[[1]]$schema, c("log(x)", "zip"))
  logged <- transform(data, x = log(x))
  expect_identical(
    predict(rule, data),
    fit_and_score(y ~ x + zip, logged, "logit")
  )
})
