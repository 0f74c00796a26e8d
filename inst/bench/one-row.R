# The CPU time to score and to explain one row of a data frame, as a service
# would, beside the careful LightGBM. Each call has a different row.
#
#   Rscript inst/bench/one-row.R
source("inst/bench/helpers.R")
source("inst/bench/peers.R")
options(rosebud.threads = 1)
set.seed(1)

loans <- as.data.frame(modeldata::lending_club)
loans$class <- factor(loans$Class, c("good", "bad"), c("negative", "positive"))
loans$Class <- NULL
rule <- fit_balanced(class ~ ., loans)
settings <- c(careful_settings[-1], objective = "binary", num_threads = 1)
booster <- lightgbm::lgb.train(
  c(settings, verbose = -1),
  lightgbm_rows(loans),
  careful_settings$rounds
)

predictors <- loans[names(loans) != "class"]
factors <- lapply(sample(nrow(loans), 500), function(i) predictors[i, ])
levels <- lapply(Filter(is.factor, predictors), levels)
# As from JSON or a file.
text <- lapply(factors, function(row) {
  replace(row, names(levels), lapply(row[names(levels)], as.character))
})
from_text <- function(row) {
  data.matrix(replace(
    row,
    names(levels),
    Map(match, row[names(levels)], levels)
  ))
}
lightgbm <- function(type, encode) {
  one <- list(num_threads = 1)
  function(row) predict(booster, encode(row), type, params = one)
}

# The two take turns, so that a busy machine slows them alike.
compare <- function(job, columns, rows, ours, theirs) {
  ms <- function(fun) {
    used <- system.time(
      for (row in rows) {
        fun(row)
      },
      gcFirst = FALSE
    )
    1000 * (used[["user.self"]] + used[["sys.self"]]) / length(rows)
  }
  times <- apply(replicate(5, c(ms(ours), ms(theirs))), 1, median)
  data.frame(
    job,
    columns,
    rosebud_ms = times[[1]],
    lightgbm_ms = times[[2]],
    ratio = times[[2]] / times[[1]]
  )
}

risk <- function(row) predict(rule, row)
why <- function(row) reasons(rule, row)
publish(
  "one-row",
  rbind(
    compare(
      "risk",
      "factors",
      factors,
      risk,
      lightgbm("response", data.matrix)
    ),
    compare("risk", "text", text, risk, lightgbm("response", from_text)),
    compare(
      "reasons",
      "factors",
      factors[1:100],
      why,
      lightgbm("contrib", data.matrix)
    )
  )
)
