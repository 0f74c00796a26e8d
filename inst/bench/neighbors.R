# The samplers that search for neighbours: their CPU time on one thread beside
# imbalanced-learn's, whether the two keep the same rows, and how time grows.
#
#   ROSEBUD_PYTHON=<Python with imbalanced-learn> Rscript inst/bench/neighbors.R
source(system.file("bench", "helpers.R", package = "rosebud"))
options(rosebud.threads = 1)
set.seed(1)

samplers <- list(
  smote = sampler_smote(),
  borderline = sampler_borderline(),
  adasyn = sampler_adasyn(),
  tomek = sampler_tomek(),
  enn = sampler_enn(),
  repeated_enn = sampler_enn(repeated = TRUE),
  ncl = sampler_ncl(),
  oss = sampler_oss(),
  nearmiss_1 = sampler_nearmiss(version = 1),
  nearmiss_2 = sampler_nearmiss(version = 2),
  nearmiss_3 = sampler_nearmiss(version = 3),
  smote_enn = sampler_chain("smote", "enn")
)
random <- c("smote", "borderline", "adasyn", "oss", "smote_enn")

cpu_seconds <- function(data, sampler, times = 1) {
  min(replicate(times, sum(system.time(balance(y ~ ., data, sampler))[1:2])))
}

# imbalanced-learn does not scale the columns, so it is given them scaled.
imblearn <- function(name, data) {
  file <- tempfile()
  on.exit(unlink(file))
  writeBin(c(scale(data[names(data) != "y"]), data$y == 1), file)
  script <- system.file("bench", "imblearn_neighbors.py", package = "rosebud")
  printed <- as.numeric(system2(
    Sys.getenv("ROSEBUD_PYTHON", "python3"),
    c(shQuote(script), name, shQuote(file), nrow(data)),
    stdout = TRUE,
    env = c("OMP_NUM_THREADS=1", "OPENBLAS_NUM_THREADS=1")
  ))
  list(seconds = printed[[1]], kept = printed[-1])
}

beside_peer <- function(name, data) {
  peer <- imblearn(name, data)
  seconds <- cpu_seconds(data, samplers[[name]], 3)
  dropped <- differing <- NA
  if (!name %in% random) {
    kept <- balance(y ~ ., data, samplers[[name]], provenance = TRUE)$.parent
    dropped <- nrow(data) - length(kept)
    differing <- length(c(setdiff(kept, peer$kept), setdiff(peer$kept, kept)))
  }
  data.frame(
    sampler = name,
    seconds,
    peer_seconds = peer$seconds,
    ratio = peer$seconds / seconds,
    dropped,
    differing
  )
}
data <- normal_data(5e4, 20, 0.05)
compared <- lapply(names(samplers), beside_peer, data)
publish("neighbors-peer", do.call(rbind, compared))

growth <- function(names, label, rows, make) {
  times <- sapply(c(1, 10), function(factor) {
    data <- make(factor * rows)
    vapply(samplers[names], cpu_seconds, 0, data = data, times = 3)
  })
  dim(times) <- c(length(names), 2)
  data.frame(
    sampler = names,
    data = label,
    rows,
    seconds = times[, 1],
    at_ten_times = times[, 2],
    ratio = times[, 2] / times[, 1]
  )
}
gaussian <- function(share) function(n) normal_data(n, 20, share)
cleaning <- c("tomek", "enn", "ncl")
publish(
  "neighbors-growth",
  rbind(
    growth("smote", "20 columns, 1% positive", 5e5, gaussian(0.01)),
    growth("smote", "20 columns, 5% positive", 5e5, gaussian(0.05)),
    growth(cleaning, "20 columns, 5% positive", 5e4, gaussian(0.05)),
    growth(cleaning, "2 rounded columns, 5% positive", 5e4, function(n) {
      transform(normal_data(n, 2, 0.05), x1 = round(x1), x2 = round(x2))
    })
  )
)
