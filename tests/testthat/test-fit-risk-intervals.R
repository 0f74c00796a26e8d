predict_intervals <- function(rule, newdata, level = 0.95) {
  predict(rule, newdata, interval = TRUE, level = level)
}

generate_wards <- function() {
  data <- generate_gaussians(500, 0.2)
  data$ward <- factor(sample(c("b", "c", "d"), 500, TRUE), letters[1:4])
  data$day <- .Date(20000 + sample(300, 500, TRUE))
  data
}

for (formula in c(y ~ ., y ~ poly(x1, 2) + x2 * ward)) {
  test_that(paste("predict() intervals match glm() for", deparse1(formula)), {
    data <- seeded(transform(generate_wards(), twice = 2 * x2))
    reference <- glm(formula, binomial, data, control = list(epsilon = 1e-12))
    link <- predict(reference, se.fit = TRUE)
    rule <- fit_balanced(formula, data, "logit", "none")
    intervals <- predict_intervals(rule, data, 0.9)
    expect_named(intervals, c("risk", "lower", "upper"))
    expect_identical(intervals$risk, predict(rule, data))
    expect_near(
      qlogis(intervals$lower),
      link$fit - qnorm(0.95) * link$se.fit,
      1e-5
    )
    expect_near(
      qlogis(intervals$upper),
      link$fit + qnorm(0.95) * link$se.fit,
      1e-5
    )
    expect_equal(
      predict_intervals(rule, data[7, ], 0.9),
      vctrs::vec_slice(intervals, 7)
    )
    expect_identical(nrow(predict_intervals(rule, data[0, ])), 0L)
  })
}

test_that("predict() gives intervals for NA values, and NA for unseen levels", {
  data <- seeded(generate_wards())
  data$x1[1:60] <- NA
  data$ward[41:100] <- NA
  rule <- fit_balanced(y ~ x1 + ward, data, "logit", "none")
  imputed <- transform(
    data,
    is_missing = is.na(x1),
    x1 = replace(x1, is.na(x1), 0)
  )
  reference <- glm(y ~ x1 + is_missing + addNA(ward), binomial, imputed)
  link <- predict(reference, se.fit = TRUE)
  upper <- qlogis(predict_intervals(rule, data)$upper)
  expect_near(upper, link$fit + qnorm(0.975) * link$se.fit, 1e-3)

  newdata <- data.frame(x1 = Inf, ward = c("a", "b", "new"))
  intervals <- suppressWarnings(predict_intervals(rule, newdata))
  expect_identical(is.na(intervals$upper), c(TRUE, FALSE, TRUE))
  newdata$x1 <- max(data$x1, na.rm = TRUE)
  expect_equal(
    predict_intervals(rule, newdata[2, ]),
    vctrs::vec_slice(intervals, 2)
  )
})

test_that("predict() with groups uses the df of a row's terms", {
  data <- seeded(transform(generate_wards(), centre = sample(6, 500, TRUE)))
  rule <- fit_balanced(y ~ ward, data, "logit", "none", group = "centre")
  intervals <- predict_intervals(rule, data.frame(ward = "b"))
  expect_near(
    qlogis(c(intervals$lower, intervals$upper)),
    confint(rule)[1, ],
    1e-9
  )
})

test_that("predict() rejects intervals except for an unsampled binary logit", {
  data <- seeded(generate_wards())
  expect_no_intervals <- function(formula, learner, sampler, pattern) {
    rule <- fit_balanced(formula, data, learner, sampler)
    expect_input_error(predict_intervals(rule, data), pattern)
  }
  expect_no_intervals(y ~ x1, "logit", "rose", "after a sampler")
  rule <- fit_balanced(y ~ x1, data, "logit")
  expect_input_error(
    predict(rule, data, "class", interval = TRUE),
    "only to risks"
  )
  expect_no_intervals(y ~ x1, "cart", "none", "learner_logit")
  expect_no_intervals(ward ~ x1, "logit", "none", "two classes")
})

test_that("logit_totals() equals the weighted sums of the model matrix", {
  data <- generate_risk_data(400)
  data$x[1:20] <- NA
  data$g <- factor(data$g, c("a", "b", "c", "unseen"))
  rule <- fit_balanced(y ~ ., data, "logit")
  data$z[21:22] <- c(Inf, -Inf)
  data$g[23:30] <- "unseen"
  data$g[data$g == "b"] <- "c"
  table <- conform_dataset(data, rule$blueprint$schema)
  x <- build_logit_matrix(get_unsampled_logit(rule), table)
  is_complete <- complete.cases(x)
  expect_identical(which(!is_complete), 23:30)
  expect_equal(
    sum_logit_columns(get_unsampled_logit(rule), table, 1:400),
    unname(colSums((1:400 * x)[is_complete, ]))
  )
})
