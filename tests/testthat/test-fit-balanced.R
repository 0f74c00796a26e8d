for (learner in c("logit", "cart", "c45")) {
  for (sampler in c("none", "under", "rose")) {
    test_that(paste("fit_balanced() ignores weight scale:", learner, sampler), {
      data <- seeded(generate_count_data())
      fit_and_predict <- function(multiplier) {
        data$w <- data$w * multiplier
        predict(
          seeded(fit_balanced(y ~ ., data, learner, sampler, weights = "w")),
          data
        )
      }
      expect_equal(fit_and_predict(1024), fit_and_predict(1), tolerance = 1e-6)
    })
  }
}

test_that("fit_balanced() and assess() with weights match the population", {
  population <- seeded(generate_population(30000))
  data <- subsample_negatives(population)
  weighted_learner <- learner(
    function(formula, data, weights) {
      glm.fit(cbind(1, data$x), data$y, weights, family = quasibinomial())
    },
    function(model, newdata) newdata$x * model$coefficients[[2]]
  )
  for (learner in list(
    "logit",
    "cart",
    "c45",
    "boost",
    new_glm_learner(),
    weighted_learner
  )) {
    for (sampler in c("none", "rose")) {
      rule <- fit_balanced(y ~ ., data, learner, sampler, weights = "w")
      expect_near(
        mean(predict(rule, population)) / mean(population$y),
        1,
        0.15,
        describe_loop_case(learner, sampler)
      )
    }
  }
  metrics <- c("auc", "precision", "brier")
  result <- assess(
    y ~ .,
    data,
    estimator = estimator_cv(5, 1),
    metric = metrics,
    weights = "w",
    learner = "logit",
    sampler = "rose"
  )
  expected <- measure(
    population$y,
    plogis(1.5 * population$x - 4),
    metrics,
    mean(population$y)
  )
  expect_near(result$estimate / expected, 1, 0.08)
  expect_output(print(result), "Prevalence in the population")
})

test_that("fit_balanced() corrects a case-control sample to `prevalence`", {
  population <- seeded(generate_population(30000))
  case_control <- population[population$y == 1 | runif(30000) < 0.05, ]
  for (sampler in c("none", "rose")) {
    rule <- fit_balanced(
      y ~ x,
      case_control,
      sampler = sampler,
      prevalence = mean(population$y),
      learner = "logit"
    )
    expect_near(
      mean(predict(rule, population)) / mean(population$y),
      1,
      0.12,
      sampler
    )
    expect_near(mean(predict(rule, population, "class")), 0.27, 0.05, sampler)
  }
})

test_that("fit_balanced() of a ROSE logit varies little across seeds", {
  data <- seeded(transform(MASS::birthwt, race = factor(race)))
  replicate_risks <- function(bags = NULL) {
    replicate(
      8,
      predict(
        fit_balanced(
          low ~ lwt + race + smoke,
          data,
          bags = bags,
          learner = "logit",
          sampler = "rose"
        ),
        data
      )
    )
  }
  compute_mean_sd <- function(risks) mean(apply(risks, 1, sd))
  default_sd <- compute_mean_sd(replicate_risks())
  expect_lt(default_sd, 0.01)
  expect_gt(compute_mean_sd(replicate_risks(bags = 1)), 3 * default_sd)
})

test_that("balance() output keeps its positive class and is not assessed", {
  data <- transform(
    seeded(generate_logistic_data(400)),
    y = c("ok", "fraud")[y + 1]
  )
  balanced <- balance(y ~ x, data, "over")
  expect_input_error(assess(y ~ x, balanced, "logit", "rose"), "original rows")
  expect_input_error(
    assess(y ~ x, balanced[1:300, ], "logit", "rose"),
    "original rows"
  )
  rule <- suppressMessages(fit_balanced(y ~ x, balanced, "logit", "none"))
  expect_identical(rule$blueprint$classes$values[[2]], "fraud")
  expect_input_error(assess_rule(rule, balanced), "balance")
  expect_no_error(assess(y ~ x, balance(y ~ x, data, "none"), "logit", "rose"))
})

test_that("fit_balanced() with `bags` averages the scores of separate fits", {
  data <- seeded(generate_gaussians(300, 0.1))
  samplers <- list_all_samplers()[-1]
  for (name in names(samplers)) {
    sampler <- samplers[[name]]
    builtin_rule <- seeded(fit_balanced(
      y ~ .,
      data,
      "logit",
      sampler,
      bags = 3
    ))
    custom_rule <- seeded(fit_balanced(
      y ~ .,
      data,
      new_glm_learner(),
      sampler,
      bags = 3
    ))
    bag_scores <- sapply(custom_rule$models, function(model) {
      predict(model$fitted, data, "response")
    })
    expect_near(
      predict(builtin_rule, data, "score"),
      rowMeans(bag_scores),
      1e-6,
      name
    )
    expect_near(
      mean(predict(builtin_rule, data)),
      mean(predict(custom_rule, data)),
      0.015,
      name
    )
  }
  single_tree_auc <- seeded(assess(y ~ ., data, "cart"))$estimate
  expect_gt(
    seeded(assess(y ~ ., data, "cart", bags = 20))$estimate,
    single_tree_auc
  )
})
