for (learner in c("logit", "cart", "c45")) {
  test_that(paste("predict() and print() reject a damaged rule:", learner), {
    data <- seeded(generate_mixed_data(400, 150))
    rule <- fit_balanced(y ~ . - id, data, learner, "rose")
    expect_rejected <- function(damaged, case) {
      expect_input_error(predict(damaged, data), "damaged", case)
      expect_input_error(capture.output(print(damaged)), "damaged", case)
    }
    for (name in c(
      "format_version",
      "models",
      "blueprint",
      "calibrator",
      "learner"
    )) {
      expect_rejected(replace(rule, name, list(NULL)), name)
    }
    replace_model_field <- function(name, value) {
      rule$models[[1]]$fields[[name]] <- value
      rule
    }
    fields <- rule$models[[1]]$fields
    # The excluded fields do not affect predictions.
    for (name in setdiff(names(fields), c("deviance", "separated", "shrunk"))) {
      expect_rejected(replace_model_field(name, NULL), paste(name, "removed"))
      expect_rejected(replace_model_field(name, "text"), paste(name, "as text"))
      expect_rejected(
        replace_model_field(name, c(fields[[name]], 1)),
        paste(name, "extended")
      )
    }
    for (name in intersect(
      names(fields),
      c("branches", "column", "if_missing", "routes")
    )) {
      for (value in c(-2, 1e9, 0.5, NaN)) {
        expect_rejected(
          replace_model_field(name, replace(fields[[name]], 1, value)),
          describe_loop_case(name, value)
        )
      }
    }
  })
}

test_that("check_rule() rejects a non-rule, and a multiclass rule by default", {
  expect_input_error(check_rule(list()), "`rule`")
  rule <- fit_balanced(y ~ ., seeded(generate_three_classes(300)), "logit")
  expect_input_error(check_rule(rule), "two classes, not 3")
  expect_identical(check_rule(rule, allow_multiclass = TRUE), rule)
})

test_that("check_rule() caches a built-in rule, but not a custom one", {
  data <- generate_univariate_data()
  builtin_rule <- check_rule(fit_balanced(y ~ x, data, "logit"))
  expect_identical(get_cached_rule(builtin_rule), builtin_rule)
  custom_rule <- check_rule(fit_balanced(y ~ x, data, new_glm_learner()))
  expect_null(get_cached_rule(custom_rule))
})

test_that("update_rule() rejects an undeclared field or a wrong type", {
  rule <- fit_balanced(y ~ x, generate_univariate_data(), "logit")
  expect_error(update_rule(rule, undeclared = 1), class = "rosebud_fault")
  expect_error(update_rule(rule, draws = "text"), class = "rosebud_fault")
})
