# learner_c45() beside Weka's J48, on 10 folds of each of the paper's 13 sets.
#
#   Rscript inst/bench/j48.R <folder of the Prati sets> [weka.jar]
source(system.file("bench", "helpers.R", package = "rosebud"))
set.seed(1)
folder <- data_folder()
jar <- c(commandArgs(trailingOnly = TRUE)[-1], "/usr/share/java/weka.jar")[[1]]

run_j48 <- function(train, test) {
  files <- tempfile(c("train", "test"), fileext = ".arff")
  on.exit(unlink(files))
  foreign::write.arff(train, files[[1]])
  foreign::write.arff(test, files[[2]])
  weka <- function(...) {
    system2(
      "java",
      stdout = TRUE,
      shQuote(c(
        "-cp",
        jar,
        "weka.classifiers.trees.J48",
        "-t",
        files[[1]],
        "-T",
        files[[2]],
        ...
      ))
    )
  }
  size <- grep("^Size of the tree", weka(), value = TRUE)
  rows <- grep("^ *[0-9]+ +[12]:", weka("-p", "0"), value = TRUE)
  list(
    size = as.numeric(gsub("\\D", "", size)),
    positive = grepl("^ *[0-9]+ +\\S+ +2:", rows)
  )
}

compare_fold <- function(train, test) {
  # J48 predicts a leaf's majority, so the m-estimate is switched off.
  rule <- fit_balanced(
    class ~ .,
    train,
    learner_c45(prior_positives = 0),
    "none"
  )
  j48 <- run_j48(train, test)
  stopifnot(length(j48$positive) == nrow(test))
  size <- nrow(tidy(rule))
  c(
    predictions = nrow(test),
    agreeing = sum((predict(rule, test) > 0.5) == j48$positive),
    trees = 1,
    same_size = size == j48$size,
    nodes = size,
    j48_nodes = j48$size
  )
}

totals <- t(vapply(
  prati_sets,
  function(name) {
    data <- read_set(folder, name)
    fold <- sample(rep_len(1:10, nrow(data)))
    rowSums(sapply(1:10, function(k) {
      compare_fold(data[fold != k, ], data[fold == k, ])
    }))
  },
  numeric(6)
))
totals <- rbind(totals, all = colSums(totals))
show_table("Agreement with J48", data.frame(set = rownames(totals), totals))
