#' @exportS3Method ggplot2::autoplot
autoplot.rosebud_roc <- function(object, ...) {
  plot_curves(
    object,
    ...,
    axes = c(fpr = "False positive rate", tpr = "True positive rate")
  ) +
    draw_diagonal() +
    ggplot2::geom_path() +
    ggplot2::coord_equal()
}

#' @exportS3Method ggplot2::autoplot
autoplot.rosebud_pr <- function(object, ...) {
  # Linear interpolation would overstate the precision, so steps are drawn. The
  # first starts at recall 0, so that a constant score also has a step.
  add_zero_recall <- new_start_point_adder(recall = 0)
  plot_curves(
    object,
    ...,
    axes = c(recall = "Recall", precision = "Precision")
  ) +
    ggplot2::geom_step(data = add_zero_recall, direction = "vh") +
    ggplot2::expand_limits(x = 0:1, y = 0)
}

#' @exportS3Method ggplot2::autoplot
autoplot.rosebud_cost <- function(object, ...) {
  trivial_costs <- data.frame(x = c(0, 0.5, 1), y = c(0, 0.5, 0))
  plot_curves(
    object,
    ...,
    axes = c(
      probability_cost = "Probability cost",
      expected_cost = "Normalised expected cost"
    )
  ) +
    ggplot2::geom_area(
      ggplot2::aes(.data$x, .data$y),
      trivial_costs,
      inherit.aes = FALSE,
      fill = "grey50",
      alpha = 0.15
    ) +
    ggplot2::geom_line() +
    ggplot2::labs(
      caption = "Shaded: cheaper than both always and never predicting positive"
    )
}

#' @exportS3Method ggplot2::autoplot
autoplot.rosebud_calibration <- function(object, ...) {
  select_smooth <- new_layer_selector(object, "smooth")
  smooth_risks <- get_details(object)$layers$smooth$predicted
  upper_limit <- sqrt(max(
    object$predicted,
    object$upper,
    smooth_risks,
    na.rm = TRUE
  ))
  # The histogram is drawn below y = 0, where it cannot overlap a curve.
  histogram_height <- 0.12 * upper_limit
  build_sqrt_scale <- function(scale_function) {
    breaks <- compute_sqrt_breaks(c(0, upper_limit^2))
    scale_function(breaks = sqrt(breaks), labels = format_percent(breaks))
  }
  plot_curves(
    object,
    ...,
    axes = c(
      predicted = "Predicted risk (square-root scale)",
      observed = "Observed share (square-root scale)"
    )
  ) +
    # Square-root axes separate the small risks that a rare class mostly has.
    ggplot2::aes(sqrt(.data$predicted), sqrt(.data$observed)) +
    ggplot2::annotate("segment", 0, 0, xend = 1, yend = 1, colour = "grey75") +
    ggplot2::geom_linerange(
      ggplot2::aes(
        y = 0,
        ymin = -histogram_height,
        ymax = histogram_height * (0.9 * .data$share / max(0, .data$share) - 1)
      ),
      new_layer_selector(object, "spread"),
      alpha = 0.5,
      linewidth = 1,
      linetype = "solid",
      show.legend = FALSE
    ) +
    ggplot2::geom_linerange(
      ggplot2::aes(ymin = sqrt(.data$lower), ymax = sqrt(.data$upper)),
      alpha = 0.35,
      linetype = "solid",
      show.legend = FALSE
    ) +
    ggplot2::geom_line(data = select_smooth) +
    ggplot2::geom_point() +
    build_sqrt_scale(ggplot2::scale_x_continuous) +
    build_sqrt_scale(ggplot2::scale_y_continuous) +
    ggplot2::coord_equal(
      xlim = c(0, upper_limit),
      ylim = c(-histogram_height, upper_limit)
    ) +
    ggplot2::labs(
      caption = paste0(
        "Points: bins, with 95% intervals. Line: a smooth fit.\n",
        "Grey: perfect calibration. Below: where the risks lie."
      )
    )
}

