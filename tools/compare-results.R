# Compares two files from `stress results`, made on different platforms.
files <- commandArgs(trailingOnly = TRUE)
native <- read.csv(files[[1]])
other <- read.csv(files[[2]])
labels <- setdiff(names(native), "value")
stopifnot(nrow(native) > 0, identical(native[labels], other[labels]))

gaps <- abs(other$value - native$value) / pmax(abs(native$value), 1)
# A fused multiply-add can settle a tie between two splits the other way, and an
# ensemble then differs as it would under another seed.
has_ties <- native$kind %in% c("forest", "boost", "blend")
apart <- is.na(gaps) | gaps > ifelse(has_ties, 0.05, 1e-6)
if (any(apart)) {
  print(cbind(native, other = other$value)[apart, ], digits = 10)
  stop("Seeded results differ between the platforms.")
}
cat(sprintf(
  "%d seeded results agree: to %.0e, and tree ensembles' to %.0e\n",
  length(gaps),
  max(gaps[!has_ties]),
  max(gaps[has_ties])
))
