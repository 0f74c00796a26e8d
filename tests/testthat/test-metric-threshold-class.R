test_that("a threshold prints its performance, and acts as a number", {
  score <- 10:1
  truth <- c(1, 1, 0, 1, 0, 0, 0, 0, 1, 0)
  threshold <- choose_threshold(truth, score, capacity = 0.2)
  expect_output(
    print(threshold),
    "flagged recall precision\\s+8.5\\s+0.200\\s+0.500\\s+1.000"
  )
  expect_identical(threshold * 2, 17)
  expect_identical(round(threshold), 8)
  expect_identical(sum(score > threshold), 2L)
  expect_equal(nrow(data.frame(threshold)), 1)
})

test_that("a rule's threshold has Wilson intervals", {
  set.seed(1)
  data <- data.frame(x = c(rnorm(50, 1), rnorm(450)), y = rep(1:0, c(50, 450)))
  rule <- fit_balanced(y ~ x, data, "logit")
  threshold <- choose_threshold(rule, capacity = 0.2)
  result <- tidy(threshold)
  trials <- c(flagged = 500, recall = 50, precision = 500 * result$flagged)
  for (metric in names(trials)) {
    count <- trials[[metric]]
    test <- prop.test(result[[metric]] * count, count, correct = FALSE)
    bounds <- unlist(result[paste0(metric, c("_lower", "_upper"))])
    expect_equal(unname(bounds), c(test$conf.int), label = metric)
  }
  expect_output(print(threshold), "intervals")
})
