simulate_inference_data <- function(row_count = 300) {
  withr::local_seed(1)
  x <- rnorm(row_count)
  data.frame(x, y = rbinom(row_count, 1, plogis(x - 1.5)))
}

fit_logit_quietly <- function(data, formula = y ~ ., ...) {
  suppressMessages(fit_balanced(formula, data, "logit", ...))
}

test_that("`.` excludes identifiers and empty columns, and keeps amounts", {
  data <- simulate_inference_data()
  data$id <- rev(seq_len(300)) * 3
  data$customer <- paste0("C", seq_len(300))
  data$empty <- NA
  data$amount <- seq_len(300)^2
  expect_message(rule <- fit_balanced(y ~ ., data, "logit"), "customer")
  expect_named(rule$blueprint$schema, c("x", "amount"))
  expect_length(describe_input_decisions(rule$blueprint), 3)
  expect_length(predict(rule, data[c("x", "amount")]), 300)
  rule <- fit_logit_quietly(data, y ~ . + id)
  expect_named(rule$blueprint$schema, c("x", "id", "amount"))
})

test_that("decimal and ISO 8601 text is parsed, but not codes or term inputs", {
  data <- simulate_inference_data()
  data$x <- round(data$x, 2)
  data$day <- as.Date("2024-01-01") + seq_len(300) %% 40
  data$code <- c("1", "2", "3")
  text <- transform(data, x = as.character(x), day = format(day))
  rule <- fit_logit_quietly(text)
  expect_equal(predict(rule, text), predict(fit_logit_quietly(data), data))
  expect_equal(rule$blueprint$schema$code$type, "category")
  expect_length(coef(fit_logit_quietly(text, y ~ substr(day, 6, 7))), 2)
})

test_that("label variants are merged, unless they are codes or a factor", {
  data <- simulate_inference_data()
  data$smoker <- c("yes", "yes", "Yes\u00a0", "no")
  data$code <- c("aB", "Ab", "AB")
  data$declared <- factor(rep(c("yes", "Yes"), each = 150))
  schema <- fit_logit_quietly(data)$blueprint$schema
  expect_equal(schema$smoker$levels, c("no", "yes"))
  expect_length(schema$code$levels, 3)
  expect_length(schema$declared$levels, 2)
})

test_that("text with no unique reading is named", {
  data <- simulate_inference_data()
  needs <- get_data_needs(list(learner_logit()))
  cases <- list(
    "Formatted numbers" = paste(1:20, "kg"),
    "Dates not all" = paste0("6/", 1:20, "/2014"),
    "Free text" = paste("called about invoice", 1:100)
  )
  for (expected in names(cases)) {
    data$text <- cases[[expected]]
    expect_match(
      infer_predictors(read_input(y ~ ., data, NULL), needs)$decisions,
      expected
    )
  }
})

test_that("blank rows are dropped", {
  data <- transform(simulate_inference_data(), y = c("no", "yes")[y + 1])
  padded <- rbind(data, data.frame(x = NA, y = c("", " ")))
  expect_equal(coef(fit_logit_quietly(padded)), coef(fit_logit_quietly(data)))
})

test_that("value labels define categories, and match in new rows", {
  skip_if_not_installed("haven")
  data <- simulate_inference_data()
  data$region <- haven::labelled(rep(1:3, 100), c(n = 1L, s = 2L, e = 3L))
  data$y <- haven::labelled(data$y, c(No = 0L, Yes = 1L))
  rule <- fit_logit_quietly(data, positive = "Yes")
  expect_length(coef(rule), 4)
  expect_equal(predict(rule, haven::as_factor(data)), predict(rule, data))
})

test_that("the error for a missing column lists the columns", {
  expect_error(fit_balanced(y ~ ., data.frame(x.y = 1:3)), 'It has "x.y"')
})
