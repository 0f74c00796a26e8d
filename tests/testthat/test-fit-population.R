loans <- seeded(generate_lending_data(1500))

test_that("references approximate the training rows and contain none", {
  rule <- seeded(fit_balanced(y ~ ., loans, learner_boost(30), "rose"))
  new_data <- loans[order(-predict(rule, loans))[c(1, 30, 900)], 1:5]
  expected <- compute_exact_shapley(
    new_log_odds_function(rule),
    new_data,
    loans
  )
  expect_near(compute_contribution_matrix(rule, new_data), expected, 0.1)
  references <- rule$population$references
  expect_near(cor(references[[1]], references[[3]]), 0.9, 0.02)
  expect_near(mean(is.na(references[[4]])), 1 / 9, 0.01)
  expect_false(any(references[[1]] %in% loans$debt))
})

for (sampler in c("none", "rose")) {
  test_that(paste("reasons() uses the weighted population with", sampler), {
    data <- seeded(data.frame(x = rnorm(4000), late = rpois(4000, 0.1)))
    data$y <- runif(4000) < plogis(2 * data$x + data$late - 4)
    data$w <- ifelse(data$x > 0, 1.5, 4.5)
    new_data <- data.frame(x = weighted.mean(data$x, data$w), late = 1)
    rule <- fit_balanced(y ~ ., data, "logit", sampler, weights = "w")
    contributions <- compute_contribution_matrix(rule, new_data)
    expect_near(contributions[[1]], 0, if (sampler == "none") 1e-9 else 0.15)
    expect_gt(contributions[[2]], 0)
  })
}

test_that("a rule's population stores no text and ignores level order", {
  data <- loans
  data$email <- paste0("secret", 1:1500, "@", data$kind)
  rule <- seeded(fit_balanced(y ~ debt + sub(".*@", "", email), data, "cart"))
  expect_length(grepRaw("secret", serialize(rule$population, NULL)), 0)
  result <- reasons(rule, data[1, ], Inf)
  total <- result$base[[1]] + sum(result$contribution)
  expect_equal(plogis(total), predict(rule, data[1, ]))

  contributions <- lapply(list(letters[1:6], letters[6:1]), function(levels) {
    loans$kind <- factor(loans$kind, levels)
    rule <- seeded(fit_balanced(y ~ ., loans, learner_boost(10)))
    compute_contribution_matrix(rule, loans[1:3, 1:5])
  })
  expect_equal(contributions[[1]], contributions[[2]])
})

test_that("reasons() reports a missing or invalid population", {
  saved <- read_format_fixture(2)
  rule <- saved$rules$boost
  new_data <- saved$newdata
  expect_message(reasons(rule, new_data[1, ]), "`population`")
  expect_message(
    all_reasons <- reasons(rule, new_data),
    "compared with `newdata`"
  )
  first_reasons <- reasons(rule, new_data[1, ], population = new_data)
  expect_equal(first_reasons$contribution, all_reasons$contribution[1:3])

  rule <- fit_balanced(y ~ ., loans, "cart")
  rule$population$references[[2]][[1]] <- 99L
  expect_input_error(reasons(rule, loans[1, ]), "damaged")
})

test_that("references preserve the distribution of a derived feature", {
  datasets <- seeded(list(
    interaction = generate_interaction_data(4000),
    price = generate_price_data(4000)
  ))
  for (name in names(datasets)) {
    data <- datasets[[name]]
    rule <- seeded(fit_balanced(y ~ ., data, learner_boost(folds = 3)))
    expect_gt(length(rule$population$joint[[1]]), 0, label = name)
    new_data <- data[c(which(data$y)[21:23], 30), 1:3]
    expected <- compute_exact_shapley(
      new_log_odds_function(rule),
      new_data,
      data
    )
    expect_near(
      compute_contribution_matrix(rule, new_data),
      expected,
      0.1 * max(abs(expected)),
      name
    )
    population_data <- data[101:120, ]
    expect_near(
      compute_contribution_matrix(
        rule,
        new_data,
        population = population_data,
        precise = TRUE
      ),
      compute_exact_shapley(
        new_log_odds_function(rule),
        new_data,
        population_data
      ),
      1e-8,
      name
    )
  }
})

test_that("influences equal mean absolute contributions in any format", {
  rule <- seeded(fit_balanced(y ~ ., loans, "ridge"))
  magnitudes <- abs(compute_contribution_matrix(rule, loans[1:5]))
  expected <- (colMeans(magnitudes[loans$y, ]) +
    colMeans(magnitudes[!loans$y, ])) /
    2
  actual <- build_influence_table(rule, describe_bag(rule, 1))
  expect_near(actual$influence, sort(expected, TRUE), 0.2 * max(expected))

  old_rule <- read_format_fixture(2)$rules$boost
  saved_influences <- old_rule$models[[1]]$fields$influence
  expect_equal(tidy(old_rule)$influence, sort(saved_influences, TRUE))
})

test_that("tidy() of a blend approximates the influences of all its trees", {
  rule <- seeded(fit_balanced(y ~ ., loans))
  magnitudes <- abs(compute_contribution_matrix(rule, loans[1:400, 1:5]))
  expected <- colMeans(
    rowsum(magnitudes, loans$y[1:400]) / c(table(loans$y[1:400]))
  )
  actual <- tidy(rule)
  column_indices <- match(actual$variable, names(loans))
  expect_near(actual$influence, expected[column_indices], 0.25 * max(expected))
})

test_that("references of a small dataset contain no rare training value", {
  data <- seeded(data.frame(
    real = rlnorm(120, 8),
    whole = sample(1e8, 120),
    time = .POSIXct(1.7e9 + runif(120, 0, 1e7), "UTC"),
    sparse = rep(0:1, 60) * runif(120),
    flag = rep(1:0, c(3, 117))
  ))
  data$y <- rank(data$real) > 95
  for (learner in c("blend", "cart")) {
    rule <- seeded(fit_balanced(y ~ ., data, learner))
    references <- setNames(rule$population$references, names(data)[1:5])
    for (name in c("real", "whole", "time", "sparse")) {
      is_stored <- setdiff(as.double(data[[name]]), 0) %in% references[[name]]
      expect_false(any(is_stored), info = paste(learner, name))
    }
    expect_near(mean(references$real) / mean(data$real), 1, 0.05)
    expect_near(mean(references$sparse == 0), 0.5, 0.01)
    expect_near(mean(references$flag == 1), 3 / 120, 0.005)
  }
})
