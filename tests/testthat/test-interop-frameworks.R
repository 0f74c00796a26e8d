test_that("configure_spec() applies settings to a spec or a kind name", {
  expected <- sampler_smote(share = 0.3)
  settings <- list(share = 0.3)
  expect_equal(configure_spec("smote", "sampler", settings), expected)
  expect_equal(configure_spec(sampler_smote(), "sampler", settings), expected)
  expect_input_error(
    configure_spec("smote", "sampler", list(depth = 1)),
    "`depth`"
  )
})

test_that("risks_by_level() orders columns by level, with 0 for a non-class", {
  data <- seeded(generate_gaussians(200, 0.2))
  rule <- fit_balanced(y ~ ., data, "logit")
  risks <- c(0.1, 0.7)
  expect_equal(
    risks_by_level(risks, rule, c("positive", "unused", "negative")),
    cbind(positive = risks, unused = 0, negative = 1 - risks)
  )
})

test_that("check_columns_only() rejects a transformed term, and names it", {
  expect_no_error(check_columns_only(y ~ x, make_small_data(), "A model"))
  expect_input_error(
    check_columns_only(y ~ exp(x), make_small_data(), "A model"),
    "exp"
  )
})

test_that("check_no_placeholders() names each untuned argument", {
  expect_no_error(check_no_placeholders("model", "tune", character()))
  expect_input_error(check_no_placeholders("model", "tune", "cp"), "`cp`")
})

test_that("risks_by_level() reads the classes of a rule in an earlier format", {
  saved <- readRDS(test_path("fixtures", "format-3.rds"))
  risks <- saved$risks$logit
  expect_equal(
    risks_by_level(risks, saved$rules$logit, c("fraud", "ok")),
    cbind(fraud = risks, ok = 1 - risks)
  )
})
