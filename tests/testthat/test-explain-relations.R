# The samplers that preserve relations between columns.
preserving_samplers <- list(
  rose = "rose",
  smote = "smote",
  adasyn = "adasyn",
  chain = sampler_chain("smote", "rose")
)

for (missing_count in c(0, 60)) {
  for (sampler_name in names(preserving_samplers)) {
    case <- paste(sampler_name, "with", missing_count, "NAs in each column")
    test_that(paste("balance() preserves the input's relations:", case), {
      data <- seeded(generate_related_data())
      for (name in c("start", "adults", "rooms", "rate", "paid", "metres")) {
        data[[name]][sample(1500, missing_count)] <- NA
      }
      balanced <- balance(y ~ ., data, preserving_samplers[[sampler_name]])
      get_bound <- function(statistic) {
        tapply(data$rate, data$grade, statistic, na.rm = TRUE)[balanced$grade]
      }
      is_satisfied <- with(
        balanced,
        cbind(
          end - start >= 2,
          guests == adults + children,
          (rooms == 0) == (owns == 0),
          (paid == 0) == (claims == 0),
          abs(metres - 0.0254 * inches) < 1e-12,
          rate >= get_bound(min) & rate <= get_bound(max)
        )
      )
      expect_true(all(colMeans(is_satisfied, na.rm = TRUE) == 1))
    })
  }
}

test_that("ROSE varies related columns, and uses only observed values", {
  data <- seeded(transform(generate_related_data(), id = 1:1500))
  balanced <- balance(y ~ . - id, data)
  for (name in c("end", "guests", "children", "rate", "metres")) {
    expect_gt(
      mean(balanced[[name]] != data[[name]][balanced$id]),
      0.5,
      label = name
    )
  }
  expect_true(all(mapply(function(a, b) all(a %in% b), balanced, data)))
})

test_that("row_relations() lists true relations, and none for noise", {
  relations <- row_relations(y ~ ., seeded(generate_related_data()))
  expected <- c(
    "owns is the parent's",
    "start <= end",
    "children = -adults + guests",
    "metres = 0.0254 * inches",
    "rooms stays in its range for each owns",
    "rate stays in its range for each grade",
    "paid is 0 where claims is 0"
  )
  expect_identical(intersect(expected, relations$relation), expected)
  noise <- seeded(generate_gaussians(500, 0.2, noise = 20))
  noise$kind <- sample(letters, 500, TRUE)
  expect_identical(nrow(row_relations(y ~ ., noise)), 0L)
})

test_that("row_relations() detects rare terms and violations in 40,000 rows", {
  n <- 40000
  data <- seeded(add_rare_outcome(
    a = runif(n),
    b = rpois(n, 40),
    c = rpois(n, 9)
  ))
  data$rare <- replace(numeric(n), 101:106, 1:6)
  data$total <- data$b + data$c + data$rare
  data$above <- replace(data$a + runif(n), 777, -1)
  relations <- row_relations(y ~ ., data)$relation
  expect_true("total = b + c + rare" %in% relations)
  expect_false("a <= above" %in% relations)
})

test_that("balance() preserves the range of a level with 12 of 60,000 rows", {
  n <- 60000
  data <- seeded(add_rare_outcome(
    kind = rep(c("a", "b"), n / 2),
    size = rnorm(n)
  ))
  rare_indices <- sample(n, 12)
  data[rare_indices, c("kind", "size", "y")] <- list("c", runif(12, 0, 0.1), 1)
  balanced <- balance(y ~ ., data)
  expect_between(balanced$size[balanced$kind == "c"], 0, 0.1)
})

for (sampler_name in names(preserving_samplers)) {
  test_that(paste("balance() preserves a sum of doubles:", sampler_name), {
    sampler <- preserving_samplers[[sampler_name]]
    data <- seeded(add_rare_outcome(a = rexp(400), b = rexp(400)))
    data$total <- data$a + data$b
    balanced <- balance(y ~ ., data, sampler)
    expect_near(balanced$total, balanced$a + balanced$b, 1e-12)
    # Without `x`, only the columns of the sum can vary.
    balanced <- balance(y ~ . - x, data, sampler)
    expect_near(balanced$total, balanced$a + balanced$b, 1e-12)
    expect_gt(mean(!balanced$total[balanced$y == 1] %in% data$total), 0.5)
  })
}

