test_that("simulate_remedies() matches the closed-form AUC for logit and glm", {
  simulate_with <- function(learner) {
    seeded(simulate_remedies(
      1000,
      0.1,
      copies = 2,
      bags = 2,
      learner = learner,
      replicates = 25
    ))
  }
  result <- simulate_with("logit")
  expect_named(result, c("remedy", "n", "share", "copies", "bags", "auc", "se"))
  expect_identical(result$remedy, c("none", "rose", "lee", "bagged_rose"))
  # x1 + x2 has means 0 and 2, and variances 2 and 1.
  expect_near(result$auc, pnorm(2 / sqrt(3)), 0.015)
  expect_between(result$se, 0.002, 0.007)
  expect_equal(
    simulate_with(new_glm_learner())$auc,
    result$auc,
    tolerance = 1e-4
  )
  expect_output(print(result), "25 replicates")
})

test_that("simulate_remedies() trains on the paper's sample sizes", {
  recorded <- new.env()
  simulate_remedies(
    100,
    0.1,
    5,
    2,
    new_spy_learner(recorded),
    test_size = 40,
    replicates = 2
  )
  expect_equal(
    as.vector(table(sapply(recorded$train, nrow))[c("100", "140")]),
    c(2, 10)
  )
  expect_equal(unique(sapply(recorded$test, nrow)), 40)
})

test_that("simulate_remedies() reproduces the paper's AUCs at share 0.01", {
  remedies <- seeded(simulate_remedies(
    1000,
    0.01,
    copies = 2,
    bags = 10,
    replicates = 50
  ))
  expect_near(remedies$auc[-3], c(0.5, 0.76, 0.82), 0.03)
})
