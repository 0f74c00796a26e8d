# Equates `scores` by pooling one fold whose reference scores are `from`, for a
# final model whose reference scores are `to`. The core pairs the two row by
# row, so they are recycled to one length, which keeps their distributions.
equate_in_core <- function(scores, from, to) {
  if (length(from) != length(to)) {
    count <- length(from) * length(to)
    from <- rep_len(from, count)
    to <- rep_len(to, count)
  }
  row_count <- length(scores)
  fold <- list(
    test = seq_len(row_count),
    weights = numeric(),
    scores = as.double(scores),
    reference_scores = from,
    held_out_indices = integer(),
    is_averaged = FALSE
  )
  dataset <- new_dataset(list(), row_count, as.raw(rep_len(0:1, row_count)))
  core_pool_folds(dataset, list(fold), to, FALSE)$scores
}

# Equipercentile equating, for finite `from` and `to` of the same length: linear
# between their order statistics, with a slope of 1 beyond them.
equate_in_r <- function(scores, from, to) {
  clamped <- pmin(pmax(scores, min(from)), max(from))
  approx(sort(from), sort(to), clamped, ties = mean)$y + scores - clamped
}

smooth_log_odds <- function(log_odds, pseudocount) {
  log((plogis(log_odds) + pseudocount) / (plogis(-log_odds) + pseudocount))
}

# A fold that tests `test`, with random scores on a scale of its own. Rounding
# gives the reference scores ties.
generate_fold <- function(test, train, reference_count) {
  level <- rnorm(1, -2)
  list(
    train = train,
    test = test,
    scores = rnorm(length(test), level, 2),
    reference_scores = round(rnorm(reference_count, level), 1)
  )
}

for (needs_pseudocount in c(FALSE, TRUE)) {
  case <- describe_loop_case(needs_pseudocount)
  test_that(paste("core_pool_folds() matches R with", case), {
    set.seed(1)
    is_positive <- 1:120 %% 4 == 0
    weights <- runif(120, 1, 3)
    dataset <- new_dataset(list(), 120, as.raw(is_positive), weights = weights)
    reference_rows <- which(!is_positive)
    expect_equal(core_select_reference_rows(dataset), reference_rows)
    folds <- lapply(list(1:50, 51:90, 31:70), function(test) {
      generate_fold(test, setdiff(1:120, test), 90)
    })
    final_scores <- rnorm(90)
    pooled <- core_pool_folds(dataset, folds, final_scores, needs_pseudocount)

    mean_risk <- mean(plogis(unlist(lapply(folds, `[[`, "scores"))))
    pseudocount <- if (needs_pseudocount) min(mean_risk, 1 - mean_risk) / 500
    smooth <- function(scores) smooth_log_odds(scores, pseudocount %||% 0)
    expected <- lapply(folds, function(fold) {
      is_trained <- reference_rows %in% fold$train
      equate_in_r(
        smooth(fold$scores),
        smooth(fold$reference_scores[is_trained]),
        smooth(final_scores[is_trained])
      )
    })
    expect_equal(pooled$pseudocount, pseudocount)
    expect_equal(pooled$scores, unlist(expected))
    expect_identical(pooled$population_scores, pooled$scores)
    expect_equal(pooled$row_indices, c(1:50, 51:90, 31:70))
    expect_identical(pooled$folds, rep(0:2, c(50, 40, 40)))
    expect_equal(pooled$repeats, 130 / 90)
    expect_identical(pooled$fit_count, 3L)
    expect_false(pooled$is_forward)

    # Only the negatives are reweighted, by one factor that restores the priors.
    labels <- is_positive[pooled$row_indices]
    ratios <- pooled$weights / weights[pooled$row_indices]
    expect_equal(ratios, ifelse(labels, 1, ratios[!labels][[1]]))
    expect_equal(
      weighted.mean(labels, pooled$weights),
      weighted.mean(is_positive, weights)
    )
  })
}

test_that("core_pool_folds() equates an averaged model's folds to their mean", {
  set.seed(1)
  dataset <- new_dataset(list(), 60, as.raw(1:60 > 45))
  folds <- lapply(0:2, function(remainder) {
    test <- which(1:60 %% 3 == remainder)
    list(
      test = test,
      weights = numeric(),
      scores = rnorm(20, remainder),
      reference_scores = rnorm(45, remainder),
      held_out_indices = test[test <= 45],
      is_averaged = TRUE
    )
  })
  trained_scores <- sapply(folds, function(fold) {
    replace(fold$reference_scores, fold$held_out_indices, NA)
  })
  means <- rowMeans(trained_scores, na.rm = TRUE)
  expected <- lapply(folds, function(fold) {
    trained <- -fold$held_out_indices
    equate_in_r(fold$scores, fold$reference_scores[trained], means[trained])
  })
  pooled <- core_pool_folds(dataset, folds, numeric(), FALSE)
  expect_equal(pooled$scores, unlist(expected))
})

