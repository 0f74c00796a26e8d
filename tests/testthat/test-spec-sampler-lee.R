test_that("sampler_lee() keeps negatives and adds noise to positive copies", {
  data <- seeded(generate_gaussians(200, 0.1))
  sampler <- sampler_lee(copies = 3000, noise = 0.25)
  negatives <- compute_sampler_noise(data, sampler, "negative")
  expect_identical(unname(negatives), matrix(0, 180, 2))
  noise <- compute_sampler_noise(data, sampler, "positive")
  expect_equal(nrow(noise), 60000)
  expect_near(cov(noise), diag(0.25 * diag(cov(data[1:2]))), 0.006)
})
