test_that("learner_select() fits and reports the best candidate", {
  selector <- learner_select(list("logit", tree = "cart"))
  ring <- seeded(generate_ring(600, 0.15))
  rule <- fit_balanced(y ~ ., ring, selector, "rose")
  expect_identical(rule$selection$chosen, c(FALSE, TRUE))
  expect_output(print(rule), "Chosen: tree, by auc")
  loss_selector <- learner_select(c("cart", "logit"), "log_loss")
  expect_identical(
    fit_balanced(
      y ~ .,
      generate_gaussians(600, 0.1, 5),
      loss_selector,
      "rose"
    )$learner$kind,
    "logit"
  )

  result <- assess(
    y ~ .,
    ring,
    list("logit", selector),
    estimator = estimator_cv(10, 1),
    sampler = "rose"
  )
  expect_gt(compare_learners(result, "logit")$lower, 0)
  expect_input_error(compare_learners(result, "cart"), "`baseline`")
  expect_input_error(learner_select("cart"), "two or more")
  expect_input_error(
    learner_select(c("cart", "logit"), "calibration_slope"),
    "`metric`"
  )
})

test_that("learner_select() within assess() never uses outer test rows", {
  data <- data.frame(row = 1:200, y = 1:200 %% 5 == 0)
  recorded <- new.env()
  selector <- learner_select(list(
    a = new_spy_learner(recorded),
    b = new_spy_learner(recorded)
  ))
  result <- assess(y ~ row, data, selector, "over", "holdout")
  selection_rows <- unlist(lapply(
    c(recorded$train, head(recorded$test, -1)),
    `[[`,
    "row"
  ))
  test_rows <- get_evaluations(result)[[1]]$test_rows[[1]]
  expect_gt(length(test_rows), 0)
  expect_setequal(selection_rows, setdiff(data$row, test_rows))
})
