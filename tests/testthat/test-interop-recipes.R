bake_training_data <- function(recipe) {
  recipes::bake(recipes::prep(recipe), NULL)
}

test_that("step_balance() with a seed gives one sample under any RNGkind()", {
  skip_if_not_installed("recipes")
  recipe <- step_balance(
    recipes::recipe(y ~ ., seeded(generate_four_classes())),
    y
  )
  expected <- bake_training_data(recipe)
  expect_near(table(expected$y), 87.5, 0.6)
  expect_identical(
    with_seed(1, bake_training_data(recipe), kind = "L'Ecuyer-CMRG"),
    expected
  )
})

test_that("update() replaces the sampler and share of step_balance()", {
  skip_if_not_installed("recipes")
  recipe <- step_balance(recipes::recipe(y ~ ., make_small_data()), y)
  recipe$steps[[1]] <- update(recipe$steps[[1]], sampler = "under")
  expect_identical(tidy(recipe, 1)$sampler, "under")
  expect_identical(nrow(bake_training_data(recipe)), 8L)
  chain <- sampler_chain("none", "over")
  recipe$steps[[1]] <- update(recipe$steps[[1]], sampler = chain, share = 0.75)
  expect_identical(nrow(bake_training_data(recipe)), 64L)
  expect_identical(generics::tunable(recipe$steps[[1]])$name, "share")
})

test_that("step_balance() draws parent rows in proportion to case weights", {
  skip_if_not_installed("recipes")
  data <- seeded(generate_gaussians(1000, 0.2))
  data$w <- hardhat::importance_weights(ifelse(data$x1 > 0, 9, 1))
  actual <- bake_training_data(step_balance(
    recipes::recipe(y ~ ., data),
    y,
    "rose"
  ))
  expect_near(mean(actual$x1[actual$y == "negative"] > 0), 0.9, 0.06)
  expect_identical(actual$w, hardhat::importance_weights(rep(1, 1000)))
})

test_that("step_balance() keeps sparse columns sparse, or rejects them", {
  skip_if_not_installed("recipes", "1.2.0")
  skip_if_not_installed("sparsevctrs")
  data <- seeded(generate_four_classes())
  data$b <- sparsevctrs::as_sparse_double(pmax(data$b - 1, 0))
  recipe <- recipes::recipe(y ~ ., data)
  for (kind in c("over", "tomek")) {
    actual <- bake_training_data(step_balance(recipe, y, kind))
    expect_true(sparsevctrs::is_sparse_vector(actual$b), info = kind)
  }
  expect_error(bake_training_data(step_balance(recipe, y)), "sparse")
})

make_id_data <- function() {
  data <- seeded(transform(generate_gaussians(200, 0.1), id = 1:200))
  data$weight <- recipes::importance_weights(data$id / 10)
  data
}

make_id_recipe <- function(data = make_id_data()) {
  recipes::update_role(recipes::recipe(y ~ ., data), "id", new_role = "id")
}

for (index in seq_along(list_all_samplers())) {
  case <- describe_sampler_case(index)
  test_that(paste("step_balance() balances only training rows:", case), {
    skip_if_not_installed("recipes")
    sampler <- list_all_samplers()[[index]]
    data <- make_id_data()
    base_recipe <- make_id_recipe(data)
    prepared <- recipes::prep(step_balance(base_recipe, y, sampler, seed = 5))
    actual <- recipes::bake(prepared, NULL)
    expected <- seeded(balance(y ~ x1 + x2, data, sampler), 5)
    expect_identical(c(actual[names(data)]), c(expected))
    expect_identical(recipes::bake(prepared, data)$x1, data$x1)
  })
}

test_that("step_balance() supports tidy(), required_pkgs() and print()", {
  skip_if_not_installed("recipes")
  chain <- sampler_chain("none", "over")
  prepared <- recipes::prep(step_balance(make_id_recipe(), y, chain))
  expect_identical(tidy(prepared, 1)$terms, "y")
  expect_true("rosebud" %in% generics::required_pkgs(prepared))
  printed <- c(
    capture.output(messages <- capture_messages(print(prepared))),
    messages
  )
  expect_match(printed, "Balancing by chain", all = FALSE)
})

test_that("step_balance() applies `share`, and rejects invalid arguments", {
  skip_if_not_installed("recipes")
  base_recipe <- make_id_recipe()
  quarter_positive <- recipes::bake(
    recipes::prep(step_balance(base_recipe, y, share = 0.25)),
    NULL
  )
  expect_equal(mean(quarter_positive$y == "positive"), 0.25)
  expect_error(
    recipes::prep(step_balance(base_recipe, y, share = 2)),
    "`share`"
  )
  expect_error(
    recipes::prep(step_balance(base_recipe, y, "over", smoothing = 2)),
    "`smoothing`"
  )
  expect_error(recipes::prep(step_balance(base_recipe, c(y, x1))), "one column")
})

test_that("tune_grid() tunes the share and smoothing of step_balance()", {
  for (package in c("tune", "workflows", "parsnip", "rpart")) {
    skip_if_not_installed(package)
  }
  data <- seeded(generate_gaussians(600, 0.05))
  recipe <- step_balance(
    recipes::recipe(y ~ ., data),
    y,
    share = tune::tune(),
    smoothing = tune::tune()
  )
  workflow <- workflows::workflow(
    recipe,
    parsnip::decision_tree("classification")
  )
  folds <- rsample::vfold_cv(data, 3)
  recall <- yardstick::metric_set(yardstick::spec)

  default_grid_metrics <- tune::collect_metrics(tune::tune_grid(
    workflow,
    folds,
    grid = 3,
    metrics = recall
  ))
  expect_between(default_grid_metrics$share, 0.2, 0.6)
  expect_length(unique(default_grid_metrics$smoothing), 3)

  grid <- data.frame(share = c(0.05, 0.6), smoothing = 1)
  tuned <- tune::collect_metrics(tune::tune_grid(
    workflow,
    folds,
    grid = grid,
    metrics = recall
  ))
  expect_gt(tuned$mean[[2]], tuned$mean[[1]] + 0.3)
  fitted <- parsnip::fit(tune::finalize_workflow(workflow, grid[2, ]), data)
  expect_equal(nrow(predict(fitted, data[1:7, 1:2])), 7)
})
