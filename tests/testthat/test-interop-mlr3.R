skip_if_not_installed("mlr3", "1.0.0")
skip_if_not_installed("mlr3pipelines")

make_mlr3_data <- function() {
  data <- seeded(generate_gaussians(400, 0.1))
  cbind(data, id = rep(1:100, 4), w = rep(c(1, 2, 4, 1), each = 100))
}

make_mlr3_task <- function(data, ...) {
  task <- mlr3::as_task_classif(data, target = "y", id = "rare", ...)
  if ("w" %in% names(data)) {
    task$set_col_roles("w", "weights_learner")
    task$set_col_roles("id", "group")
  }
  task
}

make_mlr3_learner <- function(...) {
  mlr3::lrn("classif.rosebud", ..., predict_type = "prob")
}

test_that("classif.rosebud matches fit_balanced() with weights and groups", {
  data <- make_mlr3_data()
  rule <- seeded(fit_balanced(
    y ~ .,
    data,
    learner_cart("deviance", leaves = 4),
    sampler_smote(share = 0.3),
    group = "id",
    weights = "w"
  ))
  learner <- make_mlr3_learner(
    learner = "cart",
    learner.split = "deviance",
    learner.leaves = 4,
    sampler = sampler_smote(),
    sampler.share = 0.3
  )
  for (positive in levels(data$y)) {
    task <- make_mlr3_task(data, positive = positive)
    actual <- seeded(learner$train(task))$predict(task)
    expect_equal(
      actual$prob[, "positive"],
      predict(rule, data),
      info = positive
    )
  }
  expect_error(make_mlr3_learner(learner.leaves = 4)$train(task), "no `leaves`")
})

for (kind in setdiff(get_spec_kinds("learner"), "select")) {
  test_that(paste("classif.rosebud has an AUC above 0.7 with", kind), {
    task <- make_mlr3_task(make_mlr3_data()[1:3])
    actual <- make_mlr3_learner(learner = kind)$train(task)$predict(task)
    expect_gt(actual$score(mlr3::msr("classif.auc")), 0.7)
  })
}

test_that("po('rosebud') balances only the training rows", {
  data <- make_mlr3_data()
  task <- make_mlr3_task(data)
  pipe_op <- mlr3pipelines::po(
    "rosebud",
    sampler = "smote",
    sampler.share = 0.4
  )
  trained <- seeded(pipe_op$train(list(task)))[[1]]
  expected <- seeded(
    balance(y ~ . - id, data, sampler_smote(share = 0.4), weights = "w")
  )
  actual <- as.data.frame(trained$data(cols = names(data)))
  expect_equal(actual, expected, ignore_attr = TRUE)
  expect_identical(trained$col_roles, task$col_roles)
  expect_identical(pipe_op$predict(list(task))[[1]]$data(), task$data())
  expect_identical(task$nrow, 400L)
})

for (name in c("pipe_op", "learner")) {
  test_that(paste("benchmark() tunes the parameters of the", name), {
    skip_if_not_installed("rpart")
    graph <- mlr3::as_learner(mlr3pipelines::`%>>%`(
      mlr3pipelines::po("rosebud", sampler.share = paradox::to_tune(0.2, 0.5)),
      mlr3::lrn("classif.rpart", predict_type = "prob")
    ))
    learner <- make_mlr3_learner(
      learner = "cart",
      learner.leaves = paradox::to_tune(2, 8),
      sampler = paradox::to_tune(c("rose", "over"))
    )
    task <- make_mlr3_task(make_mlr3_data())
    tunable <- list(pipe_op = graph, learner = learner)[[name]]
    space <- tunable$param_set$search_space()
    grid <- paradox::generate_design_grid(space, 2)$transpose()
    design <- mlr3::benchmark_grid(
      task,
      tunable,
      seeded(mlr3::rsmp("cv", folds = 2)),
      param_values = list(grid)
    )
    capture.output(result <- mlr3::benchmark(design))
    aucs <- result$aggregate(mlr3::msr("classif.auc"))$classif.auc
    expect_between(aucs, 0.55, 1)
    expect_gt(length(unique(aucs)), 1)
  })
}

