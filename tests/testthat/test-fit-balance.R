for (name in names(list_all_samplers())) {
  sampler <- list_all_samplers()[[name]]

  test_that(paste("balance() preserves types, parents and input:", name), {
    data <- seeded(generate_mixed_data())
    serialized_input <- serialize(data, NULL)
    balanced <- balance(y ~ . - id, data, sampler)
    expect_identical(serialize(data, NULL), serialized_input)
    expect_identical(balanced[0, ], data[0, ], ignore_attr = "balanced")
    expect_false(is.unsorted(balanced$id))
    copied <- c("flag", "text", "group", "grade", "y")
    expect_identical(
      as.list(balanced[copied]),
      as.list(data[balanced$id, copied])
    )
    expect_identical(
      unname(is.na(balanced)),
      unname(is.na(data[balanced$id, ]))
    )
    expect_equal(as.numeric(balanced$day) %% 1, 0 * as.numeric(balanced$day))
  })

  test_that(paste("balance() does not propagate extreme values:", name), {
    data <- transform(
      make_small_data(),
      huge = x * 1e160,
      tiny = x * 1e-170,
      constant = 0.1,
      blank = NA_real_,
      spiked = replace(x, c(1, 18), c(Inf, -Inf)),
      id = 1:20,
      x = x + 0
    )
    balanced <- seeded(balance(y ~ . - id, data, sampler))
    expect_identical(
      is.finite(balanced$spiked),
      is.finite(data$spiked[balanced$id])
    )
    expect_identical(
      balanced$spiked[balanced$id == 18],
      rep(-Inf, sum(balanced$id == 18))
    )
    expect_identical(unique(balanced$constant), 0.1)
    expect_identical(unique(balanced$blank), NA_real_)
    expect_between(c(balanced$huge / 1e160, balanced$tiny / 1e-170), -30, 60)
  })

  test_that(paste("balance() is independent of the thread count:", name), {
    data <- seeded(generate_gaussians(20000, 0.05, noise = 3))
    expect_identical(
      with_threads(1, seeded(balance(y ~ ., data, sampler))),
      with_threads(
        max(get_test_thread_counts()),
        seeded(balance(y ~ ., data, sampler))
      )
    )
  })
}

for (kind in c("over", "under", "both", "rose", "smote")) {
  for (share in list(0.05, 0.5, 0.9, NULL)) {
    case <- describe_loop_case(kind, share)
    test_that(paste("balance() reaches the requested share:", case), {
      data <- seeded(generate_gaussians(1000, 0.2))
      create_sampler <- get(paste0("sampler_", kind))
      balanced <- balance(y ~ ., data, create_sampler(share))
      expect_near(mean(balanced$y == "positive"), share %||% 0.2, 0.002)
    })
  }
}

test_that("balance() preserves the class of a tibble or data.table", {
  skip_if_not_installed("tibble")
  skip_if_not_installed("data.table")
  data <- seeded(generate_mixed_data())
  expected <- seeded(balance(y ~ . - id, data))
  expect_identical(
    seeded(balance(y ~ . - id, tibble::as_tibble(data))),
    tibble::as_tibble(expected)
  )
  keyed <- data.table::as.data.table(make_small_data())
  data.table::setkeyv(keyed, "x")
  balanced <- balance(y ~ x, keyed)
  expect_s3_class(balanced, "data.table")
  expect_null(data.table::key(balanced))
  expect_identical(data.table::key(keyed), "x")
  data.table::set(balanced, j = "added", value = 1)
  expect_named(balanced, c("x", "y", "added"))
})

test_that("balance() preserves matrix, list and labelled columns", {
  data <- make_small_data()
  data$scaled <- scale(data$x)
  data$nested <- as.list(1:20)
  data$pair <- cbind(1:20, 21:40)
  attr(data$x, "label") <- "Dose"
  data$parsed <- strptime(paste0("2020-01-", 1:20), "%F", "UTC")
  balanced <- balance(y ~ x + scaled + parsed, data)
  expect_s3_class(balanced$parsed, "POSIXlt")
  expect_true(all(format(balanced$parsed) %in% format(data$parsed)))
  expect_identical(dim(balanced$scaled), c(20L, 1L))
  expect_identical(attr(balanced$x, "label"), "Dose")
  expect_identical(unlist(balanced$nested), balanced$pair[, 1])
  expect_input_error(balance(y ~ nested, data), "nested")
  expect_input_error(balance(y ~ pair, data), "pair")
})

test_that("balance() and samplers name an invalid argument in their error", {
  data <- make_small_data()
  for (share in list(0, 1, -1, NA, "a", c(0.1, 0.2))) {
    expect_input_error(sampler_over(share), "`share`", deparse(share))
  }
  expect_input_error(sampler_rose(size = 1e12), "`size`")
  expect_input_error(sampler_both(size = 2.5), "`size`")
  expect_input_error(sampler_rose(smoothing = -1), "`smoothing`")
  expect_input_error(sampler_rose(scale = "log"), "`scale`")
  expect_input_error(balance(y ~ x, data, sampler_over(1 - 1e-12)), "`share`")
  expect_input_error(balance(y ~ x, data, sampler_smote(1e-12)), "`share`")
  expect_input_error(balance(y ~ x, data, sampler_lee(1e9)), "`copies`")
  expect_input_error(balance(y ~ x, data, "nonsense"), "`sampler`")
  expect_input_error(balance(y ~ x, data, learner_logit()), "`sampler`")
  expect_input_error(balance(y ~ x, data[1:17, ]), "16 negative and 1 positive")
  expect_input_error(with_threads(0, balance(y ~ x, data)), "rosebud.threads")
  invalid_sampler <- sampler_over()
  invalid_sampler$share <- 7
  expect_input_error(balance(y ~ x, data, invalid_sampler), "`share`")
})

test_that("balance() retains positives with a missing predictor", {
  data <- make_small_data()
  data$x[17:18] <- NA
  balanced <- seeded(balance(y ~ x, data, sampler_rose(size = 2000)))
  expect_near(mean(is.na(balanced$x[balanced$y == "yes"])), 0.5, 0.05)
  expect_false(anyNA(balanced$x[balanced$y == "no"]))
})

test_that("balance() keeps equal classes, and copies a single positive", {
  equal_classes <- data.frame(x = 1:20, y = rep(c("a", "b"), 10))
  for (sampler in c("over", "under", "both", "rose", "smote")) {
    expect_equal(
      as.vector(table(balance(y ~ x, equal_classes, sampler)$y)),
      c(10, 10),
      info = sampler
    )
  }
  balanced <- balance(y ~ x, make_small_data()[1:17, ], "over")
  expect_identical(balanced$x[balanced$y == "yes"], rep(21L, 16))
})

test_that("balance() samples `data`, not a variable in the formula's scope", {
  input <- make_small_data()
  formula <- y ~ x
  balance_input <- function(input) balance(formula, input, "over")
  expect_gt(min(balance_input(transform(input, x = x + 100))$x), 100)
})

for (name in c("balance", "ROSE", "ovun.sample")) {
  test_that(paste0(name, "() gives the reminder to split once per session"), {
    data <- seeded(generate_gaussians(100, 0.1))
    balance_data <- get(name)
    rlang::local_options(rlib_message_verbosity = "default")
    rlang::reset_message_verbosity("rosebud_balance_training_rows")
    expect_no_message(balance(y ~ ., data, "none"))
    expect_no_message(balance_rows(y ~ ., data, "rose", NULL, NULL, FALSE))
    expect_message(balance_data(y ~ ., data), class = "rosebud_reminder")
    expect_no_message(balance_data(y ~ ., data))
  })
}
