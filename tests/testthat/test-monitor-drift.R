training_data <- generate_risk_data(2000)
newdata <- generate_risk_data(3000, seed = 2)[c("x", "z", "noise", "g")]
rule <- fit_balanced(y ~ ., training_data, "logit")
get_report_row <- function(report, variable) {
  report[report$variable == variable, ]
}
compute_psi <- function(old, new) sum((new - old) * log(new / old))

test_that("drift() computes the PSI from weighted bin proportions", {
  newdata$g[1:500] <- "a"
  newdata$x <- pmax(pmin(newdata$x + 0.3, 2.5), -2.5)
  newdata$w <- seeded(runif(3000))
  report <- drift(rule, newdata, weights = "w")
  expect_named(report, c("variable", "psi", "chance", "missing", "outside"))
  expect_identical(report$variable[c(1, 2, 5)], c("x", "g", ".risk"))
  get_proportions <- function(x, weights = rep(1, length(x))) {
    tapply(weights, x, sum) / sum(weights)
  }
  expect_equal(
    get_report_row(report, "g")$psi,
    compute_psi(
      get_proportions(training_data$g),
      get_proportions(newdata$g, newdata$w)
    )
  )
  find_bins <- function(x) findInterval(x, rule$baseline$x$edges)
  old <- get_proportions(find_bins(training_data$x))
  expect_near(old, 0.1, 0.04)
  expect_equal(
    get_report_row(report, "x")$psi,
    compute_psi(old, get_proportions(find_bins(newdata$x), newdata$w))
  )
  expect_identical(
    report$psi > report$chance,
    c(TRUE, TRUE, FALSE, FALSE, TRUE)
  )
})

test_that("drift() reports rescaled, missing, unseen and outlying values", {
  newdata$z[1:300] <- NA
  newdata$g[1:150] <- "new"
  newdata$x[1:60] <- 50
  for (multiplier in c(1000, 0.001)) {
    expect_silent(
      report <- drift(rule, transform(newdata, noise = multiplier * noise))
    )
    expect_identical(report$variable[[1]], "noise", info = multiplier)
    expect_gt(report$psi[[1]], 2, label = paste("PSI at scale", multiplier))
  }
  expect_equal(get_report_row(report, "z")$missing, 0.1)
  expect_equal(get_report_row(report, "g")$outside, 0.05)
  expect_near(get_report_row(report, "x")$outside, 0.02, 0.002)
  expect_output(
    print(report),
    "noise: 100%.*units.*z: 10% of the rows are missing.*g: 5% .* unseen"
  )
  skip_if_not_installed("ggplot2")
  points <- ggplot2::layer_data(ggplot2::autoplot(report), 3)
  expect_equal(points$x, sqrt(report$psi))
})

test_that("drift() detects a change in a column that is 96% zeros", {
  training_data$debt <- seeded(rbinom(2000, 1, 0.04) * runif(2000, 100, 900))
  rule <- fit_balanced(y ~ debt + x, training_data, "logit")
  newdata$debt <- seeded(rbinom(3000, 1, 0.2) * runif(3000, 100, 900))
  expect_gt(get_report_row(drift(rule, newdata), "debt")$psi, 0.15)
})

fit_arguments <- list(
  blend = list(formula = y ~ ., learner = "blend"),
  cart = list(formula = y ~ ., learner = "cart"),
  scorecard = list(formula = y ~ ., learner = "scorecard"),
  logit = list(
    formula = y ~ log1p(count) + toupper(text) + grade,
    learner = "logit"
  )
)
for (case in names(fit_arguments)) {
  test_that(paste("drift() finds no change in any column type:", case), {
    data <- seeded(generate_mixed_data(1600, 300))[-1]
    old <- data[c(TRUE, FALSE), ]
    new <- data[c(FALSE, TRUE), ]
    arguments <- fit_arguments[[case]]
    rule <- seeded(fit_balanced(arguments$formula, old, arguments$learner))
    expect_output(print(drift(rule, new)), "Nothing changed")
    expect_near(
      drift(rule, old)$psi[seq_along(rule$blueprint$schema)],
      0,
      1e-12
    )
    if (case == "blend") {
      new$day <- new$day + 200
      expect_output(print(drift(rule, new)), "day: .* above 2020-04-")
    }
  })
}

