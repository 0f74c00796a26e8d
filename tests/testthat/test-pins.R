# Seeded outputs, printouts and errors as users see them. A change that moves
# one on purpose updates its snapshot in the same commit.

# The last digits of a shrunk logit depend on where its iterations stop.
truncate_decimals <- function(lines) {
  gsub("(\\.[0-9]{4})[0-9]+", "\\1", lines)
}

# The text alone, since cli's versions wrap and decorate it differently.
print_error <- function(code) {
  error <- tryCatch(code, rosebud_error = identity)
  writeLines(strwrap(gsub("\\s+", " ", conditionMessage(error)), exdent = 2))
}

test_that("each sampler's seeded output is pinned", {
  data <- seeded(generate_mixed_data())
  expect_snapshot(print_pins(sapply(list_all_samplers(), function(sampler) {
    compute_fingerprint(seeded(balance(y ~ . - id, data, sampler)))
  })))
})

test_that("each learner's seeded risks are pinned", {
  data <- seeded(generate_mixed_data(400, 80))
  learners <- list(
    logit = "logit",
    gini = "cart",
    deviance = learner_cart("deviance"),
    hellinger = learner_cart("hellinger"),
    c45 = "c45",
    glm = new_glm_learner()
  )
  pin <- function(sampler) {
    print_pins(sapply(learners, function(learner) {
      rule <- seeded(fit_balanced(y ~ text + flag + id, rows, learner, sampler))
      compute_fingerprint(predict(rule, rows))
    }))
  }
  rows <- transform(na.omit(data), id = `dose (mg)`)
  expect_snapshot(pin("none"))
  expect_snapshot(pin("rose"))
})

test_that("printouts are pinned", {
  data <- seeded(generate_gaussians(300, 0.1))
  result <- seeded(assess(
    y ~ .,
    data,
    c("logit", "cart"),
    c("none", "rose"),
    c("cv", "rose"),
    c("auc", "recall")
  ))
  expect_snapshot(result)
  expect_snapshot(compare_samplers(result))
  expect_snapshot(seeded(assess(
    y ~ .,
    data,
    estimator = c("holdout", "boot"),
    learner = "logit",
    sampler = "rose"
  )))
  expect_snapshot(seeded(sweep_share(y ~ ., data, shares = 0.5, folds = 3)))
  expect_snapshot(sampler_rose())

  data <- seeded(generate_mixed_data(400, 80))
  for (learner in list("logit", learner_cart(cp = 0.02), learner_c45(25))) {
    expect_snapshot(
      seeded(fit_balanced(y ~ . - id, data, learner, "rose")),
      transform = truncate_decimals
    )
  }
})

test_that("the main errors are pinned", {
  data <- make_small_data()
  rule <- fit_balanced(y ~ x, data, "logit", "rose")
  expect_snapshot({
    print_error(balance(y ~ z, data))
    print_error(balance(Species ~ ., iris[1:50, ]))
    print_error(balance(y ~ x, data, "smote"))
    print_error(balance(y ~ x, data, positive = "maybe"))
    print_error(sampler_rose(share = 2))
    print_error(assess(y ~ x, data[1:18, ], "logit", "rose"))
    print_error(fit_balanced(y ~ cut(x, 3), data, "logit", "rose"))
    print_error(predict(rule, data.frame(z = 1)))
    print_error(measure(data$y, 1:3))
  })
})
