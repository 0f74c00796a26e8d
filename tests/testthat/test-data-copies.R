detect_copy_groups <- function(data) {
  dataset <- encode_training_data(y ~ ., data, NULL)$dataset
  suppressMessages(group_copies(dataset))$groups
}

test_that("group_copies() keeps duplicated rows on one side of a split", {
  data <- seeded(generate_gaussians(300, 0.05, noise = 1))
  parent_indices <- c(1:300, rep(which(data$y == "positive"), 9), 7)
  expect_equal(detect_copy_groups(data[parent_indices, ]), parent_indices - 1)
  expect_equal(detect_copy_groups(rbind(data, data)), rep(0:299, 2))
  rounded <- transform(data, x1 = round(x1, 3), x2 = round(x2), noise1 = 0)
  expect_equal(
    detect_copy_groups(rounded[parent_indices, ])[301:435],
    parent_indices[301:435] - 1
  )

  recorded_calls <- new.env()
  spy <- new_spy_learner(recorded_calls)
  expect_message(
    assess(y ~ ., data[parent_indices, ], spy, "none", "holdout", "brier"),
    "copies of one another"
  )
  expect_length(
    unlist(Map(
      function(train, test) intersect(train$x1, test$x1),
      recorded_calls$train,
      recorded_calls$test
    )),
    0
  )
})

test_that("group_copies() ignores rows that can be equal by chance", {
  set.seed(1)
  flags <- as.data.frame(matrix(runif(300 * 16) < 0.5, 300))
  flags <- cbind(flags[sample(300, 3000, TRUE), ], y = rbinom(3000, 1, 0.1))
  expect_null(detect_copy_groups(flags))
  expect_null(detect_copy_groups(transform(
    generate_logistic_data(3000),
    x = round(x, 2)
  )))
  is_zero <- runif(2000) < 0.6
  zero_inflated <- data.frame(matrix(rexp(8000), 2000) * !is_zero)
  expect_null(detect_copy_groups(cbind(zero_inflated, y = runif(2000) < 0.1)))
  expect_null(detect_copy_groups(data.frame(
    MASS::biopsy[2:10],
    y = MASS::biopsy$class
  )))
})

test_that("fit_balanced() reports ambiguous duplicates and keeps them", {
  shop <- seeded(sample(200, 4000, TRUE))
  data <- data.frame(shop = paste0("s", shop), y = shop > 192)
  expect_message(
    rule <- fit_balanced(y ~ shop, data, "boost"),
    paste0(sum(data$y), " of the rare class's.*`group`")
  )
  expect_gt(measure(data$y, predict(rule, data)), 0.99)
})

test_that("assess() uses `group` and does not search for copies", {
  data <- seeded(generate_gaussians(400, 0.1))[c(1:400, 1:40), ]
  data$site <- sample(4, 440, TRUE)
  expect_no_message(
    result <- assess(y ~ ., data, "logit", group = "site", sampler = "rose")
  )
  groups <- get_evaluations(result)[[1]]$truth$groups
  expect_equal(vctrs::vec_unique_count(groups), 4)
})

test_that("group_copies() groups a continuous value whatever its labels", {
  data <- seeded(data.frame(x = rep(rnorm(100), 3), y = runif(300) < 0.3))
  expect_equal(detect_copy_groups(data), rep(0:99, 3))
})

test_that("counted cases share a fold, and keep glm()'s standard errors", {
  set.seed(1)
  lines <- data.frame(x = rnorm(150), z = rnorm(150))
  lines$events <- rbinom(150, 60, plogis(-3.5 + 1.5 * rnorm(150)))
  formula <- cbind(events, 60 - events) ~ x + z
  expect_lt(glance(fit_balanced(formula, lines, "forest"))$auc, 0.62)
  expect_equal(
    vcov(fit_balanced(formula, lines, "logit")),
    vcov(glm(formula, binomial, lines)),
    tolerance = 1e-3
  )
})
