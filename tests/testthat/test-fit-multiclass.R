test_that("predict() of a multiclass rule returns risks that sum to 1", {
  data <- seeded(generate_three_classes(3000))
  for (learner in list("logit", "blend", new_glm_learner())) {
    rule <- fit_balanced(y ~ ., data, learner, "rose")
    risks <- predict(rule, data)
    case <- describe_loop_case(learner)
    expect_identical(colnames(risks), levels(data$y), info = case)
    expect_equal(rowSums(risks), rep(1, 3000), info = case)
    expect_lt(mean(abs(risks - attr(data, "chances"))), 0.03, label = case)
  }
  predicted <- predict(rule, data, "class")
  expect_identical(levels(predicted), levels(data$y))
  expect_equal(as.integer(predicted), max.col(t(t(risks) / c(table(data$y)))))
  expect_identical(augment(rule, data)$.risk_lost, unname(risks[, "lost"]))
  expect_identical(dim(predict(rule, data[1, ])), c(1L, 3L))
  expect_identical(dim(predict(rule, data[0, ])), c(0L, 3L))
  expect_output(print(rule), '"late".*against the rest')
  expect_input_error(predict(rule, data, "class", 0.5), "two classes")
  expect_input_error(choose_threshold(rule), "\\$rules")
  rule$rules$late$models <- NULL
  expect_input_error(predict(rule, data), "damaged")
})
