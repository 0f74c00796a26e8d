generate_tree_data <- function(seed, n = 1500, share = 0.35) {
  data <- seeded(generate_ring(n, share, noise = 1), seed)
  data$group <- factor(ifelse(
    runif(n) < 0.2 & data$y == "positive",
    "a",
    sample(letters[1:6], n, TRUE)
  ))
  data$grade <- cut(data$x1 + rnorm(n), 5, ordered_result = TRUE)
  data
}

fit_tree_leaves <- function(data, learner) {
  nodes <- tidy(fit_balanced(y ~ ., data, learner, "none"))
  nodes[nodes$leaf, ]
}

for (seed in 1:25) {
  title <- paste("learner_cart() with defaults matches rpart(): seed =", seed)
  test_that(title, {
    skip_if_not_installed("rpart")
    data <- generate_tree_data(seed)
    newdata <- transform(data, x1 = rev(x1), x2 = x2 + 0.01)
    reference <- rpart::rpart(y ~ ., data, xval = 0)
    expect_equal(
      fit_and_score(y ~ ., data, "cart", newdata),
      unname(predict(reference, newdata)[, 2])
    )
  })
}

for (seed in 1:5) {
  title <- paste(
    "learner_cart() with explicit controls matches rpart(): seed =",
    seed
  )
  test_that(title, {
    skip_if_not_installed("rpart")
    data <- generate_tree_data(seed, 5000)
    reference <- rpart::rpart(
      y ~ .,
      data,
      xval = 0,
      cp = 0.001,
      minsplit = 90,
      minbucket = 40,
      maxdepth = 6,
      parms = list(split = "information")
    )
    learner <- learner_cart(
      "deviance",
      cp = 0.001,
      min_split = 90,
      min_leaf = 40,
      max_depth = 6,
      cost = "error"
    )
    expect_equal(
      fit_and_score(y ~ ., data, learner),
      unname(predict(reference)[, 2])
    )
  })
}

for (seed in 1:5) {
  title <- paste(
    "learner_cart(leaves) follows rpart's pruning sequence: seed =",
    seed
  )
  test_that(title, {
    skip_if_not_installed("rpart")
    data <- generate_tree_data(seed)
    full <- rpart::rpart(y ~ ., data, xval = 0)
    for (leaves in c(1, 3, 5, 8)) {
      step <- max(which(full$cptable[, "nsplit"] < leaves))
      reference <- rpart::prune(full, full$cptable[step, "CP"] * (1 + 1e-9))
      expect_equal(
        fit_and_score(y ~ ., data, learner_cart(leaves = leaves)),
        unname(predict(reference)[, 2]),
        info = describe_loop_case(leaves)
      )
    }
  })
}

for (seed in 1:10) {
  title <- paste("learner_cart('deviance') matches tree::tree(): seed =", seed)
  test_that(title, {
    skip_if_not_installed("tree")
    data <- seeded(generate_gaussians(1000, 0.3, noise = 1), seed)
    expect_equal(
      fit_and_score(y ~ ., data, learner_cart("deviance")),
      unname(predict(tree::tree(y ~ ., data), data)[, 2])
    )
  })
}

test_that("a Hellinger split maximizes the distance at any class ratio", {
  data <- seeded(generate_gaussians(400, 0.05))[c("x1", "y")]
  is_positive <- data$y == "positive"
  distance <- vapply(
    data$x1,
    function(cut) {
      a <- mean(data$x1[is_positive] <= cut)
      b <- mean(data$x1[!is_positive] <= cut)
      (sqrt(a) - sqrt(b))^2 + (sqrt(1 - a) - sqrt(1 - b))^2
    },
    0
  )
  stump <- learner_cart("hellinger", max_depth = 1, min_leaf = 1)
  expect_equal(
    fit_tree_leaves(data, stump)$rows[[1]],
    rank(data$x1)[[which.max(distance)]]
  )

  data <- generate_gaussians(1000, 0.03)
  skewed <- data[rep(1:1000, ifelse(data$y == "positive", 1, 4)), ]
  unrestricted <- learner_cart("hellinger", min_leaf = 1, min_split = 2)
  expect_gt(nrow(fit_tree_leaves(data, unrestricted)), 3)
  expect_identical(
    fit_tree_leaves(skewed, unrestricted)$split,
    fit_tree_leaves(data, unrestricted)$split
  )
})

test_that("learner_cart() routes missing values to the best branch", {
  data <- data.frame(x = c(1:60, rep(NA, 20)))
  responses <- list(upper = data$x > 40, lower = data$x < 20)
  for (tail in names(responses)) {
    for (missing in c(FALSE, TRUE)) {
      data$y <- replace(responses[[tail]], 61:80, missing)
      expect_equal(
        fit_and_score(y ~ x, data, "cart"),
        as.numeric(data$y),
        info = describe_loop_case(tail, missing)
      )
    }
  }
  data$y <- is.na(data$x)
  expect_equal(
    fit_and_score(y ~ x, data, "cart", data.frame(x = c(Inf, NA))),
    0:1
  )
})

test_that("learner_cart() routes unseen values to the larger branch", {
  data <- data.frame(x = 1:50, g = rep(c("a", "b"), c(10, 40)), y = 1:50 <= 10)
  expect_equal(fit_and_score(y ~ x, data, "cart", data.frame(x = NA)), 0)
  expect_equal(
    fit_and_score(y ~ g, data, "cart", data.frame(g = c("a", "new", NA))),
    c(1, 0, 0)
  )
})

test_that("trees split adjacent doubles and infinite values exactly", {
  pairs <- list(
    c(1, 1 + 2^-52),
    c(-Inf, Inf),
    c(-Inf, 0),
    c(1e308, Inf),
    c(0, 5e-324)
  )
  for (pair in pairs) {
    data <- data.frame(x = rep(pair, each = 30), y = rep(0:1, each = 30))
    for (learner in list("cart", learner_c45(prior_positives = 0))) {
      expect_equal(
        fit_and_score(y ~ x, data, learner),
        data$y,
        info = describe_loop_case(pair, learner)
      )
    }
  }
})

test_that("learner_cart() fits, predicts and prints a tree of depth 5,999", {
  data <- data.frame(x = 1:6000, y = 0:1)
  deep <- learner_cart(min_split = 2, min_leaf = 1, cp = 0, max_depth = Inf)
  rule <- fit_balanced(y ~ x, data, deep, "none", bags = 2)
  expect_equal(max(tidy(rule)$depth), 5999)
  expect_equal(predict(rule, data), data$y)
  expect_output(print(rule), "more nodes")
})

test_that("learner_cart() and learner_c45() name an invalid argument", {
  expect_input_error(learner_cart("entropy"), "`split`")
  expect_input_error(learner_cart(leaves = 0), "`leaves`")
  expect_input_error(learner_cart(cp = -1), "`cp`")
  expect_input_error(learner_cart(minsplit = 5), "`minsplit`")
  expect_input_error(learner_c45(confidence = 0.9), "`confidence`")
})

test_that("unseen values take the branch that is larger before sampling", {
  data <- seeded(data.frame(shop = sample(letters[1:10], 4000, TRUE)))
  data$x <- as.double(data$shop %in% c("a", "b"))
  data$y <- draw_binary_outcome(4 * data$x - 5)
  for (formula in c(y ~ shop, y ~ x, y ~ poly(x, 1))) {
    rule <- fit_balanced(formula, data, learner_cart(leaves = 2), "over")
    risk <- suppressWarnings(predict(rule, data.frame(shop = "new", x = NA)))
    expect_lt(risk, mean(data$y), label = describe_loop_case(formula))
  }
})
