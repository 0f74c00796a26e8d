# The blend with monotone constraints, beside LightGBM with the same ones, by
# 3-fold cross-validation; and on simulated data where the constraints are true.
# `violated` is the share of rows whose risk moves the wrong way when a
# constrained variable rises by a tenth.
#
#   Rscript inst/bench/ensembles-monotone.R DATA_FOLDER
source("inst/bench/helpers.R")
source("inst/bench/peers.R")
options(rosebud.threads = 1)

as_task <- function(data, positive, monotone) {
  data$class <- factor(positive, c(FALSE, TRUE), c("negative", "positive"))
  list(data = data, monotone = monotone)
}

set.seed(1)
x <- list2DF(setNames(replicate(8, rexp(12000), FALSE), letters[1:8]))
link <- with(x, 2 * (a > 2) * (c > 1) + sqrt(a) - pmin(b, 2) + sin(2 * d) - 3.5)
credit <- further_sets(data_folder())$`give-me-credit`
loans <- as.data.frame(modeldata::lending_club)
tasks <- list(
  simulated = as_task(x, runif(12000) < plogis(link), c(a = 1, b = -1, c = 1)),
  `give-me-credit` = as_task(
    credit,
    credit$class == "positive",
    c(
      RevolvingUtilizationOfUnsecuredLines = 1,
      age = -1,
      NumberOfTime30.59DaysPastDueNotWorse = 1,
      NumberOfTime60.89DaysPastDueNotWorse = 1,
      NumberOfTimes90DaysLate = 1,
      DebtRatio = 1,
      MonthlyIncome = -1
    )
  ),
  lending_club = as_task(
    loans[names(loans) != "Class"],
    loans$Class == "bad",
    c(
      int_rate = 1,
      annual_inc = -1,
      delinq_2yrs = 1,
      inq_last_6mths = 1,
      inq_last_12m = 1,
      revol_util = 1,
      all_util = 1
    )
  )
)

share_violated <- function(fitter, data, monotone) {
  risks_of <- fitter(data)
  before <- risks_of(data)
  wrong <- sapply(names(monotone), function(name) {
    data[[name]] <- 1.1 * data[[name]]
    monotone[[name]] * (risks_of(data) - before) < 0
  })
  mean(rowSums(wrong) > 0)
}

compare <- function(task, set) {
  columns <- setdiff(names(task$data), "class")
  signs <- unname(task$monotone[columns])
  constrained <- list(monotone_constraints = replace(signs, is.na(signs), 0))
  fitters <- list(
    blend = rosebud_fitter("blend", "none"),
    `monotone blend` = rosebud_fitter(
      learner_blend(monotone = task$monotone),
      "none"
    ),
    `monotone LightGBM` = do.call(lightgbm_fitter, c(100, constrained)),
    `monotone careful LightGBM` = do.call(
      lightgbm_fitter,
      c(careful_settings, constrained)
    )
  )
  set.seed(2)
  fold <- deal_folds(task$data$class, 3)
  measures <- lapply(unname(fitters), function(fitter) {
    data.frame(
      cross_validate(fitter, task$data, fold),
      violated = share_violated(fitter, task$data, task$monotone)
    )
  })
  data.frame(set, model = names(fitters), do.call(rbind, measures))
}

publish("ensembles-monotone", do.call(rbind, Map(compare, tasks, names(tasks))))
