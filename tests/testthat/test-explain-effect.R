for (learner in c("logit", "cart")) {
  test_that(
    paste("partial_effect() is the mean risk at each value:", learner),
    {
      data <- seeded(generate_mixed_data(300, 80))[-1]
      rule <- fit_balanced(y ~ ., data, learner, "rose")
      for (variable in setdiff(names(data), "y")) {
        effect <- partial_effect(rule, data, variable)
        value_count <- nrow(effect)
        expect_true(value_count %in% 2:25, info = variable)
        variant <- replace(data, variable, list(effect$value[value_count]))
        expected <- mean(predict(rule, variant))
        expect_equal(effect$risk[[value_count]], expected, info = variable)
      }
    }
  )
}

test_that("partial_effect() applies formula terms for an R learner", {
  data <- generate_risk_data(500)
  rule <- fit_balanced(y ~ I(x^2) + toupper(g), data, new_glm_learner())
  effect <- partial_effect(rule, data[1, ], "x", c(-1, 1))
  expect_equal(effect$risk[[1]], effect$risk[[2]])
  expect_identical(levels(partial_effect(rule, data, "g")$value), letters[1:3])
})

empty_columns <- list(
  double = NA_real_,
  character = NA_character_,
  factor = factor(NA, "a"),
  ordered = ordered(NA, 1)
)
for (type in names(empty_columns)) {
  test_that(paste("partial_effect() rejects an all-NA column of type", type), {
    data <- seeded(generate_gaussians(200, 0.2))
    data$empty <- empty_columns[[type]]
    rule <- fit_balanced(y ~ x1 + x2 + empty, data, "cart", "none")
    expect_input_error(partial_effect(rule, data, "empty"), '`values`.*"empty"')
  })
}

test_that("partial_effect() spans the range of a column that is 99% zeros", {
  data <- seeded(data.frame(x = rnorm(5000), refund = 0))
  data$refund[1:40] <- 5 * 1:40
  data$y <- runif(5000) < plogis(data$x - 3 + 0.02 * data$refund)
  effect <- partial_effect(fit_balanced(y ~ ., data, "ridge"), data, "refund")
  expect_named(effect, c("value", "share", "risk"))
  expect_gt(nrow(effect), 10)
  expect_equal(range(effect$value), c(0, 200))
  expect_equal(sum(effect$share), 1)
  expect_near(effect$share[[1]], 0.992, 0.001)
})

test_that("partial_effect() of a logit has glm's delta-method interval", {
  data <- seeded(generate_lending_data(2000))[c("debt", "income", "kind", "y")]
  rule <- fit_balanced(y ~ ., data, "logit", "none")
  effect <- partial_effect(rule, data, "kind")
  reference <- glm(y ~ ., binomial, data)
  x <- model.matrix(reference)
  x[, -(1:3)] <- 0
  risks <- plogis(c(x %*% coef(reference)))
  gradient <- colMeans(x * risks * (1 - risks))
  variance <- gradient %*% vcov(reference) %*% gradient + var(risks) / 2000
  margin <- 1.96 * sqrt(c(variance)) / (mean(risks) * (1 - mean(risks)))
  limits <- qlogis(c(effect$lower[[1]], effect$upper[[1]]))
  expect_near(limits, qlogis(mean(risks)) + c(-1, 1) * margin, 0.005)
  sampled <- fit_balanced(y ~ ., data, "logit", "rose")
  expect_null(partial_effect(sampled, data, "kind")$lower)
})
