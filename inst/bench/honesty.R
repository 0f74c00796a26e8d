# Four more claims of honesty: that the highest risks are right, that odds
# ratios' intervals cover, with few groups too, that selection does not flatter,
# and that comparisons seldom raise a false alarm. About six minutes.
#
#   Rscript inst/bench/honesty.R <data folder>
source(system.file("bench", "helpers.R", package = "rosebud"))
source(system.file("bench", "interval-designs.R", package = "rosebud"))
set.seed(1)
designs <- interval_designs(data_folder())

# The mean of `trial(...)` over so many trials, for each row of the grid.
over_grid <- function(grid, trials, trial) {
  means <- .mapply(dots = grid, MoreArgs = NULL, function(...) {
    settings <- list(...)
    colMeans(do.call(
      rbind,
      lapply(seq_len(trials), function(i) do.call(trial, settings))
    ))
  })
  cbind(grid, trials, do.call(rbind, means))
}

grid_of <- function(...) expand.grid(..., stringsAsFactors = FALSE)

top <- over_grid(
  grid_of(design = names(designs), learner = c("logit", "cart")),
  40,
  function(design, learner) {
    values <- suppressMessages(deployed_values(
      designs[[design]](100),
      learner,
      "auc"
    ))
    c(
      predicted = values[["top_predicted"]],
      observed = values[["top_observed"]]
    )
  }
)
publish("top-risks", transform(top, ratio = predicted / observed))

# Confounded, skewed and discrete predictors, three rows a subject.
covered <- function(sampler, rows, grouped) {
  id <- rep(seq_len(rows), each = if (grouped) 3 else 1)
  flag <- rbinom(rows, 1, 0.3)
  data <- data.frame(
    flag,
    dose = rgamma(rows, 2) + flag,
    null = rnorm(rows, flag)
  )
  truth <- c(-4.5, 0.7, 0.4, 0)
  data$y <- rbinom(rows, 1, plogis(cbind(1, as.matrix(data)) %*% truth))
  data <- cbind(data[id, ], id)
  rule <- suppressMessages(fit_balanced(
    y ~ . - id,
    data,
    "logit",
    sampler,
    bags = 1,
    group = if (grouped) "id"
  ))
  bounds <- suppressMessages(confint(rule))
  setNames(
    bounds[, 1] < truth & truth < bounds[, 2],
    c("intercept", "flag", "dose", "null")
  )
}
publish(
  "odds-ratios",
  over_grid(
    grid_of(
      sampler = c("none", "rose"),
      rows = 2000,
      grouped = c(FALSE, TRUE)
    ),
    300,
    covered
  )
)

# Groups of unlike sizes, each with its own level and its own slope for `dose`,
# by a normal `spread`. `treated` is the same throughout a group. The truth is
# the population's logit, so it is found from very many groups.
centres <- function(groups, rows, spread) {
  centre <- sample(groups, rows, TRUE, rep_len(1:4, groups))
  data <- data.frame(
    centre,
    dose = rnorm(rows),
    null = rnorm(rows) + rnorm(groups, sd = 0.5)[centre],
    treated = (centre %% 4 < 2) + 0
  )
  slope <- rnorm(groups, 0.8, spread / 2)[centre]
  level <- rnorm(groups, -3, spread)[centre]
  data$y <- runif(rows) < plogis(level + slope * data$dose + data$treated / 2)
  data
}
centre_logit <- function(data, ...) {
  formula <- y ~ dose + null + treated
  suppressMessages(fit_balanced(formula, data, "logit", "none", ...))
}
truths <- lapply(c(`0` = 0, `0.6` = 0.6), function(spread) {
  coef(centre_logit(centres(2e5, 2e6, spread)))
})
publish(
  "clustered-errors",
  over_grid(
    grid_of(groups = c(4, 10, 100), spread = c(0, 0.6), rows = 1500),
    400,
    function(groups, spread, rows) {
      rule <- centre_logit(centres(groups, rows, spread), group = "centre")
      truth <- truths[[as.character(spread)]]
      bounds <- confint(rule)
      covers <- bounds[, 1] < truth & truth < bounds[, 2]
      setNames(covers, c("intercept", "dose", "null", "treated"))
    }
  )
)

twelve <- lapply(setNames(2:13, paste0("leaves_", 2:13)), function(leaves) {
  learner_cart(leaves = leaves)
})
publish(
  "selection",
  over_grid(grid_of(positives = 20), 40, function(positives) {
    data <- gaussian_rows(400, positives, signal = FALSE)
    result <- assess(
      y ~ .,
      data,
      c(twelve, list(learner_select(twelve))),
      estimator = estimator_cv(5, 1),
      sampler = "rose"
    )
    c(best_row = max(result$estimate[1:12]), selected = result$estimate[[13]])
  })
)

publish(
  "false-alarms",
  over_grid(
    grid_of(positives = c(15, 100), learner = c("logit", "cart")),
    100,
    function(positives, learner) {
      data <- gaussian_rows(1000, positives, signal = FALSE)
      comparison <- compare_samplers(assess(
        y ~ .,
        data,
        learner,
        c("none", "under", "rose")
      ))
      setNames(comparison$p_value < 0.05, comparison$sampler)
    }
  )
)
