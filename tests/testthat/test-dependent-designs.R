# A small version of inst/bench/dependent.R, with bounds that allow for its few
# trials.

bench <- new.env()
sys.source(
  system.file("bench", "dependent-designs.R", package = "rosebud"),
  bench
)

for (design_name in names(bench$dependent_designs)) {
  for (learner in bench$dependent_learners) {
    case <- paste(learner, "on", design_name)
    test_that(paste("declared roles keep AUC and risks accurate:", case), {
      design <- bench$dependent_designs[[design_name]]
      trials <- sapply(1:3, function(seed) {
        draw <- seeded(design(200, 8000), seed)
        rate <- mean(draw$hidden$y)
        c(
          suppressMessages(bench$deployed_on(draw, learner)),
          observed_rate = rate
        )
      })
      get_trial_mean <- function(name) mean(trials[name, ])
      expect_near(get_trial_mean("auc"), get_trial_mean("hidden.auc"), 0.03)
      expect_near(get_trial_mean("summary_auc"), get_trial_mean("auc"), 0.07)
      # With few groups, the observed rate differs from that of new groups.
      expect_near(
        get_trial_mean("risk") / get_trial_mean("observed_rate"),
        1,
        0.15
      )
      slope_ratio <- get_trial_mean("calibration_slope") /
        get_trial_mean("hidden.calibration_slope")
      expect_between(slope_ratio, 0.65, 1.5)
      if (learner != "cart") {
        expect_near(get_trial_mean("flagged_10"), 1, 0.3)
      }
    })
  }
}
