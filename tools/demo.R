# The main job, on 9,857 loans. The argument is where to save the plot.
library(rosebud)
if (!cli::is_dynamic_tty()) {
  options(cli.progress_show_after = Inf)
}
set.seed(1)
loans <- modeldata::lending_club

cat("\n== Balance the loans with ROSE\n\n")
balanced <- balance(Class ~ ., loans)
print(rbind(before = table(loans$Class), after = table(balanced$Class)))

cat("\n== Compare learners and remedies by cross-validation\n\n")
learners <- list("logit", tree = "cart")
remedies <- assess(
  Class ~ .,
  loans,
  c(learners, "blend"),
  c("none", "under", "rose"),
  estimator_cv(5, 2)
)
print(remedies)

cat("\n== The best rule, from one call\n\n")
print(summary(fit_balanced(Class ~ ., loans)))

cat("\n== Four estimates of the AUC after ROSE\n\n")
estimators <- c("resubstitution", "holdout", "rose", "cv")
estimates <- assess(Class ~ ., loans, learners, "rose", estimators)
print(round(xtabs(estimate ~ learner + estimator, estimates)[, estimators], 3))
cat("resubstitution and rose reuse the training rows, and so flatter.\n")

file <- commandArgs(trailingOnly = TRUE)[[1]]
dir.create(dirname(file), showWarnings = FALSE)
ggplot2::ggsave(
  file,
  ggplot2::autoplot(remedies),
  width = 6.5,
  height = 4,
  dpi = 110
)
cat("\nThe comparison is plotted in", normalizePath(file), "\n")
