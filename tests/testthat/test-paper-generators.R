test_that("generate_gaussians() has the documented means and covariances", {
  data <- seeded(generate_gaussians(1e5, 0.5, noise = 1))
  is_positive <- data$y == "positive"
  expect_equal(sum(is_positive), 5e4)
  expect_near(colMeans(data[is_positive, 1:3]), c(1, 1, 0), 0.02)
  expect_near(
    cov(data[is_positive, 1:3]),
    matrix(c(1, -0.5, 0, -0.5, 1, 0, 0, 0, 1), 3),
    0.02
  )
  expect_near(cov(data[!is_positive, 1:3]), diag(3), 0.02)
})

test_that("generate_ring() has the documented radius and centre", {
  ring <- subset(seeded(generate_ring(1e5, 0.5)), y == "positive")
  radius <- sqrt(ring$x1^2 + ring$x2^2)
  expect_near(
    c(mean(radius), sd(radius), colMeans(ring[1:2])),
    c(2, 0.3, 0, 0),
    0.02
  )
})
