skip_if_not_installed("parsnip")

engine_cases <- list(
  blend = list(set_rosebud_engine(parsnip::auto_ml()), "blend"),
  scorecard = list(
    set_rosebud_engine(parsnip::auto_ml(), learner = "scorecard", bins = 3),
    learner_scorecard(bins = 3)
  ),
  logit = list(set_rosebud_engine(parsnip::logistic_reg()), "logit"),
  ridge = list(
    set_rosebud_engine(parsnip::logistic_reg(penalty = 0.01, mixture = 0)),
    learner_ridge(penalty = 4)
  ),
  cart = list(
    set_rosebud_engine(
      parsnip::decision_tree(tree_depth = 2),
      split = "deviance"
    ),
    learner_cart("deviance", max_depth = 2)
  ),
  forest = list(
    set_rosebud_engine(parsnip::rand_forest(trees = 20, mtry = 2)),
    learner_forest(trees = 20, columns = 0.5)
  ),
  boost = list(
    set_rosebud_engine(parsnip::boost_tree(
      trees = 9,
      tree_depth = 2,
      learn_rate = 0.3
    )),
    learner_boost(rounds = 9, leaves = 4, rate = 0.3)
  )
)
for (name in names(engine_cases)) {
  test_that(paste("the engine matches fit_balanced() with", name), {
    model_spec <- engine_cases[[name]][[1]]
    learner <- engine_cases[[name]][[2]]
    data <- make_engine_data()
    risks <- predict(seeded(fit_balanced(y ~ ., data, learner)), data)
    for (levels in list(levels(data$y), rev(levels(data$y)))) {
      info <- paste("first level:", levels[[1]])
      releveled <- transform(data, y = factor(y, levels))
      fitted <- seeded(parsnip::fit(model_spec, y ~ ., releveled))
      actual <- predict(fitted, data, type = "prob")
      expect_named(actual, paste0(".pred_", levels), info = info)
      expect_equal(actual$.pred_positive, risks, info = info)
      classes <- predict(fitted, data)$.pred_class
      expect_identical(classes == "positive", risks > 0.5, info = info)
    }
  })
}

test_that("the engine passes on case weights and a sampler", {
  data <- make_engine_data()
  weights <- rep(1:4, 100)
  fitted <- parsnip::fit(
    set_rosebud_engine(parsnip::logistic_reg(), sampler = "none"),
    y ~ x1 * g,
    data,
    case_weights = parsnip::frequency_weights(weights)
  )
  reference <- glm(y ~ x1 * g, binomial, data, weights)
  expect_equal(coef(fitted$fit), coef(reference), tolerance = 1e-6)
})

test_that("the engine rejects unsupported and duplicate arguments", {
  data <- make_engine_data()
  expect_fit_error <- function(spec, pattern) {
    expect_input_error(parsnip::fit(spec, y ~ ., data), pattern)
  }
  expect_fit_error(
    set_rosebud_engine(parsnip::rand_forest(min_n = 5)),
    "no `min_n`"
  )
  expect_fit_error(
    set_rosebud_engine(parsnip::logistic_reg(penalty = 1, mixture = 1)),
    "`mixture`"
  )
  expect_fit_error(
    set_rosebud_engine(parsnip::logistic_reg(), depth = 1),
    "no `depth`"
  )
  expect_fit_error(
    set_rosebud_engine(parsnip::logistic_reg(), learner = "cart"),
    "no `learner`"
  )
  expect_fit_error(
    set_rosebud_engine(parsnip::boost_tree(tree_depth = 3), leaves = 4),
    "`tree_depth` and the engine's `leaves`"
  )
  expect_fit_error(
    set_rosebud_engine(parsnip::rand_forest(mtry = 1), columns = 1),
    "`mtry` and"
  )
})

test_that("the engine counts frequency weights but not importance weights", {
  data <- make_engine_data()
  counts <- rep(1:4, 100)
  fit_covariance <- function(weights) {
    spec <- set_rosebud_engine(parsnip::logistic_reg())
    vcov(parsnip::fit(spec, y ~ x1, data, case_weights = weights)$fit)
  }
  expanded <- vcov(glm(y ~ x1, binomial, data[rep(1:400, counts), ]))
  expect_equal(
    fit_covariance(parsnip::frequency_weights(counts)),
    expanded,
    tolerance = 1e-4
  )
  expect_gt(
    min(
      diag(fit_covariance(parsnip::importance_weights(counts))) / diag(expanded)
    ),
    2
  )
})

for (model in names(engine_models)) {
  for (arg in names(stats::na.omit(engine_models[[model]]$args))) {
    test_that(paste0(model, "() fits at both tuning limits of ", arg), {
      skip_if_not_installed("tune")
      data <- make_engine_data(150)
      build_model_spec <- function(value) {
        args <- rlang::set_names(list(value), arg)
        set_rosebud_engine(do.call(getExportedValue("parsnip", model), args))
      }
      parameter <- build_model_spec(parsnip::tune()) |>
        hardhat::extract_parameter_dials(arg) |>
        dials::finalize(data[-1])
      for (value in dials::value_seq(parameter, 2)) {
        fitted <- parsnip::fit(build_model_spec(value), y ~ ., data)
        expect_s3_class(fitted$fit, "rosebud_rule")
      }
    })
  }
}

tunable_specs <- list(
  parsnip::logistic_reg(penalty = parsnip::tune()),
  parsnip::decision_tree(tree_depth = parsnip::tune()),
  parsnip::rand_forest(trees = 20, mtry = parsnip::tune()),
  parsnip::boost_tree(trees = 20, learn_rate = parsnip::tune())
)
for (spec in tunable_specs) {
  test_that(paste("tune_grid() tunes the engine of", class(spec)[[1]]), {
    skip_if_not_installed("tune")
    folds <- seeded(rsample::vfold_cv(make_engine_data(), 2, strata = y))
    tuned <- suppressMessages(seeded(tune::tune_grid(
      set_rosebud_engine(spec),
      y ~ .,
      folds,
      grid = 3,
      metrics = yardstick::metric_set(yardstick::roc_auc)
    )))
    actual <- tune::collect_metrics(tuned)
    expect_setequal(actual$n, 2)
    expect_gt(nrow(actual), 1)
    expect_between(actual$mean, 0.6, 1)
  })
}

test_that("the engine predicts a response with three classes", {
  data <- iris[c(1:60, 101:150), ]
  fitted <- parsnip::fit(
    set_rosebud_engine(parsnip::decision_tree()),
    Species ~ .,
    data
  )
  expect_gt(mean(predict(fitted, data)$.pred_class == data$Species), 0.9)
})
