# For each type, a value that has it and one that does not.
type_cases <- list(
  flag = list(TRUE, NA),
  number = list(1L, c(1, 2)),
  string = list("a", character()),
  numeric = list(1:2, "1"),
  double = list(1, 1L),
  data.frame = list(data.frame(), list()),
  list = list(list(), NULL),
  `integer?` = list(NULL, 1)
)

for (type in names(type_cases)) {
  test_that(paste("new_object() validates a field of the type", type), {
    create_object <- function(value) {
      new_object(list(value = value), "example", c(value = type))
    }
    expect_s3_class(create_object(type_cases[[type]][[1]]), "example")
    expect_wrong_type(create_object(type_cases[[type]][[2]]), "value")
  })
}

test_that("new_object() rejects an unknown field and a missing one", {
  types <- c(size = "number")
  expect_unknown_field(new_object(list(size = 1, unknown = 1), "a", types))
  expect_wrong_type(new_object(list(), "a", types), "size")
})

test_that("update_object() validates changes, and keeps a NULL field", {
  types <- c(size = "number", label = "string?")
  object <- new_object(list(size = 1, label = "a"), "example", types)
  expect_identical(
    update_object(object, list(label = NULL), types),
    structure(list(size = 1, label = NULL), class = "example")
  )
  expect_unknown_field(update_object(object, list(unknown = 1), types))
  expect_wrong_type(update_object(object, list(size = NULL), types), "size")
})

test_that("a dataset rejects an unknown field and a wrong type", {
  expect_unknown_field(new_dataset(list(), 2, unknown = 1))
  expect_wrong_type(new_dataset(list(), 2, labels = 0:1), "labels")
  dataset <- new_dataset(list(), 2)
  expect_unknown_field(update_dataset(dataset, unknown = 1))
  expect_wrong_type(update_dataset(dataset, weights = 1:2), "weights")
})

test_that("a blueprint rejects an unknown field and a wrong type", {
  expect_unknown_field(new_blueprint(unknown = 1))
  expect_wrong_type(new_blueprint(formula = "y ~ x"), "formula")
  blueprint <- new_blueprint(formula = y ~ x, schema = list(), classes = list())
  expect_unknown_field(update_blueprint(blueprint, unknown = 1))
  expect_wrong_type(update_blueprint(blueprint, roles = 1), "roles")
})

test_that("a rule rejects an unknown field and a wrong type", {
  rule <- fit_balanced(y ~ x, seeded(generate_logistic_data(300)), "logit")
  expect_unknown_field(new_rule(unknown = 1))
  fields <- unclass(rule)[names(rule) != "format_version"]
  fields$learner <- "logit"
  expect_wrong_type(do.call(new_rule, fields), "learner")
  expect_unknown_field(update_rule(rule, unknown = 1))
  expect_wrong_type(update_rule(rule, learner = "logit"), "learner")
})

test_that("an evaluation rejects an unknown field and a wrong type", {
  data <- seeded(generate_logistic_data(300))
  result <- assess(y ~ x, data, "logit", estimator = "holdout")
  evaluation <- get_evaluations(result)[[1]]
  fields <- unclass(evaluation)
  expect_unknown_field(do.call(new_evaluation, c(fields, unknown = 1)))
  fields$skipped_count <- "1"
  expect_wrong_type(do.call(new_evaluation, fields), "skipped_count")
  expect_unknown_field(update_evaluation(evaluation, unknown = 1))
  expect_wrong_type(update_evaluation(evaluation, truth = list()), "truth")
})
