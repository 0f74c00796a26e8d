# Reads the objects that fixtures/make-fixture.R saved in format `version`.
read_format_fixture <- function(version) {
  readRDS(testthat::test_path("fixtures", paste0("format-", version, ".rds")))
}
