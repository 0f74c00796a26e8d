# Removes `fit` from each custom learner in `spec`. A rule is never refitted, so
# it does not need the variables that `fit` captures.
remove_fit_functions <- function(spec) {
  if (inherits(spec, "rosebud_custom_learner")) {
    spec["fit"] <- list(NULL)
  } else if (is.list(spec)) {
    spec[] <- lapply(spec, remove_fit_functions)
  }
  spec
}
