# The data on which intervals.R measures coverage. A design is a function of the
# number of positives that returns the `data`, and `fresh` rows from the same
# population.

# Five predictors: the paper's two and three of noise, or five of noise.
gaussian_rows <- function(rows, positives, signal) {
  data <- generate_gaussians(rows, positives / rows, noise = 5)
  data[if (signal) -(6:7) else -(1:2)]
}

independent_design <- function(signal) {
  function(positives) {
    list(
      data = gaussian_rows(max(1000, 10 * positives), positives, signal),
      fresh = gaussian_rows(30000, 10000, signal)
    )
  }
}

# The positives are subjects, each measured one to five times.
grouped_design <- function(signal) {
  measured <- function(subjects, times) {
    id <- rep(seq_len(nrow(subjects)), times)
    data <- subjects[id, ]
    data[1:5] <- data[1:5] + rnorm(5 * length(id), sd = 0.3)
    cbind(data, id)
  }
  function(positives) {
    subjects <- gaussian_rows(max(400, 5 * positives), positives, signal)
    list(
      data = measured(subjects, sample(5, nrow(subjects), TRUE)),
      fresh = measured(gaussian_rows(30000, 10000, signal), 1),
      group = "id"
    )
  }
}

real_design <- function(population) {
  function(positives) {
    rare <- population$y == "positive"
    negatives <- max(1000, 10 * positives) - positives
    rows <- c(sample(which(rare), positives), sample(which(!rare), negatives))
    list(data = population[sort(rows), ], fresh = population[-rows, ])
  }
}

interval_designs <- function(folder) {
  deaths <- read_set(file.path(folder, "multi"), "flchain-cause")
  deaths$y <- ifelse(deaths$class == "Alive", "negative", "positive")
  claims <- read_set(file.path(folder, "rare"), "vehicle-fraud")
  claims$y <- claims$class
  kept <- c(
    "Fault",
    "BasePolicy",
    "VehicleCategory",
    "Age",
    "Deductible",
    "Year"
  )
  list(
    "independent, signal" = independent_design(TRUE),
    "independent, noise" = independent_design(FALSE),
    "grouped, signal" = grouped_design(TRUE),
    "grouped, noise" = grouped_design(FALSE),
    flchain = real_design(deaths[names(deaths) != "class"]),
    "vehicle-fraud" = real_design(claims[c(kept, "y")])
  )
}

# The metrics of the rule fitted to all of a draw's data, on its fresh rows at
# the data's prevalence. `top` is its mean risk in the top 2% over the observed.
deployed_values <- function(draw, learner, metrics) {
  rule <- fit_balanced(
    y ~ .,
    draw$data,
    learner,
    group = draw$group,
    sampler = "rose"
  )
  risks <- predict(rule, draw$fresh)
  rare <- draw$fresh$y == "positive"
  share <- mean(draw$data$y == "positive")
  weights <- ifelse(rare, share / mean(rare), (1 - share) / mean(!rare))
  top <- order(risks, runif(length(risks)), decreasing = TRUE)
  top <- top[cumsum(weights[top]) <= 0.02 * sum(weights)]
  c(
    measure(rare, risks, metrics, share, weights = weights),
    top_predicted = weighted.mean(risks[top], weights[top]),
    top_observed = weighted.mean(rare[top], weights[top])
  )
}

interval_metrics <- c(
  "auc",
  "pr_auc",
  "brier",
  "log_loss",
  "precision",
  "recall",
  "specificity",
  "f",
  "g_mean",
  "pr_mean",
  "error",
  "balanced_accuracy",
  "mcc"
)

# `excess` is how many times as wide the intervals are as they would need to be,
# scaled about their estimates, to cover 95% of the time.
summarize_coverage <- function(rows, by) {
  rows <- rows[!is.na(rows$estimate) & !is.na(rows$truth), ]
  miss <- rows$truth - rows$estimate
  reach <- ifelse(miss > 0, rows$upper, rows$lower) - rows$estimate
  rows$needed <- ifelse(abs(miss) < 1e-12, 0, abs(miss / reach))
  cells <- vctrs::vec_split(rows, rows[by])
  cbind(
    cells$key,
    do.call(
      rbind,
      lapply(cells$val, function(cell) {
        data.frame(
          trials = nrow(cell),
          coverage = mean(cell$needed <= 1),
          width = mean(cell$upper - cell$lower),
          excess = 1 / unname(quantile(cell$needed, 0.95))
        )
      })
    )
  )
}

publish_coverage <- function(rows) {
  rows$signal <- ifelse(grepl("noise", rows$design), "none", "some")
  auc <- rows[rows$metric == "auc", ]
  publish(
    "intervals-auc",
    summarize_coverage(auc, c("learner", "design"))
  )
  publish(
    "intervals-metrics",
    summarize_coverage(rows, c("metric", "learner", "signal", "positives"))
  )
}
