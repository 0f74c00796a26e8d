ensembles <- list(
  ridge = learner_ridge(),
  forest = learner_forest(50),
  boost = learner_boost(),
  blend = learner_blend(3)
)

# Each column has under 255 distinct values, so binning is lossless. `c` has
# missing values.
generate_discrete_data <- function(n = 600) {
  data <- data.frame(
    a = sample(200, n, TRUE),
    b = sample(40, n, TRUE) / 7,
    c = replace(sample(25, n, TRUE), sample(n, n / 5), NA),
    d = factor(sample(letters[1:4], n, TRUE))
  )
  link <- -3 + data$a * data$b / 250 + is.na(data$c) + (data$d == "b")
  data$y <- runif(n) < plogis(link)
  data
}

# The log-odds have an interaction and a step, which a linear model cannot fit.
generate_nonlinear_data <- function(n, intercept = -4.5) {
  data <- data.frame(a = rnorm(n), b = rnorm(n), c = rexp(n), noise = rnorm(n))
  data$risk <- plogis(intercept + 1.5 * data$a * data$b + 2 * (data$c > 2))
  data$y <- runif(n) < data$risk
  data
}

# Returns the held-out `rows`, their `auc` and the fitted `risks`. `...` sets
# per-row fields of the dataset.
fit_in_core <- function(data, learner, sampler = sampler_rose(), ...) {
  training <- encode_training_data(y ~ ., data, NULL)
  dataset <- update_dataset(training$dataset, ...)
  fit <- fit_model(learner, dataset, training$blueprint, sampler, 0)
  rows <- unlist(lapply(fit$folds, `[[`, "test"))
  scores <- unlist(lapply(fit$folds, `[[`, "scores"))
  list(
    rows = rows,
    risks = plogis(score_core_model(fit$model, dataset)),
    auc = if (length(rows) > 0) {
      compute_pairwise_auc(dataset$labels[rows] == 1, scores)
    }
  )
}

# Returns every binary split of `x`, as logical vectors.
enumerate_splits <- function(x) {
  if (is.factor(x)) {
    return(lapply(levels(x), `==`, x))
  }
  above <- lapply(unique(x[!is.na(x)]), function(t) x >= t & !is.na(x))
  c(above, if (anyNA(x)) lapply(above, `|`, is.na(x)))
}

# Reference Newton boosting, best-first, with the core's default constants.
fit_reference_booster <- function(
  data,
  rounds,
  rate,
  leaves,
  penalty = 2,
  min_hessian = 0.1
) {
  by_column <- lapply(data[names(data) != "y"], enumerate_splits)
  splits <- do.call(cbind, unlist(by_column, FALSE))
  link <- rep(qlogis(mean(data$y)), nrow(data))
  for (round in seq_len(rounds)) {
    g <- data$y - plogis(link)
    h <- plogis(link) * plogis(-link)
    compute_gains <- function(in_leaf) {
      g1 <- colSums(splits * (g * in_leaf))
      h1 <- colSums(splits * (h * in_leaf))
      g0 <- sum(g[in_leaf]) - g1
      h0 <- sum(h[in_leaf]) - h1
      gain <- g1^2 /
        (h1 + penalty) +
        g0^2 / (h0 + penalty) -
        (g0 + g1)^2 / (h0 + h1 + penalty)
      replace(gain, pmin(h0, h1) < min_hessian, 0)
    }
    leaf <- rep(1, nrow(data))
    for (new_leaf in seq_len(leaves)[-1]) {
      gains <- sapply(seq_len(new_leaf - 1), function(k) {
        compute_gains(leaf == k)
      })
      best <- arrayInd(which.max(gains), dim(gains))
      leaf[leaf == best[[2]] & splits[, best[[1]]]] <- new_leaf
    }
    step <- ave(g, leaf, FUN = sum) / (ave(h, leaf, FUN = sum) + penalty)
    link <- link + rate * step
  }
  plogis(link)
}

for (rounds in c(1, 8)) {
  title <- paste(
    "learner_boost(exact = TRUE) matches the reference: rounds =",
    rounds
  )
  test_that(title, {
    data <- seeded(generate_discrete_data(), min(rounds, 2))
    leaves <- if (rounds == 1) 12 else 4
    learner <- learner_boost(rounds, 0.3, leaves, 1, exact = TRUE, folds = 1)
    expect_near(
      fit_and_score(y ~ ., data, learner),
      fit_reference_booster(data, rounds, 0.3, leaves),
      1e-6
    )
  })
}

