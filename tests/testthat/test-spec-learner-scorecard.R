generate_applicants <- function(row_count = 3000) {
  data <- data.frame(
    debt = round(rexp(row_count, 3), 3),
    income = round(rlnorm(row_count, 10, 0.6)),
    late = rpois(row_count, 0.3),
    region = sample(letters[1:6], row_count, TRUE),
    grade = ordered(sample(4, row_count, TRUE), labels = c("A", "B", "C", "D")),
    owner = runif(row_count) < 0.4,
    opened = .Date(19000 + sample(900, row_count, TRUE)),
    noise = rnorm(row_count)
  )
  is_missing <- runif(row_count) < 0.1
  data$truth <- 2 *
    data$debt -
    log(data$income) +
    0.8 * data$late +
    (data$region < "c") +
    is_missing +
    0.4 * as.integer(data$grade) -
    data$owner +
    (data$opened > "2023-06-01") +
    4.5
  data$income[is_missing] <- NA
  data$y <- runif(row_count) < plogis(data$truth)
  data
}

fit_test_scorecard <- function(
  data,
  ...,
  formula = y ~ . - truth,
  roles = list()
) {
  learner <- learner_scorecard(...)
  seeded(rlang::exec(fit_balanced, formula, data, learner, "none", !!!roles))
}

# Sums the points of each row of `data`, using only the bin labels of tidy().
sum_scorecard_points <- function(scorecard, data) {
  is_in_bin <- function(values, bin) {
    if (is.numeric(values) || inherits(values, "Date")) {
      parse_edge <- if (is.numeric(values)) as.numeric else as.Date
      edges <- parse_edge(regmatches(bin, gregexpr("[-0-9.]+", bin))[[1]])
      (startsWith(bin, "<") | values >= edges[[1]]) &
        (startsWith(bin, ">=") | values < edges[[length(edges)]])
    } else {
      values %in% strsplit(bin, ", ")[[1]]
    }
  }
  points <- lapply(
    split(scorecard[-1, ], scorecard$variable[-1]),
    function(bins) {
      values <- data[[bins$variable[[1]]]]
      row_points <- rep(
        bins$points[grepl("(other)", bins$bin, fixed = TRUE)],
        nrow(data)
      )
      for (i in seq_len(nrow(bins) - 1)) {
        row_points[which(is_in_bin(values, bins$bin[[i]]))] <- bins$points[[i]]
      }
      row_points[is.na(values)] <- bins$points[bins$bin == "(missing)"]
      row_points
    }
  )
  Reduce(`+`, points, scorecard$points[[1]])
}

test_that("the points in tidy() of a scorecard reproduce predict()", {
  data <- seeded(generate_applicants())
  newdata <- seeded(generate_applicants(500), 2)
  newdata$region[1:5] <- "unseen"
  newdata$debt[6:10] <- c(NA, NA, Inf, -Inf, 1e9)
  newdata$grade[11:15] <- newdata$owner[11:15] <- NA
  rule <- fit_test_scorecard(data, points = 500, odds = 20, doubling = 15)
  scorecard <- tidy(rule)
  expect_named(scorecard, c("variable", "bin", "points"))
  expect_type(scorecard$points, "integer")
  totals <- sum_scorecard_points(scorecard, newdata)
  suppressWarnings(classes = "rosebud_unseen", {
    expect_identical(predict(rule, newdata, "points"), totals)
    expect_equal(predict(rule, newdata), 1 / (1 + 20 * 2^((totals - 500) / 15)))
  })
  expect_near(mean(predict(rule, data)) / mean(data$y), 1, 0.03)
})

test_that("learner_scorecard() selects true predictors, with round bins", {
  data <- seeded(generate_applicants(6000))
  newdata <- seeded(generate_applicants(5000), 2)
  rule <- fit_test_scorecard(data, bins = 4)
  scorecard <- tidy(rule)
  expect_includes(scorecard$variable, names(data)[1:7])
  expect_lte(max(table(scorecard$variable)), 4 + 1)
  expect_lt(max(0, scorecard$points[scorecard$variable == "noise"]), 10)
  expect_gt(
    measure(newdata$y, predict(rule, newdata)),
    measure(newdata$y, newdata$truth) - 0.02
  )
  expect_match(
    scorecard$bin[scorecard$variable == "region"],
    "^a, b",
    all = FALSE
  )
  income <- scorecard[scorecard$variable == "income", ]
  expect_match(income$bin[1:3], "^(< |\\d+000 to < )\\d+000$")
  expect_lt(income$points[[5]], mean(income$points[1:4]))
})

test_that("learner_scorecard() enforces `monotone` against the data", {
  data <- seeded(generate_applicants())
  data$noise <- data$noise + 2 * data$y * sign(data$noise)
  monotone <- c(debt = 1, income = -1, grade = 1, noise = 1, late = -1)
  rule <- fit_test_scorecard(data, monotone = monotone)
  scorecard <- tidy(rule)
  observed_bins <- scorecard[scorecard$bin != "(missing)", ]
  for (name in names(monotone)) {
    steps <- diff(observed_bins$points[observed_bins$variable == name])
    expect_true(all(monotone[[name]] * steps < 0), info = name)
  }
  expect_includes(scorecard$variable, c("debt", "income", "grade", "noise"))
  expect_output(print(rule), "never falls with debt, grade, noise, and never")

  terms <- fit_test_scorecard(
    data,
    monotone = c(late = -1),
    formula = y ~ sqrt(debt) + late
  )
  expect_identical(unique(tidy(terms)$variable), c("(Base)", "sqrt(debt)"))
})

