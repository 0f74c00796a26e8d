sum_contributions <- function(result) {
  c(rowsum(result$contribution, result$row)) + result$base[[1]]
}

learners <- list(
  logit = "logit",
  cart = "cart",
  c45 = "c45",
  ridge = "ridge",
  blend = learner_blend(3)
)
configurations <- list(
  "no sampler" = list(formula = y ~ . - id, sampler = "none", bags = 1),
  "2 bags" = list(formula = y ~ . - id, sampler = "rose", bags = 2),
  "transformed terms" = list(
    formula = y ~ poly(id, 2) + text * sqrt(count) + flag,
    sampler = "rose",
    bags = 1
  )
)
for (learner_name in names(learners)) {
  for (configuration_name in names(configurations)) {
    case <- paste(learner_name, "with", configuration_name)
    test_that(paste("reasons() sum with the base to the log-odds:", case), {
      data <- seeded(generate_mixed_data(300, 60))
      data$id <- sample(data$id)
      configuration <- configurations[[configuration_name]]
      rule <- fit_balanced(
        configuration$formula,
        data,
        learners[[learner_name]],
        configuration$sampler,
        configuration$bags
      )
      result <- reasons(rule, data[1:40, ], Inf)
      risks <- predict(rule, data[1:40, ])
      expect_setequal(result$variable, names(rule$blueprint$schema))
      expect_equal(result$risk, risks[result$row])
      is_finite <- risks > 0 & risks < 1
      expect_near(
        sum_contributions(result)[is_finite],
        qlogis(risks[is_finite]),
        1e-6
      )
    })
  }
}

test_that("reasons() of a logit equal the terms of glm()", {
  data <- seeded(generate_gaussians(500, share = 0.2))
  data$kind <- sample(c("a", "b", "c"), 500, TRUE)
  terms <- predict(glm(y ~ ., binomial, data), type = "terms")
  result <- reasons(fit_balanced(y ~ ., data, "logit", "none"), data, Inf)
  cells <- cbind(result$row, match(result$variable, colnames(terms)))
  expect_near(result$contribution, terms[cells], 1e-6)
  expect_near(result$base, attr(terms, "constant"), 1e-6)
})

for (learner in c("cart", "forest", "boost")) {
  test_that(paste("reasons() ranks the decisive variable first:", learner), {
    data <- seeded(data.frame(
      a = runif(3000),
      b = runif(3000),
      c = runif(3000)
    ))
    data$y <- runif(3000) < ifelse(data$a > 0.9 | data$b < 0.1, 0.7, 0.01)
    newdata <- data.frame(a = c(0.95, 0.5), b = c(0.5, 0.05), c = 0.5)
    result <- reasons(fit_balanced(y ~ ., data, learner, "rose"), newdata, 2)
    expect_equal(result$row, c(1, 1, 2, 2))
    expect_equal(result$variable[c(1, 3)], c("a", "b"))
    expect_equal(result$value[c(1, 3)], c("0.95", "0.05"))
    expect_gt(min(result$contribution[c(1, 3)]), 2)
    expect_lt(max(result$contribution[c(2, 4)]), 0.5)
  })
}

test_that("reasons() formats numbers, dates and text from the input columns", {
  data <- seeded(generate_mixed_data(200, 50))
  data$`dose (mg)`[1:3] <- c(12345678, 1 / 3, NA)
  rule <- fit_balanced(y ~ `dose (mg)` + day + text, data, "ridge")
  values <- with(reasons(rule, data[1:3, ]), split(value, variable))
  expect_identical(values$`dose (mg)`, c("12345678", "0.333333", NA))
  expect_identical(values$day, as.character(data$day[1:3]))
  expect_identical(values$text, data$text[1:3])
})

test_that("reasons() is finite for a pure leaf, a root-only tree and 0 rows", {
  data <- data.frame(x = 1:60, y = 1:60 > 45)
  result <- reasons(fit_balanced(y ~ x, data, "cart", "none"), data[c(1, 60), ])
  expect_equal(plogis(sum_contributions(result)), c(0, 1))
  expect_true(all(is.finite(result$contribution)))
  stump <- fit_balanced(y ~ x, data, learner_cart(leaves = 1), "none")
  expect_equal(reasons(stump, data[1, ])$contribution, 0)
  expect_equal(nrow(reasons(stump, data[0, ])), 0)
})

