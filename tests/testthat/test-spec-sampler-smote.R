test_that("sampler_smote() interpolates between a parent and a neighbor", {
  data <- seeded(generate_gaussians(1500, 0.2))
  data <- transform(
    data,
    x2 = 1000 * x2,
    kind = sample(c("a", "b"), 1500, TRUE),
    id = 1:1500
  )
  balanced <- balance(y ~ . - id, data, "smote")
  expect_equal(balanced[!duplicated(balanced$id), ], data, ignore_attr = TRUE)

  positives <- data[data$y == "positive", ]
  neighbors <- find_reference_neighbors(positives[c("x1", "x2", "kind")], 5)
  synthetic <- balanced[duplicated(balanced$id), ]
  interpolations <- vapply(
    seq_len(nrow(synthetic)),
    function(i) {
      parent <- match(synthetic$id[[i]], positives$id)
      steps <- vapply(
        c("x1", "x2"),
        function(name) {
          x <- positives[[name]]
          (synthetic[[name]][[i]] - x[[parent]]) /
            (x[neighbors[[parent]]] - x[[parent]])
        },
        numeric(5)
      )
      neighbor <- which(abs(steps[, 1] - steps[, 2]) < 1e-8)[1]
      c(neighbor, steps[neighbor, 1])
    },
    numeric(2)
  )
  expect_between(interpolations[2, ], 0, 1)
  expect_gt(ks.test(interpolations[2, ], "punif")$p.value, 0.001)
  expect_gt(chisq.test(table(interpolations[1, ]))$p.value, 0.001)
})

test_that("sampler_smote() keeps integer-valued doubles integer-valued", {
  data <- seeded(transform(
    generate_gaussians(200, 0.1),
    flag = rbinom(200, 1, 0.5) + 0
  ))
  expect_setequal(balance(y ~ ., data, "smote")$flag, c(0, 1))
})

test_that("too large a `neighbors` gives an error with the class size", {
  expect_input_error(
    balance(y ~ x, make_small_data(), "smote"),
    "= 5 .* 4 positive"
  )
  expect_input_error(
    balance(y ~ x, make_small_data(), sampler_ncl(20)),
    "= 20 .* 16 negative"
  )
})

test_that("Borderline-SMOTE and ADASYN draw parents as published", {
  data <- seeded(generate_overlapping_data())
  distances <- compute_row_distances(data)
  selection_weights <- list(
    borderline = count_other_class_neighbors(distances, data$y, 10) %in% 5:9,
    adasyn = count_other_class_neighbors(distances, data$y, 5)
  )
  data$w <- runif(500, 1, 3)
  for (kind in names(selection_weights)) {
    for (weights in list(NULL, "w")) {
      sampler <- get_constructor("sampler", kind)(share = 0.98)
      balanced <- balance(
        y ~ . - w,
        data,
        sampler,
        NULL,
        weights,
        provenance = TRUE
      )
      expect_identical(
        balanced$.parent[!balanced$.synthetic],
        1:500,
        info = describe_loop_case(kind, weights)
      )
      children <- tabulate(balanced$.parent[balanced$.synthetic], 500)
      probability <- selection_weights[[kind]] *
        (data$y == "b") *
        data$w^length(weights)
      expect_identical(
        children > 0,
        probability > 0,
        info = describe_loop_case(kind, weights)
      )
      is_eligible <- probability > 0
      fit <- chisq.test(
        children[is_eligible],
        p = proportions(probability[is_eligible])
      )
      expect_gt(fit$p.value, 0.001, label = describe_loop_case(kind, weights))
    }
  }
})

test_that("sampler_smote() adjusts a neighbor to the parent's category", {
  # With 20 noise columns, neighbors often differ in `g`.
  data <- seeded(generate_gaussians(1000, 0.04, noise = 20))
  data$g <- sample(c("a", "b"), 1000, TRUE)
  data$z <- rnorm(1000, 2 * (data$g == "b"))
  compute_mean_difference <- function(data) {
    with(data[data$y == "positive", ], diff(tapply(z, g, mean)))
  }
  expect_near(
    compute_mean_difference(balance(y ~ ., data, "smote")),
    compute_mean_difference(data),
    0.25
  )
})