test_that("learner_scorecard() is accurate with weights, group and time", {
  data <- seeded(generate_applicants(4000))
  newdata <- seeded(generate_applicants(4000), 2)
  subsample <- data[data$y | seq_len(4000) %% 3 == 0, ]
  subsample <- transform(
    subsample,
    w = ifelse(y, 1, 3),
    id = seq_along(y) %% 40
  )
  subsample$at <- seq_len(nrow(subsample))
  roles <- list(weights = "w", group = "id", time = "at")
  risks <- predict(fit_test_scorecard(subsample, roles = roles), newdata)
  expect_near(mean(risks) / mean(data$y), 1, 0.1)
  expect_gt(measure(newdata$y, risks), measure(newdata$y, newdata$truth) - 0.03)
})

test_that("a sampler does not change a scorecard's points-to-risk formula", {
  data <- seeded(generate_applicants(1000))
  rule <- seeded(fit_balanced(y ~ debt + late, data, "scorecard", "rose"))
  totals <- predict(rule, data, "points")
  expect_equal(predict(rule, data), 1 / (1 + 50 * 2^((totals - 600) / 20)))
})

test_that("predict() adds an offset to a scorecard's log-odds", {
  data <- seeded(data.frame(x = rnorm(4000), years = rexp(4000)))
  data$y <- seeded(runif(4000) < plogis(data$x + log(data$years) - 3), 2)
  rule <- fit_test_scorecard(data, formula = y ~ x + offset(log(years)))
  odds_against <- 50 * 2^((sum_scorecard_points(tidy(rule), data) - 600) / 20)
  expect_equal(predict(rule, data), 1 / (1 + odds_against / data$years))
  expect_near(mean(predict(rule, data)) / mean(data$y), 1, 0.06)
  expect_output(print(rule), "offset is added")
})

test_that("learner_scorecard() fits one scorecard per class", {
  data <- seeded(generate_four_classes())
  rule <- fit_test_scorecard(data, formula = y ~ .)
  scorecards <- tidy(rule)
  totals <- predict(rule, data, "points")
  expect_identical(
    totals[, "cat"],
    sum_scorecard_points(scorecards[scorecards$class == "cat", -1], data)
  )
  risks <- 1 / (1 + 50 * 2^((totals - 600) / 20))
  expect_equal(predict(rule, data), risks / rowSums(risks))
})

for (majority_rate in c(0.02, 0.3)) {
  title <- paste(
    "(other) joins the bin nearest the mean risk: majority_rate =",
    majority_rate
  )
  test_that(title, {
    data <- data.frame(g = rep(c("a, b", "c"), c(1900, 100)))
    data$y <- seeded(runif(2000) < ifelse(data$g == "c", 0.1, majority_rate))
    bins <- tidy(fit_test_scorecard(data, formula = y ~ g))$bin
    expect_includes(bins, '"a, b", (other)')
  })
}

test_that("learner_scorecard() on constant predictors has only base points", {
  data <- data.frame(x = 1, g = "a", gap = NA_real_, y = 1:200 %% 10 == 0)
  rule <- fit_test_scorecard(data, formula = y ~ .)
  expect_identical(tidy(rule)$variable, "(Base)")
  expect_near(predict(rule, data), 0.1, 0.002)
  expect_output(print(rule), "(Base)", fixed = TRUE)
})

test_that("predict() gives exact scorecard totals with a base of 5,000", {
  rule <- fit_test_scorecard(
    seeded(generate_applicants(500)),
    formula = y ~ debt
  )
  rule$models[[1]]$fields$base <- 5000
  newdata <- data.frame(debt = 0:1)
  expect_identical(
    predict(rule, newdata, "points"),
    sum_scorecard_points(tidy(rule), newdata)
  )
})

test_that("print() and autoplot() show every bin of a scorecard", {
  data <- seeded(generate_applicants(1500))
  rule <- fit_test_scorecard(data)
  lines <- capture.output(print(rule))
  for (bin in tidy(rule)$bin) {
    expect_match(lines, bin, fixed = TRUE, all = FALSE, info = bin)
  }
  skip_if_not_installed("ggplot2")
  bars <- ggplot2::layer_data(ggplot2::autoplot(rule))
  expect_equal(sort(bars$x), sort(tidy(rule)$points[-1]))
})

test_that("learner_scorecard() rejects invalid options and corrupt fields", {
  data <- seeded(generate_applicants(300))
  expect_input_error(fit_test_scorecard(data, roles = list(bags = 3)), "bags")
  expect_input_error(learner_scorecard(bins = 1), "bins")
  expect_input_error(
    predict(fit_balanced(y ~ debt, data, "cart"), data, "points"),
    "learner_scorecard"
  )
  rule <- fit_test_scorecard(data, formula = y ~ debt + region + late)
  for (name in names(rule$models[[1]]$fields)) {
    corrupt_rule <- rule
    corrupt_rule$models[[1]]$fields[[name]] <- c(
      rule$models[[1]]$fields[[name]],
      1
    )
    expect_input_error(predict(corrupt_rule, data), "damaged", info = name)
  }
})
