# The blend beside CatBoost and a tuned LightGBM, by 3-fold cross-validation on
# the same folds of the twenty sets and four more. Times are CPU seconds on one
# thread, to fit to one fold's training rows and predict its test rows.
#
#   Rscript inst/bench/ensembles-peers.R DATA_FOLDER [--ours]
#
# The peers take about twelve minutes. CatBoost runs in the Python that
# ROSEBUD_PYTHON names, which needs pandas too.
source("inst/bench/helpers.R")
source("inst/bench/peers.R")
options(rosebud.threads = 1)

sets <- c(further_sets(data_folder()), twenty_sets(data_folder()))
fitters <- c(
  blend = rosebud_fitter("blend"),
  slow_peers,
  peers["careful LightGBM"]
)

by_model <- lapply(names(fitters), function(model) {
  kept <- published_rows("ensembles-peers-by-set", model)
  if (model != "blend" && !is.null(kept)) {
    return(kept)
  }
  by_set <- lapply(unname(sets), function(data) {
    set.seed(2)
    fold <- deal_folds(data$class, 3)
    cross_validate(fitters[[model]], data, fold)
  })
  data.frame(model, set = names(sets), do.call(rbind, by_set))
})

summarise <- function(rows) {
  data.frame(
    model = rows$model[[1]],
    t(colMeans(rows[c("auc", "average_precision", "log_loss", "seconds")])),
    median_time_ratio = median(rows$seconds / by_model[[1]]$seconds)
  )
}

publish("ensembles-peers-by-set", do.call(rbind, by_model))
publish("ensembles-peers", do.call(rbind, lapply(by_model, summarise)))