test_that("drift() finds no change in similar rows for an R learner", {
  custom <- seeded(fit_balanced(y ~ ., training_data, new_glm_learner()))
  expect_output(print(drift(custom, newdata)), "Nothing changed")
})

test_that("drift() limits false positives for 60 rows and for grouped rows", {
  detects_change <- function(report) any(report$psi > report$chance)
  detections <- seeded(replicate(100, {
    detects_change(drift(rule, newdata[sample(3000, 60), ]))
  }))
  expect_lte(mean(detections), 0.1)

  generate_clusters <- function() {
    id <- rep(1:60, 20)
    # Exact copies would be grouped automatically.
    x <- rnorm(60)[id] + rnorm(1200, sd = 0.01)
    data.frame(id, x, y = runif(1200) < 0.2)
  }
  detections <- seeded(replicate(20, {
    rule <- fit_balanced(y ~ x, generate_clusters(), "logit", group = "id")
    ungrouped <- fit_balanced(y ~ x, generate_clusters(), "logit")
    c(
      detects_change(drift(rule, generate_clusters())),
      detects_change(drift(ungrouped, generate_clusters()))
    )
  }))
  expect_lte(mean(detections[1, ]), 0.15)
  expect_gt(mean(detections[2, ]), 0.9)
})

for (learner in c("logit", "cart", "scorecard")) {
  test_that(paste("drift() is unchanged by recalibrate():", learner), {
    rule <- seeded(fit_balanced(y ~ ., training_data, learner, "none"))
    recalibrated <- recalibrate(rule, transform(training_data, x = x + noise))
    expect_equal(drift(recalibrated, newdata)$psi, drift(rule, newdata)$psi)
  })
}

test_that("drift() of a multiclass rule has a risk row for each class", {
  data <- seeded(generate_three_classes(600))
  report <- drift(
    fit_balanced(y ~ ., data, "logit"),
    transform(data, a = a + 1)
  )
  expect_identical(report$variable[3:5], paste0(".risk_", levels(data$y)))
  expect_gt(get_report_row(report, ".risk_late")$psi, 0.25)
})

test_that("drift() of aggregated counts equals that of the expanded rows", {
  counts <- data.frame(x = 1:4, bad = c(20, 40, 80, 120), ok = 400)
  rule <- fit_balanced(cbind(bad, ok) ~ x, counts, "logit")
  counts$ok <- 1:4 * 100
  expanded <- data.frame(x = rep(1:4, counts$bad + counts$ok))
  expect_equal(tidy(drift(rule, counts)), tidy(drift(rule, expanded)))
})

test_that("baseline edges are rounded, and drift() rejects invalid input", {
  edges <- unlist(lapply(rule$baseline[c("x", "z")], `[[`, "edges"))
  expect_near(edges, round(edges, 3), 1e-12)
  expect_input_error(drift(rule, newdata[-1]), '"x"')
  expect_input_error(drift(rule), "`newdata`")
  rule$baseline$x$proportions <- 1
  expect_input_error(drift(rule, newdata), "damaged")
})

test_engines(
  "drift() reads evenly spaced rows of a lazy table",
  engines = c("sqlite", "arrow"),
  function(create_table, engine) {
    newdata$x <- sort(newdata$x)
    lazy <- create_table(newdata)
    expect_equal(tidy(drift(rule, lazy)), tidy(drift(rule, newdata)))
    withr::local_options(rosebud.lazy_rows = 700)
    expect_message(report <- drift(rule, lazy), "700 of 3,000")
    expect_near(
      get_report_row(report, "x")$psi,
      get_report_row(drift(rule, newdata), "x")$psi,
      0.006
    )
  }
)

