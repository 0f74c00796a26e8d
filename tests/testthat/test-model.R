test_that("fit_balanced() with weights matches glm() and repeated rows", {
  data <- seeded(generate_count_data())
  rule <- fit_balanced(
    y ~ .,
    data,
    sampler = "none",
    weights = "w",
    learner = "logit"
  )
  expect_equal(
    coef(rule),
    coef(glm(y ~ . - w, binomial, data, weights = w)),
    tolerance = 1e-6
  )

  repeated <- data[rep(seq_len(nrow(data)), data$w), ]
  for (split in c("gini", "deviance", "hellinger")) {
    case <- describe_loop_case(split)
    tree <- learner_cart(split, min_split = 1, min_leaf = 1, max_depth = 3)
    expect_equal(
      predict(fit_balanced(y ~ ., data, tree, "none", weights = "w"), data),
      suppressMessages(fit_and_score(y ~ . - w, repeated, tree, data)),
      info = case
    )
  }
})

for (kind in c("logit", "cart", "c45", "ridge", "forest", "scorecard")) {
  test_that(paste("fit_model() and run_jobs() fit the same", kind), {
    data <- seeded(generate_gaussians(300, 0.2))
    job <- create_test_job(y ~ ., data, kind)
    # core_fit_model() fits directly, and fit_jobs() goes through the job loop.
    fit <- fit_model(
      job$learner,
      job$dataset,
      job$blueprint,
      job$sampler,
      job$key
    )
    expected <- fit_jobs(list(job))[[1]]
    expect_identical(fit$model, expected$models[[1]])
    expect_identical(fit$folds, expected$folds)
  })
}

test_that("a logit from fit_model() has the log-odds of glm(), with terms", {
  data <- seeded(generate_gaussians(300, 0.2))
  formula <- y ~ poly(x1, 2) + x2
  job <- create_test_job(formula, data)
  model <- with(job, fit_model(learner, dataset, blueprint, sampler, key))$model
  expect_s3_class(model, "rosebud_derived_model")
  expect_equal(
    score_model(model, job$dataset, job$blueprint, job$learner),
    unname(predict(glm(formula, binomial, data))),
    tolerance = 1e-6
  )
})

test_that("new_model() rejects an unknown field and a wrong type", {
  record <- list(family = "tree", fields = list())
  expect_s3_class(new_model("core", record), "rosebud_core_model")
  expect_unknown_field(new_model("core", c(record, unknown = 1)))
  expect_wrong_type(new_model("core", replace(record, "family", 1)), "family")
  fields <- list(transform = list(), schema = list(), model = record)
  expect_wrong_type(new_model("derived", fields), "model")
  expect_wrong_type(new_model("custom", list(packages = 1)), "packages")
})