test_that("learner_ridge() matches glmnet on normal scores", {
  skip_if_not_installed("glmnet", "5.0")
  data <- seeded(generate_discrete_data())[c("a", "b", "d", "y")]
  data$e <- data$a + seeded(sample(30, nrow(data), TRUE))
  scores <- sapply(data[c("a", "b", "e")], function(x) {
    z <- qnorm((rank(x) - 0.5) / length(x))
    z / sqrt(mean((z - mean(z))^2))
  })
  x <- cbind(scores, model.matrix(~ d - 1, data))
  for (penalty in c(0.5, 40)) {
    reference <- glmnet::glmnet(
      x,
      data$y,
      "binomial",
      alpha = 0,
      lambda = penalty / nrow(x),
      standardize = FALSE,
      control = list(thresh = 1e-14)
    )
    expect_near(
      fit_and_score(y ~ ., data, learner_ridge(penalty, folds = 1)),
      c(predict(reference, x, type = "response")),
      1e-4,
      info = describe_loop_case(penalty)
    )
  }
})

test_that("coef() of a ridge reproduces its predicted risks", {
  data <- seeded(generate_discrete_data())[c("c", "d", "y")]
  rule <- fit_balanced(y ~ ., data, "ridge")
  beta <- coef(rule)
  expect_named(beta[-1], c("c", "c (missing)", "da", "db", "dc", "dd"))
  score <- qnorm((rank(data$c, "keep") - 0.5) / sum(!is.na(data$c)))
  link <- beta[[1]] +
    beta[paste0("d", data$d)] +
    ifelse(is.na(data$c), beta[[3]], beta[[2]] * score)
  expect_near(predict(rule, data), plogis(link), 1e-6)
})

test_that("tree ensembles fit nonlinear effects with calibrated risks", {
  train <- seeded(generate_nonlinear_data(5000))
  test <- seeded(generate_nonlinear_data(8000), 2)
  best <- compute_pairwise_auc(test$y, test$risk)
  for (learner in ensembles[-1]) {
    risks <- predict(fit_balanced(y ~ . - risk, train, learner, "rose"), test)
    expect_gt(
      compute_pairwise_auc(test$y, risks),
      best - 0.05,
      label = describe_loop_case(learner)
    )
    expect_near(
      mean(risks) / mean(test$risk),
      1,
      0.2,
      info = describe_loop_case(learner)
    )
    expect_near(
      coef(glm(test$y ~ qlogis(risks), binomial))[[2]],
      1,
      0.25,
      info = describe_loop_case(learner)
    )
  }
})

test_that("learner_boost() splits on the difference of correlated columns", {
  generate_data <- function(n) {
    common <- rnorm(n)
    difference <- rnorm(n)
    data.frame(
      a = common,
      b = common + difference / 10,
      y = difference + rnorm(n) / 2 > 2
    )
  }
  test <- seeded(generate_data(3000), 2)
  rule <- fit_balanced(y ~ ., seeded(generate_data(1000)), "boost")
  expect_gt(compute_pairwise_auc(test$y, predict(rule, test)), 0.93)
})

test_that("the held-out AUC on noise is below 0.56 under each sampler", {
  noise <- function(seed) {
    set.seed(seed)
    data <- data.frame(matrix(rnorm(4000), 500), y = seq_len(500) <= 50)
    for (levels in c(4, 12, 200)) {
      data[[paste0("f", levels)]] <- factor(sample(levels, 500, TRUE))
    }
    data
  }
  for (sampler in list(sampler_rose(), sampler_smote(), sampler_ncl())) {
    aucs <- sapply(1:6, function(seed) {
      fit_in_core(noise(seed), ensembles$blend, sampler)$auc
    })
    expect_lt(mean(aucs), 0.56, label = describe_loop_case(sampler))
  }
})

test_that("an ensemble's inner folds respect `groups` and `times`", {
  set.seed(1)
  people <- data.frame(matrix(rnorm(1200), 300), id = factor(1:300))
  people$y <- 1:300 <= 60
  person <- rep(0:299, 4)
  data <- people[person + 1, ]
  expect_gt(fit_in_core(data, ensembles$blend)$auc, 0.95)
  expect_lt(fit_in_core(data, ensembles$blend, groups = person)$auc, 0.62)

  # The final model must train on the latest rows, although no fold does.
  data <- data.frame(x = rnorm(2000), late = seq_len(2000) > 1975)
  data$y <- runif(2000) < ifelse(data$late, 0.9, plogis(2 * data$x - 4))
  fit <- fit_in_core(data, ensembles$boost, times = as.double(1:2000))
  expect_gt(min(fit$rows), 100)
  expect_gt(mean(fit$risks[data$late]), 3 * mean(fit$risks[!data$late]))
})

