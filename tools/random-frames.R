# Fits a rule to each of many random edge-case frames, and passes it to one
# verb. Lists the seeds that raise a warning, or any error but an input error.
#
#   Rscript tools/random-frames.R <first seed> <last seed>
helpers <- new.env(parent = asNamespace("rosebud"))
for (file in Sys.glob("tests/testthat/helper-*.R")) {
  sys.source(file, helpers)
}
seed_range <- as.integer(commandArgs(trailingOnly = TRUE))

outcomes <- vapply(
  seq(seed_range[[1]], seed_range[[2]]),
  function(seed) {
    set.seed(seed)
    tryCatch(
      {
        accepted <- helpers$exercise_random_rule(1)
        if (all(accepted, na.rm = TRUE)) "accepted" else "rejected"
      },
      error = function(error) {
        message("Seed ", seed, ": ", conditionMessage(error))
        "failed"
      }
    )
  },
  character(1)
)
print(table(outcomes))
quit(status = as.integer("failed" %in% outcomes))
