test_that("predict() converts `newdata` to the training units and time zone", {
  skip_if_not_installed("units")
  skip_if_not_installed("hms")
  data <- generate_univariate_data()
  expect_same_risks <- function(formula, training_values, newdata) {
    data$v <- training_values
    rule <- fit_balanced(formula, data, "logit", "none")
    expect_equal(
      predict(rule, list2DF(list(v = newdata))),
      predict(rule, data),
      info = paste(deparse1(formula), class(newdata)[[1]], format(newdata[1]))
    )
    rule
  }
  metres <- units::set_units(data$x, "m")
  rule <- expect_same_risks(y ~ v, metres, units::set_units(metres, "km"))
  hours <- list2DF(list(v = units::set_units(1, "h")))
  expect_input_error(predict(rule, hours), 'units of "v"')
  minutes <- as.difftime(data$x, units = "mins")
  expect_same_risks(y ~ v, minutes, hms::hms(minutes = data$x))
  expect_same_risks(y ~ as.numeric(v), hms::hms(minutes = data$x), minutes)
  expect_same_risks(y ~ v, minutes, format(hms::hms(minutes = data$x)))

  times <- as.POSIXct("2020-01-01", "Asia/Tokyo") + 60 * data$x
  for (newdata in list(
    .POSIXct(times, "UTC"),
    as.POSIXlt(times, "America/Lima"),
    format(times),
    format(times, "%Y-%m-%dT%H:%M"),
    format(times, "%Y-%m-%dT%H:%M:%SZ", tz = "UTC"),
    format(times, "%Y-%m-%d %H:%M:%S-05:00", tz = "America/Lima")
  )) {
    expect_same_risks(y ~ I(format(v, "%H") > "10"), times, newdata)
  }
})

test_that("predict() gives the same risks after a round trip through CSV", {
  data <- generate_univariate_data()
  data$day <- as.Date("2020-01-01") + seeded(sample(99, 400, TRUE))
  data$sex <- c("F", "M")
  data$zip <- rep(c("01234", "99999"), each = 200)
  data$kind <- c(NA, "a", "b", "a")
  data$flag <- seeded(runif(400) < 0.5)
  csv_lines <- capture.output(write.csv(data, row.names = FALSE, na = ""))
  for (formula in c(y ~ ., y ~ I(sex == "F") + substr(zip, 1, 2) + x)) {
    rule <- fit_balanced(formula, data, "logit", "rose")
    for (row_indices in list(1, 2, 1:400)) {
      newdata <- read.csv(text = csv_lines[c(1, row_indices + 1)])
      newdata$flag <- as.integer(newdata$flag)
      expect_identical(
        expect_silent(predict(rule, newdata)),
        predict(rule, data[row_indices, ]),
        info = describe_loop_case(formula, row_indices)
      )
    }
  }
  rule <- fit_balanced(y ~ ., data, "logit", "rose")
  expect_predict_error <- function(pattern, ...) {
    expect_input_error(predict(rule, transform(data, ...)), pattern)
  }
  expect_predict_error('"day".*"01/02/2020"', day = "01/02/2020")
  expect_predict_error('"day".*"2020-02-30"', day = "2020-02-30")
  expect_predict_error('"x".*"n/a"', x = c("1", "n/a"))
  expect_predict_error('"flag" was a logical', flag = 2)
  expect_predict_error('"sex" was a category', sex = 1)
})

test_that("predict() ignores case and spaces, and warns once about the rest", {
  data <- transform(
    generate_univariate_data(),
    g = c("red", "blue", "a", "A"),
    code = 1:2
  )
  rule <- fit_balanced(y ~ x + g + factor(code), data, "logit", "rose")
  newdata <- data.frame(x = 1, g = c("red", " RED", "Red\u00a0"), code = 1)
  expect_length(unique(expect_silent(predict(rule, newdata))), 1)

  newdata <- data.frame(x = c(1, NA, NA), g = c("a ", "red", "red"), code = 1:3)
  warnings <- capture_warnings(predict(rule, newdata))
  expect_length(warnings, 1)
  expect_match(warnings, "x: 2 of 3 rows missing")
  expect_match(
    warnings,
    'g: 1 of 3 rows in an unseen category ("a ")',
    fixed = TRUE
  )
  expect_match(warnings, "factor(code): 1 of 3", fixed = TRUE)

  data$x[1:40] <- NA
  rule <- fit_balanced(y ~ x, data, "logit", "rose")
  expect_silent(predict(rule, data))
  expect_silent(predict(rule, data[1, ]))
  expect_warning(predict(rule, data[1:9, ]), "9 of 9", class = "rosebud_unseen")
  data$g[[1]] <- "once"
  expect_no_warning(assess(y ~ g, data, "logit", "rose"))
})

