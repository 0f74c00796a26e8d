rule <- fit_balanced(y ~ x + z, generate_risk_data(1000), "logit")
new_data <- generate_risk_data(600, seed = 2)
new_data$amount <- round(exp(3 + new_data$noise))
new_data$id <- seq_len(600)

test_that("shortlist() selects the top `n` by risk times `value` per group", {
  risks <- predict(rule, new_data)
  expect_identical(shortlist(rule, new_data, 5)$id, order(-risks)[1:5])
  result <- shortlist(rule, new_data, 4, "amount", "g")
  ranked <- new_data[order(new_data$g, -risks * new_data$amount), ]
  expected <- do.call(rbind, unname(lapply(split(ranked, ranked$g), head, 4)))
  expected$.risk <- risks[expected$id]
  expect_identical(tidy(result), as_tibble(expected))
  expect_identical(rownames(result), rownames(expected))

  sum_by_list <- function(x) as.vector(tapply(x, expected$g, sum))
  totals <- summary(result)
  expect_equal(totals$expected, sum_by_list(expected$.risk))
  expect_equal(
    totals$found_value,
    sum_by_list(expected$amount * (expected$y == "bad"))
  )
  found_text <- paste(
    "Found:",
    sum(expected$y == "bad"),
    "of",
    sum(new_data$y == "bad")
  )
  expect_output(
    print(result),
    paste0("Listed: 12 of 600.*Expected.*", found_text)
  )
  expect_identical(nrow(shortlist(rule, new_data, 1000, by = "g")), 600L)
  expect_output(print(shortlist(rule, new_data[0, ], 3)), "Listed: 0 of 0")
})

test_that("shortlist() ranks rows regardless of absent or missing outcomes", {
  result <- shortlist(rule, new_data, 5)
  unlabelled <- shortlist(rule, new_data[names(new_data) != "y"], 5)
  expect_identical(unlabelled$id, result$id)
  expect_named(summary(unlabelled), c("listed", "expected"))
  new_data$y[result$id[1:2]] <- c("open", NA)
  expect_output(print(shortlist(rule, new_data, 5)), "outcome of 2 on the list")
  expect_no_match(capture_output(print(result[1:2, ])), "Expected")
  expect_input_error(summary(result[1:2, ]), "subset, sorted or edited")
})

test_that("shortlist() breaks ties evenly, without using the RNG", {
  tied_data <- data.frame(x = 0, z = 0, id = 1:1000)
  state <- seeded(.Random.seed)
  selected_ids <- shortlist(rule, tied_data, 100)$id
  expect_identical(.Random.seed, state)
  expect_identical(seeded(shortlist(rule, tied_data, 100), 2)$id, selected_ids)
  expect_near(table(cut(selected_ids, 0:5 * 200)), 20, 2.5)
  expect_near(mean(selected_ids %% 2), 0.5, 0.06)
})

test_that("shortlist() counts each case of an aggregated row towards `n`", {
  count_data <- data.frame(x = 1:4, bad = c(2, 4, 8, 12), ok = c(40, 30, 12, 8))
  count_rule <- fit_balanced(cbind(bad, ok) ~ x, count_data, "logit")
  result <- shortlist(count_rule, count_data, 30)
  expect_identical(result$x, 4:3)
  expect_equal(summary(result)$found, 12 + 8 / 2)
  expect_equal(summary(result)$expected, sum(c(20, 10) * result$.risk))
})

test_that("shortlist() uses the groups of a tibble, and plots its totals", {
  skip_if_not_installed("dplyr")
  skip_if_not_installed("ggplot2")
  result <- shortlist(rule, dplyr::group_by(new_data, g), 2, "amount")
  expect_s3_class(result, "tbl_df")
  expect_identical(result$id, shortlist(rule, new_data, 2, "amount", "g")$id)
  expect_output(print(result), "A tibble.*Expected")
  layer <- ggplot2::layer_data(ggplot2::autoplot(result))
  totals <- colSums(summary(result)[c("expected_value", "found_value")])
  expect_equal(layer$y[layer$x == 6], unname(totals))
})

