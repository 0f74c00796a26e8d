# Shared by the scripts in bench/ and papers/.
library(rosebud)
options(width = 120, cli.progress_show_after = Inf)

# The median elapsed time of a call, in seconds.
seconds <- function(call, env = parent.frame(), times = 7) {
  median(replicate(times, {
    gc()
    start <- Sys.time()
    eval(call, env)
    as.numeric(Sys.time() - start, units = "secs")
  }))
}

# Standard normal columns; the first five shift by 1 in the positives.
normal_data <- function(rows, columns, share) {
  positive <- seq_len(rows) %in% sample(rows, round(rows * share))
  data <- lapply(seq_len(columns), function(j) rnorm(rows, positive * (j <= 5)))
  data <- list2DF(setNames(data, paste0("x", seq_len(columns))))
  data$y <- factor(as.integer(positive))
  data
}

# How far a call raises a fresh process's resident memory, in MB, with its
# result included. Linux only.
peak_megabytes <- function(call, variables) {
  if (!file.exists("/proc/self/clear_refs")) {
    return(NA)
  }
  file <- tempfile()
  on.exit(unlink(file))
  saveRDS(variables, file, compress = FALSE)
  callr::r(
    function(call, file) {
      library(rosebud)
      variables <- readRDS(file)
      status <- function(field) {
        line <- grep(field, readLines("/proc/self/status"), value = TRUE)
        as.numeric(gsub("\\D", "", line)) * 1024 / 1e6
      }
      gc()
      writeLines("5", "/proc/self/clear_refs")
      before <- status("VmRSS")
      eval(str2lang(call), variables, globalenv())
      status("VmHWM") - before
    },
    list(deparse1(call, "\n"), file),
    # Memory that malloc kept for reuse would hide new allocations.
    env = c(MALLOC_MMAP_THRESHOLD_ = "131072")
  )
}

data_folder <- function() {
  folder <- commandArgs(trailingOnly = TRUE)[1]
  if (!dir.exists(folder)) {
    stop("Give the data folder as the first argument.")
  }
  folder
}

read_set <- function(folder, name) {
  read.csv(file.path(folder, paste0(name, ".csv")), stringsAsFactors = TRUE)
}

# "The twenty sets", by name, from the folder that holds rare/ and menardi/.
twenty_sets <- function(folder) {
  files <- Sys.glob(file.path(folder, c("rare", "menardi"), "*.csv"))
  names(files) <- tools::file_path_sans_ext(basename(files))
  lapply(files[order(names(files))], read.csv, stringsAsFactors = TRUE)
}

# Four further sets, of which two have thousands of categories.
further_sets <- function(folder) {
  files <- Sys.glob(file.path(folder, "more", "*.csv.gz"))
  names(files) <- sub(".csv.gz", "", basename(files), fixed = TRUE)
  lapply(files, read.csv, stringsAsFactors = TRUE)
}

# The 13 sets of Prati, Batista and Monard that are still distributed.
prati_sets <- c(
  "sonar",
  "heart",
  "bupa",
  "ionosphere",
  "breast",
  "tic-tac-toe",
  "german",
  "haberman",
  "vehicle",
  "new-thyroid",
  "ecoli",
  "flag",
  "glass"
)

# As Menardi and Torelli prepared it, before they thinned it.
read_hypothyroid <- function(folder) {
  columns <- c("TSH", "T3", "TT4", "T4U", "FTI", "class")
  na.omit(read_set(folder, "hypothyroid")[columns])
}

# The rows complete in the columns that miss under 1% of their values.
read_bankruptcy <- function(folder) {
  data <- read_set(folder, "bankruptcy")
  na.omit(data[colMeans(is.na(data)) < 0.01])
}

classic_rose <- function(...) {
  sampler_rose(..., scale = "raw", bandwidth = "diagonal", counts = "binomial")
}

forest_learner <- function(trees) {
  learner(
    function(formula, data) {
      ranger::ranger(
        formula,
        data,
        num.trees = trees,
        probability = TRUE,
        num.threads = 1
      )
    },
    function(model, newdata) {
      predict(model, newdata, num.threads = 1)$predictions[, 2]
    }
  )
}

show_table <- function(title, table, digits = 3) {
  cat("\n", title, "\n\n", sep = "")
  print(as.data.frame(table), digits = digits, row.names = FALSE)
}

# Prints a table, and writes it where vignette("benchmarks") reads it. Scripts
# are run from the root of the source tree.
publish <- function(name, table) {
  table <- as.data.frame(table)
  real <- vapply(table, is.double, NA)
  table[real] <- lapply(table[real], signif, 4)
  show_table(name, table, digits = 4)
  folder <- file.path("inst", "bench", "results")
  dir.create(folder, showWarnings = FALSE)
  write.csv(table, file.path(folder, paste0(name, ".csv")), row.names = FALSE)
}