test_that("predict() maps an unobserved ordered level to the nearest one", {
  grades <- ordered(letters[1:6])
  data <- generate_univariate_data()
  data$g <- grades[ifelse(data$x > 650, 5, 2)]
  for (learner in list("logit", "c45", new_glm_learner())) {
    scores <- fit_and_score(y ~ g, data, learner, data.frame(g = grades))
    expect_identical(
      scores,
      scores[c(2, 2, 2, 5, 5, 5)],
      info = describe_loop_case(learner)
    )
  }
})

test_that("predict() accepts reordered columns and rejects changed types", {
  data <- seeded(generate_mixed_data())
  rearranged <- rev(data[names(data) != "y"])
  rearranged$extra <- 1
  rearranged$text <- factor(rearranged$text, c("{c}", "z", "b", "a"))
  rearranged$group <- as.character(rearranged$group)
  rearranged$grade <- factor(rearranged$grade, c("high", "low"))
  rearranged$count <- as.double(rearranged$count)
  units(rearranged$wait) <- "mins"
  for (learner in c("logit", "cart", "c45")) {
    rule <- fit_balanced(y ~ . - id, data, learner, "rose")
    expect_equal(
      predict(rule, rearranged, "score"),
      predict(rule, data, "score"),
      tolerance = 0.02,
      info = learner
    )
    all_missing <- as.data.frame(
      lapply(data, function(column) NA),
      check.names = FALSE
    )
    expect_between(predict(rule, all_missing), 0, 1, learner)
  }
  expect_input_error(predict(rule, data[names(data) != "day"]), '"day"')
  expect_input_error(
    predict(rule, transform(data, count = factor(count))[-2]),
    '"dose'
  )
  for (name in c("count", "day", "flag")) {
    retyped <- replace(data, name, list("unknown"))
    expect_input_error(
      predict(rule, retyped),
      paste0('"', name, '" was a'),
      name
    )
  }
})

for (formula in c(y ~ x, y ~ log(x))) {
  test_that(paste("predict() reports missing rates for", deparse1(formula)), {
    data <- generate_univariate_data()
    data$x[1:8] <- NA
    rule <- fit_balanced(formula, data, "logit", "rose")
    expect_silent(predict(rule, data[1:2, ]))
    expect_warning(
      predict(rule, data[1:8, ]),
      "8 of 8 rows missing, against 2% in training"
    )
  })
}

test_that("conform_dataset()'s fast path agrees with convert_dataset()", {
  data <- seeded(data.frame(
    y = rbinom(300, 1, 0.3),
    real = rnorm(300),
    whole = sample(9, 300, TRUE),
    flag = c(TRUE, FALSE),
    text = c("a", "caf\u00e9", "NA"),
    kind = factor(
      sample(c("x", "y", "z"), 300, TRUE),
      c("z", "unused", "y", "x")
    ),
    rank = ordered(c("low", "high"), c("low", "high")),
    day = as.Date("2024-01-01") + 1:300
  ))
  schema <- fit_balanced(y ~ ., data, "logit")$blueprint$schema
  expect_named(schema, names(data)[-1])
  conversions <- list(
    identity,
    as.character,
    as.factor,
    function(x) factor(x, rev(unique(x))),
    function(x) if (is.numeric(x)) as.double(x) else toupper(x),
    function(x) if (is.character(x)) iconv(x, "UTF-8", "latin1") else I(x),
    function(x) replace(x, 2, NA),
    function(x) if (is.factor(x)) addNA(replace(x, 2, NA)) else x,
    function(x) if (is.character(x)) replace(x, 2, "new") else x,
    function(x) if (is.object(x)) x else cbind(x),
    function(x) if (is.object(x)) x else cbind(x, x)
  )
  capture_result <- function(code) {
    result <- tryCatch(code, rosebud_error = conditionMessage)
    if (is.list(result)) {
      result$columns <- lapply(result$columns, as.double)
    }
    result
  }
  for (convert in conversions) {
    for (name in names(schema)) {
      batch <- data[1:4, ]
      batch[[name]] <- convert(batch[[name]])
      expect_identical(
        capture_result(conform_dataset(batch, schema)),
        capture_result(convert_dataset(
          .subset(batch, names(schema)),
          schema,
          4L
        )),
        info = paste(name, deparse1(convert))
      )
    }
  }
})

test_that("warn_unseen() lists `max_count` notes and counts the rest", {
  expect_warning(
    warn_unseen(c("first", "second", "third"), "newdata", max_count = 1),
    "first.*And 2 more",
    class = "rosebud_unseen"
  )
})
