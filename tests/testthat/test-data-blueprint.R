encode_small_data <- function(formula = y ~ x) {
  encode_training_data(formula, make_small_data(), NULL)
}

test_that("new_blueprint() rejects a missing required field", {
  expect_error(
    new_blueprint(formula = y ~ x, classes = list()),
    "schema",
    class = "rosebud_fault"
  )
})

test_that("update_blueprint() sets only declared fields of the right type", {
  blueprint <- encode_small_data()$blueprint
  expect_true(update_blueprint(blueprint, has_counts = TRUE)$has_counts)
  expect_error(
    update_blueprint(blueprint, typo = 1),
    "typo",
    class = "rosebud_fault"
  )
  expect_error(
    update_blueprint(blueprint, roles = 1),
    "roles",
    class = "rosebud_fault"
  )
})

test_that("has_terms() is TRUE only for a formula with transformations", {
  expect_false(has_terms(encode_small_data()$blueprint))
  expect_true(has_terms(encode_small_data(y ~ log(x))$blueprint))
})

test_that("recount_classes() applies weights to priors but not to counts", {
  training <- encode_small_data()
  dataset <- update_dataset(training$dataset, weights = rep(c(1, 6), c(16, 4)))
  classes <- recount_classes(training$blueprint, dataset)$classes
  expect_equal(classes$counts, c(16, 4))
  expect_equal(classes$priors, c(0.4, 0.6))
})

test_that("recount_classes() rejects a class whose counts are all 0", {
  training <- encode_small_data()
  dataset <- update_dataset(training$dataset, counts = rep(c(1, 0), c(16, 4)))
  expect_input_error(
    recount_classes(training$blueprint, dataset, "The counts are"),
    "The counts are 0 in every row"
  )
})
