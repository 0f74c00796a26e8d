# How fast a rule scores outside R. Run from the root of the source tree:
#
#   Rscript inst/bench/export.R c        a booster's row in C, beside LightGBM
#   Rscript inst/bench/export.R duckdb   a booster on 1e6 rows, beside R
#   Rscript inst/bench/export.R sqlite   a ridge, as its columns grow tenfold
#
# Everything runs on one thread, and times are CPU seconds.
source("inst/bench/helpers.R")
options(rosebud.threads = 1)

cpu_seconds <- function(run, times = 3) {
  once <- function() sum(system.time(run())[c("user.self", "sys.self")])
  median(replicate(times, once()))
}

loans <- as.data.frame(modeldata::lending_club)
predictors <- loans[names(loans) != "Class"]

fit_booster <- function() {
  set.seed(1)
  fit_balanced(Class ~ ., loans, "boost")
}

# A function that calls the rule's C once for each loan, `passes` times over.
compile_rule <- function(rule) {
  loop <- "
    void score_rows(double *numbers, char **labels, int *sizes, double *risks) {
      for (int pass = 0; pass < sizes[3]; ++pass)
        for (int row = 0; row < sizes[2]; ++row)
          rosebud_predict(numbers + row * sizes[0],
                          (const char *const *)labels + row * sizes[1],
                          risks + row);
    }"
  source <- tempfile(fileext = ".c")
  writeLines(c(as_c(rule), loop), source)
  tools::Rcmd(c("SHLIB", source), stdout = FALSE)
  dyn.load(sub("[.]c$", .Platform$dynlib.ext, source))
  is_label <- vapply(predictors, is.factor, NA)
  numbers <- as.double(t(predictors[!is_label]))
  labels <- as.character(t(predictors[is_label]))
  function(passes) {
    sizes <- as.integer(c(sum(!is_label), sum(is_label), nrow(loans), passes))
    .C("score_rows", numbers, labels, sizes, risks = double(nrow(loans)))$risks
  }
}

# LightGBM gets as many trees and leaves, and a matrix that is coded already.
in_c <- function(passes = 30) {
  rule <- fit_booster()
  trees <- rosebud:::describe_bag(rule, 1, trees = Inf)$trees
  leaves <- max(vapply(trees, function(tree) sum(tree$branches == 0), 0))
  score <- compile_rule(rule)
  stopifnot(max(abs(score(1) - predict(rule, loans))) < 1e-8)
  codes <- unname(data.matrix(predictors))
  rows <- lightgbm::lgb.Dataset(
    codes,
    label = as.double(loans$Class == "bad"),
    categorical_feature = unname(which(vapply(predictors, is.factor, NA)))
  )
  settings <- list(
    objective = "binary",
    num_leaves = leaves,
    learning_rate = 0.08,
    num_threads = 1
  )
  peer <- lightgbm::lgb.train(settings, rows, length(trees), verbose = -1)
  batch <- codes[rep(seq_len(nrow(codes)), passes), ]
  times <- c(
    cpu_seconds(function() score(passes), 5),
    cpu_seconds(function() predict(peer, batch, params = list(num_threads = 1)))
  )
  times <- times / nrow(batch) * 1e6
  publish(
    "export-c",
    data.frame(
      trees = length(trees),
      leaves,
      c_microseconds = times[[1]],
      lightgbm_microseconds = times[[2]],
      times_as_fast = times[[2]] / times[[1]]
    )
  )
}

# Each way ends with a new table of all the columns and the scores.
in_duckdb <- function() {
  rule <- fit_booster()
  con <- DBI::dbConnect(duckdb::duckdb(config = list(threads = "1")))
  on.exit(DBI::dbDisconnect(con))
  rows <- predictors[sample(nrow(loans), 1e6, TRUE), ]
  rows[] <- lapply(rows, as.vector)
  DBI::dbWriteTable(con, "loans", rows, row.names = FALSE)
  table <- dplyr::tbl(con, "loans")
  ways <- list(
    sql = function() {
      DBI::dbExecute(con, paste("CREATE TABLE scored AS", as_sql(rule, table)))
    },
    r = function() {
      scored <- augment(rule, DBI::dbReadTable(con, "loans"))
      DBI::dbWriteTable(con, "scored", scored)
    }
  )
  times <- lapply(ways, function(way) {
    cpu_seconds(function() {
      way()
      DBI::dbRemoveTable(con, "scored")
    })
  })
  publish("export-duckdb", data.frame(times, ratio = times$sql / times$r))
}

in_sqlite <- function(rows = 2000) {
  con <- DBI::dbConnect(RSQLite::SQLite())
  on.exit(DBI::dbDisconnect(con))
  time_ridge <- function(columns) {
    set.seed(1)
    data <- normal_data(rows, columns, share = 0.1)
    rule <- fit_balanced(y ~ ., data, "ridge")
    table <- dplyr::copy_to(con, data, "cases", overwrite = TRUE)
    query <- as_sql(rule, table)
    data.frame(
      columns,
      augment = cpu_seconds(function() dplyr::collect(augment(rule, table))),
      query = cpu_seconds(function() DBI::dbGetQuery(con, query))
    )
  }
  publish("export-sqlite", rbind(time_ridge(30), time_ridge(300)))
}

switch(
  commandArgs(trailingOnly = TRUE)[[1]],
  c = in_c(),
  duckdb = in_duckdb(),
  sqlite = in_sqlite()
)
