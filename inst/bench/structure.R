# A logit's coefficients after ROSE, beside glm's, on simulated data whose
# predictors are confounded, discrete or skewed. `null` has no effect of its
# own. Each figure is a mean over ten data sets of 10,000 rows.
#
#   Rscript inst/bench/structure.R
source(system.file("bench", "helpers.R", package = "rosebud"))
set.seed(1)

outcome <- function(log_odds) rbinom(length(log_odds), 1, plogis(log_odds))
designs <- list(
  mixed = function(n) {
    group <- sample(3, n, TRUE)
    age <- rnorm(n, group)
    flag <- rbinom(n, 1, plogis(age - 3))
    count <- rpois(n, exp(0.3 * age - 0.5))
    income <- rlnorm(n, 0.3 * age, 0.6)
    null <- rnorm(n, 0.7 * age + 0.5 * flag)
    y <- outcome(0.5 * age + 0.8 * flag + 0.3 * count + 0.2 * income - 5.3)
    data.frame(age, flag, count, income, null, y)
  },
  "within categories" = function(n) {
    group <- sample(4, n, TRUE)
    own <- rnorm(n)
    y <- outcome(1.2 * own - 4.2)
    data.frame(x = 10 * group + own, factor(group), null = rnorm(n, own), y)
  },
  discrete = function(n) {
    count <- rpois(n, 0.7)
    rating <- sample(5, n, TRUE)
    y <- outcome(0.7 * count + 0.5 * rating - 6)
    data.frame(count, rating, null = rnorm(n, count + rating, 0.7), y)
  },
  "skewed, by sums" = function(n) {
    a <- rlnorm(n)
    b <- rexp(n)
    y <- outcome(0.4 * a + 0.5 * b - 4.5)
    data.frame(a, b, null = rnorm(n, a + 2 * b, 0.7), y)
  },
  "skewed, by ratios" = function(n) {
    z <- rnorm(n)
    a <- rlnorm(n, 0.7 * z, 0.4)
    y <- outcome(0.5 * a + 0.4 * z - 4.5)
    data.frame(a, z, null = rlnorm(n, 0.7 * z, 0.4), y)
  }
)

compare <- function(design, name) {
  slopes <- replicate(10, {
    data <- design(1e4)
    reference <- coef(suppressWarnings(glm(y ~ ., binomial, data)))[-1]
    cbind(
      glm = reference,
      rosebud = coef(fit_balanced(y ~ ., data, "logit", "rose"))[-1]
    )
  })
  means <- apply(slopes, 1:2, mean)
  data.frame(design = name, term = rownames(means), means)
}
publish("structure", do.call(rbind, Map(compare, designs, names(designs))))
