# The ensembles' speed and memory beside their peers. Times are CPU seconds of
# whole calls on one thread.
#
#   Rscript inst/bench/ensembles-speed.R
source("inst/bench/helpers.R")
source("inst/bench/peers.R")
options(rosebud.threads = 1)

# The value of a call, and its least time.
timed <- function(code, times = 1) {
  call <- substitute(code)
  env <- parent.frame()
  runs <- replicate(times, simplify = FALSE, {
    time <- system.time(value <- eval(call, env))
    list(value = value, seconds = time[["user.self"]] + time[["sys.self"]])
  })
  runs[[which.min(vapply(runs, `[[`, 0, "seconds"))]]
}

# The log-odds of two designs. The second has more and stronger interactions.
links <- alist(
  weak = 0.8 *
    x1 +
    0.8 * x2 * x3 +
    0.9 * abs(x4) +
    1.5 * (x5 > 1) * (x6 < 0) +
    0.6 * sin(2 * x7),
  strong = 0.9 *
    x1 *
    x2 +
    0.7 * x3 +
    0.5 * x4^2 -
    0.6 * abs(x5) +
    1.8 * (x6 > 1) * (x7 > 0.5) +
    0.5 * x8 * (x9 > 0) +
    0.3 * x10 +
    0.6 * x11 * x12
)

# 25 standard normal columns, with about 0.3% positives.
interacting_data <- function(rows, link) {
  x <- list2DF(replicate(25, rnorm(rows), simplify = FALSE))
  names(x) <- paste0("x", 1:25)
  positive <- runif(rows) < plogis(eval(link, x) - 7.7)
  x$class <- factor(1L + positive, 1:2, c("negative", "positive"))
  x
}

fitters <- list(
  `careful LightGBM` = peers$`careful LightGBM`,
  boost = rosebud_fitter("boost"),
  blend = rosebud_fitter("blend")
)
on_a_million <- function(design) {
  train <- interacting_data(1e6, links[[design]])
  test <- interacting_data(1e6, links[[design]])
  positive <- test$class == "positive"
  by_model <- lapply(names(fitters), function(model) {
    fit <- timed(fitters[[model]](train))
    risks <- timed(fit$value(test))
    data.frame(
      design,
      model,
      fit_seconds = fit$seconds,
      predict_seconds = risks$seconds,
      auc = area_under_roc(positive, risks$value),
      average_precision = average_precision(positive, risks$value)
    )
  })
  found <- do.call(rbind, by_model)
  found$fit_ratio <- found$fit_seconds[[1]] / found$fit_seconds
  found$predict_ratio <- found$predict_seconds[[1]] / found$predict_seconds
  found
}
set.seed(1)
publish("ensembles-million", do.call(rbind, lapply(names(links), on_a_million)))

loans <- as.data.frame(modeldata::lending_club)
blend <- timed(fit_balanced(Class ~ ., loans, "blend"), 3)
forest <- timed(
  ranger::ranger(Class ~ ., loans, probability = TRUE, num.threads = 1),
  3
)
many <- loans[sample(nrow(loans), 1e4, TRUE), ]
assessing <- timed(assess(Class ~ ., loans), 3)
predicting <- timed(predict(blend$value, many), 3)
small <- data.frame(
  job = c(
    "fit the blend to lending_club",
    "assess() it",
    "reasons() for 1e4 of its rows"
  ),
  seconds = c(
    blend$seconds,
    assessing$seconds,
    timed(reasons(blend$value, many))$seconds
  ),
  baseline = c("ranger's default forest", "the fit", "predict()"),
  baseline_seconds = c(forest$seconds, blend$seconds, predicting$seconds)
)
publish("ensembles-lending", small)

huge <- interacting_data(1e7, links$weak)
publish(
  "ensembles-memory",
  data.frame(
    input_mb = as.numeric(object.size(huge)) / 1e6,
    blend_mb = peak_megabytes(
      quote(fit_balanced(class ~ ., huge, "blend")),
      list(huge = huge)
    )
  )
)