test_that("core_pool_folds() moves forward folds' scores to all periods", {
  set.seed(1)
  is_positive <- 1:120 %% 4 == 0
  dataset <- new_dataset(list(), 120, as.raw(is_positive), times = 1:120 / 1)
  fold <- generate_fold(81:120, 1:80, 90)
  final_scores <- rnorm(90)
  pooled <- core_pool_folds(dataset, list(fold), final_scores, FALSE)
  expect_true(pooled$is_forward)
  # 30 negatives are tested, so each maps to the middle one of 3 final scores.
  quantiles <- sort(final_scores)[seq(2, 90, 3)]
  expect_equal(
    pooled$population_scores,
    equate_in_r(pooled$scores, pooled$scores[!is_positive[81:120]], quantiles)
  )
})

test_that("core_pool_folds() removes the optimism on held-out rows", {
  set.seed(1)
  is_positive <- 1:240 %% 4 == 0
  dataset <- new_dataset(list(), 240, as.raw(is_positive), times = 1:240 / 1)
  final_scores <- rnorm(180)
  forward_fold <- generate_fold(161:240, 1:160, 180)
  # This fold agrees with the final model, but scores held-out rows 1 higher.
  is_held_out <- which(!is_positive) %% 3 == 0
  untested_fold <- list(
    train = which(1:240 %% 3 != 0),
    test = integer(),
    scores = numeric(),
    reference_scores = final_scores + is_held_out
  )
  pool_folds <- function(...) {
    core_pool_folds(dataset, list(...), final_scores, FALSE)
  }
  pooled <- pool_folds(forward_fold, untested_fold)
  expect_identical(pooled$fit_count, 1L)
  expect_equal(
    pooled$population_scores,
    pool_folds(forward_fold)$population_scores + 1
  )
})

for (pseudocount in list(numeric(), 0.01)) {
  case <- describe_loop_case(pseudocount)
  test_that(paste("core_equate_splits() matches R with", case), {
    set.seed(1)
    scores <- lapply(1:3, function(i) rnorm(10 * i, i, 2))
    reference_scores <- lapply(1:3, function(i) round(rnorm(50, i, i), 1))
    smooth <- function(scores) smooth_log_odds(scores, sum(pseudocount))
    quantiles <- lapply(reference_scores, function(x) smooth(sort(x)))
    mean_quantiles <- rowMeans(do.call(cbind, quantiles))
    expect_equal(
      core_equate_splits(scores, reference_scores, pseudocount),
      Map(equate_in_r, lapply(scores, smooth), quantiles, list(mean_quantiles))
    )
  })
}

test_that("new_oof_scores() rejects an unknown field and a wrong type", {
  truth <- new_dataset(list(), 2, as.raw(0:1))
  expect_unknown_field(new_oof_scores(truth, c(0, 1), 1, unknown = 1))
  expect_wrong_type(new_oof_scores(truth, 0:1, 1), "scores")
  expect_wrong_type(new_oof_scores(unclass(truth), c(0, 1), 1), "truth")
})

test_that("equating inverts a monotone transformation, and keeps order", {
  from <- seeded(rnorm(500))
  scores <- c(-Inf, -9, seq(-2, 2, 0.1), 9, Inf)
  expect_equal(equate_in_core(scores, from, from + 3), scores + 3)
  expect_near(equate_in_core(-2:2, from, exp(from)) / exp(-2:2), 1, 0.01)
  expect_equal(equate_in_core(0:1, c(0, 0, 0, 1), c(1, 2, 6, 7)), c(3, 7))
  extremes <- c(-Inf, -1e308, -1, 0, 5e-324, 1, 1e308, Inf)
  for (iteration in 1:50) {
    from <- sample(extremes, 6, TRUE)
    to <- sample(extremes, 9, TRUE)
    case <- describe_loop_case(iteration, from, to)
    equated <- equate_in_core(extremes, from, to)
    expect_false(anyNA(equated) || is.unsorted(equated), info = case)
  }
})

