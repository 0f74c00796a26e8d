screen_column <- function(x, y = rep(0:1, c(900, 100))) {
  input <- read_input(y ~ x, data.frame(x, y), NULL)
  needs <- get_data_needs(list(learner_logit()))
  describe_input_decisions(read_training_data(input, needs)$blueprint)
}

test_that("a predictor that separates the classes causes a warning", {
  withr::local_seed(1)
  y <- rep(0:1, c(900, 100))
  cases <- list(
    number = rnorm(1000) - 8 * y,
    missingness = ifelse(y == 1, rnorm(1000), NA),
    category = ifelse(y == 1, c("a", "b"), NA),
    logical = y == 1
  )
  for (name in names(cases)) {
    expect_warning(
      screen_column(cases[[name]]),
      class = "rosebud_leakage",
      label = name
    )
  }
  expect_no_warning(screen_column(rnorm(1000) + 3 * y))
  expect_no_warning(screen_column(factor(rep_len(1:850, 1000))))
})

test_that("a sentinel value and a time trend are named", {
  withr::local_seed(1)
  describe <- function(x) suppressMessages(screen_column(x))
  x <- rnorm(1000)
  expect_length(describe(x), 0)
  expect_match(describe(replace(x, 1:20, -999)), "value -999")
  days <- as.Date("2024-01-01") + round(30 * x)
  expect_length(describe(days), 0)
  expect_match(describe(days + rep(c(0, 30), c(900, 100))), "`time`")
})
