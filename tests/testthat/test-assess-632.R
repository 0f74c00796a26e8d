test_that("compute_632_estimate() weights by the relative overfitting rate", {
  weight <- 0.632 / (1 - 0.368 * 0.5)
  expect_equal(
    compute_632_estimate(0.3, 0.1, 0.5, TRUE),
    (1 - weight) * 0.1 + weight * 0.3
  )
  expect_equal(
    compute_632_estimate(0.7, 0.9, 0.5, FALSE),
    (1 - weight) * 0.9 + weight * 0.7
  )
  expect_equal(compute_632_estimate(0.5, 1, 0.5, FALSE), 0.5)
  expect_equal(
    compute_632_estimate(0.8, 0.7, 0.5, FALSE),
    0.368 * 0.7 + 0.632 * 0.8
  )
})

test_that("assess() with the bootstrap returns the .632+ estimate", {
  data <- seeded(generate_gaussians(300, 0.1, noise = 3))
  result <- assess(
    y ~ .,
    data,
    "cart",
    "over",
    c("boot", "rose"),
    c("auc", "error")
  )
  out_of_bag <- sapply(get_measurements(result)[1:2], function(x) {
    mean(x$values)
  })
  flagged_fraction <- mean(get_evaluations(result)[[3]]$risks[[1]] > 0.1)
  null_values <- c(0.5, 0.1 * (1 - flagged_fraction) + 0.9 * flagged_fraction)
  expect_equal(
    result$estimate[1:2],
    unname(compute_632_estimate(
      out_of_bag,
      result$estimate[3:4],
      null_values,
      c(FALSE, TRUE)
    ))
  )
})
