# The derived features of the ensembles, in src/core/learn/ensemble/.

# Returns the types of the features that the feature search added to `rule`.
get_derived_feature_types <- function(rule) {
  types <- rule$models[[1]]$fields$types
  c("joint rate", "joint count", "sum")[types[types > 3] - 3]
}

compute_test_auc <- function(rule, newdata) {
  risks <- suppressWarnings(predict(rule, newdata), classes = "rosebud_unseen")
  compute_pairwise_auc(newdata$y, risks)
}

fit_small_booster <- function(data, ...) {
  fit_balanced(y ~ ., data, learner_boost(folds = 3), "none", ...)
}

test_that("learner_boost() derives the joint rate of two factors", {
  rule <- seeded(fit_small_booster(generate_interaction_data(5000)))
  expect_includes(get_derived_feature_types(rule), "joint rate")
  # The true risks have an AUC of 0.85.
  expect_gt(compute_test_auc(rule, generate_interaction_data(4000)), 0.8)
})

test_that("learner_boost() derives a price relative to its category median", {
  rule <- seeded(fit_small_booster(generate_price_data(3000)))
  expect_includes(get_derived_feature_types(rule), "sum")
  expect_gt(compute_test_auc(rule, generate_price_data(2000)), 0.98)
})

test_that("learner_boost() uses the frequency of a category as a feature", {
  generate_data <- function(n) {
    y <- runif(n) < 0.1
    is_rare <- runif(n) < ifelse(y, 0.8, 0.2)
    card <- ifelse(is_rare, sample(1e6, n, TRUE), sample(600, n, TRUE))
    data.frame(card = factor(card), y)
  }
  rule <- seeded(fit_small_booster(generate_data(6000)))
  # The true risks have an AUC of 0.8.
  expect_gt(compute_test_auc(rule, generate_data(4000)), 0.76)
})

test_that("noise and group or time leakage add no derived feature", {
  data <- seeded(generate_interaction_data(4000))
  data$amount <- rlnorm(4000, as.integer(factor(data$town)) / 5)
  data$limit <- rlnorm(4000)
  shuffled <- transform(data, y = sample(y))
  expect_length(get_derived_feature_types(fit_small_booster(shuffled)), 0)

  # Each (`shop`, `town`) pair belongs to one group, or to one time.
  data$pair_id <- sample(625)[vctrs::vec_group_id(data[c("shop", "town")])]
  for (role in list(list(group = "pair_id"), list(time = "pair_id"))) {
    rule <- do.call(fit_small_booster, c(list(data), role))
    expect_false(
      "joint rate" %in% get_derived_feature_types(rule),
      info = describe_loop_case(role)
    )
  }
})

test_that("derived features are independent of level order and threads", {
  data <- seeded(generate_interaction_data(2500))
  expected <- predict(seeded(fit_small_booster(data)), data)
  data$town <- factor(data$town, sample(unique(data$town)))
  rlang::local_options(rosebud.threads = 1)
  expect_identical(predict(seeded(fit_small_booster(data)), data), expected)
})

test_that("derived features sum in reasons() and are validated on load", {
  generators <- list(
    interaction = generate_interaction_data,
    price = generate_price_data
  )
  for (data_name in names(generators)) {
    generate_data <- generators[[data_name]]
    data <- seeded(generate_data(2500))
    rule <- fit_balanced(y ~ ., data, learner_blend(2), "rose")
    expect_gt(length(get_derived_feature_types(rule)), 0, label = data_name)
    newdata <- generate_data(60)
    newdata[[1]][1:2] <- c("unseen", NA)
    contributions <- suppressWarnings(reasons(rule, newdata, Inf))
    link <- qlogis(suppressWarnings(predict(rule, newdata)))
    expect_lt(
      sd(link - tapply(contributions$contribution, contributions$row, sum)),
      1e-6,
      label = data_name
    )

    lists <- rule$models[[1]]$fields$lists
    corruptions <- list(NULL, lists[-1], c(lists, 1), replace(lists, 4, Inf))
    for (corruption in seq_along(corruptions)) {
      rule$models[[1]]$fields$lists <- corruptions[[corruption]]
      expect_input_error(
        predict(rule, data[1, ]),
        "damaged",
        info = describe_loop_case(data_name, corruption)
      )
    }
  }
})
