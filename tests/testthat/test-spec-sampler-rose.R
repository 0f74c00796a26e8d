compute_silverman_factor <- function(row_count, column_count) {
  (4 / ((column_count + 2) * row_count))^(1 / (column_count + 4))
}

get_class_matrix <- function(data, class) {
  as.matrix(data[data$y == class, names(data) != "y"])
}

test_that("classic sampler_rose() has the published kernel variance", {
  data <- seeded(generate_gaussians(500, 0.1, noise = 1))
  data$x3 <- 1000 * data$x3
  for (class in levels(data$y)) {
    x <- get_class_matrix(data, class)
    noise <- compute_sampler_noise(data, new_classic_rose(size = 2e5), class)
    expected <- compute_silverman_factor(nrow(x), 3) * apply(x, 2, sd)
    expect_near(apply(noise, 2, sd) / expected, 1, 0.01, info = class)
    expect_near(cor(noise), diag(3), 0.015, info = class)
  }
})

test_that("sampler_rose() noise is normal within 4.2 standard deviations", {
  data <- data.frame(x = c(-1, 1, -1, 1), y = c(0, 0, 1, 1))
  sampler <- sampler_rose(share = 0.999, size = 2e6, scale = "raw")
  noise <- seeded(compute_sampler_noise(data, sampler, 1))
  z <- noise / (compute_silverman_factor(2, 1) * sqrt(2))
  breaks <- c(-Inf, seq(-4.2, 4.2, by = 0.1), Inf)
  counts <- tabulate(findInterval(z, breaks), length(breaks) - 1)
  expect_gt(chisq.test(counts, p = diff(pnorm(breaks)))$p.value, 0.001)
  expect_near(cor(z[-1], z[-length(z)]), 0, 0.003)
})

test_that("the full bandwidth follows a singular class covariance", {
  data <- seeded(generate_gaussians(400, 0.25))
  data <- transform(data, sum = x1 + x2, constant = 3)
  noise <- compute_sampler_noise(
    data,
    sampler_rose(size = 2e5, scale = "raw"),
    "positive"
  )
  expected <- compute_silverman_factor(100, 4)^2 *
    cov(get_class_matrix(data, "positive"))
  expect_near(cov(noise), expected, 0.006)
  expect_near(noise[, "sum"], noise[, "x1"] + noise[, "x2"], 1e-9)
})

test_that("the full bandwidth supports more columns than rows", {
  data <- seeded(generate_gaussians(12, 0.4, noise = 18))
  x <- get_class_matrix(data, "positive")
  noise <- compute_sampler_noise(
    data,
    sampler_rose(size = 1e5, scale = "raw"),
    "positive"
  )
  expect_near(cov(noise) / compute_silverman_factor(5, 20)^2, cov(x), 0.08)
  expect_equal(qr(noise)$rank, 4)

  wide <- generate_gaussians(30, 0.2, noise = 19998)
  expect_identical(dim(balance(y ~ . - x1, wide)), dim(wide))
})

test_that("sampler_rose() on the rank scale matches the reference", {
  data <- seeded(generate_gaussians(300, 0.1))
  data$x1 <- exp(data$x1)
  scores <- apply(data[1:2], 2, function(x) qnorm((rank(x) - 0.5) / 300))
  z <- scores[data$y == "positive", ]
  h <- compute_silverman_factor(30, 2)
  noisy <- z[sample(30, 1e5, TRUE), ] +
    h * matrix(rnorm(2e5), ncol = 2) %*% chol(cov(z))
  shrunk <- t(colMeans(z) + (t(noisy) - colMeans(z)) / sqrt(1 + h^2))

  balanced <- get_class_matrix(
    balance(y ~ ., data, sampler_rose(size = 2e5)),
    "positive"
  )
  for (j in 1:2) {
    expected <- sort(data[[j]])[ceiling(300 * pnorm(shrunk[, j]))]
    expect_near(
      ecdf(balanced[, j])(data[[j]]),
      ecdf(expected)(data[[j]]),
      0.008,
      info = describe_loop_case(j)
    )
  }
  expect_near(
    cor(balanced, method = "spearman"),
    cor(shrunk, method = "spearman"),
    0.015
  )
})

for (n in c(2000, 40000)) {
  title <- paste(
    "sampler_rose() keeps observed values and correlations: n =",
    n
  )
  test_that(title, {
    data <- seeded(generate_gaussians(n, 0.2))
    data <- transform(
      data,
      near = x1 + rnorm(n, sd = 0.3),
      spike = pmax(0, x2 - 1)
    )
    balanced <- balance(y ~ ., data, sampler_rose(size = 40000))
    for (name in c("x1", "x2", "near", "spike")) {
      expect_true(all(balanced[[name]] %in% data[[name]]), info = name)
    }
    for (class in levels(data$y)) {
      before <- get_class_matrix(data, class)
      after <- get_class_matrix(balanced, class)
      expect_near(cor(after[, 1:3]), cor(before[, 1:3]), 0.04, info = class)
      expect_near(
        mean(after[, 4] == 0),
        mean(before[, 4] == 0),
        0.04,
        info = class
      )
    }
  })
}

