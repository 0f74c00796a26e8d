# A description's risks, by the definitions in src/core/learn/description.h.
compute_described_risks <- function(model, dataset) {
  values <- lapply(dataset$columns, function(x) as.double(unclass(x)))
  for (feature in model$features) {
    inputs <- do.call(cbind, values[feature$inputs])
    x <- inputs[, 1]
    feature_values <- switch(
      feature$type,
      sum = c(inputs %*% feature$values),
      steps = feature$values[1 + rowSums(outer(x, feature$edges, `>=`))],
      line = {
        x <- ifelse(is.infinite(x), feature$edges[1 + (x > 0)], x)
        feature$values[[1]] * (x - feature$values[[2]])
      }
    )
    values <- c(
      values,
      list(replace(feature_values, is.na(feature_values), feature$if_missing))
    )
  }
  total <- Reduce(`+`, values[model$terms], model$intercept)
  for (tree in model$trees) {
    weights <- list(1)
    for (node in which(tree$branches > 0)) {
      split_values <- values[[tree$column[[node]]]]
      routes <- evaluate_step_function(
        get_routing_steps(tree, node),
        split_values
      )
      for (child in get_child_nodes(tree, node)) {
        branch_weights <- compute_branch_weights(tree, node, child, routes)
        weights[[child]] <- weights[[node]] * branch_weights
      }
    }
    is_leaf <- tree$branches == 0
    total <- Reduce(`+`, Map(`*`, weights[is_leaf], tree$score[is_leaf]), total)
  }
  if (model$link == "logit") total else plogis(total)
}

training_data <- seeded({
  data <- data.frame(
    a = rnorm(600),
    kind = sample(letters[1:8], 600, TRUE),
    size = ordered(sample(4, 600, TRUE)),
    flag = runif(600) < 0.5
  )
  data$b <- data$a + rnorm(600, sd = 0.5)
  log_odds <- 3 * (data$a - data$b) + (data$kind < "c") + (data$size > 2)
  data$y <- runif(600) < plogis(log_odds - 3)
  data$a[1:40] <- data$kind[30:70] <- NA
  data
})
# Rows with infinite, missing and unseen values.
edge_case_data <- training_data[1:200, ]
edge_case_data$b[100:102] <- c(Inf, -Inf, NA)
edge_case_data$kind[110:115] <- "unseen"
edge_case_data$size[120:125] <- edge_case_data$flag[123:130] <- NA

test_that("describe_model() reproduces each learner's scores", {
  learners <- list("logit", "cart", "c45", "ridge", learner_boost(10))
  for (learner in c(learners, list(learner_forest(6)))) {
    case <- describe_loop_case(learner)
    rule <- seeded(fit_balanced(y ~ ., training_data, learner, "none"))
    dataset <- suppressWarnings(encode_new_rows(rule$blueprint, edge_case_data))
    expect_near(
      compute_described_risks(describe_bag(rule, 1, Inf), dataset),
      plogis(predict_scores(rule, dataset)),
      1e-12,
      info = case
    )
  }
})

test_that("describe_model() reproduces scores with multi-column features", {
  inputs <- seeded(list(
    interaction = generate_interaction_data(4000),
    price = generate_price_data(4000)
  ))
  for (name in names(inputs)) {
    case <- describe_loop_case(name)
    data <- inputs[[name]]
    rule <- seeded(fit_balanced(y ~ ., data, learner_boost(20, folds = 3)))
    dataset <- encode_new_rows(rule$blueprint, data[1:100, ])
    risks <- compute_described_risks(describe_bag(rule, 1, Inf), dataset)
    expect_near(
      risks,
      plogis(predict_scores(rule, dataset)),
      1e-12,
      info = case
    )
  }
})

test_that("print() of a saved ensemble lists any number of members", {
  rule <- seeded(fit_balanced(y ~ ., training_data, learner_boost(2)))
  members <- list(members = c(2, 2, 0, 1), shares = 1:4 / 10, sizes = 5:8)
  rule$models[[1]]$fields[names(members)] <- members
  expect_output(print(rule), "10% boosting.*20% boosting.*ridge.*of 8 trees")
})

test_that("coef() of a ridge includes a linear calibrator", {
  rule <- seeded(fit_balanced(y ~ kind, training_data[-(30:70), ], "ridge"))
  rule$calibrator <- new_calibrator(c(-1, 1), c(-4, 0.5))
  coefficients <- coef(rule)
  risks <- predict(rule, data.frame(kind = letters[1:8]))
  expect_near(qlogis(risks), unname(coefficients[[1]] + coefficients[-1]), 1e-9)
})