test_that("reasons() prints, tidies and plots, and rejects invalid input", {
  data <- seeded(generate_gaussians(200, share = 0.2))
  rule <- fit_balanced(y ~ ., data, "logit", "rose")
  result <- reasons(rule, data)
  expect_output(print(result), "from a base of.*340 more")
  expect_s3_class(tidy(result), "tbl_df")
  expect_input_error(reasons(data, data), "rule")
  expect_input_error(reasons(rule), "newdata")
  expect_input_error(reasons(rule, data, 0), "`n`")
  expect_input_error(reasons(rule, data["x1"]), "x2")
  r_learner <- learner(function(formula, data) 0, function(model, newdata) {
    newdata$x1
  })
  expect_input_error(
    reasons(fit_balanced(y ~ ., data, r_learner, "rose"), data),
    "written in R"
  )

  skip_if_not_installed("ggplot2")
  bars <- ggplot2::layer_data(ggplot2::autoplot(result[1:4, ]))
  expect_equal(sort(bars$xmin + bars$xmax), sort(result$contribution[1:4]))
  expect_equal(nrow(ggplot2::layer_data(ggplot2::autoplot(result))), 2)
})

test_that("reasons() sums variables by `wording`, and copies the `id` column", {
  data <- seeded(generate_mixed_data(200, 50))
  rule <- fit_balanced(y ~ count + flag + text, data, "ridge")
  newdata <- data[complete.cases(data), ][1:2, ]
  ungrouped <- reasons(rule, newdata, Inf)
  wording <- list("Use of {the} account" = c("count", "flag"))
  result <- reasons(rule, newdata, Inf, wording = wording, id = "day")
  expect_named(result[1:3], c("row", "day", "variable"))
  expect_identical(result$day, rep(newdata$day, each = 2))
  grouped <- result[result$variable == names(wording), ]
  members <- ungrouped[ungrouped$variable != "text", ]
  expect_equal(
    grouped$contribution,
    c(rowsum(members$contribution, members$row))
  )
  values <- paste0("count = ", newdata$count, ", flag = ", newdata$flag)
  expect_equal(grouped$value, values)
  expect_output(print(result), "day.*Use of [{]the[}] account")

  expect_reasons_error <- function(pattern, ...) {
    expect_input_error(reasons(rule, newdata, ...), pattern)
  }
  expect_reasons_error("unique names", wording = list("count"))
  expect_reasons_error('"age" is not a variable', wording = list(a = "age"))
  expect_reasons_error(
    '"flag" occurs more than once',
    wording = c(a = "flag", b = "flag")
  )
  expect_reasons_error('"text" is both', wording = list(text = "flag"))
  expect_reasons_error('"case"', id = "case")
  expect_reasons_error("other than", id = "risk")
})

# With 4 predictors a ridge is evaluated on coalitions, and with 5 rescaled.
for (data in list(iris, cbind(iris, z = 1:3))) {
  case <- paste(ncol(data) - 1, "predictors")
  test_that(paste("multiclass reasons() sum to each log-odds:", case), {
    rule <- seeded(fit_balanced(Species ~ ., data, "ridge"))
    newdata <- data[c(1, 70, 140), ]
    result <- reasons(rule, newdata, Inf)
    sums <- tapply(result$contribution, result[c("row", "class")], sum)
    bases <- tapply(result$base, result[c("row", "class")], mean)
    expect_near(plogis(sums + bases), predict(rule, newdata), 1e-9)
    expect_output(print(result), "each class's base.*virginica")
  })
}

for (file in c("format-1.rds", "format-2.rds")) {
  saved <- readRDS(test_path("fixtures", file))
  for (name in setdiff(names(saved$rules), c("custom", "classes"))) {
    test_that(paste("reasons() explains one row for", name, "in", file), {
      rule <- saved$rules[[name]]
      expect_message(
        result <- reasons(rule, saved$newdata[3, ], Inf),
        "missing"
      )
      risk <- plogis(result$base[[1]] + sum(result$contribution))
      expect_near(risk, saved$risks[[name]][[3]], 1e-6)
    })
  }
}

test_that("reasons() does not depend on earlier calls with other arguments", {
  data <- seeded(generate_gaussians(400, 0.1))
  rule <- seeded(fit_balanced(y ~ ., data))
  argument_lists <- list(
    list(),
    list(population = data[1:50, ]),
    list(population = data[51:100, ]),
    list(precise = TRUE)
  )
  explain_row <- function(arguments, rule) {
    do.call(reasons, c(list(rule, data[1, ]), arguments))
  }
  expected <- lapply(argument_lists, function(arguments) {
    explain_row(arguments, unserialize(serialize(rule, NULL)))
  })
  expect_length(unique(expected), 4)
  expect_identical(
    lapply(c(argument_lists, argument_lists), explain_row, rule),
    c(expected, expected)
  )
  rule$population$references[[1]] <- "damaged"
  expect_input_error(reasons(rule, data[1, ]), "damaged")
})

test_that("reasons() is unchanged by scaling a predictor to double.xmax", {
  data <- seeded(generate_gaussians(200, 0.2))
  data$sign <- rep(c(-1, -1, 0, 1), 50)
  scaled <- transform(data, sign = sign * .Machine$double.xmax)
  fit_and_explain <- function(data) {
    reasons(fit_balanced(y ~ ., data, "logit"), data[1:4, ])$contribution
  }
  expect_near(fit_and_explain(scaled), fit_and_explain(data), 1e-8)
})
