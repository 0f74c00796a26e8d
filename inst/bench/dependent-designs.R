# Rows in groups, in time, counted or weighted, with a known truth. A design is
# a function of the expected number of positives. It returns the `data`, the
# `roles` of its columns, `fresh` rows from the same population, and the
# `hidden` rows that a user who named no role would fit to.

dependent_rows <- function(rows, effect = 0) {
  data <- data.frame(
    a = rnorm(rows),
    b = rnorm(rows),
    c = rnorm(rows),
    d = rnorm(rows)
  )
  log_odds <- 0.9 * data$a + 0.5 * data$b + effect - 3.7
  cbind(data, y = rbinom(rows, 1, plogis(log_odds)))
}

# `draw` takes the number of rows, and whether they are the fresh ones.
dependent_design <- function(draw, ...) {
  function(positives, fresh_rows = 20000) {
    data <- draw(25 * positives, FALSE)
    list(
      data = data,
      roles = list(...),
      hidden = data[setdiff(names(data), c(...))],
      fresh = draw(fresh_rows, TRUE)
    )
  }
}

# Fresh rows come from new groups. A group's effect may be seen in a predictor.
in_groups <- function(groups, is_seen = FALSE) {
  draw <- function(rows, fresh) {
    count <- if (fresh) rows else groups
    site <- rep_len(seq_len(count), rows)
    effect <- rnorm(count, -0.25, 0.8)[site]
    data <- cbind(dependent_rows(rows, effect), site)
    if (is_seen) {
      data$c <- effect + rnorm(rows, sd = 0.15)
    }
    data
  }
  dependent_design(draw, group = "site")
}

in_time <- function(effect) {
  draw <- function(rows, fresh) {
    day <- sample(365, rows, TRUE)
    cbind(dependent_rows(rows, effect(day)), day)
  }
  dependent_design(draw, time = "day")
}

# Loans by month for a year, each of which ends at its default.
draw_panel <- function(rows, fresh) {
  loans <- dependent_rows(rows / 10)
  end <- 1 + rgeom(nrow(loans), plogis(0.9 * loans$a + 0.5 * loans$b - 3.4))
  loan <- rep(seq_along(end), pmin(end, 12))
  data <- cbind(loans[loan, ], loan, month = sequence(pmin(end, 12)))
  data$d <- rnorm(length(loan))
  data$y <- as.integer(data$month == end[loan])
  data
}

counted_design <- function(positives, fresh_rows = 20000) {
  coarse <- function(rows) {
    data <- dependent_rows(rows)
    data[1:4] <- list(round(data$a), round(data$b), data$c > 0, data$d > 0)
    data
  }
  hidden <- coarse(25 * positives)
  table <- aggregate(list(n = rep(1, nrow(hidden))), hidden, sum)
  list(
    data = table,
    roles = list(weights = "n"),
    hidden = hidden,
    fresh = coarse(fresh_rows)
  )
}

# A survey that takes rows at chances from 0.1 to 1, by class and by `a`.
weighted_design <- function(positives, fresh_rows = 20000) {
  hidden <- dependent_rows(30 * positives)
  low <- ifelse(hidden$y == 1, 0.5, 0.1)
  chance <- ifelse(hidden$a > 0.5, 1, low)
  list(
    data = cbind(hidden, w = 1 / chance)[runif(nrow(hidden)) < chance, ],
    roles = list(weights = "w"),
    hidden = hidden,
    fresh = dependent_rows(fresh_rows)
  )
}

dependent_designs <- list(
  independent = dependent_design(function(rows, fresh) dependent_rows(rows)),
  "3 groups" = in_groups(3),
  "10 groups" = in_groups(10),
  "100 groups" = in_groups(100),
  "10 groups that differ in a predictor" = in_groups(10, is_seen = TRUE),
  "time, steady" = in_time(function(day) 0),
  "time, a trend" = in_time(function(day) 2 * day / 365 - 1.15),
  "time, a burst" = in_time(function(day) 2.5 * (day %in% 270:300) - 0.5),
  panel = dependent_design(draw_panel, group = "loan", time = "month"),
  counts = counted_design,
  weights = weighted_design
)

# Each learner has its own sampler: ROSE for the tree.
dependent_learners <- c("logit", "cart", "blend")

# What the rule for a draw does on its fresh rows, beside the rule that was not
# told of the roles.
deployed_on <- function(draw, learner, metrics = "auc", formula = y ~ .) {
  fresh <- draw$fresh
  rule <- do.call(
    fit_balanced,
    c(list(formula, draw$data, learner), draw$roles)
  )
  risks <- predict(rule, fresh)
  hidden <- predict(fit_balanced(formula, draw$hidden, learner), fresh)
  # Rules are judged on the new rows of a class, whatever it is called.
  rare <- fresh$y == rule$blueprint$classes$values[[2]]
  prior <- rule$blueprint$classes$priors[[2]]
  flagged <- function(capacity) {
    cut <- tryCatch(
      choose_threshold(rule, capacity = capacity),
      rosebud_error = function(error) NA
    )
    if (learner == "cart") NA else mean(risks > cut) / capacity
  }
  quality <- c("auc", "calibration_slope")
  c(
    risk = mean(risks),
    rate = mean(rare),
    measure(rare, risks, union(quality, metrics), prior),
    hidden = measure(rare, hidden, quality),
    flagged_2 = flagged(0.02),
    flagged_10 = flagged(0.1),
    summary_auc = c(rule$validation$auc, NA)[[1]]
  )
}

dependent_metrics <- c(
  "auc",
  "pr_auc",
  "brier",
  "calibration_intercept",
  "calibration_slope",
  "recall",
  "precision"
)

# One draw's row of deployed_on(), with the AUC that assess() reports and
# whether each of its intervals covers the rule's value on the fresh rows.
dependent_trial <- function(draw, learner, metrics = dependent_metrics) {
  deployed <- deployed_on(draw, learner, metrics)
  arguments <- list(y ~ ., draw$data, learner, metric = metrics)
  result <- do.call(assess, c(arguments, draw$roles))
  truth <- deployed[metrics]
  c(
    deployed,
    assessed_auc = result$estimate[[1]],
    covers = result$lower <= truth & truth <= result$upper
  )
}
