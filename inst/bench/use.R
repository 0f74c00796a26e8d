# The verbs of a rule in use: their speed beside that of predicting, and how
# often their tests raise an alarm when nothing differs.
#
#   Rscript inst/bench/use.R [speed] [rules] [formulas] [drift]
source("inst/bench/helpers.R")
parts <- commandArgs(trailingOnly = TRUE)
is_wanted <- function(part) length(parts) == 0 || part %in% parts

cpu_seconds <- function(call, env, times = 2) {
  min(replicate(times, sum(system.time(eval(call, env))[1:2])))
}

claims <- function(rows) {
  data <- list2DF(replicate(20, rnorm(rows), simplify = FALSE))
  names(data) <- paste0("x", 1:20)
  link <- data$x1 + data$x2 * data$x3 / 2 + abs(data$x4) / 2 - 4.5
  data$y <- rbinom(rows, 1, plogis(link))
  data
}

time_verbs <- function(learner, past, new) {
  rule <- fit_balanced(y ~ ., past, learner)
  calls <- alist(
    predict = predict(rule, new),
    shortlist = shortlist(rule, new, 50, "amount", "week"),
    drift = drift(rule, new),
    recalibrate = recalibrate(rule, new),
    assess_rule = assess_rule(rule, new),
    "assess_rule, by region" = assess_rule(rule, new, by = "region"),
    "two rules, compared" = compare_learners(
      assess_rule(list(a = rule, b = rule), new)
    )
  )
  taken <- vapply(calls, cpu_seconds, 0, list(rule = rule, new = new))
  rules <- 1 + (names(calls) == "two rules, compared")
  data.frame(
    learner,
    verb = names(calls),
    cpu_seconds = taken,
    times_predicting = taken / (rules * taken[["predict"]])
  )
}

if (is_wanted("speed")) {
  set.seed(1)
  past <- claims(2e4)
  new <- claims(1e6)
  new$amount <- rlnorm(1e6, 7)
  new$week <- sample(52, 1e6, TRUE)
  new$region <- factor(sample(letters[1:8], 1e6, TRUE))
  timed <- lapply(c("blend", "logit"), time_verbs, past, new)
  publish("use-speed", do.call(rbind, timed))
}

# `a` and `b` tell equally much about the outcome. Half the variance of each,
# and of the outcome's own noise, is shared within a group.
twin_rows <- function(rows, groups, rate, weighted = FALSE) {
  id <- sample(groups, rows, replace = groups < rows)
  shared <- function() (rnorm(groups)[id] + rnorm(rows)) / sqrt(2)
  data <- data.frame(a = shared(), b = shared(), kind = shared() > 0.5)
  data$y <- data$a + data$b + 2 * shared() > qnorm(1 - rate) * sqrt(6)
  data$id <- if (groups < rows) id
  data$w <- if (weighted) rlnorm(rows, sdlog = 0.7)
  data
}

designs <- list(
  "20 events" = list(rows = 400, groups = 400, rate = 0.05),
  "200 events" = list(rows = 2000, groups = 2000, rate = 0.1),
  "unequal weights" = list(2000, 2000, 0.1, weighted = TRUE),
  "200 groups" = list(rows = 2000, groups = 200, rate = 0.1),
  "30 groups" = list(rows = 2000, groups = 30, rate = 0.1),
  "10 groups" = list(rows = 2000, groups = 10, rate = 0.1)
)

# Calls a verb with whichever of groups and weights the data has.
with_roles <- function(verb, first, data, ...) {
  role <- function(name) if (name %in% names(data)) name
  verb(first, data, ..., group = role("id"), weights = role("w"))
}

# `trial` takes a function that draws rows, and says which tests raised an
# alarm.
false_alarms <- function(trial, trials) {
  set.seed(1)
  rates <- lapply(designs, function(design) {
    draw <- function() do.call(twin_rows, design)
    alarms <- lapply(seq_len(trials), function(i) trial(draw))
    colMeans(do.call(rbind, alarms), na.rm = TRUE)
  })
  data.frame(design = names(designs), trials, do.call(rbind, rates))
}

if (is_wanted("rules")) {
  set.seed(1)
  past <- twin_rows(5000, 5000, 0.1)
  twins <- list(
    a = fit_balanced(y ~ a, past, "logit"),
    b = fit_balanced(y ~ b, transform(past, b = a), "logit")
  )
  metrics <- c("auc", "pr_auc", "brier", "recall", "precision")
  trial <- function(draw) {
    result <- with_roles(assess_rule, twins, draw(), metrics)
    setNames(compare_learners(result)$p_value < 0.05, metrics)
  }
  publish("use-rules", false_alarms(trial, 500))
}

if (is_wanted("formulas")) {
  trial <- function(draw) {
    result <- with_roles(assess, list(a = y ~ a, b = y ~ b), draw(), "logit")
    c(auc = compare_learners(result)$p_value < 0.05)
  }
  publish("use-formulas", false_alarms(trial, 100))
}

if (is_wanted("drift")) {
  trial <- function(draw) {
    past <- draw()
    new <- draw()
    alarms <- function(learner) {
      rule <- with_roles(fit_balanced, y ~ a + b + kind, past, learner)
      report <- drift(rule, new)
      any(report$psi > report$chance)
    }
    vapply(c(logit = "logit", blend = "blend"), alarms, NA)
  }
  publish("use-drift", suppressMessages(false_alarms(trial, 50)))
}
