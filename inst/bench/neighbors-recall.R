# What the approximate search costs, on real sets enlarged past the exact size:
# the share of true neighbours found, and a logit's and a tree's AUC after
# editing by the found and by the true ones. hnswlib, through RcppHNSW, is the
# library that could have been used instead.
#
#   Rscript inst/bench/neighbors-recall.R <folder that holds rare/ and menardi/>
source(system.file("bench", "helpers.R", package = "rosebud"))
options(rosebud.threads = 1)
set.seed(1)
size <- 1e5
k <- 3

# A smoothed bootstrap, so that the rows are no heaps of near copies.
enlarge <- function(data) {
  out <- balance(class ~ ., data, sampler_rose(share = NULL, size = size))
  structure(out, balanced = NULL)
}

neighbors_of <- function(table, rows) {
  matrix(
    rosebud:::core_find_neighbors(table, rows, k, rosebud:::new_control()),
    k
  )
}

timed <- function(code) {
  seconds <- sum(system.time(code)[1:2])
  list(found = code, seconds = seconds)
}

study <- function(data, name) {
  data <- na.omit(data[vapply(data, is.numeric, NA) | names(data) == "class"])
  test <- seq_len(nrow(data)) %% 3 == 0
  train <- enlarge(data[!test, ])
  table <- rosebud:::encode_training_data(class ~ ., train, NULL)$dataset
  x <- scale(train[names(train) != "class"])
  x[is.na(x)] <- 0

  ours <- timed(neighbors_of(table, seq_len(size)))
  hnsw <- timed(t(RcppHNSW::hnsw_knn(x, k + 1, ef_construction = 50)$idx[, -1]))
  # Few enough rows at a time that the search is exact.
  parts <- split(seq_len(size), (seq_len(size) - 1) %/% 6250)
  true <- do.call(cbind, lapply(parts, neighbors_of, table = table))
  # Judged by distance, since ties leave several right answers.
  distance <- function(rows) rowSums((x - x[rows, ])^2)
  recall <- function(found) {
    mean(apply(found, 1, distance) <= distance(true[k, ]) * (1 + 1e-9))
  }
  positive <- table$labels == 1
  auc <- function(found, learner) {
    kept <- positive | colSums(matrix(positive[found], k)) <= k / 2
    rule <- fit_balanced(class ~ ., train[kept, ], learner, "none")
    unname(measure(data$class[test], predict(rule, data[test, ], "score")))
  }
  data.frame(
    set = name,
    columns = ncol(x),
    recall = recall(ours$found),
    seconds = ours$seconds,
    hnswlib_recall = recall(hnsw$found),
    hnswlib_seconds = hnsw$seconds,
    logit_auc = auc(ours$found, "logit"),
    exact_logit_auc = auc(true, "logit"),
    tree_auc = auc(ours$found, "cart"),
    exact_tree_auc = auc(true, "cart")
  )
}

chosen <- c("mammography", "nasa-pc1", "steel-pastry", "satimage")
sets <- twenty_sets(data_folder())[chosen]
publish("neighbors-recall", do.call(rbind, Map(study, sets, chosen)))