test_that("sampler_rose() ranks 150,000 values to within the grid spacing", {
  n <- 150000
  data <- seeded(data.frame(
    smooth = rnorm(n),
    skewed = rlnorm(n, sdlog = 4),
    heaped = pmax(0, rnorm(n)),
    clustered = c(-1e300, 1 + runif(n - 1) * 1e-9),
    count = rpois(n, 3),
    with_missing = replace(rnorm(n), 1:3000, c(NA, Inf, -Inf)),
    y = 0:1,
    id = seq_len(n)
  ))
  balanced <- balance(y ~ . - id, data, sampler_rose(smoothing = 1e-9))
  for (name in names(data)[1:6]) {
    x <- replace(data[[name]], is.infinite(data[[name]]), NA)
    score <- function(ties) {
      qnorm((rank(x, "keep", ties) - 0.5) / sum(!is.na(x)))
    }
    low <- score("min")
    high <- score("max")
    newdata <- match(balanced[[name]], x)
    expect_identical(is.na(low[newdata]), is.na(low[balanced$id]), info = name)
    score_errors <- pmax(
      low[newdata] - high[balanced$id],
      low[balanced$id] - high[newdata]
    )
    # A bin and a knot are 0.001 wide each, and rounding can add one rank.
    expect_lt(max(score_errors, na.rm = TRUE), 0.005, label = name)
  }
})

test_that("sampler_rose() keeps rare positives in the extreme tail", {
  data <- data.frame(
    x = seeded(c(rnorm(1e5), 100 + 1:20)),
    y = rep(0:1, c(1e5, 20))
  )
  balanced <- balance(y ~ x, data)
  expect_gt(mean(balanced$x[balanced$y == 1] > 100), 0.8)
  expect_gte(sum(unique(balanced$x) > 100), 20)
})

test_that("`smoothing` scales the noise of each class", {
  data <- seeded(generate_gaussians(400, 0.25))
  for (scale in c("rank", "raw")) {
    sampler <- sampler_rose(
      smoothing = c(positive = 1, negative = 0),
      scale = scale
    )
    expect_true(
      all(compute_sampler_noise(data, sampler, "negative") == 0),
      info = scale
    )
    expect_gt(
      mean(compute_sampler_noise(data, sampler, "positive") != 0),
      0.9,
      label = scale
    )
  }
  expect_equal(
    seeded(compute_sampler_noise(
      data,
      new_classic_rose(smoothing = 3),
      "positive"
    )),
    3 * seeded(compute_sampler_noise(data, new_classic_rose(), "positive"))
  )
})

test_that("binomial `counts` have the binomial mean and variance", {
  data <- make_small_data()
  sampler <- new_classic_rose(share = 0.3, size = 100)
  counts <- seeded(replicate(
    400,
    sum(balance(y ~ x, data, sampler)$y == "yes")
  ))
  expect_near(mean(counts), 30, 0.7)
  expect_near(var(counts), 21, 5)
  tiny <- replicate(20, balance(y ~ x, data, new_classic_rose(size = 2))$y)
  expect_true(all(tiny == c("no", "yes")))
})

test_that("the Epanechnikov kernel is bounded and has the same variance", {
  data <- seeded(generate_gaussians(200, 0.25))[c("x1", "y")]
  sampler <- sampler_rose(size = 2e5, scale = "raw", kernel = "epanechnikov")
  noise_sd <- compute_silverman_factor(50, 1) *
    sd(get_class_matrix(data, "positive"))
  u <- compute_sampler_noise(data, sampler, "positive") / noise_sd / sqrt(5)
  expect_lt(max(abs(u)), 1)
  grid <- seq(-1, 1, by = 0.1)
  expect_near(ecdf(u)(grid), (2 + 3 * grid - grid^3) / 4, 0.006)
})

test_that("a `bandwidth` function sets the noise covariance", {
  data <- seeded(generate_gaussians(200, 0.25))
  expected <- matrix(c(0.5, 0.2, 0.2, 0.1), 2)
  recorded_inputs <- list()
  bandwidth <- function(x) {
    recorded_inputs[[length(recorded_inputs) + 1]] <<- x
    expected
  }
  sampler <- sampler_rose(size = 1e5, scale = "raw", bandwidth = bandwidth)
  expect_near(
    cov(compute_sampler_noise(data, sampler, "positive")),
    expected,
    0.01
  )
  expect_equal(
    recorded_inputs[[2]],
    get_class_matrix(data, "positive"),
    ignore_attr = TRUE
  )
  expect_identical(colnames(recorded_inputs[[2]]), c("x1", "x2"))

  expect_rejected <- function(bandwidth, pattern) {
    expect_input_error(
      balance(y ~ ., data, sampler_rose(bandwidth = bandwidth)),
      pattern
    )
  }
  expect_rejected(function(x) diag(3), "2 x 2")
  expect_rejected(function(x) matrix(c(1, 2, 2, 1), 2), "semidefinite")
  expect_rejected(function(x) matrix(c(1, 0, 0.5, 1), 2), "symmetric")
  expect_rejected(function(x) diag(c(1, NA)), "missing")
  expect_rejected(function(x) stop("test failure"), "test failure")
})

