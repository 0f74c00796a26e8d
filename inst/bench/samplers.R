# The cross-validated AUC of each sampler, with a logit
# and two trees, over the twenty sets. Sets are cut to 6,000 rows.
#
#   Rscript inst/bench/samplers.R <folder that holds rare/ and menardi/>
source(system.file("bench", "helpers.R", package = "rosebud"))

samplers <- list(
  none = "none",
  over = "over",
  under = "under",
  both = "both",
  rose = "rose",
  classic = classic_rose(),
  lee = "lee",
  smote = "smote",
  borderline = "borderline",
  adasyn = "adasyn",
  smote_tomek = sampler_chain("smote", "tomek"),
  smote_enn = sampler_chain("smote", "enn"),
  tomek = "tomek",
  enn = "enn",
  ncl = "ncl",
  oss = "oss",
  nearmiss_1 = sampler_nearmiss(version = 1),
  nearmiss_2 = sampler_nearmiss(version = 2),
  nearmiss_3 = sampler_nearmiss(version = 3)
)

# A sampler that refuses a set is scored as no sampler there, and counted.
score_set <- function(data, name) {
  set.seed(1)
  data <- data[sample(nrow(data), min(nrow(data), 6000)), ]
  run <- function(sampler) {
    set.seed(2)
    result <- suppressMessages(assess(
      class ~ .,
      data,
      c("logit", "cart", "c45"),
      sampler,
      estimator_cv(5, 1),
      bags = 1
    ))
    data.frame(learner = result$learner, auc = result$estimate, refused = FALSE)
  }
  none <- run("none")
  do.call(
    rbind,
    Map(
      function(sampler, label) {
        scores <- tryCatch(
          run(sampler),
          rosebud_error = function(error) transform(none, refused = TRUE)
        )
        cbind(set = name, sampler = label, scores, gain = scores$auc - none$auc)
      },
      samplers,
      names(samplers)
    )
  )
}

sets <- twenty_sets(data_folder())
cells <- do.call(rbind, Map(score_set, sets, names(sets)))
by <- lapply(cells[c("sampler", "learner")], function(x) factor(x, unique(x)))
summarize <- function(column, f, suffix) {
  table <- tapply(cells[[column]], by, f)
  `colnames<-`(table, paste0(colnames(table), suffix))
}
publish(
  "samplers",
  data.frame(
    sampler = names(samplers),
    summarize("auc", mean, ""),
    summarize("gain", function(gain) sum(gain > 0), "_wins"),
    refused = summarize("refused", sum, "")[, 1]
  )
)
