#' @rdname plot.rosebud_result
#' @usage \method{autoplot}{rosebud_assessment}(object, type = NULL, ...)
#' @exportS3Method ggplot2::autoplot
autoplot.rosebud_assessment <- function(object, type = NULL, ...) {
  values <- lapply(get_measurements(object), `[[`, "values")
  prefers_boxes <- all(is.na(object$lower) & lengths(values) > 1)
  type <- type %||% if (prefers_boxes) "box" else "interval"
  data <- prepare_plot_data(object, ...)
  details <- get_details(object)
  subtitle <- describe_classes(details$classes)[[1]]
  if (check_choice(type, c("interval", "box")) == "interval") {
    return(plot_estimates(data, details$metrics, subtitle))
  }
  data <- vctrs::vec_rep_each(data, lengths(values))
  data$.value <- unlist(values)
  plot_by_row(data, ".value", x = "Value on each split", subtitle = subtitle) +
    ggplot2::geom_boxplot(
      outlier.size = 0.8,
      na.rm = TRUE,
      position = ggplot2::position_dodge2(reverse = TRUE)
    )
}

#' @exportS3Method ggplot2::autoplot
autoplot.rosebud_validation <- function(object, ...) {
  if (!is_legacy_validation(object)) {
    return(NextMethod())
  }
  metrics <- rlang::set_names(unique(object$metric))
  plot_estimates(
    prepare_plot_data(object, ...),
    metrics,
    get_details(object)$title[[1]]
  )
}

# `metrics` is a character vector of metric names, named by their labels.
plot_estimates <- function(data, metrics, subtitle) {
  ideals <- data.frame(metric = as_factor_in_order(levels(data$metric)))
  ideals$value <- get_metric_trait(metrics[levels(data$metric)], "ideal")
  ideals <- ideals[!is.na(ideals$value), ]
  caption <- c(
    if (!all(is.na(data$lower))) "Bars: 95% intervals",
    if (nrow(ideals) > 0) "Dashed: the ideal value"
  )
  caption <- if (length(caption) > 0) paste(caption, collapse = ". ")
  ideal_mapping <- ggplot2::aes(xintercept = .data$value)
  plot_intervals(
    data,
    "estimate",
    x = "Estimate",
    caption = caption,
    subtitle = subtitle
  ) +
    draw_reference_line(ggplot2::geom_vline, ideal_mapping, ideals)
}

#' @exportS3Method ggplot2::autoplot
autoplot.rosebud_comparison <- function(object, ...) {
  plot_intervals(
    prepare_plot_data(object, ...),
    "difference",
    x = "Difference, with its 95% interval",
    subtitle = get_details(object)$title
  ) +
    draw_reference_line(ggplot2::geom_vline, xintercept = 0)
}

plot_intervals <- function(data, value_column, ...) {
  shapes <- c(16, 17, 15, 18, 4, 8)
  dodge <- ggplot2::position_dodge(width = 0.6)
  base_plot <- plot_by_row(data, value_column, ...)
  # Reversed groups put the first colour on top, as in the legend.
  base_plot +
    ggplot2::aes(group = -as.integer(.data$.colour)) +
    ggplot2::geom_linerange(
      ggplot2::aes(xmin = .data$lower, xmax = .data$upper),
      position = dodge,
      na.rm = TRUE,
      orientation = "y"
    ) +
    ggplot2::geom_point(
      ggplot2::aes(shape = .data$.colour),
      position = dodge,
      size = 2.2,
      na.rm = TRUE
    ) +
    ggplot2::scale_shape_manual(
      base_plot$labels$colour,
      values = rep(shapes, 50)
    )
}

# The factor columns before `metric` define the y axis, except `estimator`,
# which maps to colour. A colour key with one level is named in the x axis title
# instead. In a forest plot of segments, all other keys map to colour, so that
# each segment has one row.
plot_by_row <- function(data, value_column, x, ...) {
  label_columns <- data[seq_len(match("metric", names(data)) - 1)]
  keys <- names(Filter(is.factor, label_columns))
  is_segment <- vapply(
    data[keys],
    function(key) overall_segment_label %in% key,
    NA
  )
  segment_key <- keys[is_segment | !keys %in% c(key_column_names, "class")]
  colour_keys <- intersect(
    keys,
    if (length(segment_key) > 0) key_column_names else "estimator"
  )
  keys <- setdiff(keys, colour_keys)
  constant_keys <- Filter(function(key) nlevels(key) == 1, data[colour_keys])
  colour_keys <- setdiff(colour_keys, names(constant_keys))
  if (length(constant_keys) > 0) {
    x <- paste0(x, " (", toString(lapply(constant_keys, levels)), ")")
  }
  paste_labels <- function(keys) {
    pasted <- do.call(paste, c(unname(data[keys]), sep = ", "))
    as_factor_in_order(if (length(keys) > 0) pasted else "")
  }
  data$.row <- paste_labels(keys)
  data$.colour <- paste_labels(colour_keys)
  mapping <- ggplot2::aes(
    .data[[value_column]],
    .data$.row,
    colour = .data$.colour
  )
  y <- format_keys_title(keys)
  metric_count <- nlevels(data$metric)
  new_plot(
    data,
    mapping,
    x = x,
    y = y,
    legend = format_keys_title(colour_keys),
    ...
  ) +
    ggplot2::scale_y_discrete(limits = rev) +
    ggplot2::scale_x_continuous(
      breaks = if (metric_count > 1) {
        compute_inner_breaks
      } else {
        ggplot2::waiver()
      },
      guide = ggplot2::guide_axis(check.overlap = TRUE)
    ) +
    # Each metric has an independent x scale, so the panels can wrap.
    ggplot2::facet_wrap(
      ~metric,
      scales = "free_x",
      ncol = min(metric_count, 3)
    ) +
    list(
      if (any(is_segment)) shade_overall_rows(data, segment_key),
      if (length(colour_keys) == 0) hide_legend(),
      if (length(keys) == 0) {
        ggplot2::theme(axis.ticks.y = ggplot2::element_blank())
      }
    )
}

# Draws a band behind the overall rows, to distinguish them from the segments.
shade_overall_rows <- function(data, segment_key) {
  overall_labels <- unique(data$.row[
    data[[segment_key]] == overall_segment_label
  ])
  y_positions <- nlevels(data$.row) + 1 - as.integer(overall_labels)
  ggplot2::annotate(
    "rect",
    xmin = -Inf,
    xmax = Inf,
    ymin = min(y_positions) - 0.5,
    ymax = max(y_positions) + 0.5,
    alpha = 0.1
  )
}

# Omits breaks in the outer 8% at each end of `limits`, where a label would
# overlap that of the adjacent panel.
compute_inner_breaks <- function(limits) {
  inner_limits <- limits + c(1, -1) * 0.08 * diff(limits)
  for (break_count in 3:6) {
    breaks <- pretty(inner_limits, break_count)
    breaks <- breaks[breaks >= inner_limits[[1]] & breaks <= inner_limits[[2]]]
    if (length(breaks) > 1) break
  }
  breaks
}
