training_data <- generate_risk_data(1500)
rule <- fit_balanced(y ~ x + z, training_data, "logit")
test_data <- generate_risk_data(3000, seed = 2)

test_that("assess_rule(by) equals assess_rule() of each segment", {
  test_data$w <- seeded(runif(3000, 0.5, 2))
  test_data$id <- rep(1:1000, 3)
  run_assess_rule <- function(data, ...) {
    assess_rule(rule, data, ..., weights = "w", group = "id")
  }
  result <- run_assess_rule(test_data, by = "g")
  expect_named(
    result,
    c("g", "n", "rate", "flagged", names(run_assess_rule(test_data)))
  )
  expect_identical(unique(result$g), c("a", "b", "c", "(all)"))
  for (g in unique(result$g)) {
    data <- test_data[test_data$g == g | g == "(all)", ]
    segment_result <- result[result$g == g, ]
    expect_equal(
      tidy(segment_result)[5:8],
      tidy(run_assess_rule(data)),
      info = g
    )
    expect_equal(segment_result$n[[1]], nrow(data), info = g)
    expect_equal(
      segment_result$rate[[1]],
      weighted.mean(data$y == "bad", data$w),
      info = g
    )
    flagged <- predict(rule, data, "class") == "bad"
    expect_equal(
      segment_result$flagged[[1]],
      weighted.mean(flagged, data$w),
      info = g
    )
  }
  expect_output(print(result), "rate flagged.*counting groups")
})

test_that("assess_rule(by) applies one capacity across all segments", {
  test_data$side <- test_data$x > 0
  result <- assess_rule(rule, test_data, "recall", capacity = 0.1, by = "side")
  is_flagged <- rank(-predict(rule, test_data)) <= 300
  expect_equal(
    result$flagged,
    c(as.vector(tapply(is_flagged, test_data$side, mean)), 0.1)
  )
  expect_equal(
    sum(confusion(result)[["TRUE"]][, "bad"]),
    sum(is_flagged[test_data$side])
  )
})

test_that("assess_rule(by) keeps single-class and missing segments", {
  test_data$g[which(test_data$y == "ok")[1:40]] <- "no_events"
  test_data$g[2001:2200] <- NA
  metrics <- c("auc", "specificity", "oe_ratio")
  result <- assess_rule(rule, test_data, metrics, by = "g")
  expect_identical(unique(result$g)[4:6], c("no_events", "(missing)", "(all)"))
  no_events <- result[result$g == "no_events", ]
  expect_equal(no_events$estimate[-2], c(NA, 0))
  specificity_test <- prop.test(
    40 * no_events$estimate[[2]],
    40,
    correct = FALSE
  )
  expect_equal(
    c(no_events$lower[[2]], no_events$upper[[2]]),
    c(specificity_test$conf.int)
  )
  expect_gt(no_events$upper[[3]], 0.5)
  expect_output(print(result), "auc is NA where only one class")
  expect_message(curve <- curve_roc(result), "no_events.*left out")
  expect_identical(unique(curve$g), setdiff(result$g, "no_events"))
})

test_that("assess_rule(by) bins a time column, and detects a lower AUC", {
  add_dates <- function(data) {
    cbind(data, day = as.Date("2024-01-01") + seq_len(nrow(data)) %/% 10)
  }
  time_rule <- fit_balanced(
    y ~ x + z,
    add_dates(training_data),
    "logit",
    time = "day"
  )
  test_data$x[2001:3000] <- rev(test_data$x[2001:3000])
  result <- assess_rule(time_rule, add_dates(test_data), "auc", by = "day")
  expect_match(result$day[[1]], "^2024-01-01 to 2024-02-")
  expect_near(result$n[1:6], 500, 11)
  expect_lt(max(result$upper[5:6]), min(result$estimate[1:4]))
})

