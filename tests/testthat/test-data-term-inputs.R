test_that("prepare_terms() keeps a column's class if a term depends on it", {
  skip_if_not_installed("haven")
  data <- generate_term_data()
  data$v <- haven::labelled(data$code / 1e5, c(a = 1, b = 2, c = 3, d = 4))
  rule <- fit_balanced(y ~ haven::as_factor(v), data, "logit", "none")
  expect_identical(names(coef(rule))[[2]], "haven::as_factor(v)b")
  expect_identical(
    predict(rule, data.frame(v = data$code / 1e5)),
    predict(rule, data)
  )
})

test_that("a difftime term has the same units for one row as for all", {
  data <- generate_term_data()
  data$from <- as.POSIXct("2020-01-01", "UTC")
  data$to <- data$from + 1000 * data$x^3
  scores <- fit_and_score(y ~ I(to - from) * z, data, "logit")
  max_index <- which.max(data$x)
  single_row_scores <- fit_and_score(
    y ~ I(to - from) * z,
    data,
    "logit",
    data[max_index, ]
  )
  expect_equal(single_row_scores, scores[[max_index]])
})

test_that("prepare_terms() allows special syntax only for an R learner", {
  data <- generate_term_data()
  recorded_calls <- new.env()
  fit_balanced(
    y ~ smooth_of(x, k = 3) + (1 | g),
    data,
    new_spy_learner(recorded_calls)
  )
  expect_named(recorded_calls$train[[1]], c("x", "g", "y"))
  expect_s3_class(recorded_calls$train[[1]]$g, "factor")
  expect_input_error(
    fit_balanced(
      y ~ smooth_of(x - mean(x)),
      data,
      new_spy_learner(recorded_calls)
    ),
    "other rows"
  )
  expect_input_error(
    fit_balanced(y ~ smooth_of(x), data, "logit", "rose"),
    "smooth_of"
  )
})

test_that("prepare_training_data() marks inputs of non-smooth terms as codes", {
  get_code_columns <- function(formula) {
    needs <- list(any_builtin = TRUE, all_ensembles = FALSE)
    training <- prepare_training_data(
      formula,
      generate_term_data(),
      NULL,
      needs
    )
    names(training$blueprint$schema)[training$dataset$is_code]
  }
  expect_identical(
    get_code_columns(y ~ log(x + 1) * poly(z, 2) + toupper(g)),
    character()
  )
  expect_identical(
    get_code_columns(y ~ x + factor(code) + months(day)),
    c("code", "day")
  )
  expect_identical(get_code_columns(y ~ I(x * (z %% 7)) + log(code)), "z")
})

test_that("fit_balanced() keeps infinite terms and rejects all-missing ones", {
  data <- transform(generate_term_data(), x = replace(x, 1:3, 0))
  rule <- fit_balanced(y ~ log(x) * g, data, "logit", "none")
  expect_false(any(grepl("missing", names(coef(rule)))))
  expect_input_error(
    fit_balanced(y ~ scale(log(x)), data, "logit", "rose"),
    "missing in every row"
  )
})

test_that("a serialized rule holds no labels that its terms discard", {
  data <- generate_term_data()
  person_ids <- seeded(sample(30, 500, TRUE))
  text <- paste0(
    "PRI",
    "VATE",
    person_ids,
    "@",
    c("a", "b")[1 + person_ids %% 2]
  )
  formulas <- c(
    y ~ z + sub(".*@", "", mail),
    y ~ z + endsWith(as.character(mail), "a"),
    y ~ z + relevel(factor(sub(".*@", "", mail)), "b")
  )
  for (mail in list(text, factor(text))) {
    data$mail <- mail
    for (formula in formulas) {
      rule <- fit_balanced(formula, data, "logit", "rose")
      info <- paste(class(mail), deparse1(formula))
      matches <- grepRaw(paste0("PRI", "VATE"), serialize(rule, NULL))
      expect_identical(matches, integer(), info = info)
      single_row_scores <- vapply(
        1:6,
        function(row) predict(rule, data[row, ]),
        0
      )
      expect_equal(single_row_scores, predict(rule, data)[1:6], info = info)
    }
  }
})

test_that("predict() matches a term's labels without merging distinct ones", {
  data <- transform(generate_term_data(), g = c("red", "blue", "a", "A"))
  rule <- fit_balanced(y ~ I(g == "red") + I(g == "a"), data, "logit", "rose")
  risks <- predict(rule, data.frame(g = c("red", " RED", "A", "blue")))
  expect_identical(risks[c(2, 4)], risks[c(1, 3)])
})

test_that("predict() accepts numbers for text only if no term changes", {
  data <- transform(
    generate_term_data(),
    price = c("1.50", "2.25", "10.00", "3.75")
  )
  numbers <- transform(data, price = as.double(price))
  rule <- fit_balanced(y ~ z + as.numeric(price), data, "logit", "rose")
  expect_identical(predict(rule, numbers), predict(rule, data))
  rule <- fit_balanced(y ~ z + endsWith(price, "0"), data, "logit", "rose")
  expect_input_error(predict(rule, numbers), '"price".*text')
})
