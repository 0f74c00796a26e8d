test_that("plan_fits() needs no callback for terms it can compute once", {
  data <- seeded(data.frame(x = rlnorm(400), z = rnorm(400)))
  data$y <- draw_binary_outcome(log(data$x) - 2)
  uses_callback <- function(formula, learner, sampler) {
    plan_fits(create_test_job(formula, data, learner, sampler))$uses_callback
  }
  expect_false(uses_callback(y ~ log(x) + z, "logit", "rose"))
  expect_false(uses_callback(y ~ log(x) * z + x, "logit", "over"))
  expect_false(uses_callback(y ~ log(x) + x, "blend", "rose"))
  expect_true(uses_callback(y ~ log(x) + x, "logit", "rose"))
  expect_true(uses_callback(y ~ x * z, "logit", "rose"))
  expect_true(uses_callback(y ~ log(x), "logit", "smote"))
  expect_true(uses_callback(y ~ poly(x, 2), "logit", "none"))

  data$logged <- log(data$x)
  for (learner in c("logit", "cart", "boost")) {
    case <- describe_loop_case(learner)
    fit_risks <- function(formula) {
      predict(seeded(fit_balanced(formula, data, learner, "rose")), data)
    }
    expect_equal(
      fit_risks(y ~ log(x) + z),
      fit_risks(y ~ logged + z),
      info = case
    )
  }
})

test_that("group_jobs() batches the jobs that have the same sampler", {
  data <- seeded(generate_gaussians(100, 0.2))
  jobs <- list(
    create_test_job(y ~ ., data, "cart", "over", bags = 3),
    create_test_job(y ~ ., data, "cart", "none", bags = 3),
    create_test_job(y ~ ., data, "c45", "over", bags = 3)
  )
  batches <- group_jobs(jobs, split_count = 4)
  expect_identical(lapply(batches, `[[`, "job_indices"), list(c(1L, 3L), 2L))
  # A deterministic learner and sampler are fitted once, whatever `bags` is.
  expect_identical(vapply(batches, count_fits, 0), c(4 * 3 * 2, 4))
})