test_that("fold intercepts bias no AUC, slope or threshold under groups", {
  data <- seeded(data.frame(x = rnorm(6000), site = 1:3))
  data$y <- draw_binary_outcome(0.7 * data$x + c(-5, -4, -2)[data$site])
  expected <- measure(data$y, data$x, c("auc", "pr_auc"))
  slope <- coef(glm(y ~ x, binomial, data))[["x"]]
  for (learner in list("logit", "ridge", "blend", new_glm_learner())) {
    case <- describe_loop_case(learner)
    rule <- fit_balanced(y ~ x, data, learner, "none", group = "site")
    risks <- predict(rule, data)
    expect_near(rule$validation$auc, expected[["auc"]], 0.03, info = case)
    expect_near(
      coef(lm(qlogis(risks) ~ data$x))[[2]] / slope,
      1,
      0.25,
      info = case
    )
    expect_near(
      mean(risks > choose_threshold(rule, capacity = 0.1)),
      0.1,
      0.02,
      info = case
    )

    metrics <- c("auc", "pr_auc", "calibration_slope")
    result <- assess(
      y ~ x,
      data,
      learner,
      "none",
      estimator_cv(3, 1),
      metrics,
      group = "site"
    )
    expect_near(result$estimate / c(expected, 1), 1, 0.25, info = case)
    expect_gt(
      tidy(choose_threshold(result, capacity = 0.1))$recall,
      0.18,
      label = case
    )
  }
})

test_that("fold intercepts bias no class's AUC in a multiclass assess()", {
  data <- seeded(data.frame(x = rnorm(6000), site = 1:3))
  is_rare <- draw_binary_outcome(0.7 * data$x + c(-5, -4, -2)[data$site]) == 1
  data$y <- ifelse(is_rare, "rare", sample(c("a", "b"), 6000, TRUE))
  result <- assess(y ~ x, data, "logit", group = "site")
  expect_near(
    result$estimate[result$class == "rare"],
    measure(is_rare, data$x),
    0.02
  )
})

test_that("assess() with groups counts between-group pairs in the AUC", {
  block <- rep(1:10, each = 300)
  data <- seeded(data.frame(block, climate = qnorm(ppoints(10))[block]))
  data$y <- draw_binary_outcome(1.2 * data$climate - 3)
  for (learner in list("logit", new_glm_learner())) {
    case <- describe_loop_case(learner)
    result <- assess(y ~ ., data, learner, "none", group = "block")
    expect_near(
      result$estimate,
      measure(data$y, data$climate),
      0.04,
      info = case
    )
  }
})

test_that("with time, risks average the rate and assess() detects a shift", {
  data <- seeded(data.frame(x = rnorm(8000), month = 1:8))
  data$price <- data$month + rnorm(8000)
  data$y <- draw_binary_outcome(data$x - 4.5 + 2.5 * (data$month == 7))
  for (learner in list("logit", "cart", "ridge", new_glm_learner())) {
    case <- describe_loop_case(learner)
    rule <- fit_balanced(y ~ ., data, learner, "rose", time = "month")
    expect_near(mean(predict(rule, data)) / mean(data$y), 1, 0.15, info = case)
  }
  periods <- summary(rule)$periods
  expect_equal(weighted.mean(periods$rate, periods$n), mean(data$y))
  expect_output(print(summary(rule)), "later rows.*Rate by period")

  metric <- "calibration_intercept"
  result <- assess(
    y ~ x,
    data[data$month > 3 & data$month < 8, ],
    "logit",
    NULL,
    estimator_time(1),
    metric,
    time = "month"
  )
  expect_gt(result$estimate, 1)
})

test_that("a rule with no out-of-fold scores reports no validation", {
  data <- seeded(generate_gaussians(600, 0.1))
  data$site <- ifelse(data$y == "positive", 0, 1:5)
  unvalidated <- list(
    groups = fit_balanced(y ~ ., data, group = "site"),
    balanced = fit_balanced(y ~ x1, suppressMessages(balance(y ~ ., data)))
  )
  for (cause in names(unvalidated)) {
    case <- describe_loop_case(cause)
    rule <- unvalidated[[cause]]
    expect_output(
      print(summary(rule)),
      paste0("Not measured.*", cause),
      info = case
    )
    expect_input_error(choose_threshold(rule), cause, info = case)
  }
  rule <- fit_balanced(y ~ ., data, time = "site")
  expect_output(print(summary(rule)), "ignoring time")
})
