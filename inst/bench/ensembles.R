# The ensembles' accuracy beside five peers, by 5-fold cross-validation on the
# same folds of the twenty sets. Defaults were tried on the odd-numbered sets,
# in alphabetical order, and on sets from outside the twenty.
#
#   Rscript inst/bench/ensembles.R DATA_FOLDER [--ours]
source("inst/bench/helpers.R")
source("inst/bench/peers.R")
options(rosebud.threads = 1)

sets <- twenty_sets(data_folder())
halves <- rep(c("tuned on", "held out"), length.out = length(sets))
set.seed(2)
folds <- lapply(sets, function(data) deal_folds(data$class))

learners <- c("blend", "boost", "forest", "ridge", "logit")
fitters <- c(
  setNames(lapply(learners, rosebud_fitter, "none"), learners),
  setNames(lapply(learners, rosebud_fitter, "rose"), paste(learners, "+ ROSE")),
  peers
)

results <- do.call(
  rbind,
  lapply(names(fitters), function(model) {
    kept <- published_rows("ensembles-by-set", model)
    if (model %in% names(peers) && !is.null(kept)) {
      return(kept)
    }
    set.seed(3)
    by_set <- Map(cross_validate, fitters[model], sets, folds)
    measures <- subset(do.call(rbind, unname(by_set)), select = -seconds)
    data.frame(model, set = names(sets), half = halves, measures)
  })
)

summarise <- function(results, half) {
  by_model <- split(results, factor(results$model, names(fitters)))
  over_sets <- function(column, average = mean) {
    vapply(by_model, function(one) average(one[[column]]), 0)
  }
  data.frame(
    sets = half,
    model = names(by_model),
    auc = over_sets("auc"),
    average_precision = over_sets("average_precision"),
    log_loss = over_sets("log_loss"),
    median_slope = over_sets("slope", median)
  )
}

parts <- c(list(all = results), split(results, results$half))
publish("ensembles-by-set", results)
publish("ensembles", do.call(rbind, Map(summarise, parts, names(parts))))
