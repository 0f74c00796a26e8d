# An irrelevant change to the input must change a rule's risks no more than a
# different seed does.

for (learner in c("logit", "cart", "blend")) {
  test_that(paste("risks are invariant to order and units:", learner), {
    data <- seeded(generate_gaussians(600, 0.15, noise = 1))
    data$g <- factor(sample(letters[1:3], 600, TRUE))
    data$w <- sample(2, 600, TRUE)
    fit_risks <- function(data, newdata = data, ...) {
      suppressMessages(predict(
        fit_balanced(y ~ . - w, data, learner, "rose", ...),
        newdata
      ))
    }
    compute_distance <- function(a, b) mean(abs(a - b))
    baseline <- replicate(3, fit_risks(data))
    seed_distance <- max(
      compute_distance(baseline[, 1], baseline[, 2]),
      compute_distance(baseline[, 1], baseline[, 3]),
      compute_distance(baseline[, 2], baseline[, 3])
    )
    changed <- list(
      rows = fit_risks(data[sample(600), ], data),
      columns = fit_risks(rev(data)),
      levels = fit_risks(transform(
        data,
        g = factor(g, rev(levels(g))),
        y = factor(y, rev(levels(y)))
      )),
      units = fit_risks(transform(data, x1 = 32 + 1.8 * x1, x2 = x2 / 1e6))
    )
    expect_between(
      sapply(changed, compute_distance, rowMeans(baseline)),
      0,
      1.5 * seed_distance
    )
  })
}

for (learner in c("logit", "cart", "blend")) {
  test_that(paste("a weight of 2 is equivalent to two copies:", learner), {
    data <- seeded(generate_gaussians(600, 0.15, noise = 1))
    data$w <- sample(2, 600, TRUE)
    copies <- data[rep(1:600, data$w), ]
    fit_risks <- function(...) {
      rule <- suppressMessages(
        fit_balanced(y ~ . - w, ..., learner = learner, sampler = "rose")
      )
      predict(rule, data)
    }
    weighted <- replicate(4, fit_risks(data, weights = "w"))
    copied <- replicate(4, fit_risks(copies))
    seed_distance <- mean(c(dist(t(weighted), "manh"), dist(t(copied), "manh")))
    expect_lt(
      sum(abs(rowMeans(weighted) - rowMeans(copied))),
      1.5 * seed_distance
    )
  })
}
