# Installs what is missing or too old, from the configured repository. Each
# argument is a package, or a field of DESCRIPTION that lists some.
wanted <- commandArgs(trailingOnly = TRUE)
description <- read.dcf("DESCRIPTION")
entries_of <- function(fields) {
  trimws(unlist(strsplit(description[, fields], ","), use.names = FALSE))
}
name_of <- function(entries) sub("\\s*\\(.*", "", entries)

fields <- intersect(wanted, colnames(description))
packages <- c(name_of(entries_of(fields)), setdiff(wanted, fields))
bounded <- grep(">=", entries_of(c("Imports", "Suggests")), value = TRUE)
least <- gsub(".*>=|[ )]", "", bounded)[match(packages, name_of(bounded))]
least[is.na(least)] <- "0.0"

lacking <- function() {
  present <- mapply(
    function(package, version) {
      nzchar(system.file(package = package)) &&
        packageVersion(package) >= version
    },
    packages,
    least
  )
  unique(packages[!present])
}

if (length(lacking()) > 0) {
  # Rscript cannot ask the two questions that the console would.
  if ("@CRAN@" %in% getOption("repos")) {
    chooseCRANmirror(ind = 1)
  }
  if (file.access(.libPaths()[[1]], 2) != 0) {
    dir.create(Sys.getenv("R_LIBS_USER"), recursive = TRUE)
    .libPaths(Sys.getenv("R_LIBS_USER"))
  }
  # testthat needs fs, which would otherwise want the system's libuv headers.
  Sys.setenv(USE_BUNDLED_LIBUV = 1)
  install.packages(lacking(), Ncpus = parallel::detectCores())
  if (length(lacking()) > 0) stop("Could not install ", toString(lacking()))
}
