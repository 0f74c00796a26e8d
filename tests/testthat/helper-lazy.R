# Fixtures that the tests of lazy tables share.

# Has a predictor of each type that SQL can convert.
generate_people <- function() {
  seeded({
    data <- data.frame(
      id = 1:1500,
      age = round(rnorm(1500, 50, 10), 1),
      zip = sample(c("00123", "2", "30"), 1500, TRUE),
      member = runif(1500) < 0.5,
      day = as.Date("2024-01-01") + sample(400, 1500, TRUE),
      moment = as.POSIXct("2024-01-01 00:30", "UTC") +
        86400 * sample(400, 1500, TRUE) +
        43200.25
    )
    link <- 2 -
      data$age / 10 +
      2 * (data$zip == "00123") +
      data$member +
      (rank(data$day) - rank(data$moment)) / 1000
    data$y <- runif(1500) < plogis(link)
    data$age[1400:1450] <- NA
    data
  })
}

# This label, and the second column name of generate_events(), would break a
# query if they were not quoted.
quoted_event_label <- "fraud'; DROP TABLE x; -- \"\u00e9\\"

generate_events <- function() {
  seeded({
    x <- rnorm(6000)
    data.frame(
      id = 1:6000,
      `a "b"; c` = x,
      team = sample(300, 6000, TRUE),
      w = ifelse(x > 0, 3, 1),
      y = ifelse(runif(6000) < plogis(x - 3.5), quoted_event_label, "ok"),
      check.names = FALSE
    )
  })
}

# Has names and labels that need quoting, and missing values.
generate_quoting_data <- function() {
  seeded({
    data <- data.frame(
      `a "b"; %s` = rnorm(900),
      colour = sample(
        c("red", "b'e\"; --", "\u00c9t\u00e9", "back\\"),
        900,
        TRUE
      ),
      count = rpois(900, 1) - 1L,
      check.names = FALSE
    )
    link <- data[[1]] + (data$colour == "red") + (data$count > 0)
    data$y <- ifelse(runif(900) < plogis(link - 3), "it's", "not")
    data[[1]][1:40] <- data$colour[30:70] <- NA
    data
  })
}

# Expects augment() to give the same result for `table` as for its `data`.
expect_scored <- function(rule, table, data, threshold = NULL, ...) {
  scored <- augment_in_engine(rule, table, threshold, ...)
  testthat::expect_named(scored, names(augment(rule, data)))
  testthat::expect_equal(scored$id, data$id)
  expect_same_results(scored, rule, data, threshold)
}
