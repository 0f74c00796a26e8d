# By metric: the loss as a function of logical labels and risks.
loss_functions <- list(
  auc = function(truth, risk) -compute_pairwise_auc(truth, risk),
  pr_auc = function(truth, risk) -measure(truth, risk, "pr_auc")[[1]],
  log_loss = function(truth, risk) -mean(dbinom(truth, 1, risk, log = TRUE)),
  brier = function(truth, risk) mean((truth - risk)^2)
)
learners <- list(logit = "logit", glm = new_glm_learner())
for (learner_name in names(learners)) {
  for (metric in names(loss_functions)) {
    case <- paste(learner_name, metric)
    test_that(paste("variable_importance() is the increase in loss:", case), {
      test_data <- generate_risk_data(500, 2)
      shuffles <- seeded(replicate(2, sample.int(500), FALSE))
      rule <- fit_balanced(
        y ~ poly(x, 2) + g * z,
        generate_risk_data(600),
        learners[[learner_name]],
        "rose"
      )
      compute_loss <- function(data) {
        loss_functions[[metric]](data$y == "bad", predict(rule, data))
      }
      actual <- seeded(variable_importance(
        rule,
        test_data,
        metric,
        repeats = 2
      ))
      expected <- vapply(actual$variable, FUN.VALUE = 0, function(variable) {
        mean(vapply(shuffles, FUN.VALUE = 0, function(shuffle) {
          variant <- test_data
          variant[[variable]] <- variant[[variable]][shuffle]
          compute_loss(variant) - compute_loss(test_data)
        }))
      })
      expect_equal(actual$importance, unname(expected))
      expect_setequal(actual$variable, c("x", "g", "z"))
      expect_identical(actual$variable[[1]], "x")
    })
  }
}

test_that("variable_importance() averages repeats that span two batches", {
  # Batches of 4 variants divide the 3 repeats of the second variable, `z`.
  row_count <- variant_batch_cells / 4
  data <- generate_risk_data(row_count)
  rule <- fit_balanced(y ~ x + z, data[1:500, ], "logit", "none")
  compute_brier <- function(data) {
    mean(((data$y == "bad") - predict(rule, data))^2)
  }
  losses <- seeded(replicate(3, {
    compute_brier(transform(data, z = z[sample.int(row_count)]))
  }))
  result <- seeded(variable_importance(rule, data, "brier", repeats = 3))
  expect_equal(
    result$importance[result$variable == "z"],
    mean(losses) - compute_brier(data)
  )
})

for (metric in c("auc", "log_loss")) {
  test_that(paste("variable_importance() intervals match the SD of", metric), {
    rule <- fit_balanced(y ~ x + z, generate_risk_data(2000), "logit", "none")
    runs <- vapply(1:60, FUN.VALUE = numeric(2), function(seed) {
      result <- variable_importance(
        rule,
        generate_risk_data(600, seed + 1),
        metric,
        2
      )
      c(result$importance[[1]], (result$upper - result$lower)[[1]] / 4)
    })
    expect_between(mean(runs[2, ]) / sd(runs[1, ]), 0.8, 1.25)
  })
}

test_that("weights correct for subsampling, and group for duplicated rows", {
  rule <- fit_balanced(y ~ ., generate_risk_data(2000), "logit", "none")
  test_data <- generate_risk_data(20000, 2)
  subsample <- test_data[test_data$y == "bad" | seq_len(20000) %% 8 == 0, ]
  subsample$w <- ifelse(subsample$y == "bad", 1, 8)
  full <- variable_importance(rule, test_data, "log_loss", 2)
  weighted <- variable_importance(rule, subsample, "log_loss", weights = "w")
  expect_near(weighted$importance, full$importance, 0.012)
  expect_near(
    partial_effect(rule, subsample, "g", weights = "w")$risk,
    partial_effect(rule, test_data, "g")$risk,
    0.008
  )

  original <- cbind(test_data[1:500, ], id = 1:500)
  duplicated_data <- original[rep(1:500, 9), ]
  get_width <- function(result) (result$upper - result$lower)[[1]]
  reference <- get_width(variable_importance(rule, original, repeats = 45))
  grouped <- get_width(variable_importance(rule, duplicated_data, group = "id"))
  expect_between(grouped / reference, 0.85, 1.15)
  expect_lt(
    get_width(variable_importance(rule, duplicated_data)) / reference,
    0.6
  )
  expect_equal(
    partial_effect(rule, duplicated_data, "g", group = "id"),
    partial_effect(rule, original, "g")
  )
})

test_that("variable_importance() reads the response as it was fitted", {
  data <- generate_risk_data(300)
  limit <- 1
  rule <- drop_row_sketch(fit_balanced(
    I(x > limit) ~ z + noise,
    data,
    "logit",
    "rose"
  ))
  limit <- 9
  expect_identical(nrow(variable_importance(rule, data)), 2L)
  expect_input_error(variable_importance(rule, data[-1]), 'response, "x"')

  rule <- fit_balanced(data$y ~ x, data, "logit", "none")
  expect_input_error(variable_importance(rule, data), "lacks the response")

  rule <- drop_row_sketch(fit_balanced(y ~ ., data, "logit", "rose"))
  expected <- seeded(variable_importance(rule, data[-1, ]))
  data$y <- factor(c(NA, toupper(data$y[-1])), c("OK", "BAD"))
  expect_message(actual <- seeded(variable_importance(rule, data)), "1 row")
  expect_identical(actual, expected)
})
