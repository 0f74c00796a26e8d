# The peers of rosebud's ensembles, and what the scripts that compare them
# share. A fitter takes training rows, with the response in `class`, and returns
# a function from new rows to risks.

as_codes <- function(data) data.matrix(data[names(data) != "class"])

is_positive <- function(data) as.numeric(data$class == "positive")

lightgbm_rows <- function(train, label = is_positive(train)) {
  lightgbm::lgb.Dataset(
    unname(as_codes(train)),
    params = list(feature_pre_filter = FALSE, num_threads = 1, verbose = -1),
    label = label,
    categorical_feature = categorical_columns(train)
  )
}

lightgbm_fitter <- function(rounds, ...) {
  function(train) {
    rows <- lightgbm_rows(train)
    settings <- list(objective = "binary", num_threads = 1, verbose = -1, ...)
    model <- lightgbm::lgb.train(settings, rows, rounds, verbose = -1)
    function(new) {
      predict(model, unname(as_codes(new)), params = list(num_threads = 1))
    }
  }
}

categorical_columns <- function(data) {
  found <- which(vapply(data[names(data) != "class"], is.factor, NA))
  if (length(found) > 0) unname(found)
}

random_lightgbm_settings <- function() {
  log_uniform <- function(low, high) exp(runif(1, log(low), log(high)))
  list(
    objective = "binary",
    learning_rate = log_uniform(0.03, 0.1),
    num_leaves = round(log_uniform(4, 64)),
    min_data_in_leaf = round(log_uniform(3, 60)),
    feature_fraction = runif(1, 0.3, 1),
    bagging_fraction = runif(1, 0.6, 1),
    bagging_freq = 1,
    lambda_l2 = log_uniform(0.01, 10),
    extra_trees = runif(1) < 0.5,
    cat_smooth = log_uniform(1, 50),
    min_data_per_group = round(log_uniform(5, 100)),
    num_threads = 1,
    verbose = -1
  )
}

# Caruana's selection: so many times, adds the column of held-out risks that
# most lowers the log loss of their mean. Gives each column's weight.
greedy_weights <- function(risks, positive, picks = 20) {
  counts <- numeric(ncol(risks))
  for (pick in seq_len(picks)) {
    tried <- (drop(risks %*% counts) + risks) / pick
    best <- which.max(colSums(log(abs(1 - positive - tried))))
    counts[[best]] <- counts[[best]] + 1
  }
  counts / picks
}

# Twelve random settings, each stopped early on three inner folds, and then
# combined greedily.
tuned_lightgbm_fitter <- function(train) {
  codes <- unname(as_codes(train))
  fold <- deal_folds(train$class, 3)
  tests <- unname(split(seq_along(fold), fold))
  rows <- lightgbm_rows(train)
  tried <- replicate(12, simplify = FALSE, {
    lightgbm::lgb.cv(
      random_lightgbm_settings(),
      rows,
      nrounds = 1000,
      folds = tests,
      early_stopping_rounds = 30,
      verbose = -1,
      serializable = FALSE
    )
  })
  risks_of <- function(fits, k, x) {
    predict(
      fits$boosters[[k]]$booster,
      x,
      num_iteration = fits$best_iter,
      params = list(num_threads = 1)
    )
  }
  held_out <- sapply(tried, function(fits) {
    by_fold <- lapply(1:3, function(k) risks_of(fits, k, codes[tests[[k]], ]))
    unsplit(by_fold, fold)
  })
  weights <- greedy_weights(held_out, is_positive(train))
  function(new) {
    x <- unname(as_codes(new))
    risks <- sapply(tried[weights > 0], function(fits) {
      rowMeans(sapply(1:3, risks_of, fits = fits, x = x))
    })
    drop(risks %*% weights[weights > 0])
  }
}

# In the Python that ROSEBUD_PYTHON names. The risks carry its own CPU seconds,
# which leave out starting Python and reading the rows.
catboost_fitter <- function(train) {
  categorical <- categorical_columns(train)
  write_codes <- function(data, ...) {
    codes <- unname(as_codes(data))
    codes[, categorical][is.na(codes[, categorical])] <- 0
    file <- tempfile()
    write.csv(data.frame(codes, ...), file, row.names = FALSE)
    file
  }
  function(new) {
    files <- c(write_codes(train, class = is_positive(train)), write_codes(new))
    on.exit(unlink(files))
    printed <- as.numeric(system2(
      Sys.getenv("ROSEBUD_PYTHON", "python3"),
      c("inst/bench/catboost_risks.py", files, sprintf("X%d", categorical)),
      stdout = TRUE
    ))
    structure(printed[-1], seconds = printed[[1]])
  }
}

