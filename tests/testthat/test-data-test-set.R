read_small_test_set <- function(newdata, weights = NULL, ...) {
  blueprint <- encode_training_data(y ~ x, make_small_data(), NULL)$blueprint
  blueprint <- update_blueprint(
    blueprint,
    schema = list(x = list(type = "number", missing = 0))
  )
  read_test_rows(blueprint, newdata, NULL, weights, ...)
}

test_that("read_test_rows() numbers the classes as in training", {
  newdata <- data.frame(
    x = 1:3,
    y = factor(c("yes", "no", " YES"), c("yes", " YES", "no"))
  )
  expect_identical(read_small_test_set(newdata)$labels, as.raw(c(1, 0, 1)))
})

test_that("read_test_rows() drops rows with zero weight or no response", {
  newdata <- cbind(make_small_data(), w = c(0, rep(1.5, 19)), id = 101:120)
  newdata$y[[2]] <- NA
  expect_message(
    test_set <- read_small_test_set(newdata, "w", also = "id"),
    "Left out 1 row"
  )
  expect_identical(test_set$source_rows, 3:20)
  expect_identical(test_set$data$x, newdata$x[3:20])
  expect_identical(test_set$others$id, 103:120)
  expect_identical(test_set$dataset$weights, rep(1.5, 18))
})

test_that("read_test_rows() needs the response only if `labelled`", {
  newdata <- make_small_data()["x"]
  expect_input_error(read_small_test_set(newdata), 'lacks the response, "y"')
  test_set <- read_small_test_set(newdata, labelled = FALSE)
  expect_null(test_set$labels)
  expect_equal(test_set$dataset$row_count, 20)
})

test_that("read_test_rows() rejects unknown labels, one class and no rows", {
  data <- make_small_data()
  expect_input_error(read_small_test_set(transform(data, y = "maybe")), "maybe")
  expect_input_error(read_small_test_set(data[1:16, ]), 'no row of "yes"')
  expect_input_error(
    read_small_test_set(cbind(data, w = 0), "w"),
    "positive weight"
  )
})