test_that("shortlist() names the invalid argument or column in its errors", {
  shortlist_with_amount <- function(amount) {
    new_data$amount[[7]] <- amount
    shortlist(rule, new_data, 5, "amount")
  }
  expect_input_error(
    shortlist_with_amount(-1),
    '"amount" is negative for 1 row'
  )
  expect_input_error(shortlist_with_amount(NA), '"amount" is missing')
  expect_input_error(shortlist_with_amount("ten"), "must be numbers")
  expect_input_error(shortlist(rule, new_data, 0), "`n`")
  expect_input_error(shortlist(rule, new_data), "`n`")
  expect_input_error(shortlist(rule, new_data, 5, by = "week"), "week")
  expect_input_error(shortlist(rule, new_data, 5, new_data$amount), "`value`")
  expect_input_error(shortlist(rule, new_data[-1], 5), '"x"')
  multiclass_rule <- fit_balanced(
    y ~ .,
    seeded(generate_three_classes(300)),
    "logit"
  )
  expect_input_error(shortlist(multiclass_rule, new_data, 5), "two classes")
})

test_engines(
  "shortlist() gives the same result for a lazy table and a data frame",
  engines = c("sqlite", "duckdb", "arrow", "postgres"),
  function(as_lazy, engine) {
    withr::local_options(rosebud.lazy_rows = 100)
    training_data <- transform(generate_risk_data(1000), x = round(x))
    glm_rule <- seeded(fit_balanced(y ~ x, training_data, new_glm_learner()))
    new_data$x <- round(new_data$x)
    actual <- shortlist(glm_rule, as_lazy(new_data), 20, by = "g")
    expected <- shortlist(glm_rule, new_data, 20, by = "g")
    expect_equal(actual$id, expected$id)
    expect_equal(
      attr(actual, "details")$totals,
      attr(expected, "details")$totals
    )
  }
)

test_engines(
  "shortlist() restores dates and times that are stored as numbers",
  engines = "sqlite",
  function(as_lazy, engine) {
    withr::local_options(rosebud.lazy_rows = 100)
    new_data$day <- .Date(18000 + round(100 * new_data$x))
    new_data$moment <- .POSIXct(1.6e9 + round(1e6 * new_data$z), "UTC")
    date_rule <- fit_balanced(y ~ day + moment, new_data, "logit")
    columns <- c("id", "day", "moment", ".risk")
    expect_equal(
      tidy(shortlist(date_rule, as_lazy(new_data), 5))[columns],
      tidy(shortlist(date_rule, new_data, 5))[columns]
    )
  }
)

test_engines(
  "shortlist() does not depend on the order of the batches",
  engines = "spark",
  function(as_lazy, engine) {
    withr::local_options(rosebud.lazy_rows = 300)
    actual <- shortlist(rule, as_lazy(new_data), 5, "amount", "g")
    expected <- shortlist(rule, new_data, 5, "amount", "g")
    expect_equal(actual$id, expected$id)
    expect_equal(
      attr(actual, "details")$totals,
      attr(expected, "details")$totals
    )
  }
)

test_that("shortlist() treats a missing event count as an unknown outcome", {
  batches <- data.frame(x = 1:6, size = 50, events = c(1, 2, 4, 5, 9, 12))
  rule <- fit_balanced(cbind(events, size - events) ~ x, batches, "logit")
  batches$events[[6]] <- NA
  result <- shortlist(rule, batches, 100)
  expect_identical(result$x, 6:5)
  expect_equal(summary(result)$found, 9)
  expect_output(print(result), "outcome of 50 on the list is not known")
  batches[c("events", "size")] <- NA
  expect_identical(shortlist(rule, batches, 3)$x, 6:4)
  batches$events <- -1
  batches$size <- 50
  expect_input_error(shortlist(rule, batches, 3), "negative")
})

test_that("summary() of a shortlist renames a `by` that duplicates a total", {
  new_data$listed <- new_data$g
  totals <- summary(shortlist(rule, new_data, 2, by = "listed"))
  expect_named(totals, c("listed_1", "listed", "expected", "found"))
  expect_equal(totals$listed, c(2, 2, 2))
})
