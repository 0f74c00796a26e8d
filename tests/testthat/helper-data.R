make_small_data <- function() {
  data.frame(x = c(1:16, 21:24), y = factor(rep(c("no", "yes"), c(16, 4))))
}

# Every predictor type, with missing values, and an `id` column to exclude.
generate_mixed_data <- function(n = 120, positives = 20) {
  y <- rep(c("ok", "fraud"), c(n - positives, positives))
  data <- data.frame(
    id = seq_len(n),
    "dose (mg)" = rnorm(n, y == "fraud"),
    count = rpois(n, 2),
    day = as.Date("2020-01-01") + sample(100, n, TRUE),
    time = as.POSIXct("2020-01-01", tz = "Asia/Tokyo") + runif(n, 0, 1e6),
    wait = as.difftime(runif(n), units = "hours"),
    flag = runif(n) < 0.3,
    text = sample(c("a", "b", "{c}"), n, TRUE),
    group = factor(sample(c("u", "v"), n, TRUE), c("v", "unused", "u")),
    grade = ordered(sample(c("low", "high"), n, TRUE), c("low", "high")),
    y = y,
    check.names = FALSE
  )
  for (name in names(data)[2:10]) {
    data[sample(n, 5), name] <- NA
  }
  data
}

list_all_samplers <- function() {
  list(
    none = sampler_none(),
    over = sampler_over(),
    under = sampler_under(),
    both = sampler_both(),
    rose = sampler_rose(),
    classic = new_classic_rose(),
    raw = sampler_rose(scale = "raw", kernel = "epanechnikov"),
    lee = sampler_lee(),
    smote = sampler_smote(neighbors = 3),
    ncl = sampler_ncl(),
    borderline = sampler_borderline(neighbors = 3, voters = 6),
    adasyn = sampler_adasyn(neighbors = 3),
    tomek = sampler_tomek(),
    enn = sampler_enn(repeated = TRUE),
    oss = sampler_oss(),
    nearmiss = sampler_nearmiss(neighbors = 2, version = 3),
    chain = sampler_chain(sampler_smote(neighbors = 2), "tomek")
  )
}

new_classic_rose <- function(...) {
  sampler_rose(..., scale = "raw", bandwidth = "diagonal", counts = "binomial")
}

seeded <- function(code, seed = 1) {
  set.seed(seed)
  code
}

# Returns the numeric predictors of each output row of `class`, minus those of
# its parent row.
compute_sampler_noise <- function(data, sampler, class) {
  data$id <- seq_len(nrow(data))
  balanced <- balance(y ~ . - id, data, sampler)
  balanced <- balanced[balanced$y == class, ]
  columns <- setdiff(names(data), c("y", "id"))
  as.matrix(balanced[columns]) -
    as.matrix(data[balanced$id, columns, drop = FALSE])
}

fit_and_score <- function(formula, data, learner, newdata = data) {
  rule <- fit_balanced(formula, data, learner, "none")
  suppressWarnings(predict(rule, newdata, "score"), classes = "rosebud_unseen")
}

compute_pairwise_auc <- function(positive, score) {
  mean(
    outer(score[positive], score[!positive], `>`) +
      outer(score[positive], score[!positive], `==`) / 2
  )
}

generate_four_classes <- function(
  counts = c(ant = 40, bee = 200, cat = 20, dog = 90)
) {
  y <- factor(sample(rep(names(counts), counts)), rev(names(counts)))
  data.frame(a = rnorm(length(y), as.integer(y) / 2), b = rnorm(length(y)), y)
}

count_balanced_classes <- function(data, sampler, ...) {
  c(table(as.character(balance(y ~ ., data, sampler, ...)$y)))
}

generate_univariate_data <- function(n = 400) {
  seeded({
    x <- round(600 + 100 * rnorm(n))
    data.frame(x = x, y = rbinom(n, 1, plogis((x - 800) / 100)))
  })
}

generate_risk_data <- function(n, seed = 1) {
  seeded(seed = seed, {
    data <- data.frame(
      x = rnorm(n),
      z = rnorm(n),
      noise = rnorm(n),
      g = sample(c("a", "b", "c"), n, TRUE)
    )
    link <- 1.5 * data$x + 0.7 * data$z + (data$g == "b") - 3
    cbind(data, y = ifelse(runif(n) < plogis(link), "bad", "ok"))
  })
}

