# Table 2 of Prati, Batista and Monard, ours beside theirs, and whether their
# conclusions hold in our run.
#
#   Rscript inst/papers/prati-table.R <folder of the Prati sets>
source(system.file("bench", "helpers.R", package = "rosebud"))
set.seed(1)
folder <- data_folder()

time <- system.time(
  ours <- do.call(
    rbind,
    lapply(prati_sets, function(name) {
      cbind(data = name, tidy(sweep_share(class ~ ., read_set(folder, name))))
    })
  )
)
ours$share[ours$method == "natural"] <- NA
cells <- merge(
  read.csv(system.file("papers", "prati-table-2.csv", package = "rosebud")),
  ours,
  by = c("data", "method", "share"),
  suffixes = c("_paper", "")
)
cells$distance <- abs(cells$auc - cells$auc_paper)
numbers <- c("auc_paper", "auc", "sd_paper", "sd", "distance")
show_table("Table 2", cbind(cells[1:3], round(cells[numbers], 3)))
show_table(
  "Mean absolute distance",
  aggregate(distance ~ data, cells, mean),
  digits = 2
)
cat(sprintf(
  "\n%d cells in %.0f seconds: mean absolute distance %.3f, correlation %.2f\n",
  nrow(cells),
  time[["elapsed"]],
  mean(cells$distance),
  cor(cells$auc, cells$auc_paper)
))

conclusions <- function(auc) {
  by_share <- function(method) {
    chosen <- cells$method == method
    tapply(auc[chosen], cells[chosen, c("data", "share")], mean)
  }
  over <- by_share("over")
  under <- by_share("under")
  natural <- auc[cells$method == "natural"]
  best <- apply(over, 1, max)
  c(
    "mean AUC, natural" = mean(natural),
    "mean AUC, over-sampled" = mean(over),
    "mean AUC, under-sampled" = mean(under),
    "mean AUC, over-sampled to 50%" = mean(over[, "0.5"]),
    "mean AUC, under-sampled to 50%" = mean(under[, "0.5"]),
    "sets where the best over beats the best under" = sum(
      best > apply(under, 1, max)
    ),
    "sets where over-sampling to 50% beats natural" = sum(
      over[, "0.5"] > natural
    ),
    "sets whose best over share is 40% to 60%" = sum(
      apply(over[, c("0.4", "0.5", "0.6")], 1, max) == best
    ),
    "mean shortfall of 50% from the best over share" = mean(
      best - over[, "0.5"]
    )
  )
}
found <- cbind(
  paper = conclusions(cells$auc_paper),
  ours = conclusions(cells$auc)
)
publish(
  "prati",
  data.frame(
    finding = c(rownames(found), "mean distance from the paper's AUCs"),
    round(rbind(found, c(NA, mean(cells$distance))), 3)
  )
)
