# The helpers' functions are attached so that lintr can see them.
library(testthat)
helpers <- c(
  Sys.glob("tests/testthat/helper-*.R"),
  Sys.glob("inst/bench/*-designs.R"),
  file.path("inst/bench", c("helpers.R", "peers.R"))
)
shared <- attach(NULL, name = "helpers")
for (file in helpers) {
  sys.source(file, shared)
}

# An S3 method's name is fixed by its generic and class, but lintr knows only
# the generics that are imported or in the same file.
registered <- parseNamespaceFile(basename(getwd()), "..")$S3methods
methods <- paste(registered[, 1], registered[, 2], sep = ".")
is_method_name <- function(lint) {
  lint$linter %in%
    c("object_name_linter", "object_length_linter") &&
    sub(" <-.*", "", lint$line) %in% methods
}

lints <- lintr::lint_dir(".")
lints <- lints[!vapply(lints, is_method_name, NA)]
print(lints)
quit(status = as.integer(length(lints) > 0))
