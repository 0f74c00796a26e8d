# The speed-up of an R learner on two workers.
#
#   Rscript inst/bench/workers.R
source(system.file("bench", "helpers.R", package = "rosebud"))

run <- function() {
  set.seed(1)
  time <- system.time(
    result <- assess(Class ~ ., modeldata::lending_club, forest_learner(100))
  )
  list(seconds = time[["elapsed"]], estimate = result$estimate)
}
alone <- run()
future::plan(future::multisession, workers = 2)
shared <- run()
publish(
  "workers",
  data.frame(
    sequential_s = alone$seconds,
    two_workers_s = shared$seconds,
    ratio = alone$seconds / shared$seconds,
    identical = identical(alone$estimate, shared$estimate)
  )
)