test_that("`bandwidth = ks::Hpi` works in balance() and assess()", {
  skip_if_not_installed("ks")
  data <- seeded(generate_gaussians(200, 0.25))
  sampler <- sampler_rose(size = 5e4, scale = "raw", bandwidth = ks::Hpi)
  expected <- ks::Hpi(get_class_matrix(data, "positive"))
  expect_near(
    cov(compute_sampler_noise(data, sampler, "positive")),
    expected,
    0.01
  )
  result <- assess(
    y ~ .,
    data,
    "logit",
    list("rose", sampler_rose(bandwidth = ks::Hpi)),
    "holdout"
  )
  expect_near(result$estimate[[1]], result$estimate[[2]], 0.03)
})

test_that("sampler_rose() returns observed flags, counts and incomes", {
  data <- seeded(transform(
    make_small_data(),
    flag = rep(c(0, 1), 10),
    count = rpois(20, 3) + 0,
    income = rlnorm(20, 10, 2)
  ))
  balanced <- balance(y ~ ., data, sampler_rose(size = 2000))
  for (name in names(data)) {
    expect_true(all(balanced[[name]] %in% data[[name]]), info = name)
  }
})

test_that("sampler_rose() noise on a rare flag does not leak the class", {
  data <- data.frame(flag = rep(1:0, c(2, 198)) + 0, y = rep(0:1, c(180, 20)))
  balanced <- seeded(balance(y ~ flag, data, sampler_rose(size = 1e4)))
  expect_near(tapply(balanced$flag == 0, balanced$y, mean), 0.99, 0.02)
  expect_near(
    assess(y ~ flag, data, "cart", estimator = "resubstitution")$estimate,
    0.5,
    0.03
  )
})

test_that("sampler_rose() is equivariant under scaling by 1e160 and 1e-170", {
  data <- transform(make_small_data(), x = x + 0.5)
  samplers <- list(
    classic = new_classic_rose(),
    raw = sampler_rose(scale = "raw"),
    rank = sampler_rose()
  )
  for (variant in names(samplers)) {
    sampler <- samplers[[variant]]
    ordinary <- seeded(balance(y ~ x, data, sampler))$x
    for (unit in c(1e160, 1e-170)) {
      scaled <- seeded(balance(y ~ x, transform(data, x = x * unit), sampler))$x
      expect_equal(
        scaled / unit,
        ordinary,
        info = describe_loop_case(variant, unit)
      )
    }
  }
})

test_that("sampler_rose() and sampler_over() give similar logit slopes", {
  n <- 8000
  designs <- seeded(list(
    within_categories = data.frame(g = sample(4, n, TRUE), e = rnorm(n)) |>
      transform(y = draw_binary_outcome(e - 3.5), null = e + rnorm(n)) |>
      transform(a = 10 * g + e, g = factor(g), e = NULL),
    discrete = data.frame(a = rpois(n, 0.7), b = sample(5, n, TRUE)) |>
      transform(y = draw_binary_outcome(0.7 * a + 0.5 * b - 5)) |>
      transform(null = a + b + rnorm(n, sd = 0.7)),
    skewed = data.frame(a = rlnorm(n), b = rexp(n)) |>
      transform(y = draw_binary_outcome(0.4 * a + 0.5 * b - 4)) |>
      transform(null = a + 2 * b + rnorm(n))
  ))
  for (data_name in names(designs)) {
    data <- designs[[data_name]]
    slopes <- function(sampler) {
      coef(fit_balanced(
        y ~ .,
        data,
        sampler = sampler,
        bags = 5,
        learner = "logit"
      ))[-1]
    }
    rose <- slopes("rose")
    over <- slopes("over")
    has_effect <- names(over) != "null"
    expect_near(rose[has_effect] / over[has_effect], 1, 0.15, info = data_name)
    expect_near(rose[["null"]], over[["null"]], 0.05, info = data_name)
  }
})

test_that("sampler_rose() uses the weighted mean and covariance", {
  data <- seeded(add_rare_outcome(a = rnorm(600)))
  weights <- exp(data$a + data$x)
  negative <- data$y == 0
  negative_weights <- weights[negative]
  expected <- cov.wt(
    data[negative, c("a", "x")],
    negative_weights,
    method = "ML"
  )
  balanced <- draw_weighted_sample(
    data,
    weights,
    sampler_rose(size = 2e5, scale = "raw")
  )
  balanced <- balanced[balanced$y == 0, ]
  noise <- balanced[c("a", "x")] - data[balanced$parent, c("a", "x")]
  h <- (sum(negative_weights)^2 / sum(negative_weights^2))^(-1 / 6)
  expect_near(cov(noise) / h^2, expected$cov, 0.02)

  balanced <- draw_weighted_sample(data, weights, sampler_rose(size = 2e5))
  expect_near(
    colMeans(balanced[balanced$y == 0, c("a", "x")]),
    expected$center,
    0.04
  )
})
