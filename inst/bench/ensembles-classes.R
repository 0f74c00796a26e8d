# The blend's macro AUC with several classes, beside ranger's and LightGBM's own
# models for several classes, by 5-fold cross-validation on the same folds.
#
#   Rscript inst/bench/ensembles-classes.R DATA_FOLDER
source("inst/bench/helpers.R")
source("inst/bench/peers.R")
options(rosebud.threads = 1)

# Each gives the new rows' risks, with a column named for each class.
models <- list(
  blend = function(train, new) {
    predict(fit_balanced(class ~ ., train, "blend"), new)
  },
  ranger = function(train, new) {
    fit <- ranger::ranger(class ~ ., train, probability = TRUE, num.threads = 1)
    predict(fit, new, num.threads = 1)$predictions
  },
  LightGBM = lightgbm_risks(100),
  `careful LightGBM` = do.call(lightgbm_risks, careful_settings)
)

set.seed(1)
sets <- c("fetal-health", "flchain-cause", "wine-red")
publish(
  "ensembles-classes",
  do.call(
    rbind,
    lapply(sets, function(set) {
      data <- read_set(file.path(data_folder(), "multi"), set)
      fold <- deal_folds(data$class)
      data.frame(
        set,
        lapply(models, macro_auc, data, fold),
        check.names = FALSE
      )
    })
  )
)
