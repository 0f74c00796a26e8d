test_that("fit_balanced() rejects row-dependent terms for any learner", {
  data <- generate_term_data()
  outside <- data$z
  terms <- alist(
    ifelse(is.na(x), mean(x, na.rm = TRUE), x),
    pmin(x, quantile(x, 0.999)),
    pmin(x, 90 * mean(x)),
    cut(x, quantile(x)),
    I(x > median(x)),
    I(x / max(x)),
    I(scale(x)^2),
    rank(x),
    cumsum(x),
    c(0, diff(x)),
    ave(x, g),
    duplicated(age),
    as.integer(factor(g)),
    as.numeric(day - min(day)),
    jitter(x),
    I(x * outside)
  )
  for (term in terms) {
    for (learner in list("logit", new_glm_learner())) {
      formula <- eval(bquote(y ~ z + .(term)))
      expect_input_error(
        fit_balanced(formula, data, learner, "rose"),
        "other rows",
        info = describe_loop_case(term, learner)
      )
    }
  }
})

test_that("predict() scores single rows with relevel() and ns() terms", {
  data <- generate_term_data()
  data$z[1:9] <- NA
  data$at <- as.POSIXlt(as.POSIXct(data$day) + 3600 * seq_len(500), "UTC")
  formula <- y ~ relevel(factor(g), "red") + splines::ns(z, 2) + I(at$hour)
  rule <- fit_balanced(formula, data, "logit", "rose")
  single_row_risks <- vapply(1:12, function(row) predict(rule, data[row, ]), 0)
  expect_equal(single_row_risks, predict(rule, data)[1:12])
})

test_that("cut(x, 3) is rejected; scale() and fixed breaks are accepted", {
  data <- seeded(generate_gaussians(200, 0.2))
  expect_input_error(
    assess(y ~ cut(x1, 3), data, "logit", "rose"),
    "cut[(]x1, 3[)]"
  )
  expect_input_error(
    fit_balanced(y ~ I(x1 - mean(x1)), data, "cart"),
    "other rows"
  )
  expect_equal(
    fit_and_score(y ~ scale(x1), data, "logit", data[1:3, ]),
    fit_and_score(y ~ x1, data, "logit")[1:3]
  )
  expect_gt(
    assess(y ~ cut(x1, c(-Inf, 0.5, Inf)), data, "logit", "rose")$estimate,
    0.6
  )
})

test_that("fit_balanced() rejects a summary call in an unreached branch", {
  data <- generate_term_data()
  codes <- c(-999, -998)
  impute <- function(v) replace(v, v %in% codes, median(v))
  terms <- alist(
    ifelse(x == -999, median(x), x),
    ifelse(x == 0.123 & z == 7, stats::sd(z), x),
    ifelse(x == -99, rev(x), x),
    ifelse(g == "unknown", g[length(g)], g),
    impute(x)
  )
  for (term in terms) {
    formula <- eval(bquote(y ~ .(term)))
    expect_input_error(
      fit_balanced(formula, data, "logit", "rose"),
      "other rows",
      info = describe_loop_case(term)
    )
  }
  row_wise_formula <- y ~ ifelse(x == -999, max(codes), x) +
    sapply(z, function(z) max(z, 0)) +
    splines::ns(z, knots = median(z))
  rule <- fit_balanced(row_wise_formula, data, "logit", "rose")
  expect_equal(predict(rule, data[3, ]), predict(rule, data)[[3]])
})

test_that("a term that drops the units of a time difference is rejected", {
  origin <- as.POSIXct("2024-01-01", tz = "UTC")
  data <- seeded(data.frame(
    y = rbinom(300, 1, 0.2),
    start = origin + runif(300, 1e6, 1e7),
    days = 2 + rexp(300)
  ))
  data$end <- data$start + 86400 * data$days
  data$soon <- data$start + data$days
  data$first <- as.Date(data$start)
  data$last <- as.Date(data$end)
  fit_term <- function(term) {
    fit_balanced(as.formula(paste("y ~", term)), data, "logit")
  }
  for (term in c(
    "as.numeric(end - start)",
    "as.numeric(soon - start)",
    "log(as.numeric(end - origin))",
    "I(end - start > 3)",
    "as.numeric(difftime(last, first))"
  )) {
    expect_error(fit_term(term), "fixed units", label = term)
  }
  for (term in c(
    "I(end - start)",
    "as.numeric(end - start, units = 'days')",
    "as.numeric(difftime(end, origin, units = 'hours'))",
    "as.numeric(last - first)"
  )) {
    expect_true(inherits(fit_term(term), "rosebud_rule"), label = term)
  }
})
