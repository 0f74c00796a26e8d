# Do the intervals of assess() cover the accuracy of the rule fitted to all the
# data? About 45 minutes at the default of 200 trials a cell.
#
#   Rscript inst/bench/intervals.R <data folder> [trials]
source(system.file("bench", "helpers.R", package = "rosebud"))
source(system.file("bench", "interval-designs.R", package = "rosebud"))
trials <- as.integer(c(commandArgs(trailingOnly = TRUE), 200)[[2]])
designs <- interval_designs(data_folder())
learners <- c("logit", "cart")

run_trial <- function(trial) {
  set.seed(1000 + trial)
  cells <- expand.grid(
    positives = c(15, 50, 200),
    design = names(designs),
    stringsAsFactors = FALSE
  )
  do.call(
    rbind,
    .mapply(dots = cells, MoreArgs = NULL, function(positives, design) {
      draw <- designs[[design]](positives)
      result <- assess(
        y ~ .,
        draw$data,
        learners,
        metric = interval_metrics,
        group = draw$group,
        sampler = "rose",
        # The truth is measured at this share, so it has no error.
        prevalence = mean(draw$data$y == "positive")
      )
      truth <- lapply(learners, function(learner) {
        deployed_values(draw, learner, interval_metrics)[interval_metrics]
      })
      cbind(
        design,
        positives,
        tidy(result),
        truth = unlist(truth),
        row.names = NULL
      )
    })
  )
}

rows <- suppressMessages(do.call(rbind, lapply(seq_len(trials), run_trial)))
publish_coverage(rows)
