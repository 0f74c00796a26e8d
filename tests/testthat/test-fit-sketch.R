test_that("the row hash is stable, since rules store it", {
  # The little-endian words of 1 are 0 and 0x3FF00000.
  expect_equal(hash_doubles(1), (0x3FF00000 * 40503) %% 67108859)
  expect_identical(project_rows(list(2L, 0)), 2 * sqrt(1 + pi))
})

test_that("a sketch estimates the fitted fraction, in any row order", {
  withr::local_seed(1)
  columns <- list(rnorm(2e4), sample(c(1:3, NA), 2e4, TRUE))
  sketch <- new_row_sketch(new_dataset(lapply(columns, head, 1e4), 1e4))
  for (fraction in c(0, 0.3, 1)) {
    indices <- sample(seq_len(1e4) + 1e4 * (1 - fraction))
    actual <- estimate_fitted_fraction(sketch, lapply(columns, `[`, indices))
    expect_near(actual, fraction, 0.03, paste("fraction", fraction))
  }
})

test_that("rows that are equal by chance are not counted as fitted", {
  withr::local_seed(1)
  for (column_count in c(3, 8, 10, 12, 16)) {
    draw_columns <- function() {
      replicate(column_count, rbinom(800, 1, 0.4), simplify = FALSE)
    }
    fractions <- replicate(10, {
      sketch <- new_row_sketch(new_dataset(draw_columns(), 800))
      estimate_fitted_fraction(sketch, draw_columns())
    })
    expect_equal(fractions, rep(0, 10), info = paste(column_count, "columns"))
  }
})

test_that("results on training rows are labelled and have no interval", {
  data <- seeded(generate_logistic_data(600, -1))
  data$level <- rep(c("a", "b", "c"), 200)
  training <- data[1:300, ]
  rule <- fit_balanced(y ~ poly(x, 2) + level, training, "logit")
  for (verb in list(assess_rule, variable_importance)) {
    expect_warning(
      result <- verb(rule, training[300:1, ], "auc"),
      class = "rosebud_resubstitution"
    )
    expect_true(all(is.na(c(result$lower, result$upper))))
    expect_output(print(result), "Resubstitution")
    expect_no_warning(result <- verb(rule, data[301:600, ], "auc"))
    expect_false(anyNA(result$lower))
  }
  expect_warning(recalibrate(rule, training), class = "rosebud_resubstitution")
})