learners <- list(logit = "logit", cart = "cart", glm = new_glm_learner())
for (name in names(learners)) {
  test_that(paste("assess(by) leaves the overall estimates unchanged:", name), {
    training_data$id <- rep(1:500, 3)
    run_assess <- function(...) {
      seeded(assess(
        y ~ x + g,
        training_data,
        learners[[name]],
        estimator = estimator_cv(5, 2),
        metric = c("auc", "recall"),
        group = "id",
        ...
      ))
    }
    result <- run_assess(by = "g")
    overall <- run_assess()
    expect_equal(
      tidy(result[result$g == "(all)", ])[names(overall)],
      tidy(overall)
    )
    expect_equal(result$n[c(1, 3, 5)], as.vector(table(training_data$g)))
    # The overall's recall is the segments', weighted by their events.
    recalls <- result[result$metric == "recall", ]
    events <- recalls$n * recalls$rate
    expect_equal(
      weighted.mean(recalls$estimate[1:3], events[1:3]),
      recalls$estimate[[4]]
    )
  })
}

test_that("assess(by) returns NA for a period without test rows", {
  training_data$year <- rep(2001:2006, each = 250)
  result <- assess(y ~ x, training_data, "logit", time = "year", by = "year")
  expect_identical(result$year, c(as.character(2001:2006), "(all)"))
  expect_equal(result$n[c(1, 6)], c(0, 250))
  expect_identical(is.na(result$estimate), result$n == 0)
})

test_that("`by` supports multiclass and count responses", {
  data <- seeded(transform(generate_three_classes(900), half = a > b))
  multiclass_rule <- drop_row_sketch(fit_balanced(y ~ a + b, data, "logit"))
  result <- assess_rule(multiclass_rule, data, c("auc", "recall"), by = "half")
  expected <- assess_rule(
    multiclass_rule,
    data[data$half, ],
    c("auc", "recall")
  )
  expect_equal(
    tidy(result[result$half == "TRUE", ])[names(expected)],
    tidy(expected)
  )
  holdout_result <- assess(
    y ~ a + b,
    data,
    "logit",
    NULL,
    "holdout",
    by = "half"
  )
  expect_identical(nrow(holdout_result), 12L)

  count_data <- data.frame(x = 1:6, s = c("u", "v"), bad = 1:6 * 3, ok = 60)
  count_rule <- fit_balanced(cbind(bad, ok) ~ x, count_data, "logit")
  result <- assess_rule(count_rule, count_data, "auc", by = "s")
  expect_equal(result$n, c(207, 216, 423))
  result <- assess(cbind(bad, ok) ~ x, count_data, "logit", by = "s")
  expect_equal(result$rate, c(27 / 207, 36 / 216, 63 / 423))
})

test_that("an invalid `by` is an error, and an unused grouping warns", {
  expect_input_error(assess_rule(rule, test_data, by = "absent"), "absent")
  expect_input_error(assess_rule(rule, test_data, by = 2), "`by`")
  expect_input_error(
    assess_rule(rule, test_data, by = "noise"),
    "3,000 different"
  )
  expect_input_error(
    assess_rule(rule, cbind(test_data, n = 1), by = "n"),
    "Rename"
  )
  expect_input_error(
    assess(y ~ x, training_data, "logit", NULL, "boot", by = "g"),
    "boot"
  )
  by_class_result <- assess_rule(
    rule,
    cbind(test_data, class = 1:2),
    "auc",
    by = "class"
  )
  expect_identical(by_class_result$class, c("1", "2", "(all)"))

  skip_if_not_installed("dplyr")
  grouped <- dplyr::group_by(test_data, g)
  expect_warning(assess_rule(rule, grouped), class = "rosebud_grouped")
  expect_warning(assess(y ~ x, grouped, "logit"), class = "rosebud_grouped")
  expect_silent(assess_rule(rule, grouped, by = "g"))
})

test_engines(
  "assess() and assess_rule() read `by` from a lazy table",
  engines = c("sqlite", "arrow"),
  function(create_lazy_table, engine) {
    lazy_table <- create_lazy_table(test_data)
    rules <- list(
      xz = rule,
      other = fit_balanced(y ~ noise, training_data, "logit")
    )
    expect_equal(
      tidy(suppressMessages(assess_rule(rules, lazy_table, by = "g"))),
      tidy(assess_rule(rules, test_data, by = "g"))
    )
    formulas <- list(x = y ~ x, z = y ~ z)
    result <- suppressMessages(assess(formulas, lazy_table, "logit", by = "g"))
    expect_equal(
      result$n,
      rep(c(table(test_data$g), 3000), 2),
      ignore_attr = TRUE
    )
  }
)
