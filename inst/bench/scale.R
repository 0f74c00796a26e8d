# How time and memory grow with rows, columns and replicates.
#
#   Rscript inst/bench/scale.R
source(system.file("bench", "helpers.R", package = "rosebud"))
set.seed(1)

calls <- expression(
  "default ROSE" = balance(y ~ ., data),
  "classic ROSE" = balance(
    y ~ .,
    data,
    sampler_rose(scale = "raw", bandwidth = "diagonal", counts = "binomial")
  ),
  over = balance(y ~ ., data, "over"),
  under = balance(y ~ ., data, "under"),
  SMOTE = balance(y ~ ., data, "smote"),
  "one logit" = fit_balanced(y ~ ., data, "logit", "none"),
  "one tree" = fit_balanced(y ~ ., data, "cart", "none"),
  AUC = measure(data$y, data$x1)
)
time_all <- function(calls, data) {
  vapply(calls, seconds, 0, env = list2env(list(data = data)), times = 5)
}
small <- time_all(calls, normal_data(5e5, 20, 0.01))
large <- time_all(calls, normal_data(5e6, 20, 0.01))
publish(
  "scale",
  data.frame(work = names(calls), small, large, ratio = large / small)
)

narrow <- lapply(c(5e5, 5e6), \(n) time_all(calls[1], normal_data(n, 10, 0.01)))
data <- normal_data(1e6, 20, 0.01)
cross_validation <- quote(assess(y ~ ., data, "logit", "rose"))
publish(
  "scale-large",
  data.frame(
    rose_growth_on_10_columns = narrow[[2]] / narrow[[1]],
    assess_cpu_seconds = sum(system.time(eval(cross_validation))[1:2]),
    assess_peak_mb = peak_megabytes(cross_validation, list(data = data))
  )
)

wide <- normal_data(200, 20000, 0.1)
publish(
  "scale-wide",
  data.frame(work = names(calls)[1:5], seconds = time_all(calls[1:5], wide))
)

extra_copies <- function(call, data) {
  megabytes <- function(x) as.numeric(object.size(x)) / 1e6
  extra <- peak_megabytes(call, list(data = data)) - megabytes(eval(call))
  extra / megabytes(data)
}
doubles <- normal_data(1e6, 20, 0.01)
integers <- list2DF(lapply(doubles, function(x) {
  as.integer(100 * as.numeric(x))
}))
samplers <- calls[1:5]
publish(
  "scale-memory",
  data.frame(
    work = names(samplers),
    doubles = vapply(samplers, extra_copies, 0, doubles),
    integers = vapply(samplers, extra_copies, 0, integers)
  )
)

data <- normal_data(1e4, 20, 0.05)
show_table(
  "Peak memory of assess() on 1e4 x 20",
  do.call(
    rbind,
    lapply(c(1000, 4000), function(count) {
      repeats <- bquote(assess(
        y ~ .,
        data,
        estimator = estimator_holdout(repeats = .(count)),
        learner = "logit",
        sampler = "rose"
      ))
      bags <- bquote(assess(
        y ~ .,
        data,
        estimator = "holdout",
        bags = .(count),
        learner = "logit",
        sampler = "rose"
      ))
      data.frame(
        count,
        repeats_mb = peak_megabytes(repeats, list(data = data)),
        of_which_scores_kept = as.numeric(object.size(eval(repeats))) / 1e6,
        bags_mb = peak_megabytes(bags, list(data = data))
      )
    })
  )
)