test_that("fit_balanced() and assess() accept an mlr3 classifier", {
  skip_if_not_installed("rpart")
  data <- make_mlr3_data()
  make_tree <- function(...) mlr3::lrn("classif.rpart", ...)
  expect_equal(
    fit_and_score(y ~ x1 + x2, data, make_tree()),
    fit_and_score(y ~ x1 + x2, data, new_rpart_learner())
  )
  rule <- fit_balanced(y ~ x1, data, make_tree(), "none", weights = "w")
  reference <- rpart::rpart(y ~ x1, data, w / mean(w))
  expect_equal(predict(rule, data, "score"), unname(predict(reference)[, 2]))
  expect_named(
    as_specs(list(make_tree(cp = 0.1), make_tree(cp = 0.2)), "learner"),
    c("classif.rpart(cp = 0.1)", "classif.rpart(cp = 0.2)")
  )
  expect_input_error(
    assess(y ~ ., data, make_tree(cp = paradox::to_tune()), "rose"),
    "`cp`"
  )
  expect_input_error(
    assess(y ~ ., data, mlr3::lrn("regr.rpart"), "rose"),
    "classifier"
  )
  expect_input_error(
    assess(y ~ exp(x1), data, make_tree(), "rose"),
    "own terms"
  )
})

test_that("classif.rosebud and po('rosebud') accept three classes", {
  task <- mlr3::tsk("iris")$filter(c(1:60, 101:150))
  actual <- make_mlr3_learner(learner = "cart")$train(task)$predict(task)
  expect_gt(actual$score(mlr3::msr("classif.acc")), 0.9)
  balanced <- mlr3pipelines::po("rosebud")$train(list(task))[[1]]
  expect_lte(diff(range(table(balanced$truth()))), 1)
})

test_that("classif.rosebud defaults to the blend with no sampler", {
  data <- make_mlr3_data()[1:3]
  task <- make_mlr3_task(data)
  rule <- seeded(make_mlr3_learner()$train(task))$model
  expect_identical(c(rule$learner$kind, rule$sampler$kind), c("blend", "none"))
  expected <- seeded(fit_balanced(y ~ ., data))
  expect_equal(predict(rule, data), predict(expected, data))
})

test_that("classif.rosebud needs an unambiguous class for `prevalence`", {
  data <- data.frame(x = seeded(rnorm(395)), y = gl(2, 200, 395, c("a", "b")))
  compute_mean_risk <- function(data, positive) {
    task <- make_mlr3_task(data, positive = positive)
    learner <- make_mlr3_learner(learner = "logit", prevalence = 0.01)
    mean(learner$train(task)$predict(task)$prob[, positive])
  }
  expect_near(compute_mean_risk(data, "a"), 0.01, 0.002)
  expect_near(compute_mean_risk(data, "b"), 0.01, 0.002)
  expect_error(compute_mean_risk(data[1:250, ], "a"), "parameter `positive`")
  task <- make_mlr3_task(data[1:250, ])
  learner <- make_mlr3_learner(
    learner = "logit",
    prevalence = 0.01,
    positive = "a"
  )
  expect_near(mean(learner$train(task)$predict(task)$prob[, "a"]), 0.01, 0.002)
  levels(data$y) <- 0:1
  expect_error(compute_mean_risk(data, "0"), "parameter `positive`")
})

test_that("an mlr3 feature may also have the group or weights role", {
  task <- make_mlr3_task(make_mlr3_data())
  task$set_col_roles(c("id", "w"), add_to = "feature")
  rule <- make_mlr3_learner(learner = "logit")$train(task)$model
  expect_setequal(names(rule$blueprint$schema), c("x1", "x2", "id", "w"))
  expect_identical(rule$blueprint$roles, c(group = "id", weights = "w"))
  balanced <- mlr3pipelines::po("rosebud", sampler = "over")$train(list(task))
  expect_setequal(balanced[[1]]$data()$w, c(1, 2, 4))
  expect_identical(balanced[[1]]$feature_names, task$feature_names)
})

test_that("po('rosebud') treats integer and double weights identically", {
  pipe_op <- mlr3pipelines::po("rosebud", sampler = "over")
  weights <- lapply(list(as.double, as.integer), function(as_type) {
    task <- make_mlr3_task(transform(make_mlr3_data(), w = as_type(w)))
    seeded(pipe_op$train(list(task)))[[1]]$weights_learner$weight
  })
  expect_identical(weights[[1]], weights[[2]])
  expect_gt(length(weights[[1]]), 400)
})
