# Returns the computed data of the last layer of `plot` whose geom has the class
# `geom_class`.
get_layer_data <- function(plot, geom_class) {
  is_match <- vapply(
    plot$layers,
    function(layer) inherits(layer$geom, geom_class),
    NA
  )
  ggplot2::layer_data(plot, max(which(is_match)))
}

# Expects `plot()` to draw `result` without conditions, and `tidy()` to return
# its columns as a tibble. `case` identifies a failure.
expect_plots_and_tidies <- function(result, case) {
  # Computing `result` may report progress, which must not be captured below.
  force(result)
  grDevices::pdf(NULL)
  on.exit(grDevices::dev.off())
  run <- testthat::evaluate_promise(plot(result))
  testthat::expect_identical(
    run[c("output", "warnings", "messages")],
    list(output = "", warnings = character(), messages = character()),
    info = case
  )
  testthat::expect_true(inherits(run$result, "ggplot"), info = case)
  tidied <- tidy(result)
  testthat::expect_identical(
    class(tidied),
    c("tbl_df", "tbl", "data.frame"),
    info = case
  )
  testthat::expect_identical(
    lapply(tidied, identity),
    lapply(result, identity),
    info = case
  )
}
