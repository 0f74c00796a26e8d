test_that("classed numbers are fitted by value, and balance() keeps classes", {
  for (package in c("bit64", "haven", "hms", "lubridate", "units")) {
    skip_if_not_installed(package)
  }
  data <- generate_univariate_data()
  converters <- list(
    integer64 = bit64::as.integer64,
    hms = function(x) hms::hms(seconds = x),
    units = function(x) units::set_units(x, "m"),
    period = lubridate::seconds_to_period,
    duration = lubridate::dseconds,
    interval = function(x) {
      lubridate::as.interval(x, as.POSIXct("2020-01-01", "UTC"))
    },
    labelled = function(x) haven::labelled(x, c(usual = 600)),
    as_is = I
  )
  expected <- fit_and_score(y ~ x, data, "logit")
  sampled <- seeded(balance(y ~ x, data))$x
  for (class_name in names(converters)) {
    convert <- converters[[class_name]]
    classed <- data
    classed$x <- convert(data$x)
    expect_equal(
      fit_and_score(y ~ x, classed, "logit"),
      expected,
      info = class_name
    )
    expect_equal(
      fit_and_score(y ~ x, classed, new_glm_learner()),
      expected,
      info = class_name
    )
    balanced <- seeded(balance(y ~ x, classed))$x
    expect_identical(class(balanced), class(classed$x), info = class_name)
    expect_equal(as.double(balanced), sampled, info = class_name)
  }
})

test_that("fit_balanced() reads declared missing codes as NA", {
  skip_if_not_installed("haven")
  skip_if_not_installed("bit64")
  data <- generate_univariate_data()
  data$x[1:40] <- NA
  data$y[41:50] <- NA
  coded <- data
  coded$x <- haven::labelled_spss(replace(data$x, 1:40, -9), na_values = -9)
  fit <- function(formula, data) {
    suppressMessages(fit_and_score(formula, data, "logit"))
  }
  labelled_response <- haven::labelled_spss(
    replace(data$y, 41:50, 9),
    na_range = c(8, 9)
  )
  responses <- list(
    labelled = labelled_response,
    integer64 = bit64::as.integer64(data$y)
  )
  for (response_type in names(responses)) {
    coded$y <- responses[[response_type]]
    expect_equal(fit(y ~ x, coded), fit(y ~ x, data), info = response_type)
    expect_equal(
      fit(y ~ sqrt(x), coded),
      fit(y ~ sqrt(x), data),
      info = response_type
    )
  }
  balanced <- suppressMessages(balance(y ~ x, coded))$x
  expect_identical(unique(as.vector(unclass(balanced))[is.na(balanced)]), -9)
})

test_that("fit_balanced() names a column of unsupported type in its error", {
  skip_if_not_installed("bit64")
  skip_if_not_installed("lubridate")
  data <- generate_univariate_data()
  data$huge <- bit64::as.integer64("9007199254740993") + seq_len(400)
  data$parts <- as.list(data$x)
  data$wave <- complex(real = data$x)
  for (name in c("huge", "parts", "wave")) {
    expect_input_error(
      fit_balanced(y ~ ., data[c("y", name)], "logit", "rose"),
      name,
      info = name
    )
  }
  data$period <- lubridate::seconds_to_period(data$x)
  expect_input_error(
    fit_balanced(y ~ I(period@minute), data, "logit", "rose"),
    "Period"
  )
})

test_that("fit_balanced() reports numeric text with non-numeric entries", {
  data <- generate_univariate_data()
  tens <- data$x %/% 10
  fit <- function(v) {
    fit_balanced(y ~ v, cbind(data, v = v), sampler = "none", learner = "logit")
  }
  expect_input_error(fit(replace(tens, 1:50, "?")), '"v" holds numbers.*"[?]"')
  expect_input_error(fit(paste0(tens, ",5")), "holds numbers")
  expect_input_error(fit(paste0(tens, "%")), "holds numbers")
  expect_message(fit(factor(replace(tens, 1, "?"))), 'numbers but for "[?]"')
  codes <- c("?", paste0(0, tens[-1]))
  expect_identical(fit(codes)$blueprint$schema$v$type, "category")
})
