contains_secret <- function(object) {
  length(grepRaw(paste0("SEC", "RET"), serialize(object, NULL))) > 0
}

# Evaluates `text` as a script, with source references, in a child of the global
# environment.
run_script <- function(text) {
  frame <- list2env(
    list(data = seeded(generate_gaussians(200, 0.2)), private = "SECRET"),
    parent = globalenv()
  )
  list2env(mget(c("fit_balanced", "learner"), asNamespace("rosebud")), frame)
  eval(parse(text = c("# SECRET", text), keep.source = TRUE), frame)
  frame
}

test_that("a serialized rule holds only the variables that its code uses", {
  scripts <- c(
    "log <- private; rule <- fit_balanced(y ~ log(x1 + 9), data)",
    "x1 <- private; rule <- fit_balanced(y ~ exp(x1), data)",
    "k <- private; set <- list(k = 2, key = private)
     rule <- fit_balanced(y ~ poly(x1, set$k), data)",
    "v <- w <- private; f <- function(v) { w <- v^2; w }
     rule <- fit_balanced(y ~ f(x1) + sapply(x2, function(v) v^2), data)",
    "even <- function(v, n) if (n == 0) v else odd(v, n - 1)
     odd <- function(v, n) even(v^2, n - 1); tools <- list(f = even)
     rule <- fit_balanced(y ~ tools$f(x1, 2), data)",
    "x1 <- private; rule <- fit_balanced(y ~ ., data, learner(
       function(formula, data) { nchar(private); glm(y ~ x1, binomial, data) },
       function(model, newdata) predict(model, newdata)))",
    "rule <- fit_balanced(y ~ ., data, learner(
       function(formula, data) { m <- mean(data$x1); function(d) d$x1 - m },
       function(model, newdata) model(newdata)))"
  )
  for (script in scripts) {
    frame <- run_script(script)
    expect_false(contains_secret(frame$rule), label = script)
    copy <- unserialize(serialize(frame$rule, NULL))
    expect_gt(sd(predict(copy, frame$data)), 0, label = script)
  }
})

test_that("predict() ignores variables that are reassigned after the fit", {
  frame <- run_script(
    "cap <- 1; set <- new.env(); set$low <- -1; sign <- 1
     inner <- function(v) pmax(v, set$low)
     clip <- function(v) do.call('inner', list(pmin(v, cap)))
     own <- learner(function(formula, data) 1, function(m, d) sign * clip(d$x1))
     rules <- list(fit_balanced(y ~ clip(x1), data),
       fit_balanced(y ~ ., data, own))"
  )
  before <- lapply(frame$rules, predict, frame$data)
  frame$set$low <- 0
  list2env(list(cap = 0, sign = -1, inner = abs, clip = abs), frame)
  assign("pmin", pmax, globalenv())
  on.exit(rm("pmin", envir = globalenv()))
  expect_identical(lapply(frame$rules, predict, frame$data), before)
})

test_that("freeze() keeps the frame of code that uses `<<-`, get() or `...`", {
  frame <- run_script(
    "calls <- 0; scale_x1 <- 2
     own <- learner(function(formula, data) 1, function(model, newdata) {
       calls <<- calls + 1
       newdata$x1 * get(paste0('scale_', 'x1'))
     })
     rule <- fit_balanced(y ~ ., data, own)"
  )
  calls <- frame$calls
  expect_equal(predict(frame$rule, frame$data, "score"), 2 * frame$data$x1)
  expect_identical(frame$calls, calls + 1)

  frame <- run_script(
    "capped <- (function(...) function(v) pmin(v, ...))(0.5)
     rule <- fit_balanced(y ~ capped(x1), data)"
  )
  expect_length(unique(predict(frame$rule, data.frame(x1 = 1:2))), 1)
})

test_that("a serialized rule resolves names that are computed at run time", {
  lookups <- c(
    "base::get('k')",
    "sapply('k', get, envir = environment())[[1]]",
    "do.call('get', list('k'))",
    "eval(as.name('k'))",
    "eval(code)",
    "rlang::inject(!!rlang::sym('k'))",
    "parent.env(environment())$k",
    "do.call(paste0('give', '_k'), list())",
    "do.call(settings$name, list())",
    "sapply(1, name)",
    "coef(model)",
    "rlang::as_function(~k)()"
  )
  for (lookup in lookups) {
    frame <- run_script(c(
      "k <- 2; code <- quote(k); give_k <- coef.own <- function(...) k
       name <- 'give_k'; settings <- list(name = name)
       fit <- function(formula, data) structure(list(), class = 'own')",
      paste("score <- function(model, d) d$x1 *", lookup),
      "rule <- fit_balanced(y ~ ., data, learner(fit, score))"
    ))
    copy <- unserialize(serialize(frame$rule, NULL))
    scores <- predict(copy, frame$data, "score")
    expect_equal(scores, 2 * frame$data$x1, label = lookup)
  }
})

test_that("freeze() copies no unused variable for S3 methods or do.call()", {
  frame <- run_script(
    "predict.own <- function(object, d) do.call(pmax, d[c('x1', 'x2')])
     predict.other <- function(object, d) private
     rule <- fit_balanced(y ~ ., data, learner(
       function(formula, data) structure(1, class = 'own'),
       rlang::as_function(~ predict(.x, .y))))"
  )
  expect_false(contains_secret(frame$rule))
  expected <- pmax(frame$data$x1, frame$data$x2)
  expect_equal(predict(frame$rule, frame$data, "score"), expected)
})