test_that("a 2,000-level noise factor lowers the AUC by under 0.01", {
  generate_data <- function(n) {
    data <- generate_gaussians(n, share = 0.1)
    data$shop <- factor(sample(2000, n, TRUE), 1:2000)
    data
  }
  train <- seeded(generate_data(6000))
  test <- seeded(generate_data(3000), 2)
  compute_auc <- function(formula) {
    risks <- fit_and_score(formula, train, ensembles$blend, test)
    compute_pairwise_auc(test$y == levels(test$y)[[2]], risks)
  }
  expect_gt(compute_auc(y ~ .), compute_auc(y ~ . - shop) - 0.01)
})

test_that("ridge and boost learn a factor with 300 equal-sized levels", {
  data <- data.frame(shop = gl(300, 20))
  risk <- ifelse(as.integer(data$shop) %% 10 == 0, 0.5, 0.01)
  data$y <- seeded(runif(6000) < risk)
  for (learner in ensembles[c("ridge", "boost")]) {
    expect_gt(
      compute_pairwise_auc(risk > 0.1, fit_and_score(y ~ ., data, learner)),
      0.99,
      label = describe_loop_case(learner)
    )
  }
})

test_that("class-constant weights shift the log-odds by a constant", {
  data <- seeded(generate_discrete_data())
  for (learner in ensembles) {
    unweighted <- fit_in_core(data, learner)
    weighted <- fit_in_core(data, learner, weights = ifelse(data$y, 0.3, 6))
    expect_near(
      qlogis(unweighted$risks) - qlogis(weighted$risks),
      log(20),
      1e-6,
      info = describe_loop_case(learner)
    )
  }
})

test_that("ensembles estimate weighted class rates within 20%", {
  data <- data.frame(x = gl(2, 1000), y = rep(1:10 == 1, 200))
  weights <- ifelse(data$x == 1 & !data$y, 9, 1)
  for (learner in ensembles) {
    risks <- fit_in_core(data, learner, weights = weights)$risks
    expect_near(
      risks[c(1, 2000)] / c(1 / 82, 0.1),
      1,
      0.2,
      info = describe_loop_case(learner)
    )
  }
})

test_that("learner_boost() keeps the mean risk when it subsamples rows", {
  data <- seeded(data.frame(x = rnorm(2e5)))
  risk <- plogis(data$x - 7)
  data$y <- runif(2e5) < risk
  fit <- fit_in_core(data, learner_boost(rounds = 40, folds = 3))
  expect_near(length(fit$rows), 50000 + sum(data$y), 800)
  expect_near(mean(fit$risks) / mean(data$y), 1, 0.1)
})

test_that("learner_boost() gives complementary risks for either `positive`", {
  data <- seeded(generate_discrete_data())
  predict_risks <- function(positive) {
    rule <- fit_balanced(y ~ ., data, "boost", "none", positive = positive)
    predict(rule, data)
  }
  expect_near(
    mean(abs(predict_risks(TRUE) + predict_risks(FALSE) - 1)),
    0,
    0.04
  )
})

test_that("learner_blend() accepts any column type, sampler and threads", {
  data <- seeded(generate_mixed_data(400, 40))
  data$`dose (mg)`[1:2] <- c(-Inf, Inf)
  predict_risks <- function(sampler, threads) {
    with_threads(threads, {
      rule <- seeded(fit_balanced(y ~ . - id, data, ensembles$blend, sampler))
      predict(rule, data)
    })
  }
  for (sampler_name in names(list_all_samplers())) {
    sampler <- list_all_samplers()[[sampler_name]]
    risks <- predict_risks(sampler, 1)
    expect_gt(
      compute_pairwise_auc(data$y == "fraud", risks),
      0.7,
      label = sampler_name
    )
    expect_identical(
      predict_risks(sampler, max(get_test_thread_counts())),
      risks,
      info = sampler_name
    )
  }
})

test_that("ensembles fit 2 positives, constants and more columns than rows", {
  for (positives in c(2, 3, 5)) {
    data <- seeded(data.frame(matrix(rnorm(40 * 100), 40), same = 1))
    data$y <- seq_len(40) <= positives
    data[1:30] <- data[1:30] + 3 * data$y
    for (learner in ensembles) {
      risks <- predict(fit_balanced(y ~ ., data, learner, "rose"), data)
      expect_equal(
        compute_pairwise_auc(data$y, risks),
        1,
        info = describe_loop_case(positives, learner)
      )
    }
  }
  constant_data <- data.frame(same = 1, y = 1:100 <= 10)
  expect_near(fit_and_score(y ~ ., constant_data, "blend"), 0.1, 0.005)
})