xgboost_fitter <- function(train) {
  predictors <- setdiff(names(train), "class")
  model <- xgboost::xgboost(
    train[predictors],
    train$class == "positive",
    nrounds = 100,
    nthreads = 1
  )
  function(new) predict(model, new[predictors])
}

ranger_fitter <- function(balanced) {
  function(train) {
    share <- mean(is_positive(train))
    model <- ranger::ranger(
      x = train[names(train) != "class"],
      y = train$class,
      num.trees = 200,
      probability = TRUE,
      respect.unordered.factors = "order",
      sample.fraction = if (balanced) c(share, share) else 1,
      min.node.size = if (balanced) 1,
      num.threads = 1
    )
    function(new) predict(model, new, num.threads = 1)$predictions[, "positive"]
  }
}

careful_settings <- list(
  rounds = 400,
  learning_rate = 0.02,
  num_leaves = 15,
  feature_fraction = 0.5,
  bagging_fraction = 0.7,
  bagging_freq = 1,
  lambda_l2 = 1
)

peers <- list(
  xgboost = xgboost_fitter,
  ranger = ranger_fitter(balanced = FALSE),
  `balanced ranger` = ranger_fitter(balanced = TRUE),
  LightGBM = lightgbm_fitter(100),
  `careful LightGBM` = do.call(lightgbm_fitter, careful_settings)
)

# These take twenty to thirty times as long as the blend.
slow_peers <- list(
  CatBoost = catboost_fitter,
  `tuned LightGBM` = tuned_lightgbm_fitter
)

rosebud_fitter <- function(learner, sampler = NULL) {
  function(train) {
    rule <- fit_balanced(
      class ~ .,
      train,
      learner,
      sampler,
      positive = "positive"
    )
    function(new) {
      suppressWarnings(predict(rule, new), classes = "rosebud_unseen")
    }
  }
}

# Each row's fold, with the classes dealt evenly.
deal_folds <- function(class, folds = 5) {
  dealt <- order(class, runif(length(class)))
  replace(dealt, dealt, rep_len(seq_len(folds), length(dealt)))
}

# In plain R, so that no contestant marks its own work.
area_under_roc <- function(positive, risk) {
  k <- sum(positive)
  (sum(rank(risk)[positive]) - k * (k + 1) / 2) / k / sum(!positive)
}

average_precision <- function(positive, risk) {
  flagged <- rank(-risk, ties.method = "max")[positive]
  mean(rank(-risk[positive], ties.method = "max") / flagged)
}

# AUC and average precision are means over the folds. The log loss and the
# calibration slope are of all the held-out risks, kept 1e-6 from 0 and 1.
# `seconds` is the CPU time of fitting to and predicting one fold.
cross_validate <- function(fitter, data, fold) {
  positive <- data$class == "positive"
  risk <- numeric(nrow(data))
  seconds <- numeric(max(fold))
  for (k in unique(fold)) {
    time <- system.time(own <- fitter(data[fold != k, ])(data[fold == k, ]))
    seconds[[k]] <- c(attr(own, "seconds"), sum(time[1:2]))[[1]]
    risk[fold == k] <- own
  }
  by_fold <- function(metric) {
    mean(mapply(metric, split(positive, fold), split(risk, fold)))
  }
  link <- qlogis(pmin(pmax(risk, 1e-6), 1 - 1e-6))
  line <- suppressWarnings(glm(positive ~ link, binomial))
  data.frame(
    auc = by_fold(area_under_roc),
    average_precision = by_fold(average_precision),
    log_loss = -mean(plogis(ifelse(positive, link, -link), log.p = TRUE)),
    slope = line$coefficients[[2]],
    seconds = mean(seconds)
  )
}

# A model's rows in a table that was published before, or NULL. With `--ours`,
# a script takes its peers' rows from there, since they are slow and the same.
published_rows <- function(name, model) {
  if ("--ours" %in% commandArgs(trailingOnly = TRUE)) {
    rows <- read.csv(file.path("inst/bench/results", paste0(name, ".csv")))
    rows[rows$model == model, ]
  }
}

# With several classes, a model is a function from training rows and new rows to
# a matrix of risks.
lightgbm_risks <- function(rounds, ...) {
  function(train, new) {
    classes <- levels(train$class)
    rows <- lightgbm_rows(train, as.integer(train$class) - 1)
    settings <- list(
      objective = "multiclass",
      num_class = length(classes),
      num_threads = 1,
      ...
    )
    model <- lightgbm::lgb.train(settings, rows, rounds, verbose = -1)
    `colnames<-`(predict(model, unname(as_codes(new))), classes)
  }
}

macro_auc <- function(model, data, fold) {
  mean(sapply(unique(fold), function(k) {
    new <- data[fold == k, ]
    risks <- model(data[fold != k, ], new)
    vapply(
      levels(data$class),
      function(class) area_under_roc(new$class == class, risks[, class]),
      0
    )
  }))
}
