# A boosted rule on Parquet files of ten columns with 0.05% positives, through
# DuckDB and through Arrow. Run from the root of the source tree:
#
#   Rscript inst/bench/lazy.R accuracy FOLDER   1e7 rows, against all in memory
#   Rscript inst/bench/lazy.R speed FOLDER      1e8 rows, against a full scan
#
# The files are made in FOLDER on first use, and take 0.4 GB and 4 GB.
source("inst/bench/helpers.R")
arguments <- commandArgs(trailingOnly = TRUE)

# Nine normal predictors. A positive's first five are shifted, and its sixth is
# wider, which a linear rule would miss.
draw_rows <- function(rows, share = 5e-4) {
  y <- as.integer(runif(rows) < share)
  columns <- lapply(1:9, function(j) {
    rnorm(rows, 0.6 * y * (j <= 5), 1 + y * (j == 6))
  })
  list2DF(c(setNames(columns, paste0("x", 1:9)), list(y = y)))
}

parquet_of <- function(rows) {
  folder <- file.path(arguments[[2]], format(rows))
  dir.create(folder, showWarnings = FALSE, recursive = TRUE)
  types <- c(rep(list(arrow::float32()), 9), arrow::int32())
  schema <- arrow::schema(setNames(types, names(draw_rows(1))))
  for (part in seq_len(rows / 1e6)) {
    file <- file.path(folder, sprintf("%03d.parquet", part))
    if (file.exists(file)) {
      next
    }
    set.seed(part)
    table <- arrow::as_arrow_table(draw_rows(1e6), schema = schema)
    arrow::write_parquet(table, file, 125000, use_dictionary = FALSE)
  }
  folder
}

open_table <- function(engine, folder) {
  if (engine == "arrow") {
    return(arrow::open_dataset(folder))
  }
  con <- DBI::dbConnect(duckdb::duckdb())
  files <- DBI::dbQuoteString(con, file.path(folder, "*.parquet"))
  query <- sprintf("SELECT * FROM read_parquet(%s)", files)
  dplyr::tbl(con, dbplyr::sql(query))
}

accuracy <- function() {
  folder <- parquet_of(1e7)
  set.seed(0)
  test <- draw_rows(1e6, share = 0.05)
  population <- draw_rows(2e6)
  fits <- expand.grid(seed = 1:3, data = c("memory", "duckdb", "arrow"))
  results <- Map(
    function(seed, engine) {
      data <- open_table(if (engine == "duckdb") engine else "arrow", folder)
      if (engine == "memory") {
        data <- as.data.frame(dplyr::collect(data))
      }
      set.seed(seed)
      rule <- fit_balanced(y ~ ., data, "boost")
      data.frame(
        auc = measure(test$y, predict(rule, test))[[1]],
        mean_risk = mean(predict(rule, population))
      )
    },
    fits$seed,
    as.character(fits$data)
  )
  publish("lazy-accuracy", cbind(fits[2:1], do.call(rbind, results)))
}

# In a process of its own, whose peak memory includes the engine's.
time_engine <- function(engine, folder, open_table) {
  library(rosebud)
  table <- open_table(engine, folder)
  # The better of two runs, since the first also loads packages.
  clock <- function(run) min(replicate(2, system.time(run())[["elapsed"]]))
  scan <- function() {
    sums <- lapply(names(dplyr::collect(head(table, 1))), function(name) {
      rlang::expr(sum(!!as.name(name), na.rm = TRUE))
    })
    dplyr::collect(dplyr::summarise(table, !!!setNames(sums, letters[1:10])))
  }
  set.seed(1)
  lazy <- clock(function() fit_balanced(y ~ ., table, "boost"))
  status <- grep("VmHWM", readLines("/proc/self/status"), value = TRUE)
  scan <- clock(scan)
  rows <- balance(y ~ ., table, "none")
  fit <- clock(\() fit_balanced(y ~ ., rows, "boost", weights = ".weight"))
  data.frame(
    engine,
    scan,
    fit,
    lazy,
    scans = (lazy - fit) / scan,
    peak_gb = as.numeric(gsub("\\D", "", status)) * 1024 / 1e9
  )
}

speed <- function() {
  folder <- parquet_of(1e8)
  # Into the system's cache, so that no timing is the first to read the disk.
  tools::md5sum(list.files(folder, full.names = TRUE))
  timings <- lapply(c("duckdb", "arrow"), function(engine) {
    callr::r(time_engine, list(engine, folder, open_table))
  })
  publish("lazy-speed", do.call(rbind, timings))
}

switch(arguments[[1]], accuracy = accuracy(), speed = speed())
