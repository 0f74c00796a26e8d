# Tables 3 to 6 of Menardi and Torelli, ours beside theirs, and the speed of the
# simulations beside a plain R loop over the packages ROSE and rpart.
#
#   Rscript inst/papers/menardi-tables.R
source(system.file("bench", "helpers.R", package = "rosebud"))
set.seed(1)

published <- function(name) {
  read.csv(system.file("papers", name, package = "rosebud"))
}

time <- system.time({
  remedies <- simulate_remedies()
  estimators <- simulate_estimators()
})

aucs <- merge(
  published("menardi-tables-3-5.csv"),
  tidy(remedies),
  by = c("remedy", "n", "share", "copies", "bags"),
  suffixes = c("_paper", "")
)
aucs <- aucs[with(aucs, order(table, remedy, -share, copies, bags, n)), ]
aucs$distance <- abs(aucs$auc - aucs$auc_paper)
show_table("Tables 3 to 5", aucs, digits = 2)

errors <- merge(
  published("menardi-table-6.csv"),
  tidy(estimators),
  by = c("learner", "share", "estimator"),
  suffixes = c("_paper", ""),
  all = TRUE
)
errors$distance <- abs(errors$rmse - errors$rmse_paper)
numbers <- c(
  "bias_paper",
  "bias",
  "sd_paper",
  "sd",
  "rmse_paper",
  "rmse",
  "rmse_se",
  "undefined"
)
show_table(
  "Table 6; the paper omits 2.5%",
  cbind(errors[1:3], round(errors[numbers], 3))
)

distances <- c(
  split(aucs$distance, aucs$remedy)[c("none", "rose", "bagged_rose", "lee")],
  list(table_6_rmse = na.omit(errors$distance))
)
publish(
  "menardi",
  data.frame(
    table = names(distances),
    cells = lengths(distances),
    mean = sapply(distances, mean),
    largest = sapply(distances, max),
    target = c(0.025, 0.025, 0.025, 0.04, 0.015)
  )
)
show_table(
  "Cells more than 0.06 away",
  aucs[aucs$distance > 0.06, ],
  digits = 2
)
cat("\nBoth simulations took", round(time[["elapsed"]]), "seconds.\n")

# One cell of the design, as an analyst would write it.
plain_replicate <- function(copies = 2, bags = 5) {
  train <- generate_gaussians(1000, 0.05)
  test <- generate_gaussians(250, 0.5)
  score <- function(data) {
    tree <- rpart::rpart(
      y ~ .,
      data,
      xval = 0,
      maxcompete = 0,
      maxsurrogate = 0
    )
    steps <- tree$cptable[tree$cptable[, "nsplit"] < 8, "CP"]
    predict(rpart::prune(tree, min(steps)), test)[, "positive"]
  }
  rose <- function() score(ROSE::ROSE(y ~ ., train, N = 950 + 50 * copies)$data)
  lee <- function() {
    noisy <- train[rep(which(train$y == "positive"), copies), ]
    for (j in 1:2) {
      noisy[[j]] <- rnorm(nrow(noisy), noisy[[j]], sqrt(var(train[[j]]) / 2))
    }
    score(rbind(train[train$y == "negative", ], noisy))
  }
  scores <- list(
    score(train),
    rose(),
    rowMeans(replicate(bags, lee())),
    rowMeans(replicate(bags, rose()))
  )
  sapply(scores, function(x) ROSE::roc.curve(test$y, x, plotit = FALSE)$auc)
}

if (requireNamespace("ROSE", quietly = TRUE)) {
  plain <- seconds(quote(replicate(100, plain_replicate())), times = 3)
  ours <- seconds(quote(simulate_remedies(1000, 0.05, copies = 2, bags = 5)))
  show_table(
    "Seconds for n = 1000, share = 0.05, copies = 2, bags = 5",
    data.frame(ours, plain_r = plain, ratio = plain / ours)
  )
} else {
  cat("The plain R loop is skipped: the package ROSE is not installed.\n")
}