test_that("predict() of a blend is identical for single rows and batches", {
  data <- seeded(generate_discrete_data(2500))
  rule <- fit_balanced(y ~ ., data, ensembles$blend, "rose")
  row_indices <- c(1, 256, 257, 513, 2049, 2500)
  single_row_risks <- vapply(
    row_indices,
    function(row) predict(rule, data[row, ]),
    0
  )
  expect_identical(predict(rule, data)[row_indices], single_row_risks)
})

test_that("a blend supports print() and tidy(), and rejects corrupt fields", {
  data <- seeded(generate_nonlinear_data(2000, -3))
  data$kind <- factor(sample(8, 2000, TRUE))
  rule <- fit_balanced(y ~ . - risk, data, ensembles$blend, "rose")
  expect_output(print(rule), "% ridge.*% forest of 252 trees.*% boosting")
  expect_setequal(tidy(rule)$variable[1:3], c("a", "b", "c"))
  expect_input_error(coef(rule), "coefficients")

  fields <- rule$models[[1]]$fields
  for (name in names(fields)) {
    values <- fields[[name]]
    corruptions <- list(
      removed = NULL,
      short = values[-1],
      long = c(values, 1),
      nan = c(NaN, values[-1])
    )
    for (corruption in names(corruptions)) {
      corrupt_rule <- rule
      corrupt_rule$models[[1]]$fields[[name]] <- corruptions[[corruption]]
      expect_input_error(
        predict(corrupt_rule, data[1, ]),
        "damaged",
        info = describe_loop_case(name, corruption)
      )
    }
  }
})

test_that("ensemble constructors name an out-of-range argument", {
  expect_input_error(learner_forest(leaves = 257), "leaves")
  expect_input_error(learner_boost(rate = 0), "rate")
  expect_input_error(learner_boost(columns = 2), "columns")
  expect_input_error(learner_ridge(penalty = -1), "penalty")
  expect_input_error(learner_blend(folds = 0), "folds")
})

test_that("subsampling in learner_ridge() keeps rows with large weights", {
  data <- seeded(data.frame(
    rich = rep(0:1, c(2e5, 44)),
    y = c(runif(2e5) < 0.002, rep(c(TRUE, FALSE), c(40, 4))),
    w = rep(c(1, 3e4), c(200040, 4))
  ))
  for (seed in 1:3) {
    rule <- seeded(fit_balanced(y ~ rich, data, "ridge", weights = "w"), seed)
    expect_lt(
      predict(rule, data.frame(rich = 1)),
      0.01,
      label = describe_loop_case(seed)
    )
  }
})

test_that("paired boosting rounds keep the log loss on any thread count", {
  generate_data <- function(row_count) {
    data <- data.frame(
      a = rnorm(row_count),
      b = rnorm(row_count),
      c = rnorm(row_count)
    )
    link <- with(data, a * b + abs(c) - 4.5)
    cbind(data, y = runif(row_count) < plogis(link))
  }
  datasets <- seeded(list(
    train = generate_data(26000),
    test = generate_data(20000)
  ))
  risks <- function(rate, threads = 2) {
    withr::local_options(rosebud.threads = threads)
    learner <- learner_boost(rounds = 51, rate = rate)
    predict(seeded(fit_balanced(y ~ ., datasets$train, learner)), datasets$test)
  }
  paired <- risks(0.1)
  expect_identical(paired, risks(0.1, 1))
  loss <- function(risks) measure(datasets$test$y, risks, "log_loss")[[1]]
  expect_equal(loss(paired), loss(risks(0.1001)), tolerance = 0.01)
})

test_that("learner_forest() finds the signal at any column index", {
  data <- seeded(as.data.frame(matrix(rnorm(1500 * 70), 1500)))
  for (name in c("V1", "V17", "V32", "V33", "V70")) {
    data$y <- data[[name]] > 1.3
    learner <- learner_forest(trees = 10, columns = 1)
    rule <- seeded(fit_balanced(y ~ ., data[1:1000, ], learner))
    risks <- predict(rule, data[-(1:1000), ])
    expect_gt(measure(data$y[-(1:1000)], risks)[[1]], 0.99, label = name)
  }
})
