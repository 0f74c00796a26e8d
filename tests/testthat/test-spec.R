test_that("print() of a spec shows its constructor call", {
  expect_output(
    print(sampler_both(0.3)),
    "sampler_both(share = 0.3, size = NULL)",
    fixed = TRUE
  )
  expect_output(
    print(learner_logit()),
    "learner_logit(firth = NULL)",
    fixed = TRUE
  )
  expect_output(print(new_glm_learner()), "<learner: custom>", fixed = TRUE)
})

test_that("as_specs() labels unnamed specs by the parameters that differ", {
  get_labels <- function(role, ...) names(as_specs(list(...), role))
  expect_identical(
    get_labels(
      "learner",
      learner_cart(leaves = 4),
      "logit",
      "cart",
      a = "cart"
    ),
    c("cart(leaves = 4)", "logit", "cart(leaves = Inf)", "a")
  )
  expect_identical(
    get_labels("learner", "cart", learner_cart("deviance")),
    c('cart(split = "gini")', 'cart(split = "deviance")')
  )
  expect_identical(
    get_labels("estimator", estimator_cv(4, 1), estimator_cv(5, 2)),
    c("cv(folds = 4, repeats = 1)", "cv(folds = 5, repeats = 2)")
  )
  chains <- lapply(c(3, 5), function(neighbors) {
    sampler_chain(sampler_smote(neighbors = neighbors), "enn")
  })
  expect_match(names(as_specs(chains, "sampler"))[[1]], "smote.neighbors = 3.")
  expect_identical(
    get_labels("learner", new_glm_learner(), new_glm_learner()),
    c("custom", "custom_1")
  )
})

test_that("as_spec() rejects a function or model, and names a constructor", {
  data <- make_small_data()
  inputs <- list(
    bare_function = glm,
    nested_function = list("logit", glm),
    fitted_model = lm(x ~ 1, data),
    unknown_kind = "glm"
  )
  for (case in names(inputs)) {
    assess(y ~ x, data, inputs[[case]], "rose") |>
      expect_input_error("learner[(][)]", info = case)
  }
  expect_input_error(fit_balanced(y ~ x, data, glm, "rose"), "`learner[(][)]`")
  expect_input_error(
    fit_balanced(y ~ x, data, learner_cart),
    "learner_cart[(][)]"
  )
  expect_input_error(balance(y ~ x, data, sampler_smote), "sampler_smote[(][)]")
})

test_that("as_specs() keeps the user's names, and rejects a repeated one", {
  specs <- as_specs(list("cart", cart = "logit"), "learner")
  expect_named(specs, c("cart_1", "cart"))
  as_specs(c(a = "cart", a = "logit"), "learner") |>
    expect_input_error('"a" is repeated')
})

test_that("new_spec() rejects an unknown kind and an unnamed parameter", {
  expect_input_error(new_spec("learner", "unknown"), "`kind`")
  expect_error(new_spec("learner", "logit", TRUE), class = "rosebud_error")
})

test_that("update_spec() rejects an unknown parameter and a wrong type", {
  update_cart <- function(...) update_spec(learner_cart(), "learner", ...)
  expect_identical(update_cart(leaves = 4), learner_cart(leaves = 4))
  expect_input_error(update_cart(unknown = 1), "has no `unknown`")
  expect_input_error(update_cart(leaves = "4"), "`leaves`")
})

test_that("as_spec() checks the parameters of an edited spec", {
  edited <- learner_cart()
  edited$leaves <- -1
  expect_input_error(as_spec(edited, "learner"), "`leaves`")
})
