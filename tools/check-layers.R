# Fails if a file in R/ or src/core/ depends on a later layer, or assigns a
# field of another layer's type. CONTRIBUTING.md describes the layers. Those in
# one element of the list may use one another.
r_layers <- list(
  "utils",
  "data",
  "spec",
  "model",
  "resample",
  c("calibrate", "metric"),
  "fit",
  "assess",
  c("explain", "monitor", "export"),
  c("lazy", "plot", "interop", "compat", "paper")
)
core_layers <- c("base", "data", "neighbors", "sample", "learn", "evaluate")

# A variable with one of these names holds that type, or a list of them. Only
# the layer that owns the type may assign its fields.
type_owners <- c(
  dataset = "data",
  truth = "data",
  blueprint = "data",
  spec = "spec",
  learner = "spec",
  sampler = "spec",
  estimator = "spec",
  model = "model",
  job = "resample",
  resamples = "resample",
  oof_scores = "resample",
  calibrator = "calibrate",
  rule = "fit",
  evaluation = "assess"
)

get_prefix <- function(files) {
  sub("[-.].*", "", basename(files))
}

get_r_layer <- function(files) {
  ranks <- rep(seq_along(r_layers), lengths(r_layers))
  ranks[match(get_prefix(files), unlist(r_layers))]
}

get_core_layer <- function(paths) {
  match(sub("/.*", "", paths), core_layers)
}

# The names that a file defines at its top level, and the others that it uses.
read_symbols <- function(file) {
  code <- as.list(parse(file, keep.source = FALSE))
  definitions <- Filter(function(x) is.call(x) && x[[1]] == "<-", code)
  defined <- vapply(definitions, function(x) deparse1(x[[2]]), "")
  used <- lapply(code, function(x) {
    codetools::findGlobals(eval(call("function", NULL, x), baseenv()))
  })
  list(defined = defined, used = setdiff(unlist(used), defined))
}

check_r_files <- function(files) {
  symbols <- lapply(files, read_symbols)
  defined <- lapply(symbols, `[[`, "defined")
  owners <- stats::setNames(rep(files, lengths(defined)), unlist(defined))
  check_file <- function(file, used) {
    if (is.na(get_r_layer(file))) {
      return(paste(file, "is in no layer"))
    }
    used <- intersect(used, names(owners))
    later <- used[which(get_r_layer(owners[used]) > get_r_layer(file))]
    sprintf("%s may not use %s of %s", file, later, owners[later])
  }
  unlist(Map(check_file, files, lapply(symbols, `[[`, "used")))
}

# The objects that `code` assigns into: a and b for `a$b$c <- value`.
find_modified <- function(code) {
  if (!is.call(code)) {
    return(NULL)
  }
  modified <- unlist(lapply(as.list(code), find_modified))
  target <- if (identical(code[[1]], quote(`<-`))) code[[2]]
  while (is.call(target)) {
    target <- target[[2]]
    is_field <- is.call(target) && identical(target[[1]], quote(`$`))
    modified <- c(modified, deparse1(if (is_field) target[[3]] else target))
  }
  modified
}

check_assignments <- function(file) {
  modified <- unlist(lapply(parse(file, keep.source = FALSE), find_modified))
  types <- intersect(modified, names(type_owners))
  foreign <- types[type_owners[types] != get_prefix(file)]
  sprintf("%s may not assign a field of `%s`", file, foreign)
}

check_core_file <- function(file) {
  lines <- readLines(file.path("src", "core", file))
  lines <- grep('^\\s*#\\s*include\\s*["<]', lines, value = TRUE)
  paths <- sub('.*?["<](.*?)[">].*', "\\1", lines)
  is_internal <- grepl('"', lines) | !is.na(get_core_layer(paths))
  is_allowed <- get_core_layer(paths) <= get_core_layer(file) &
    !grepl("\\.\\./", paths)
  forbidden <- paths[is_internal & !is_allowed %in% TRUE]
  c(
    if (is.na(get_core_layer(file))) paste(file, "is in no layer"),
    sprintf("%s may not include %s", file, forbidden)
  )
}

r_files <- setdiff(
  Sys.glob("R/*.R"),
  c("R/RcppExports.R", "R/rosebud-package.R")
)
core_files <- list.files("src/core", "\\.(cpp|h)$", recursive = TRUE)
violations <- c(
  check_r_files(r_files),
  unlist(lapply(r_files, check_assignments)),
  unlist(lapply(core_files, check_core_file))
)
writeLines(c(
  violations,
  sprintf(
    "%d files, %d violations",
    length(r_files) + length(core_files),
    length(violations)
  )
))
quit(status = as.integer(length(violations) > 0))