# Returns a function for a geom's `data` argument. It selects the rows of the
# auxiliary table `layer_name` that belong to the plotted curves, and adds their
# `.curve` and `.panel` columns.
new_layer_selector <- function(object, layer_name) {
  details <- get_details(object)
  function(data) {
    layer <- details$layers[[layer_name]]
    keys <- data[details$keys]
    keys[] <- lapply(keys, as.character)
    row_indices <- vctrs::vec_match(layer[details$keys], keys)
    layer[c(".curve", ".panel")] <- data[row_indices, c(".curve", ".panel")]
    layer[!is.na(row_indices), ]
  }
}

# Returns a function for a geom's `data` argument. It prepends to each curve a
# copy of its first point, with the columns in `...` replaced.
new_start_point_adder <- function(...) {
  function(data) {
    first_points <- data[vctrs::vec_unique_loc(data[c(".panel", ".curve")]), ]
    rbind(replace(first_points, ...names(), list(...)), data)
  }
}

# The line is solid, because the curves may be dashed.
draw_diagonal <- function() {
  ggplot2::geom_abline(colour = "grey75")
}

compute_sqrt_breaks <- function(limits) {
  signif(pretty(sqrt(pmax(limits, 0)))^2, 2)
}

# `axes` holds the x and y axis titles, named by their columns. `learner` maps
# to panels and the other keys to colour and line type. If `learner` is the only
# key, as for fitted rules, it maps to colour and line type.
plot_curves <- function(object, ..., axes) {
  data <- prepare_plot_data(object, ...)
  keys <- get_details(object)$keys
  has_panels <- "learner" %in% keys && length(keys) > 1
  keys <- setdiff(keys, if (has_panels) "learner")
  legend_title <- format_keys_title(keys[
    lengths(lapply(data[keys], unique)) > 1
  ])
  data$.curve <- as_factor_in_order(format_key_labels(data[keys]))
  data$.panel <- if (has_panels) data$learner else factor("")
  mapping <- ggplot2::aes(
    .data[[names(axes)[[1]]]],
    .data[[names(axes)[[2]]]],
    colour = .data$.curve,
    linetype = .data$.curve
  )
  line_types <- c("solid", "42", "11", "4111")
  new_plot(data, mapping, x = axes[[1]], y = axes[[2]], legend = legend_title) +
    ggplot2::scale_linetype_manual(values = rep(line_types, 100)) +
    ggplot2::guides(colour = ggplot2::guide_legend(ncol = 3)) +
    list(
      if (nlevels(data$.curve) == 1) hide_legend(),
      if (nlevels(data$.panel) > 1) ggplot2::facet_wrap(~.panel)
    )
}

#' @exportS3Method ggplot2::autoplot
autoplot.rosebud_gain <- function(object, ...) {
  add_origin <- new_start_point_adder(flagged = 0, recall = 0)
  plot_curves(
    object,
    ...,
    axes = c(
      flagged = "Share of rows reviewed",
      recall = if (isTRUE(get_details(object)$of_value)) {
        "Share of the positives' value found"
      } else {
        "Share of positives found"
      }
    )
  ) +
    draw_diagonal() +
    ggplot2::geom_line(data = add_origin) +
    ggplot2::scale_x_continuous(labels = format_percent, limits = 0:1) +
    ggplot2::scale_y_continuous(labels = format_percent, limits = 0:1) +
    ggplot2::labs(caption = "Grey: reviewing at random")
}

#' @exportS3Method ggplot2::autoplot
autoplot.rosebud_benefit <- function(object, ...) {
  upper_limit <- max(object$benefit, object$treat_all)
  plot_curves(
    object,
    ...,
    axes = c(threshold = "Risk above which to treat", benefit = "Net benefit")
  ) +
    ggplot2::geom_hline(yintercept = 0, colour = "grey75") +
    ggplot2::geom_line(
      ggplot2::aes(y = .data$treat_all),
      colour = "grey75",
      linetype = "solid"
    ) +
    ggplot2::geom_line() +
    ggplot2::scale_x_continuous(labels = format_percent) +
    # `treat_all` is unbounded below, and would compress the other curves.
    ggplot2::coord_cartesian(
      ylim = c(min(object$benefit, -0.2 * upper_limit), upper_limit)
    ) +
    ggplot2::labs(
      caption = "Grey lines: treating all (falling), and none (level)"
    )
}
