test_that("balance() and assess() accept either order of response levels", {
  data <- make_small_data()
  reversed <- transform(data, y = factor(y, c("yes", "no")))
  expect_identical(levels(balance(y ~ x, reversed)$y), c("yes", "no"))
  for (learner in list("logit", new_glm_learner("link"))) {
    expect_equal(
      assess(y ~ x, data, learner, "rose")$estimate,
      1,
      info = describe_loop_case(learner)
    )
    expect_equal(
      assess(y ~ x, reversed, learner, "rose")$estimate,
      1,
      info = describe_loop_case(learner)
    )
  }
})

test_that("balance() and predict() preserve the type of the response", {
  data <- make_small_data()
  is_positive <- data$y == "yes"
  responses <- list(
    logical = is_positive,
    character = as.character(data$y),
    integer = as.integer(is_positive),
    signed = 2 * is_positive - 1,
    unused_level = factor(data$y, c("no", "maybe", "yes")),
    ordered = ordered(data$y)
  )
  for (response_type in names(responses)) {
    y <- responses[[response_type]]
    data$y <- y
    expect_identical(
      balance(y ~ x, data)$y,
      y[rep(c(1, 20), each = 10)],
      info = response_type
    )
    expect_equal(
      assess(y ~ x, data, "logit", "rose")$estimate,
      1,
      info = response_type
    )
    rule <- fit_balanced(y ~ x, data, "logit", "rose")
    expect_identical(
      predict(rule, data, "class")[c(1, 20)],
      y[c(1, 20)],
      info = response_type
    )
  }
})

test_that("balance() lists inconsistent labels with counts in its error", {
  data <- transform(
    make_small_data(),
    y = rep(c("Yes", "yes ", "No", ""), c(3, 1, 14, 2))
  )
  expect_input_error(
    balance(y ~ x, data),
    '"No" \\(14\\), "Yes" \\(3\\), "" \\(2\\), and "yes " \\(1\\)'
  )
})

test_that("fit_balanced() with `positive` fits that class against the rest", {
  data <- seeded(generate_three_classes(600))
  rule <- seeded(fit_balanced(
    y ~ .,
    data,
    positive = "lost",
    learner = "logit",
    sampler = "rose"
  ))
  binary_rule <- seeded(fit_balanced(y == "lost" ~ ., data, "logit", "rose"))
  expect_identical(predict(rule, data), predict(binary_rule, data))
  expect_identical(levels(predict(rule, data, "class")), c("not lost", "lost"))
  expect_equal(
    assess_rule(drop_row_sketch(rule), data, "auc")$estimate,
    measure(data$y, predict(rule, data), positive = "lost")[[1]]
  )
})

test_that("fit_balanced() and assess() reject invalid multiclass input", {
  expect_rejected <- function(y, pattern) {
    expect_input_error(
      fit_balanced(y ~ x, data.frame(x = seq_along(y), y), "logit", "rose"),
      pattern
    )
  }
  expect_rejected(
    rep(c("no", "Yes", "yes "), c(50, 9, 5)),
    'case or spaces.*"yes " \\(5\\)'
  )
  expect_rejected(rep(c(0.5, 1, 1.5), 20), "continuous")
  expect_rejected(rep(1:30, 5), "continuous")
  expect_rejected(
    rep(c("a", "b", "c"), c(50, 9, 2)),
    'at least 3 rows.*"c" \\(2\\)'
  )
  expect_rejected(rep(paste0("c", 1:51), 3), "limit is 50")
  expect_rejected(rep(c("a", "b", " "), c(50, 9, 4)), "blank in 4 rows")
  expect_rejected(rep(c("a", ""), c(50, 9)), "blank in 9 rows")
  expect_input_error(
    assess(
      Species ~ .,
      iris,
      prevalence = 0.1,
      learner = "logit",
      sampler = "rose"
    ),
    "`weights`"
  )
  expect_input_error(
    assess(
      Species ~ .,
      iris,
      estimator = "resubstitution",
      learner = "logit",
      sampler = "rose"
    ),
    "sample of its own"
  )
})

get_positive_label <- function(y, ...) {
  data <- data.frame(x = seq_along(y), y = y)
  blueprint <- encode_training_data(y ~ x, data, ...)$blueprint
  as.character(blueprint$classes$values[[2]])
}

test_that("encode_training_data() selects the documented positive class", {
  expect_identical(get_positive_label(c(TRUE, TRUE, FALSE), NULL), "TRUE")
  expect_identical(get_positive_label(c(1, 1, 0), NULL), "1")
  expect_identical(get_positive_label(factor(c(1, 1, 0), 1:0), NULL), "1")
  expect_identical(get_positive_label(c(1, 1, -1), NULL), "-1")
  expect_identical(get_positive_label(c("b", "b", "a"), NULL), "a")
  expect_identical(get_positive_label(c("b", "a"), NULL), "b")
  expect_identical(
    get_positive_label(factor(c("b", "a"), c("b", "a")), NULL),
    "a"
  )
  expect_identical(get_positive_label(c("b", "b", "a"), "b"), "b")
  expect_input_error(get_positive_label(c("b", "a"), "c"), '"c".*"b" and "a"')
  expect_input_error(get_positive_label(c("b", "a"), c("a", "b")), "`positive`")
})

test_that("read_classes() merges the two encodings of one label", {
  utf8 <- "d\u00e9faut"
  labels <- c(utf8, iconv(utf8, "UTF-8", "latin1"), rep("ok", 3))
  expect_equal(read_classes(labels, NULL, "y")$counts, c(3, 2))
})
