test_that("roc.curve() returns ROSE's fields and an exact, unflipped AUC", {
  grDevices::pdf(NULL)
  on.exit(grDevices::dev.off())
  roc <- roc.curve(
    c(0, 0, 1, 1),
    c(0.1, 0.4, 0.35, 0.8),
    main = "Mine",
    lwd = 1
  )
  expect_equal(
    unclass(roc)[-1],
    list(
      auc = 0.75,
      false.positive.rate = c(1, 0.5, 0.5, 0, 0),
      true.positive.rate = c(1, 1, 0.5, 0.5, 0),
      thresholds = c(-Inf, 0.225, 0.375, 0.6, Inf)
    )
  )
  expect_output(print(roc), "(AUC): 0.750", fixed = TRUE)
  expect_equal(
    roc.curve(c(0, 0, 1, 1), matrix(4:1), add = TRUE, col = 2)$auc,
    0
  )
  expect_equal(
    roc.curve(c(0, 0, 1, 1), c(-Inf, 0, 1, Inf))$true.positive.rate,
    c(1, 1, 1, 0.5, 0)
  )

  truth <- seeded(ifelse(runif(500) < 0.1, "bad", "good"))
  score <- rnorm(500, truth == "bad")
  expect_message(roc <- roc.curve(truth, score, n.thresholds = 5), '"bad"')
  expect_length(roc$thresholds, 6)
  expect_equal(roc$auc, compute_pairwise_auc(truth == "bad", score))
  expect_equal(roc.curve(c("a", "b"), factor(c("a", "b"), c("b", "a")))$auc, 1)
  expect_message(
    expect_equal(roc.curve(c(0, 0, 1), c(1, NA, 2))$auc, 1),
    "1 row"
  )
  expect_input_error(roc.curve(0:1, 1:3), "`predicted`")
})

test_that("accuracy.meas() accepts labels, and F is the harmonic mean", {
  truth <- rep(c("fraud", "ok"), c(2, 6))
  predicted_labels <- rep(c("fraud", "ok"), c(4, 4))
  expected <- list(precision = 0.5, recall = 1, F = 2 / 3)
  for (predicted in list(
    predicted_labels,
    factor(predicted_labels),
    c(rep(0.9, 4), rep(0.5, 4))
  )) {
    measured <- suppressMessages(accuracy.meas(truth, predicted))
    expect_equal(unclass(measured)[3:5], expected, info = class(predicted))
  }
  expect_output(print(accuracy.meas(truth, predicted_labels)), "F: 0.667")
  expect_input_error(accuracy.meas(truth, toupper(predicted_labels)), "FRAUD")
  expect_input_error(
    accuracy.meas(truth, predicted_labels, threshold = "high"),
    "`threshold`"
  )
})

compute_script_auc <- function(...) roc.curve(..., plotit = FALSE)$auc

for (name in c("ROSE", "ovun.sample")) {
  for (levels in list(c("bad", "good"), c("good", "bad"))) {
    case <- paste0(name, "() with levels ", toString(levels))
    test_that(paste(case, "puts the rare class second"), {
      sampler <- get(name)
      data <- transform(loans, y = factor(y, levels))
      sample <- sampler(y ~ x, data, seed = 1)$data
      expect_identical(levels(sample$y), c("good", "bad"))
      fit <- glm(y ~ x, binomial, sample)
      expect_gt(coef(fit)[[2]], 0)
      expect_gt(expect_silent(compute_script_auc(sample$y, fitted(fit))), 0.65)
    })
  }
}

test_that("balance(), unlike ROSE(), keeps the order of the levels", {
  expect_identical(levels(balance(y ~ x, loans)$y), c("bad", "good"))
})

test_that("scores select the positive class only if the first level is rare", {
  expect_message(
    expect_equal(compute_script_auc(loans$y, loans$x), true_auc),
    '"bad"'
  )
  expect_message(
    expect_equal(compute_script_auc(loans$y, -loans$x), true_auc),
    '"good"'
  )
  expect_message(good_accuracy <- accuracy.meas(loans$y, -loans$x, 0), '"good"')
  expect_equal(good_accuracy$recall, mean(loans$x[loans$y == "good"] < 0))
  expect_equal(
    compute_script_auc(loans$y, -loans$x, positive = "bad"),
    1 - true_auc
  )
  rare_second <- relevel(loans$y, "good")
  expect_equal(
    expect_silent(compute_script_auc(rare_second, -loans$x)),
    1 - true_auc
  )
  near_balanced <- rep(c("a", "b"), c(9, 11))
  expect_equal(expect_silent(compute_script_auc(near_balanced, 20:1)), 0)
  expect_equal(accuracy.meas(near_balanced, rep("b", 20))$recall, 1)
})
