data <- transform(generate_risk_data(400), w = 1 + seq_len(400) %% 3 / 2)

test_that("update() keeps the settings, and edits the formula", {
  fit <- function(formula, ...) {
    seeded(fit_balanced(formula, data, "logit", "over", weights = "w", ...))
  }
  rule <- fit(y ~ . - noise, prevalence = 0.01, bags = 2)
  expect_equal(
    predict(seeded(update(rule, data = data)), data),
    predict(rule, data)
  )
  expect_equal(
    predict(seeded(update(rule, . ~ . - z, data, bags = 3)), data),
    predict(fit(y ~ x + g, prevalence = 0.01, bags = 3), data)
  )
})

test_that("update() keeps a computed response and a term's constants", {
  rule <- local({
    degree <- 2
    limit <- 1
    fit_balanced(z > limit ~ poly(x, degree), data, "logit")
  })
  expect_equal(coef(update(rule, data = data)), coef(rule))
})

test_that("update() names what the rule does not keep", {
  rule <- fit_balanced(y ~ x, data, new_glm_learner())
  expect_input_error(update(rule), "`data`")
  expect_input_error(update(rule, data = data), "`learner`")
  expect_input_error(update(rule, data = data, trees = 3), "must be named")
})
