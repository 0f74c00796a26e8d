test_that("a workflow learner matches the logit, or is rejected if invalid", {
  skip_if_not_installed("parsnip")
  skip_if_not_installed("workflows")
  skip_if_not_installed("recipes")
  data <- make_engine_data()
  data$y <- factor(data$y, rev(levels(data$y)))
  recipe <- recipes::recipe(y ~ ., data) |>
    recipes::step_normalize(x1) |>
    recipes::step_rm(noise)
  expected <- fit_and_score(y ~ . - noise, data, "logit")
  model <- parsnip::logistic_reg()
  for (preprocessor in list(recipe, y ~ x1 + x2 + g)) {
    info <- class(preprocessor)[[1]]
    workflow <- workflows::workflow(preprocessor, model)
    expect_equal(
      fit_and_score(y ~ ., data, workflow),
      expected,
      tolerance = 1e-6,
      info = info
    )
    expect_error(
      fit_balanced(y ~ exp(x1), data, workflow, "rose"),
      "own terms",
      class = "rosebud_error",
      info = info
    )
  }
  model_only <- workflows::workflow(spec = model)
  expect_equal(
    fit_and_score(y ~ . - noise, data, model_only),
    expected,
    tolerance = 1e-6
  )
  expect_input_error(
    fit_balanced(y ~ ., data, workflows::workflow(g ~ y + x1, model), "rose"),
    'predicts "g"'
  )
  expect_input_error(
    assess(y ~ ., data, workflows::workflow(), "rose"),
    "model"
  )

  untuned_recipe <- recipes::step_pca(
    recipe,
    x1,
    x2,
    num_comp = parsnip::tune()
  )
  workflow <- workflows::workflow(untuned_recipe, model)
  expect_input_error(assess(y ~ ., data, workflow, "rose"), "`num_comp`.*tune")
})

test_that("parsnip learners get labels and weights, and tune() is rejected", {
  skip_if_not_installed("parsnip")
  make_tree <- function(...) parsnip::decision_tree("classification", ...)
  expect_named(
    as_specs(
      list(make_tree(tree_depth = 2), make_tree(tree_depth = 3)),
      "learner"
    ),
    c("decision_tree(tree_depth = 2)", "decision_tree(tree_depth = 3)")
  )
  data <- transform(make_engine_data(), w = rep(c(1, 3), each = 2))
  expect_input_error(
    assess(y ~ ., data, make_tree(min_n = parsnip::tune()), "rose"),
    "`min_n`"
  )
  scores <- lapply(list("logit", parsnip::logistic_reg()), function(learner) {
    rule <- fit_balanced(y ~ ., data, learner, "none", weights = "w")
    predict(rule, data, "score")
  }) |>
    suppressWarnings()
  expect_equal(scores[[1]], scores[[2]], tolerance = 1e-6)
})

test_that("a rule with a parsnip learner predicts in a new process", {
  skip_if_not_installed("parsnip")
  skip_if_not_installed("callr")
  skip_if_not_installed("workflows")
  skip_if_not_installed("xgboost")
  skip_unless_installed()
  data <- make_engine_data()
  tree_count <- 3
  boosted <- parsnip::boost_tree("classification", trees = tree_count) |>
    parsnip::set_engine("xgboost", nthread = 1)
  learners <- list(
    boosted,
    workflows::workflow(y ~ x1 + g, parsnip::logistic_reg()),
    set_rosebud_engine(parsnip::logistic_reg())
  )
  rules <- lapply(learners, function(learner) {
    fit_balanced(y ~ ., data, learner, "under")
  })
  subprocess_risks <- callr::r(
    function(rules, data) {
      loadNamespace("rosebud")
      lapply(rules, predict, data)
    },
    list(rules, data)
  )
  expect_equal(subprocess_risks, lapply(rules, predict, data))
})

