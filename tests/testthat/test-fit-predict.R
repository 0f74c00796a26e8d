test_that("predict() classifies at the prevalence unless given `threshold`", {
  data <- seeded(generate_mixed_data())
  rule <- fit_balanced(y ~ . - id, data, "logit", "rose")
  risks <- predict(rule, data)
  expect_identical(
    predict(rule, data, "class"),
    ifelse(risks > 1 / 6, "fraud", "ok")
  )
  expect_identical(
    predict(rule, data, "class", 0.3),
    ifelse(risks > 0.3, "fraud", "ok")
  )
  expect_identical(augment(rule, data)$.risk, risks)
  expect_identical(predict(rule, data[0, ], "class"), character())
  expect_input_error(predict(rule, data, "class", c(0.1, 0.2)), "`threshold`")
  expect_input_error(predict(rule, data, threshold = 0.2), "`threshold`")
  expect_identical(predict(rule, data, "response"), risks)
  expect_identical(
    predict(rule, data, "most_probable"),
    ifelse(risks > 0.5, "fraud", "ok")
  )
  expect_input_error(predict(rule, data, "link"), "`type`")
  expect_input_error(predict(rule, new_data = data), "`new_data`")
  expect_input_error(predict(rule), "`newdata`")
  expect_input_error(augment(rule, into = "scored"), "`newdata`")
})

test_that("predict() gives a row the same risk alone and in a batch", {
  data <- seeded(generate_gaussians(400, 0.1))
  data$x2[seq(1, 400, 7)] <- NA
  data$region <- seeded(sample(letters[1:5], 400, TRUE))
  rules <- lapply(c("blend", "logit", "cart"), function(learner) {
    seeded(fit_balanced(y ~ ., data, learner, bags = 2))
  })
  batch_risks <- sapply(rules, predict, data)
  for (row_index in 1:20) {
    expect_identical(
      sapply(rules, predict, data[row_index, ]),
      batch_risks[row_index, ],
      info = paste("row", row_index)
    )
  }
})

test_that("predict() revalidates a cached rule after it is modified", {
  data <- seeded(generate_gaussians(300, 0.1))
  fit_rule <- function() seeded(fit_balanced(y ~ ., data, "boost"))
  rule <- fit_rule()
  serialized <- serialize(rule, NULL)
  risk <- predict(rule, data[1, ])
  expect_identical(serialize(rule, NULL), serialized)
  rule$models[[1]]$fields$intercept[1] <- 5
  expect_gt(predict(rule, data[1, ]), risk)
  rule$models[[1]]$fields$cuts[1] <- -1
  expect_input_error(predict(rule, data[1, ]), "damaged")

  rule <- fit_rule()
  predict(rule, data[1, ])
  rule$blueprint$schema$x1 <- list(type = "category", levels = c("a", "b"))
  expect_input_error(predict(rule, data.frame(x1 = "a", x2 = 0)), "damaged")
  rule$blueprint$classes <- NULL
  expect_input_error(predict(rule, data[1, ]), "damaged")
})

test_that("predict() is correct for more rules than the cache holds", {
  data <- seeded(generate_gaussians(200, 0.2))
  rule <- seeded(fit_balanced(y ~ ., data, "logit"))
  copies <- lapply(1:300, function(i) unserialize(serialize(rule, NULL)))
  risks <- vapply(c(copies, copies), predict, 0, data[1, ])
  expect_equal(
    risks,
    rep(fitted(glm(y ~ ., binomial, data))[[1]], 600),
    tolerance = 1e-6
  )
})
