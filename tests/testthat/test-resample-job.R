test_that("assess() and fit_balanced() use each learner's default sampler", {
  data <- seeded(generate_gaussians(400, 0.15))
  expect_identical(fit_balanced(y ~ ., data)$learner$kind, "blend")
  expect_equal(
    coef(fit_balanced(y ~ ., data, "logit")),
    coef(glm(y ~ ., binomial, data)),
    tolerance = 1e-6
  )
  learners <- list("logit", "cart", custom = new_glm_learner(), "ridge")
  run_assessment <- function(...) {
    seeded(assess(y ~ ., data, ..., estimator = estimator_cv(3, 1)))
  }
  result <- run_assessment(learners)
  expect_identical(result$sampler, c("none", "rose", "rose", "none"))
  expect_identical(
    result$estimate[[2]],
    run_assessment("cart", "rose")$estimate
  )
  expect_equal(
    compare_learners(result)$difference,
    result$estimate[-1] - result$estimate[[1]]
  )

  selector <- learner_select(c("logit", "cart"))
  ring <- generate_ring(600, 0.15)
  expect_identical(fit_balanced(y ~ ., ring, selector)$sampler$kind, "rose")
  expect_identical(fit_balanced(y ~ ., data, selector)$sampler$kind, "none")
})

test_that("new_job() and update_job() reject unknown fields and wrong types", {
  job <- create_test_job(y ~ x, make_small_data())
  expect_unknown_field(new_job(job, job$learner, job$sampler, 1, unknown = 1))
  expect_wrong_type(new_job(job, "logit", job$sampler, 1), "learner")
  expect_unknown_field(update_job(job, unknown = 1))
  expect_wrong_type(update_job(job, bags = 1:2), "bags")
})

test_that("split_by_class() returns a two-class job for each class", {
  data <- seeded(generate_four_classes())
  jobs <- split_by_class(create_test_job(y ~ ., data))
  expect_setequal(names(jobs), levels(data$y))
  expect_equal(
    vapply(jobs, function(job) count_classes(job$dataset)[[2]], 0),
    c(table(data$y))[names(jobs)]
  )
  expect_length(unique(lapply(jobs, `[[`, "key")), 4)
})
