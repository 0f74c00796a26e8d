suppress_unseen_warnings <- function(code) {
  suppressWarnings(code, classes = "rosebud_unseen")
}

for (version in 1:2) {
  saved <- read_format_fixture(version)
  new_data <- saved$newdata
  for (name in setdiff(names(saved$rules), "classes")) {
    test_that(paste("a format", version, "rule can be monitored:", name), {
      rule <- saved$rules[[name]]
      risks <- saved$risks[[name]]
      expect_equal(
        suppress_unseen_warnings(shortlist(rule, new_data, 3))$.risk,
        -sort(-risks)[1:3]
      )
      updated <- suppress_unseen_warnings(recalibrate(rule, new_data, 0.1))
      rules <- list(old = rule, new = updated)
      result <- suppress_unseen_warnings(assess_rule(
        rules,
        new_data,
        c("auc", "oe_ratio"),
        by = "flag",
        prevalence = 0.1
      ))
      expect_equal(result$estimate[[nrow(result)]], 1, tolerance = 1e-6)
      expect_near(
        compare_learners(result[result$metric == "auc", ])$difference,
        0,
        1e-9
      )
      expect_output(print(summary(updated)), "0.2.0 or earlier.*Recalibrated")
      expect_output(print(recalibrate(rule, prevalence = 0.1)), "Recalibrated")
      expect_identical(is.na(glance(rule)$auc), version == 1)
      expect_input_error(drift(rule, new_data), "saved without the shares")
    })
  }
}

test_that("summary() of a format 2 multiclass rule prints", {
  rule <- read_format_fixture(2)$rules$classes
  expect_output(print(summary(rule)), "against the rest")
})

test_that("curve_roc() rejects a format 2 validation, which has no risks", {
  validation <- read_format_fixture(2)$results$validation
  expect_input_error(curve_roc(validation), "without its rows' risks")
})
