loans <- seeded(generate_lending_data(1500))
reference_data <- loans[101:130, ]

expect_shapley <- function(rule, tolerance, ...) {
  newdata <- loans[1:4, names(rule$blueprint$schema)]
  testthat::expect_lt(
    max(abs(
      compute_contribution_matrix(
        rule,
        newdata,
        population = reference_data,
        ...
      ) -
        compute_exact_shapley(
          new_log_odds_function(rule),
          newdata,
          reference_data
        )
    )),
    tolerance
  )
}

ensembles <- list(
  ridge = "ridge",
  boost = learner_boost(8),
  forest = learner_forest(6)
)
for (name in names(ensembles)) {
  test_that(paste("reasons() gives the exact Shapley values of a", name), {
    rule <- seeded(fit_balanced(y ~ ., loans, ensembles[[name]]))
    expect_shapley(rule, 1e-8)
    if (name == "forest") {
      # The case must cover a derived feature with several inputs.
      features <- describe_bag(rule, 1)$features
      expect_true(any(lengths(lapply(features, `[[`, "inputs")) > 1))
    }
  })
}

test_that("reasons() of a blend is exact if `precise`, else within 0.06", {
  blend <- seeded(fit_balanced(y ~ ., loans, "blend"))
  expect_shapley(blend, 1e-8, precise = TRUE)
  expect_shapley(blend, 0.06)
})

formula <- y ~ debt + income + kind + age
fit_arguments <- list(
  cart = list(formula, loans, "cart", "rose"),
  c45 = list(formula, loans, "c45", "rose"),
  "bagged logit" = list(formula, loans, "logit", "rose", bags = 2),
  "logit with an interaction" = list(
    y ~ debt * kind + months(opened),
    loans,
    "logit",
    "none"
  ),
  "boost with transformed terms" = list(
    y ~ I(debt - income) + poly(debt, 2),
    loans,
    learner_boost(8)
  )
)
for (case in names(fit_arguments)) {
  test_that(paste("reasons() is exact for up to 4 variables:", case), {
    expect_shapley(seeded(do.call(fit_balanced, fit_arguments[[case]])), 1e-7)
  })
}

test_that("reasons() with sampled permutations is within 0.02 of exact", {
  bagged <- seeded(fit_balanced(y ~ ., loans, "logit", "rose", bags = 2))
  expect_shapley(bagged, 0.02)
})

# Six constant columns raise the variable count above the limit of 10.
wide_data <- cbind(loans, matrix(0, 1, 6, dimnames = list(NULL, LETTERS[1:6])))
wide_newdata <- wide_data[c(1, 10, 19, 5), names(wide_data) != "y"]

# Returns the `actual` values from reasons() and the `expected` exact ones, for
# the five non-constant variables.
compare_with_exact <- function(rule, type, link, ...) {
  actual <- compute_contribution_matrix(
    rule,
    wide_newdata,
    population = wide_data[101:130, ],
    ...
  )
  zeros <- as.list(wide_data[1, 7:12])
  value_function <- function(data) link(predict(rule, cbind(data, zeros), type))
  list(
    actual = actual[, 1:5],
    expected = compute_exact_shapley(
      value_function,
      wide_newdata[1:5],
      reference_data
    )
  )
}

test_that("reasons() is exact for a logit's interaction among 11 variables", {
  rule <- fit_balanced(
    y ~ . + debt:age + I(income^2),
    wide_data,
    "logit",
    "none"
  )
  values <- compare_with_exact(rule, "prob", qlogis)
  expect_near(values$actual, values$expected, 1e-8)
})

test_that("reasons() rescales a tree's score values for 11 variables", {
  rule <- seeded(fit_balanced(y ~ ., wide_data, "c45", "over"))
  values <- compare_with_exact(rule, "score", identity)
  scale <- rowSums(values$actual) / rowSums(values$expected)
  expect_gt(min(scale), 0)
  expect_near(values$actual, values$expected * scale, 1e-8)
  precise <- compare_with_exact(rule, "prob", qlogis, precise = TRUE)
  expect_near(precise$actual, precise$expected, 0.15)
})

test_that("reasons() of a row is independent of other rows and of threads", {
  rule <- seeded(fit_balanced(y ~ ., loans, learner_boost(20)))
  batch <- with_threads(2, compute_contribution_matrix(rule, loans[1:600, 1:5]))
  expect_identical(
    compute_contribution_matrix(rule, loans[300, 1:5]),
    t(batch[300, ])
  )
})

learners <- list(logit = "logit", boost = learner_boost(8))
for (name in names(learners)) {
  test_that(paste("reasons() attributes an offset to its variable:", name), {
    loans$years <- reference_data$years <- rep(1:3, 10) / 2
    formula <- y ~ debt + income + offset(log(years))
    rule <- seeded(fit_balanced(formula, loans, learners[[name]]))
    newdata <- loans[1:3, names(rule$blueprint$schema)]
    expect_near(
      compute_contribution_matrix(rule, newdata, population = reference_data),
      compute_exact_shapley(
        new_log_odds_function(rule),
        newdata,
        reference_data
      ),
      1e-8
    )
    result <- reasons(rule, newdata[1, ], Inf)
    total <- result$base[[1]] + sum(result$contribution)
    expect_near(total, new_log_odds_function(rule)(newdata[1, ]), 1e-9)
  })
}

monotone <- c(debt = 1, income = -1)
monotone_learners <- list(
  scorecard = learner_scorecard(monotone = monotone),
  blend = learner_blend(monotone = monotone)
)
for (name in names(monotone_learners)) {
  test_that(paste("reasons() is monotone in a monotone variable:", name), {
    rule <- seeded(fit_balanced(y ~ ., loans, monotone_learners[[name]]))
    for (variable in names(monotone)) {
      newdata <- loans[rep(1:4, each = 30), 1:5]
      newdata[[variable]] <- monotone[[variable]] * seq(-3, 3, length.out = 30)
      values <- compute_contribution_matrix(rule, newdata)[,
        names(newdata) == variable
      ]
      increments <- diff(matrix(values, 30))
      expect_gt(min(increments), -1e-9, label = variable)
      expect_gt(max(increments), 0.05, label = variable)
    }
  })
}
