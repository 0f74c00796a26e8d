generate_cohort <- function(n = 3000) {
  cases <- data.frame(
    age = sample(5, n, TRUE),
    sex = sample(c("f", "m"), n, TRUE)
  )
  cases$y <- draw_binary_outcome(0.5 * cases$age + (cases$sex == "m") - 5)
  cases
}

tabulate_cases <- function(cases) {
  aggregate(list(n = rep(1, nrow(cases))), cases, sum)
}

for (learner in c("logit", "cart", "boost")) {
  test_that(paste("counts give the results of repeated rows:", learner), {
    skip_if_not_installed("hardhat")
    count_table <- tabulate_cases(seeded(generate_cohort()))
    cases <- count_table[rep(seq_len(nrow(count_table)), count_table$n), 1:3]
    weighted_table <- transform(count_table, n = hardhat::frequency_weights(n))
    metrics <- c("auc", "brier", "recall")
    compute_results <- function(data, ...) {
      rule <- seeded(fit_balanced(y ~ ., data, learner, ...))
      folds <- estimator_cv(3, 1)
      list(
        predict(rule, count_table),
        summary(rule)$cuts,
        tidy(assess_rule(rule, data, metrics)),
        tidy(seeded(assess(y ~ ., data, learner, NULL, folds, metrics, ...)))
      )
    }
    expected <- suppressMessages(compute_results(cases))
    expect_equal(compute_results(weighted_table), expected)
    expect_equal(
      suppressMessages(compute_results(count_table, weights = "n")),
      expected
    )
  })
}

test_that("fit_balanced() reports the cases in a contingency table", {
  count_table <- tabulate_cases(seeded(generate_cohort()))
  expect_message(
    fit_balanced(y ~ age, count_table, "logit", weights = "n"),
    "count 3,000 cases"
  )
})

test_that("fit_balanced() matches glm() for cbind() counts of any total", {
  count_table <- tabulate_cases(seeded(generate_cohort()))
  event_table <- aggregate(
    cbind(ill = n * y, well = n * !y) ~ age + sex,
    count_table,
    sum
  )
  for (multiplier in c(1, 1e7)) {
    scaled <- transform(
      event_table,
      ill = multiplier * ill,
      well = multiplier * well
    )
    rule <- fit_balanced(cbind(ill, well) ~ ., scaled, "logit")
    fit <- glm(cbind(ill, well) ~ ., binomial, scaled)
    info <- describe_loop_case(multiplier)
    expect_equal(coef(rule), coef(fit), tolerance = 1e-6, info = info)
    expect_near(vcov(rule) / vcov(fit), 1, 1e-3, info)
    expect_equal(
      sum(rule$blueprint$classes$counts),
      3000 * multiplier,
      info = info
    )
  }
  widths <- sapply(c(1, 1e4), function(multiplier) {
    scaled <- transform(
      event_table,
      ill = multiplier * ill,
      well = multiplier * well
    )
    result <- assess_rule(rule, scaled, c("auc", "brier", "precision"))
    result$upper - result$lower
  })
  expect_near(widths[, 1] / widths[, 2] / 100, 1, 0.1)
  expect_input_error(
    assess_rule(rule, event_table[-3]),
    'lacks the response, "ill"'
  )
})

test_that("expand_counts() caps the row count and preserves each total", {
  counts <- c(3, 0, 1e9, 40, 7e5)
  expanded <- expand_counts(counts)
  expect_lte(length(expanded$row_indices), limits$expanded)
  expect_equal(c(rowsum(expanded$counts, expanded$row_indices)), counts[-2])
  expect_equal(tabulate(expanded$row_indices)[c(1, 4)], c(3, 40))
})

test_that("fit_balanced() rejects fractional, negative or missing counts", {
  count_table <- tabulate_cases(seeded(generate_cohort()))
  expect_input_error(
    fit_balanced(y ~ ., transform(count_table, n = n / sum(n)), weights = "n"),
    "must be whole numbers.*number of cases unknown"
  )
  for (ill in c(-1, 0.5, NA)) {
    invalid_data <- cbind(count_table, ill)
    expect_input_error(
      fit_balanced(cbind(ill, n) ~ age, invalid_data),
      "whole",
      describe_loop_case(ill)
    )
  }
  expect_input_error(
    fit_balanced(cbind(0 * n, n) ~ age, count_table),
    "0 in every row"
  )
})

test_that("fit_balanced() does not treat integer survey weights as counts", {
  data <- seeded(generate_count_data())
  expect_no_message(rule <- fit_balanced(y ~ ., data, "logit", weights = "w"))
  expect_equal(sum(rule$blueprint$classes$counts), nrow(data))
})

test_that("`positive` selects the events or the non-events of cbind()", {
  data <- seeded(data.frame(x = rnorm(100), size = 20))
  data$events <- seeded(rbinom(100, 20, plogis(data$x - 2)))
  fit_rule <- function(...) {
    fit_balanced(cbind(events, size - events) ~ x, data, "logit", ...)
  }
  rule <- fit_rule(positive = 0)
  expected <- glm(cbind(size - events, events) ~ x, binomial, data)
  expect_near(predict(rule, data), unname(fitted(expected)), 1e-6)
  expect_near(assess_rule(rule, data, "oe_ratio")$estimate, 1, 1e-6)
  expect_near(coef(fit_rule(positive = "events")), -coef(rule), 1e-6)
  expect_input_error(fit_rule(positive = "yes"), "positive")
})
