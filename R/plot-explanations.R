#' @exportS3Method ggplot2::autoplot
autoplot.rosebud_importance <- function(object, ...) {
  max_variables <- 30
  new_plot(
    utils::head(prepare_plot_data(object, ...), max_variables),
    ggplot2::aes(.data$importance, .data$variable),
    x = get_details(object)$title,
    y = NULL,
    subtitle = if (nrow(object) > max_variables) {
      paste("The first", max_variables, "of", nrow(object), "variables")
    },
    caption = "Bars: 95% intervals"
  ) +
    draw_reference_line(ggplot2::geom_vline, xintercept = 0) +
    ggplot2::geom_linerange(
      ggplot2::aes(xmin = .data$lower, xmax = .data$upper),
      colour = okabe_ito_palette[[1]],
      na.rm = TRUE
    ) +
    ggplot2::geom_point(colour = okabe_ito_palette[[1]], size = 2.2) +
    ggplot2::scale_y_discrete(limits = rev)
}

#' @exportS3Method ggplot2::autoplot
autoplot.rosebud_effect <- function(object, ...) {
  data <- prepare_plot_data(object, ...)
  variable <- get_details(object)$variable
  if (inherits(data$value, "difftime")) {
    variable <- paste0(variable, " (", units(data$value), ")")
    data$value <- as.double(data$value)
  }
  data$class <- data[["class"]] %||% factor("")
  is_category <- is.factor(data$value) || is.logical(data$value)
  has_interval <- "lower" %in% names(data)
  interval_mapping <- ggplot2::aes(ymin = .data$lower, ymax = .data$upper)
  new_plot(
    data,
    ggplot2::aes(.data$value, .data$risk, colour = .data$class),
    x = variable,
    y = "Mean risk, with every row set to the value",
    size = "Rows nearest",
    caption = if (has_interval) "Bars: 95% intervals",
    legend = "Class"
  ) +
    ggplot2::geom_point(ggplot2::aes(size = .data$share), na.rm = TRUE) +
    ggplot2::scale_size(
      labels = format_percent,
      limits = c(0, NA),
      range = c(0, 4)
    ) +
    ggplot2::scale_y_continuous(labels = format_percent, limits = c(0, NA)) +
    list(
      if (has_interval) ggplot2::geom_linerange(interval_mapping, na.rm = TRUE),
      if (is_category) ggplot2::coord_flip(),
      if (is_category) ggplot2::scale_x_discrete(limits = rev),
      if (!is_category && anyDuplicated(data$class)) {
        ggplot2::geom_line(na.rm = TRUE)
      },
      if (nlevels(data$class) == 1) ggplot2::guides(colour = "none")
    )
}
