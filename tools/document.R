# Writes the generated files of the package in a folder: the Rcpp exports, the
# list of objects in src/Makevars, NAMESPACE and man/.
setwd(commandArgs(trailingOnly = TRUE)[[1]])
Rcpp::compileAttributes()

# A wildcard would need GNU make.
sources <- list.files("src", "\\.cpp$", recursive = TRUE)
sources <- sort(sources, method = "radix")
objects <- paste0("  ", sub("cpp$", "o", sources), collapse = " \\\n")
makevars <- readLines("src/Makevars")
settings <- makevars[seq_len(grep("^OBJECTS =", makevars))]
wanted <- c(settings, objects)
if (!identical(makevars, unlist(strsplit(wanted, "\n")))) {
  writeLines(wanted, "src/Makevars")
}

# Given a build, roxygen2 makes no slow one of its own.
pkgbuild::compile_dll(debug = FALSE, quiet = TRUE)
roxygen2::roxygenise()
