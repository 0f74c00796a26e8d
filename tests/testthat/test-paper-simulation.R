test_that("simulations reject an invalid design before fitting any model", {
  recorded <- new.env()
  spy <- new_spy_learner(recorded)
  expect_input_error(
    simulate_remedies(c(1000, 100), 0.01, learner = spy),
    "n = 100 and share = 0.01.*1 positive"
  )
  expect_input_error(
    simulate_estimators(50, c(0.5, 0.01), spy),
    "n = 50 and share = 0.01"
  )
  generate_capped <- function(n, share) generate_gaussians(min(n, 1000), share)
  expect_input_error(
    simulate_remedies(learner = spy, generator = generate_capped),
    "n = 5,000.*1000 rows"
  )
  expect_input_error(
    simulate_remedies(generator = function(n, share) 1),
    "n = 250.*data frame"
  )
  expect_input_error(
    simulate_remedies(generator = function(n, share) stop("oops")),
    "oops"
  )
  expect_input_error(simulate_estimators(replicates = 1e9), "`replicates`")
  expect_input_error(simulate_estimators(rose = "over"), "`rose`")
  expect_null(recorded$train)
})

test_that("generate_valid_data() errors if a class never has 2 rows", {
  config <- list(generator = function(n, share) data.frame(y = seq_len(n) == 1))
  expect_input_error(generate_valid_data(config, 10, 0.1), "100\\s+attempts")
})
