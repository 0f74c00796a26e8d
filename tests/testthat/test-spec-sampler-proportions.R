test_that("multiclass samplers give equal sizes or the requested `share`", {
  data <- seeded(generate_four_classes())
  expected_sizes <- c(
    over = 200,
    under = 20,
    smote = 200,
    borderline = 200,
    adasyn = 200
  )
  expected_sizes <- c(expected_sizes, nearmiss = 20, both = 87.5, rose = 87.5)
  for (kind in names(expected_sizes)) {
    expect_near(
      count_balanced_classes(data, kind),
      expected_sizes[[kind]],
      0.6,
      info = kind
    )
    share <- c(dog = 0.1, ant = 0.4, cat = 0.2, bee = 0.3)
    sizes <- count_balanced_classes(
      data,
      get_constructor("sampler", kind)(share)
    )
    expect_near(sizes, sum(sizes) * share[names(sizes)], 1, info = kind)
  }
  expect_equal(
    unname(count_balanced_classes(data, sampler_over(0.2))),
    c(90, 360, 90, 90)
  )
  expect_equal(unname(count_balanced_classes(data, "lee")), c(80, 200, 40, 180))
  expect_near(
    count_balanced_classes(data, new_classic_rose(size = 4e4)),
    1e4,
    400
  )
  expect_equal(
    count_balanced_classes(data, "over", positive = "cat")[["cat"]],
    330
  )
})

test_that("a named `share` is validated and matched to the classes", {
  data <- seeded(generate_four_classes())
  expect_input_error(sampler_over(c(0.5, 0.5)), "named by class")
  expect_input_error(sampler_over(c(a = 0.5, b = 0.6)), "sum to 1")
  partial <- sampler_over(c(ant = 0.5, bee = 0.5))
  expect_input_error(count_balanced_classes(data, partial), "cat")
  expect_input_error(
    count_balanced_classes(data, sampler_both(size = 3)),
    "4 classes"
  )
  expect_input_error(
    count_balanced_classes(data, sampler_smote(0.5, 20)),
    "20, 200 and 40"
  )
  fit <- function(share) {
    sampler <- sampler_both(share)
    coef(seeded(fit_balanced(
      y ~ x,
      make_small_data(),
      sampler = sampler,
      learner = "logit"
    )))
  }
  expect_identical(fit(c(yes = 0.25, no = 0.75)), fit(0.25))
})
