# The speed and the error of reasons(), beside LightGBM's contributions. The
# truth is the mean of four runs with `precise = TRUE`, each against 256 real
# training rows, so the errors include the copula's, and some of its own.
#
#   Rscript inst/bench/reasons.R DATA_FOLDER
source("inst/bench/helpers.R")
source("inst/bench/peers.R")
options(rosebud.threads = 1)

sets <- twenty_sets(data_folder())[c("mammography", "thyroid-sick", "wilt")]
loans <- as.data.frame(modeldata::lending_club)
loans$class <- factor(loans$Class, c("good", "bad"), c("negative", "positive"))
sets$lending_club <- loans[names(loans) != "Class"]

ms_per_row <- function(code, rows) {
  1000 * system.time(code)[["user.self"]] / rows
}

lightgbm_ms <- function(data, rows) {
  settings <- c(careful_settings[-1], objective = "binary", num_threads = 1)
  settings$verbose <- -1
  x <- unname(as_codes(data))
  rounds <- careful_settings$rounds
  model <- lightgbm::lgb.train(settings, lightgbm_rows(data), rounds)
  one <- list(num_threads = 1)
  ms_per_row(
    predict(model, x[rows, ], type = "contrib", params = one),
    length(rows)
  )
}

# By row and variable.
contributions <- function(rule, rows, ...) {
  result <- reasons(rule, rows, Inf, ...)
  tapply(result$contribution, result[c("row", "variable")], sum)
}

measure_rule <- function(data, learner, sampler, rows) {
  rule <- fit_balanced(class ~ ., data, learner, sampler, positive = "positive")
  # Half are positives, whose reasons are the ones that get read.
  hard <- data[c(sample(which(is_positive(data) == 1), 8), rows[1:8]), ]
  runs <- replicate(4, simplify = FALSE, {
    real <- data[sample(nrow(data), 0.9 * nrow(data)), ]
    contributions(rule, hard, population = real, precise = TRUE)
  })
  truth <- Reduce(`+`, runs) / 4
  found <- contributions(rule, hard)
  data.frame(
    learner,
    sampler,
    ms_per_row = ms_per_row(reasons(rule, data[rows, ]), length(rows)),
    rms_value = sqrt(mean(truth^2)),
    rms_error = sqrt(mean((found - truth)^2)),
    largest_error = max(abs(found - truth)),
    same_first = mean(max.col(found, "first") == max.col(truth, "first"))
  )
}

set.seed(1)
# These have thousands of categories, and get only the blend.
crowded <- further_sets(data_folder())[c("amazon-access", "sales-fraud")]
sets <- c(sets, lapply(crowded, function(x) x[sample(nrow(x), 15000), ]))
results <- lapply(names(sets), function(set) {
  data <- sets[[set]]
  rows <- sample(nrow(data), 1000)
  learners <- c("blend", "boost", "logit", "cart")
  samplers <- c("none", "none", "rose", "rose")
  ways <- if (set %in% names(crowded)) 1 else 1:4
  measured <- lapply(ways, function(i) {
    suppressMessages(measure_rule(data, learners[[i]], samplers[[i]], rows))
  })
  cbind(set, do.call(rbind, measured), lightgbm_ms = lightgbm_ms(data, rows))
})
publish("reasons", do.call(rbind, results))
