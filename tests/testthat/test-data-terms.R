test_that("predict() computes terms from labels that training did not have", {
  data <- generate_term_data()
  data$mail <- paste0("who", seq_len(500), "@", data$g)
  data$age <- factor(data$age)
  formula <- y ~ sub(".*@", "", mail) + as.numeric(as.character(age))
  newdata <- data.frame(mail = "new@red", age = c("100", "150", "200"))
  for (learner in list("logit", new_glm_learner())) {
    log_odds <- qlogis(fit_and_score(formula, data, learner, newdata))
    info <- describe_loop_case(learner)
    expect_equal(
      log_odds[[3]] - log_odds[[2]],
      log_odds[[2]] - log_odds[[1]],
      info = info
    )
    expect_gt(abs(log_odds[[2]] - log_odds[[1]]), 1e-4, label = info)
  }
  serialized <- serialize(fit_balanced(formula, data, "logit", "rose"), NULL)
  expect_length(grepRaw("who17", serialized), 0)
})

test_that("factor() terms warn of unseen levels and ignore storage type", {
  data <- generate_term_data()
  for (learner in list("logit", "cart", new_glm_learner())) {
    rule <- fit_balanced(y ~ factor(code) + z, data, learner, "rose")
    doubles <- transform(data, code = as.double(code))
    info <- describe_loop_case(learner)
    expect_identical(predict(rule, doubles), predict(rule, data), info = info)
    expect_warning(
      risk <- predict(rule, data.frame(code = 7, z = 0)),
      '"7"',
      info = info
    )
    expect_between(risk, 0.05, 0.6, info)
  }
})

test_that("fit_derivation() fits a term's parameters to the sampled rows", {
  data <- seeded(transform(generate_gaussians(400, 0.1), x1 = exp(x1)))
  formula <- y ~ log(x1) + poly(x2, 2)
  reference <- glm(formula, binomial, seeded(balance(formula, data)))
  rule <- seeded(fit_balanced(
    formula,
    data,
    bags = 1,
    learner = "logit",
    sampler = "rose"
  ))
  expect_near(
    predict(rule, data, "score"),
    predict(reference, data, "response"),
    1e-6
  )
  expect_identical(
    fit_and_score(y ~ log(x1) * x2, data, "cart"),
    fit_and_score(y ~ x1 + x2, data, "cart")
  )
})
