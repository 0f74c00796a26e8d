generate_tied_data <- function(row_count) {
  data <- data.frame(
    amount = rbinom(row_count, 1, 0.2) * rlnorm(row_count),
    flag = rbinom(row_count, 1, 0.3)
  )
  data$y <- draw_binary_outcome(0.3 * pmin(data$amount, 5) + data$flag - 3)
  data
}

for (name in c("blend", "logit", "glm")) {
  test_that(paste("thresholds and drift hold with tied risks:", name), {
    data <- seeded(generate_tied_data(4000))
    learner <- if (name == "glm") new_glm_learner() else name
    rule <- seeded(fit_balanced(y ~ ., data, learner))
    risks <- predict(rule, data)
    points <- rule$validation$points
    actual <- vapply(points$threshold, function(x) mean(risks > x), 0)
    expect_near(actual, points$flagged, 0.04)
    expect_lt(utils::tail(drift(rule, data)$psi, 1), 0.1)
  })
}

test_that("a capacity holds on new rows with many-level noise factors", {
  generate_data <- function(row_count) {
    factors <- replicate(8, paste0("f", sample(30, row_count, TRUE)))
    data.frame(factors, y = rbinom(row_count, 1, 0.05))
  }
  set.seed(1)
  new_data <- generate_data(2000)
  flagged <- replicate(6, {
    rule <- fit_balanced(y ~ ., generate_data(2000))
    mean(predict(rule, new_data) > choose_threshold(rule, capacity = 0.1))
  })
  expect_between(mean(flagged), 0.08, 0.12)
})
