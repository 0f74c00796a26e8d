estimators <- list(
  estimator_resubstitution(),
  estimator_rose(2),
  estimator_holdout(repeats = 2),
  estimator_cv(3, 2),
  estimator_boot(3)
)

for (estimator in estimators) {
  test_that(
    paste("run_jobs() gives glm the logit's samples:", estimator$kind),
    {
      data <- seeded(generate_gaussians(200, 0.2))
      learners <- list(learner_logit(), new_glm_learner())
      training <- create_test_job(y ~ ., data)[c("blueprint", "dataset")]
      samplers <- list_all_samplers()
      jobs <- cross_jobs(training, learners, samplers, key = 7, bags = 2)
      results <- run_jobs(
        jobs,
        create_resamples(estimator, training$dataset, 7)
      )
      for (i in seq_along(samplers)) {
        builtin <- results[[i]]
        custom <- results[[length(samplers) + i]]
        case <- names(samplers)[[i]]
        expect_type(builtin$test_rows, "list")
        expect_identical(builtin$test_rows, custom$test_rows, info = case)
        expect_near(
          plogis(unlist(builtin$scores)),
          unlist(custom$scores),
          1e-3,
          info = case
        )
      }
    }
  )
}

test_that("run_jobs() keeps column classes in an R learner's sample", {
  data <- seeded(generate_mixed_data())
  recorded <- new.env()
  spy <- learner(
    function(formula, data) recorded$train <- data,
    function(model, newdata) seq_len(nrow(newdata))
  )
  fit_balanced(y ~ . - id, data, spy, "rose")
  for (name in c("dose (mg)", "count", "day", "time", "wait", "flag")) {
    case <- describe_loop_case(name)
    expect_identical(
      class(recorded$train[[name]]),
      class(data[[name]]),
      info = case
    )
    expect_true(all(recorded$train[[name]] %in% data[[name]]), info = case)
  }
})