test_that("drift() of 30,000 training rows has PSI near 0 and none outside", {
  data <- seeded(generate_logistic_data(30000))
  data <- data[order(data$x), ]
  data$month <- factor(1:12)
  report <- drift(fit_balanced(y ~ ., data, "logit"), data)
  expect_near(report$psi, 0, 0.002)
  expect_equal(report$outside[1:2], c(0, 0))
})

test_engines(
  "drift() reads a lazy table's numeric dates as the fitted Date type",
  engines = "sqlite",
  function(create_table, engine) {
    data <- generate_risk_data(500)
    data$day <- .Date(18000 + round(100 * data$x))
    dated <- fit_balanced(y ~ day + z, data, "logit")
    expect_equal(drift(dated, create_table(data))$psi, drift(dated, data)$psi)
  }
)

generate_stores <- function(row_count, level_count) {
  data.frame(
    store = paste0("s", sample(level_count, row_count, TRUE)),
    x = rnorm(row_count),
    y = runif(row_count) < 0.1
  )
}

test_that("drift() detects an increase in a rare or unseen category", {
  data <- seeded(generate_stores(3000, 500))
  rule <- seeded(fit_balanced(y ~ ., data, "ridge"))
  replacements <- list(
    rare = names(which.min(table(data$store))),
    unseen = paste0("new", 1:30)
  )
  for (case in names(replacements)) {
    new <- seeded(generate_stores(200, 500))
    new$store[1:30] <- replacements[[case]]
    row <- get_report_row(drift(rule, new), "store")
    expect_gt(row$psi, max(0.25, row$chance), label = case)
  }
})

test_that("drift() limits false positives for a factor with many levels", {
  detections <- seeded(replicate(10, {
    rule <- fit_balanced(y ~ ., generate_stores(2000, 150), "ridge")
    row <- get_report_row(drift(rule, generate_stores(4000, 150)), "store")
    row$psi > row$chance
  }))
  expect_lte(sum(detections), 1)
})

test_that("drift() ignores rounding to float32", {
  data <- training_data
  data$rate <- c(0.7, 0.9, 1.1, 1.1)
  rule <- fit_balanced(y ~ x + rate, data, "logit")
  bytes <- writeBin(data$rate, raw(), size = 4)
  data$rate <- readBin(bytes, "double", nrow(data), size = 4)
  row <- get_report_row(drift(rule, data), "rate")
  expect_equal(c(row$psi, row$outside), c(0, 0))
})

test_that("the printout of drift() lists at most 20 predictors", {
  data <- seeded(data.frame(matrix(rnorm(12000), 200), y = 1:200 <= 40))
  report <- drift(seeded(fit_balanced(y ~ ., data, "ridge")), data)
  expect_lt(length(capture.output(print(report))), 35)
  expect_output(print(report), "[.]risk.*not shown: 40")
})

test_that("drift() compares each period of `by` separately", {
  months <- as.Date(c("2024-03-01", "2024-01-01", "2024-02-01"))
  newdata$month <- rep(months, 1000)
  newdata$w <- seeded(runif(3000))
  is_march <- newdata$month == months[[1]]
  newdata$x <- newdata$x + is_march
  report <- drift(rule, newdata, weights = "w", by = "month")
  expect_identical(report$month, rep(sort(months), each = 5))
  march <- drift(rule, newdata[is_march, ], weights = "w")
  expect_equal(report$psi[11:15], march$psi)
  expect_true(all(report$chance[11:15] > march$chance))
  expect_output(print(report), "month 2024-03-01, x: ")
  expect_named(
    drift(rule, transform(newdata, psi = g), by = "psi"),
    c("psi_1", names(march))
  )
  expect_input_error(drift(rule, newdata, by = "week"), "week")
  skip_if_not_installed("ggplot2")
  points <- ggplot2::layer_data(ggplot2::autoplot(report), 3)
  expect_equal(sort(points$y), sort(sqrt(report$psi)))
})
