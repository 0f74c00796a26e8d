test_that("balance() gives correct provenance under every sampler", {
  data <- seeded(generate_mixed_data(200, 40))
  data$y[c(3, 150)] <- NA
  chains <- list(
    sampler_chain("enn", sampler_smote(0.3), "under", "over"),
    sampler_chain("under", sampler_rose(smoothing = c(0, 1)), "tomek")
  )
  samplers <- c(list_all_samplers(), chain = chains)
  for (sampler_name in names(samplers)) {
    sampler <- samplers[[sampler_name]]
    balanced <- balance(y ~ . - id, data, sampler, provenance = TRUE) |>
      suppressMessages()
    expect_identical(balanced$.parent, balanced$id, info = sampler_name)
    expect_false(is.unsorted(balanced$.parent), info = sampler_name)
    equals_parent <- vctrs::vec_equal(
      balanced[names(data)],
      data[balanced$id, ],
      na_equal = TRUE
    )
    expect_true(all(equals_parent[!balanced$.synthetic]), info = sampler_name)
    expect_lte(
      sum(equals_parent[balanced$.synthetic]),
      0.05 * sum(balanced$.synthetic),
      label = sampler_name
    )
    expect_identical(
      any(balanced$.synthetic),
      get_traits(sampler)$makes_values,
      info = sampler_name
    )
  }
  expect_input_error(
    balance(y ~ count, na.omit(balanced), provenance = TRUE),
    ".parent"
  )
})

test_that("sampler_chain() equals its samplers applied in sequence", {
  data <- seeded(generate_gaussians(400, 0.1))
  sequential <- balance(y ~ ., seeded(balance(y ~ ., data, "smote")), "enn")
  chained <- seeded(balance(y ~ ., data, sampler_chain("smote", "enn")))
  expect_identical(chained, sequential)
  expect_identical(
    balance(y ~ ., data, sampler_chain("tomek", "nearmiss")),
    balance(y ~ ., balance(y ~ ., data, "tomek"), "nearmiss")
  )
  expect_identical(
    sampler_chain(sampler_chain("smote", "enn"), list("over")),
    sampler_chain("smote", "enn", "over")
  )
  expect_input_error(sampler_chain(), "at least one")
  expect_input_error(sampler_chain("smote", 3), "sampler")
})

test_that("sampler_chain() works with R, built-in and ensemble learners", {
  data <- seeded(generate_gaussians(400, 0.1))
  estimate <- function(learner, rose) {
    chain <- sampler_chain("tomek", rose, "enn")
    seeded(assess(y ~ ., data, learner, chain, "holdout", bags = 1))$estimate
  }
  expect_equal(estimate(new_glm_learner(), "rose"), estimate("logit", "rose"))
  custom_rose <- sampler_rose(bandwidth = function(x) cov(x) / 10)
  expect_true(has_r_code(sampler_chain("enn", custom_rose)))
  expect_gt(estimate("logit", custom_rose), 0.7)
  expect_gt(estimate("forest", custom_rose), 0.7)
  expect_false(get_traits(sampler_chain("enn", "tomek"))$random)
})

# R has no access to a pooled draw. tools/stress/check_pooled_draws.cpp checks
# its parents, weights and values exactly.
test_that("a logit fitted to pooled draws of a chain approximates glm()", {
  # About half of the draws have too few distinct values to be smoothed.
  data <- data.frame(
    y = rep(0:1, c(200, 20)),
    x = c(rep(3, 7), rep_len(c(0, 0, 1, 2), 193), rep_len(c(0, 1, 2, 2), 20))
  )
  chain <- sampler_chain("under", "rose")
  slopes <- vapply(1:8, FUN.VALUE = 0, function(seed) {
    set.seed(seed)
    coef(fit_balanced(y ~ x, data, "logit", chain))[["x"]]
  })
  expect_near(mean(slopes), coef(glm(y ~ x, binomial, data))[["x"]], 0.25)
})

test_that("inner folds too small for a later chain step are skipped", {
  data <- seeded(data.frame(y = rep(0:1, c(200, 7)), x = rnorm(207)))
  for (first in c("tomek", "under")) {
    step <- if (first == "under") sampler_under(0.1) else first
    chain <- sampler_chain(step, "smote")
    rule <- fit_balanced(y ~ x, data, "ridge", chain)
    expect_true(inherits(rule, "rosebud_rule"), info = first)
  }
})
