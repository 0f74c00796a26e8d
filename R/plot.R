#' Plot a result
#'
#' Draws an assessment, a comparison, a curve or another result with ggplot2,
#' which must be installed. `plot()` draws the plot at once.
#' `ggplot2::autoplot()` returns it without drawing, for you to change or save.
#'
#' @param x,object A result of [assess()], [assess_rule()],
#'   [compare_samplers()], [drift()], [reasons()], [variable_importance()],
#'   [partial_effect()], a curve such as [curve_roc()], [sweep_share()] or its
#'   summary, or a simulation.
#' @param type A string, for a result of [assess()]. `"interval"` shows the
#'   estimates with their 95% intervals. `"box"` shows box plots of the values
#'   on each split or repeat. `NULL` means `"interval"`, unless no estimate has
#'   an interval and each has several values.
#' @param ... Passed from `plot()` to `autoplot()`.
#' @return A ggplot. `plot()` returns it invisibly.
#' @examplesIf requireNamespace("ggplot2", quietly = TRUE)
#' rare <- generate_gaussians(500, share = 0.05)
#' result <- assess(y ~ ., rare, c("logit", "cart"), c("none", "rose"))
#' plot(result)
#' plot(result, type = "box")
#' plot(curve_roc(result))
#' @export
plot.rosebud_result <- function(x, ...) {
  require_package("ggplot2", "to plot")
  result_plot <- ggplot2::autoplot(x, ...)
  print(result_plot)
  invisible(result_plot)
}

# A colour-blind-safe palette, with the low-contrast yellow last.
okabe_ito_palette <- c(
  "#0072B2",
  "#D55E00",
  "#009E73",
  "#CC79A7",
  "#E69F00",
  "#56B4E9",
  "#000000",
  "#999999",
  "#F0E442"
)

# `...` is passed to `labs()`. Colours are recycled beyond the palette, where
# line types or shapes still differ. The mapped colour, shape and line type
# share the title `legend`.
new_plot <- function(data, mapping, ..., legend = NULL) {
  legend_aesthetics <- intersect(
    names(mapping),
    c("colour", "shape", "linetype")
  )
  ggplot2::ggplot(data, mapping) +
    ggplot2::scale_colour_manual(values = rep(okabe_ito_palette, 50)) +
    ggplot2::labs(..., !!!rlang::rep_named(legend_aesthetics, list(legend))) +
    ggplot2::theme_bw() +
    ggplot2::theme(
      panel.grid.minor = ggplot2::element_blank(),
      panel.spacing = ggplot2::unit(1, "lines"),
      legend.position = "bottom"
    )
}

# Returns `result` as a data frame with character columns as factors, so that
# axes and legends keep the row order. `migrate_details()` may supply
# `column_overrides`, a list of columns to set or, if NULL, to drop.
prepare_plot_data <- function(result, ...) {
  check_dots_empty(...)
  overrides <- as.list(get_details(result)$column_overrides)
  data <- utils::modifyList(strip_result_class(result), overrides)
  is_text <- vapply(data, is.character, NA)
  data[is_text] <- lapply(data[is_text], as_factor_in_order)
  data
}

hide_legend <- function() {
  ggplot2::theme(legend.position = "none")
}

draw_reference_line <- function(geom, ...) {
  geom(..., colour = "grey55", linetype = "dashed")
}