codings <- list(
  dummy = diag(6),
  scaled = scale(diag(6)),
  sum = contr.sum(6),
  helmert = contr.helmert(6),
  polynomial = contr.poly(6)
)
for (coding_name in names(codings)) {
  for (sampler_name in names(preserving_samplers)) {
    test_that(paste(sampler_name, "preserves", coding_name, "contrasts"), {
      coding <- codings[[coding_name]]
      level <- seeded(sample(6, 600, TRUE))
      data <- add_rare_outcome(code = unname(coding[level, ]), level)
      balanced <- balance(
        y ~ . - level,
        data,
        preserving_samplers[[sampler_name]]
      )
      actual <- as.matrix(balanced[seq_len(ncol(coding))])
      expect_equal(actual, coding[balanced$level, ], ignore_attr = TRUE)
    })
  }
}

test_that("balance() copies a column that the formula passes to factor()", {
  data <- seeded(add_rare_outcome(code = sample(90, 600, TRUE), id = 1:600))
  samplers <- list_all_samplers()
  for (sampler_name in names(samplers)) {
    balanced <- balance(y ~ x + factor(code), data, samplers[[sampler_name]])
    expect_identical(balanced$code, data$code[balanced$id], info = sampler_name)
  }
})

find_x_edges <- function(data, ...) {
  relations <- row_relations(y ~ ., data, ...)
  descriptions <- relations$relation[
    relations$kind == "edge" & relations$column == "x"
  ]
  as.numeric(unlist(strsplit(sub(".* of ", "", descriptions), ", ")))
}

# The outcome is common where `x` is between 13 and 14.
generate_peak_data <- function(n = 4000) {
  data <- data.frame(x = runif(n, 0, 24), z = rnorm(n))
  data$y <- draw_binary_outcome(ifelse(floor(data$x) == 13, -0.5, -4.5))
  data
}

test_that("ROSE preserves a narrow peak, and smooths the other columns", {
  data <- seeded(generate_peak_data())
  data$x[1:40] <- c(NA, Inf)
  expect_near(find_x_edges(data), c(13, 14), 0.1)
  get_peak_fraction <- function(data) {
    mean(floor(data$x[data$y == 1]) %in% 13)
  }
  balanced <- balance(y ~ ., data, provenance = TRUE)
  expect_near(get_peak_fraction(balanced), get_peak_fraction(data), 0.04)
  expect_gt(mean(balanced$z != data$z[balanced$.parent]), 0.95)
  expect_lt(
    get_peak_fraction(balance(y ~ ., data, sampler_rose(scale = "raw"))),
    0.3
  )
})

for (row_count in c(300, 30000)) {
  test_that(paste("ROSE keeps classes separated in", row_count, "rows"), {
    data <- seeded(data.frame(y = rep(0:1, row_count * c(0.95, 0.05))))
    data$x <- 100 * data$y + rnorm(row_count)
    balanced <- balance(y ~ x, data)
    expect_identical(balanced$x > 50, balanced$y == 1)
  })
}

test_that("row_relations() finds no edge in noise, trends or sorted ties", {
  data <- seeded(data.frame(matrix(rnorm(2e5), 1e4), x = rnorm(1e4)))
  data$rounded <- round(10 * rnorm(1e4))
  data$y <- draw_binary_outcome(1.5 * data$x + data$X1 - 4)
  expect_false("edge" %in% row_relations(y ~ ., data[order(data$y), ])$kind)
})

test_that("row_relations() with `weights` ignores edges due to subsampling", {
  data <- seeded(generate_peak_data(8000))
  # Sampling a tenth of the negatives in 21 < x < 23 creates a spurious peak.
  data$y[data$x > 20] <- rbinom(sum(data$x > 20), 1, 0.04)
  data$w <- ifelse(data$y == 0 & data$x > 21 & data$x < 23, 10, 1)
  data <- data[runif(8000) < 1 / data$w, ]
  expect_gt(max(find_x_edges(data[names(data) != "w"])), 20.5)
  expect_lt(max(find_x_edges(data, weights = "w")), 20.5)
  expect_identical(
    find_x_edges(transform(data, w = w * (1 + 99 * y)), weights = "w"),
    find_x_edges(data, weights = "w")
  )
})

test_that("row_relations() finds the edges of each of 3 classes", {
  data <- seeded(generate_peak_data())
  early <- floor(data$x) == 3 & runif(4000) < 0.4
  data$y <- ifelse(early, "early", c("common", "late")[data$y + 1])
  expect_near(find_x_edges(data), c(3, 4, 13, 14), 0.1)
})

test_that("row_relations() formats the edges of a Date column as dates", {
  data <- seeded(generate_peak_data())
  data$x <- as.Date("2024-01-01") + floor(10 * data$x)
  expect_match(
    row_relations(y ~ x, data)$relation,
    "^x stays on its side of 2024-05-(09|10), 2024-05-(19|20)$"
  )
})