test_that("parsnip's logistic_reg() matches the built-in logit", {
  skip_if_not_installed("parsnip")
  data <- seeded(generate_gaussians(300, 0.1))
  data$y <- relevel(data$y, "positive")
  spec <- parsnip::logistic_reg()
  # The built-in logit pools its samples, whereas an R learner is bagged, so the
  # two match only without a sampler.
  result <- assess(y ~ ., data, list("logit", spec), "none", estimator_cv(3, 1))
  expect_identical(result$learner, c("logit", "logistic_reg"))
  expect_equal(result$estimate[[1]], result$estimate[[2]])
  expect_near(
    fit_and_score(y ~ ., data, spec),
    fit_and_score(y ~ ., data, "logit"),
    1e-5
  )
  expect_input_error(
    assess(y ~ ., data, parsnip::linear_reg(), "rose"),
    "classification"
  )
})

test_that("a recipe workflow fits three classes, or one against the rest", {
  skip_if_not_installed("workflows")
  data <- make_engine_data()
  labels <- ifelse(
    data$y == "positive",
    "rare",
    seeded(sample(c("a", "b"), 400, TRUE))
  )
  for (y in list(factor(labels), labels)) {
    data$y <- y
    workflow <- workflows::workflow(
      recipes::recipe(y ~ x1 + g, data),
      parsnip::logistic_reg()
    )
    scores <- lapply(list("logit", workflow), function(learner) {
      rule <- fit_balanced(y ~ x1 + g, data, learner, "none", positive = "rare")
      predict(rule, data, "score")
    })
    expect_equal(scores[[1]], scores[[2]], tolerance = 1e-6, info = class(y))
  }
  scores <- lapply(list("logit", workflow), function(learner) {
    rules <- fit_balanced(y ~ x1 + g, data, learner, "none")$rules
    lapply(rules, predict, data, "score")
  })
  expect_length(scores[[2]], 3)
  expect_equal(scores[[1]], scores[[2]], tolerance = 1e-6)
})

test_that("a recipe may have columns and levels that the formula lacks", {
  skip_if_not_installed("workflows")
  data <- transform(make_engine_data(), id = rep(1:100, 4))
  data$g <- factor(seeded(sample(c("a", "b", "c"), 400, TRUE)))
  recipe <- recipes::recipe(y ~ ., droplevels(data[data$g != "c", ])) |>
    recipes::update_role(id, noise, new_role = "id") |>
    recipes::add_role(x2, new_role = "dropped") |>
    recipes::step_rm(recipes::has_role("dropped"))
  fit_recipe <- function(formula, recipe) {
    workflow <- workflows::workflow(recipe, parsnip::logistic_reg())
    fit_balanced(formula, data, workflow, "none", group = "id")
  }
  expect_equal(
    predict(fit_recipe(y ~ . - noise, recipe), data, "score"),
    fit_and_score(y ~ x1 + g, data, "logit"),
    tolerance = 1e-6
  )
  expect_input_error(fit_recipe(y ~ x2 + g, recipe), "predictor `x1`")
  expect_input_error(fit_recipe(y ~ ., recipes::step_log(recipe, id)), "`id`")
  renamed <- recipes::step_mutate(recipe, y = factor(toupper(y)), skip = TRUE)
  expect_input_error(fit_recipe(y ~ ., renamed), "changes the labels")
})

test_that("a workflow with case weights matches a weighted glm()", {
  skip_if_not_installed("workflows")
  data <- make_engine_data()[c("y", "x1", "x2")]
  weights <- rep(c(1, 1, 2, 5), 100)
  expected <- unname(fitted(glm(y ~ ., binomial, data, weights)))
  for (type in c("importance_weights", "frequency_weights")) {
    data$w <- getExportedValue("parsnip", type)(weights)
    for (preprocessor in list(recipes::recipe(y ~ ., data), y ~ ., NULL)) {
      workflow <- workflows::workflow(preprocessor, parsnip::logistic_reg()) |>
        workflows::add_case_weights(w)
      # glm() warns about non-integer weights.
      rule <- suppressWarnings(fit_balanced(y ~ ., data, workflow, "none"))
      expect_equal(
        predict(rule, data, "score"),
        expected,
        tolerance = 1e-6,
        info = paste(type, class(preprocessor))
      )
    }
  }
})
