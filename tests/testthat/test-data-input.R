make_role_data <- function() {
  cbind(make_small_data(), id = rep(1:10, 2), w = 2)
}

test_that("read_input() separates the role columns from the data", {
  data <- make_role_data()
  input <- read_input(y ~ ., data, NULL, group = "id", weights = "w")
  expect_identical(input$roles, c(group = "id", weights = "w"))
  expect_identical(input$role_columns, list(group = data$id, weights = data$w))
  expect_named(input$data, c("x", "y"))
})

test_that("read_input() rejects an unquoted, numeric or unknown column name", {
  data <- make_role_data()
  expect_input_error(
    read_input(y ~ x, data, NULL, time = no_such_object),
    "`time`.*in quotes"
  )
  expect_input_error(read_input(y ~ x, data, NULL, group = 3), "`group`")
  expect_input_error(read_input(y ~ x, data, NULL, weights = "typo"), "typo")
})

test_that("hide_from_dot() keeps a column only for explicit terms", {
  input <- exclude_from_dot(y ~ . + log(w), make_role_data(), c("id", "w"))
  expect_named(input$data, c("x", "y", "w"))
  expect_identical(
    labels(terms(input$formula, data = input$data)),
    c("x", "log(w)")
  )
})

test_that("own_weights() allows at most one column", {
  data <- make_role_data()
  expect_null(find_case_weights_column(data))
  class(data$w) <- "hardhat_case_weights"
  expect_identical(find_case_weights_column(data), "w")
  data$v <- data$w
  expect_input_error(find_case_weights_column(data), 'at most one.*"w" and "v"')
})
