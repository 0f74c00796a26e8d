test_that("sample_from() ignores weights that are constant by class", {
  data <- seeded(generate_related_data(300))
  samplers <- list_all_samplers()
  for (name in setdiff(names(samplers), "none")) {
    case <- describe_loop_case(name)
    sampler <- samplers[[name]]
    expect_identical(
      draw_weighted_sample(data, ifelse(data$y == 1, 1, 7.3), sampler),
      draw_weighted_sample(data, NULL, sampler),
      info = case
    )
  }
})

test_that("balance() with weights keeps each class's population mean", {
  population <- seeded(generate_population(40000))
  data <- subsample_negatives(population)
  for (sampler in c("over", "under", "both", "rose", "smote")) {
    case <- describe_loop_case(sampler)
    balanced <- balance(y ~ x, data, sampler, weights = "w")
    expect_near(weighted.mean(balanced$y, balanced$w), 0.5, 0.001, info = case)
    is_negative <- balanced$y == 0
    expect_near(
      weighted.mean(balanced$x[is_negative], balanced$w[is_negative]),
      mean(population$x[population$y == 0]),
      0.09,
      info = case
    )
  }
  expect_identical(unique(balance(y ~ x, data, weights = "w")$w), 1)
})

test_that("binarize_sampler() selects one class's share", {
  sampler <- sampler_both()
  sampler$share <- c(0.2, 0.3, 0.5)
  expect_identical(binarize_sampler(sampler, 2)$share, 0.3)
  expect_identical(binarize_sampler(sampler_both(0.4), 2), sampler_both(0.4))
})
