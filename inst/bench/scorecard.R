# The scorecard beside the ridge and the package scorecard, by 5-fold
# cross-validation on the same folds of the twenty sets. Defaults were tried on
# the odd-numbered sets, in alphabetical order. Times are CPU seconds for a fit
# and its predictions, and the scorecard's include the folds behind summary().
# The summary has means of the accuracies, and medians of the times.
#
#   Rscript inst/bench/scorecard.R DATA_FOLDER [--ours]
source("inst/bench/helpers.R")
source("inst/bench/peers.R")
options(rosebud.threads = 1)
data.table::setDTthreads(1)

sets <- twenty_sets(data_folder())
halves <- rep(c("tuned on", "held out"), length.out = length(sets))
set.seed(2)
folds <- lapply(sets, function(data) deal_folds(data$class))

quietly <- function(code) {
  capture.output(value <- suppressMessages(suppressWarnings(code)))
  value
}

# The package's usual steps: filter, bin, recode as weights of evidence, fit a
# logit, and scale it. Its optional stepwise selection is left out, for time.
package_fitter <- function(train) {
  train$class <- is_positive(train)
  card <- quietly({
    kept <- scorecard::var_filter(train, "class")
    # The filter drops a number that has no ties, and so may leave nothing.
    if (ncol(kept) == 1) {
      kept <- train
    }
    bins <- scorecard::woebin(
      kept,
      "class",
      no_cores = 1,
      check_cate_num = FALSE
    )
    evidence <- scorecard::woebin_ply(kept, bins, no_cores = 1)
    model <- glm(class ~ ., binomial, evidence)
    scorecard::scorecard(bins, model, odds0 = 1 / 50, pdo = 20)
  })
  function(new) {
    points <- quietly(scorecard::scorecard_ply(new, card, FALSE))
    # It gives no points for a value that it has not seen. Those get 0.
    totals <- card$basepoints$points +
      rowSums(as.data.frame(points)[names(points) != "score"], na.rm = TRUE)
    1 / (1 + 50 * 2^((totals - 600) / 20))
  }
}

fitters <- list(
  scorecard = rosebud_fitter("scorecard", "none"),
  ridge = rosebud_fitter("ridge", "none"),
  `package scorecard` = package_fitter
)

measure_model <- function(fitter, model) {
  kept <- published_rows("scorecard-by-set", model)
  if (model == "package scorecard" && !is.null(kept)) {
    return(kept)
  }
  set.seed(3)
  found <- do.call(rbind, Map(cross_validate, list(fitter), sets, folds))
  data.frame(model, set = names(sets), half = halves, found)
}
results <- do.call(rbind, Map(measure_model, fitters, names(fitters)))
publish("scorecard-by-set", results)

# A time ratio is of a model's seconds to the scorecard's, on the same set.
results$time_ratio <- results$seconds / results$seconds[seq_along(sets)]
results <- rbind(transform(results, half = "all"), results)
publish(
  "scorecard",
  merge(
    aggregate(
      cbind(auc, average_precision, log_loss) ~ model + half,
      results,
      mean
    ),
    aggregate(cbind(seconds, time_ratio) ~ model + half, results, median)
  )
)
