for (learner in c("cart", "c45", "scorecard")) {
  test_that(paste("describe_bag() sets `is_card` and `inclusive`:", learner), {
    rule <- fit_balanced(y ~ x, generate_univariate_data(), learner)
    description <- describe_bag(rule, 1)
    expect_identical(description$is_card, learner == "scorecard")
    expect_identical(description$inclusive, learner == "c45")
  })
}

test_that("describe_bag() describes the model at `bag_index`", {
  data <- generate_univariate_data()
  rule <- fit_balanced(y ~ x, data, "logit", "rose", bags = 2)
  second_bag <- update_rule(rule, models = rule$models[2])
  expect_identical(describe_bag(rule, 2), describe_bag(second_bag, 1))
  expect_false(identical(describe_bag(rule, 1), describe_bag(rule, 2)))
})
