# Default ROSE on rates that change sharply: one tree's average precision on new
# rows, beside plain over-sampling's, as means over eight data sets of 6,000
# rows. The last two designs are smooth. Then its CPU time on one thread, beside
# the package ROSE's. speed.R has its time on all threads.
#
#   Rscript inst/bench/edges.R
source("inst/bench/helpers.R")
options(rosebud.threads = 1)
set.seed(1)

# Each design gives the log-odds at these values of a uniform variable.
designs <- list(
  `a bad hour in the day` = function(u) ifelse(floor(24 * u) == 13, -1, -4.5),
  `a peak in 0.5% of the rows` = function(u) {
    ifelse(abs(u - 0.3) < 0.0025, 0, -4.5)
  },
  `three peaks` = function(u) ifelse(floor(60 * u) %% 20 == 7, -1, -4.5),
  `ten cycles` = function(u) 1.5 * sin(20 * pi * u) - 2.7,
  `four mild cycles` = function(u) sin(8 * pi * u) - 2.7,
  `just under a limit` = function(u) ifelse(u > 0.87 & u < 0.9, -0.7, -4.8),
  `a step` = function(u) ifelse(u > 0.9, -1.5, -4.5),
  `a clean gap` = function(u) ifelse(u > 0.95, Inf, -Inf),
  `a smooth trend` = function(u) 1.5 * qnorm(u) - 4,
  `a smooth bowl` = function(u) 0.6 * qnorm(u)^2 - 4
)

make_rows <- function(design, rows) {
  u <- runif(rows)
  data.frame(
    x = qlnorm(u),
    noise = matrix(rnorm(3 * rows), rows),
    y = runif(rows) < plogis(design(u))
  )
}

try_design <- function(design) {
  train <- make_rows(design, 6000)
  test <- make_rows(design, 20000)
  precision <- function(sampler) {
    rule <- fit_balanced(y ~ ., train, "cart", sampler)
    measure(test$y, suppressWarnings(predict(rule, test)), "pr_auc")[[1]]
  }
  c(
    with_edges = any(row_relations(y ~ ., train)$kind == "edge"),
    rose = precision("rose"),
    over = precision("over")
  )
}

means <- t(sapply(designs, function(one) {
  rowMeans(replicate(8, try_design(one)))
}))
ratio <- means[, "rose"] / means[, "over"]
publish("edges", data.frame(design = names(designs), means, ratio))

cpu_seconds <- function(call, times) {
  min(replicate(times, sum(system.time(eval(call, globalenv()))[1:2])))
}

time_both <- function(name, rows) {
  # ROSE looks its data up again in the global environment.
  assign("rows", rows, globalenv())
  ours <- cpu_seconds(quote(balance(y ~ ., rows)), 5)
  peer <- cpu_seconds(quote(ROSE::ROSE(y ~ ., rows)), 1)
  data.frame(data = name, ours_s = ours, peer_s = peer, ratio = peer / ours)
}

smooth <- normal_data(1e6, 20, 0.01)
peaked <- transform(smooth, x20 = ifelse(y == 1 & x19 > 0, x20 / 50, x20))
publish(
  "edges-speed",
  rbind(
    time_both("1e6 x 20, smooth", smooth),
    time_both("1e6 x 20, with a peak", peaked)
  )
)