# Grouped data with no signal, in which rows with the same `id` are
# near-duplicates.
generate_grouped_data <- function(count = 90, positives = 18, times = 4) {
  id <- rep(seq_len(count), times)
  x <- rnorm(count)[id] + rnorm(length(id), sd = 0.01)
  data.frame(row = seq_along(id), x, id, y = id <= positives)
}

generate_logistic_data <- function(n, intercept = -3, slope = 1.5) {
  x <- rnorm(n)
  data.frame(x, y = rbinom(n, 1, plogis(intercept + slope * x)))
}

# A multinomial logit. The attribute "chances" holds the true class
# probabilities.
generate_three_classes <- function(n) {
  data <- data.frame(a = rnorm(n), b = rnorm(n))
  odds <- cbind(
    ok = 1,
    late = exp(1.5 * data$a - 2.5),
    lost = exp(1.5 * data$b - 3.5)
  )
  probabilities <- odds / rowSums(odds)
  class_indices <- 1 + rowSums(runif(n) > t(apply(probabilities, 1, cumsum)))
  data$y <- factor(
    colnames(probabilities)[class_indices],
    colnames(probabilities)
  )
  structure(data, chances = probabilities)
}

draw_binary_outcome <- function(log_odds) {
  rbinom(length(log_odds), 1, plogis(log_odds))
}

add_rare_outcome <- function(...) {
  data <- data.frame(...)
  data$x <- rnorm(nrow(data))
  data$y <- draw_binary_outcome(data$x - 2.5)
  data
}

generate_related_data <- function(n = 1500) {
  start <- as.Date("2021-03-01") + sample(900, n, TRUE)
  adults <- rpois(n, 30)
  children <- rpois(n, 12)
  owns <- rbinom(n, 1, 0.3)
  grade <- sample(6, n, TRUE)
  claims <- rbinom(n, 1, 0.5) * sample(300, n, TRUE)
  inches <- rnorm(n, 66, 4)
  add_rare_outcome(
    start,
    end = start + 2 + rgeom(n, 0.1),
    adults,
    guests = adults + children,
    children,
    owns,
    rooms = owns * runif(n, 1, 9),
    grade = letters[grade],
    rate = grade + runif(n, 0, 1.2),
    claims,
    paid = (claims > 0) * runif(n, 1, 50),
    inches,
    metres = 0.0254 * inches
  )
}

draw_weighted_sample <- function(data, weights, sampler) {
  table <- encode_training_data(y ~ ., data, NULL)$dataset
  table$weights <- weights
  sample <- draw_sample_dataset(table, sampler, 1)
  y <- as.integer(sample$labels)
  data.frame(sample$columns, y, parent = sample$source_rows)
}

generate_term_data <- function(n = 500) {
  seeded({
    data <- data.frame(
      x = rlnorm(n),
      z = rnorm(n),
      age = as.character(sample(120, n, TRUE)),
      g = sample(c("red", "blue", "green"), n, TRUE),
      f = factor(sample(c("u", "v", "w"), n, TRUE), c("w", "no", "u", "v")),
      code = sample(4L, n, TRUE) * 100000L,
      day = as.Date("2020-01-01") + sample(400, n, TRUE)
    )
    cbind(data, y = rbinom(n, 1, plogis(data$z - 1)))
  })
}

generate_count_data <- function(n = 300) {
  data <- generate_gaussians(n, 0.25)
  data$g <- sample(letters[1:3], n, TRUE)
  data$w <- sample(4, n, TRUE)
  data
}

# Keeps negatives with `x < 1` with probability 0.1, and all other rows. `w` is
# the inverse inclusion probability.
subsample_negatives <- function(population) {
  inclusion_probability <- ifelse(population$y == 0 & population$x < 1, 0.1, 1)
  cbind(population, w = 1 / inclusion_probability)[
    runif(nrow(population)) < inclusion_probability,
  ]
}

generate_population <- function(n) {
  x <- rnorm(n)
  data.frame(x, y = rbinom(n, 1, plogis(1.5 * x - 4)))
}
