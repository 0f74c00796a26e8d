generate_c45_data <- function(seed) {
  data <- seeded(generate_gaussians(160, 0.35), seed)
  data[1:2] <- round(data[1:2] * 3)
  for (name in c("a", "b", "c")) {
    data[[name]] <- factor(
      sample(3, 160, TRUE) %/% (1 + (runif(160) < 0.3 & data$y == "positive"))
    )
  }
  data
}

expect_reference_tree <- function(data, prune) {
  testthat::expect_equal(
    fit_and_score(y ~ ., data, learner_c45(prune = prune)),
    compute_c45_scores(data[names(data) != "y"], data$y == "positive", prune)
  )
}

for (seed in 1:12) {
  title <- paste(
    "learner_c45() with pruning matches the reference: seed =",
    seed
  )
  test_that(title, {
    expect_reference_tree(generate_c45_data(seed), prune = TRUE)
  })
}

for (seed in 1:4) {
  title <- paste(
    "learner_c45() with missing values matches the reference: seed =",
    seed
  )
  test_that(title, {
    data <- generate_c45_data(seed)
    for (name in c("x1", "x2", "a")) {
      data[sample(160, 15), name] <- NA
    }
    expect_reference_tree(data, prune = FALSE)
  })
}

test_that("learner_c45() grows the published tree for the weather data", {
  weather <- data.frame(
    outlook = rep(c("sunny", "overcast", "rain"), c(5, 4, 5)),
    temperature = c(75, 80, 85, 72, 69, 72, 83, 64, 81, 71, 65, 75, 68, 70),
    humidity = c(70, 90, 85, 95, 70, 90, 78, 65, 75, 80, 70, 80, 80, 96),
    windy = c(1, 1, 0, 0, 0, 1, 0, 1, 0, 1, 1, 0, 0, 0) == 1,
    stay = c(0, 1, 1, 1, 0, 0, 0, 0, 0, 1, 1, 0, 0, 0)
  )
  rule <- fit_balanced(stay ~ ., weather, "c45", "none")
  expect_identical(
    tidy(rule)$split,
    c(
      "root",
      "outlook = overcast",
      "outlook = rain",
      "windy = FALSE",
      "windy = TRUE",
      "outlook = sunny",
      "humidity <= 75",
      "humidity > 75"
    )
  )
  compute_leaf_score <- function(positives, row_count) {
    (positives + 10) / (row_count + 28)
  }
  newdata <- data.frame(
    outlook = c("sunny", NA, "fog"),
    temperature = 70,
    humidity = 75,
    windy = TRUE
  )
  weighted_score <- (5 *
    compute_leaf_score(0, 2) +
    4 * compute_leaf_score(0, 4) +
    5 * compute_leaf_score(2, 2)) /
    14
  expect_warning(risks <- predict(rule, newdata), class = "rosebud_unseen")
  expect_equal(
    risks,
    c(compute_leaf_score(0, 2), weighted_score, weighted_score)
  )
})

for (seed in 1:10) {
  title <- paste(
    "learner_c45() pruning preserves total weight with NAs: seed =",
    seed
  )
  test_that(title, {
    data <- generate_c45_data(seed)
    for (name in c("x1", "x2", "a", "b")) {
      data[sample(160, 20), name] <- NA
    }
    nodes <- tidy(fit_balanced(y ~ ., data, "c45", "none"))
    expect_equal(
      colSums(nodes[nodes$leaf, c("rows", "positives")]),
      c(rows = 160, positives = 56)
    )
  })
}

test_that("learner_c45() grows and prunes a tree deeper than 900 levels", {
  data <- data.frame(x = 1:30000, y = rep(0:1, each = 30))
  rule <- fit_balanced(y ~ x, data, "c45", "none", bags = 2)
  expect_gt(max(tidy(rule)$depth), 900)
  expect_identical(predict(rule, data, "class"), data$y)
})

test_that("learner_c45() treats over 100 empty branches as missing", {
  # `street` is predictive in one `town` only. The noise columns `a` and `b`
  # lower the average gain, so that `town` is split first.
  data <- data.frame(town = gl(2, 800), street = gl(400, 4))
  data[c("a", "b")] <- gl(2, 1, 1600)
  data$y <- as.integer(data$street) %in% seq(1, 200, 2)
  rule <- fit_balanced(y ~ ., data, "c45", "none")
  expect_equal(nrow(tidy(rule)), 1 + 2 + 200)
  expect_lt(length(rule$models[[1]]$fields$routes), 210)
  expect_equal(compute_pairwise_auc(data$y, predict(rule, data)), 1)
  unseen_pair <- data.frame(town = "1", street = "300", a = "1", b = "1")
  expect_equal(predict(rule, unseen_pair), mean(predict(rule, data[1:800, ])))
})
