#' @exportS3Method ggplot2::autoplot
autoplot.rosebud_sweep <- function(object, ...) {
  details <- get_details(object)
  data <- prepare_plot_data(object, ...)
  plot_auc_by_share(
    data[data$method != "natural", ],
    subtitle = details$title,
    caption = "Dashed: the data's own share, and the AUC at that share"
  ) +
    draw_reference_line(
      ggplot2::geom_hline,
      yintercept = details$evaluations[[1]]$measurements$auc$estimate
    ) +
    draw_reference_line(
      ggplot2::geom_vline,
      xintercept = details$keys$share[[1]]
    ) +
    ggplot2::geom_line()
}

#' @exportS3Method ggplot2::autoplot
autoplot.rosebud_sweep_summary <- function(object, ...) {
  plot_auc_by_share(
    prepare_plot_data(object, ...),
    subtitle = get_details(object)$title
  )
}

plot_auc_by_share <- function(data, ...) {
  new_plot(
    data,
    ggplot2::aes(
      .data$share,
      .data$auc,
      colour = .data$method,
      shape = .data$method
    ),
    x = "Positive share of the training rows",
    y = "Cross-validated AUC",
    legend = "Method",
    ...
  ) +
    ggplot2::geom_point(size = 2) +
    ggplot2::scale_x_continuous(labels = format_percent, limits = 0:1)
}

#' @exportS3Method ggplot2::autoplot
autoplot.rosebud_remedies <- function(object, ...) {
  data <- prepare_plot_data(object, ...)
  # Each remedy gets one line, at the largest bag count. Rows without `copies`
  # are repeated in every row of panels.
  max_bags <- max(0, data$bags, na.rm = TRUE)
  data <- data[is.na(data$bags) | data$bags == max_bags, ]
  copies <- unique(stats::na.omit(data$copies))
  if (length(copies) > 0) {
    baseline <- data[is.na(data$copies), ]
    repeated <- vctrs::vec_rep(baseline, length(copies))
    repeated$copies <- rep(copies, each = nrow(baseline))
    data <- rbind(repeated, data[!is.na(data$copies), ])
  }
  plot_simulation(
    data,
    "auc",
    "remedy",
    y = "Mean test AUC",
    legend = "Remedy",
    subtitle = if (max_bags > 0) {
      paste("Lee and bagged ROSE with", max_bags, "bags")
    }
  ) +
    ggplot2::facet_grid(copies ~ n, labeller = ggplot2::label_both)
}

#' @exportS3Method ggplot2::autoplot
autoplot.rosebud_estimators <- function(object, ...) {
  data <- prepare_plot_data(object, ...)
  long_data <- rbind(
    cbind(data, summary = "Bias", value = data$bias, se = data$bias_se),
    cbind(data, summary = "RMSE", value = data$rmse, se = data$rmse_se)
  )
  plot_simulation(
    long_data,
    "value",
    "estimator",
    y = "Error of the estimated AUC",
    legend = "Estimator"
  ) +
    draw_reference_line(ggplot2::geom_hline, yintercept = 0) +
    ggplot2::facet_grid(summary ~ learner, scales = "free_y")
}

plot_simulation <- function(data, value_column, group_column, ...) {
  mapping <- ggplot2::aes(
    .data$share,
    .data[[value_column]],
    ymin = .data[[value_column]] - 2 * .data$se,
    ymax = .data[[value_column]] + 2 * .data$se,
    colour = .data[[group_column]],
    shape = .data[[group_column]]
  )
  new_plot(
    data,
    mapping,
    x = "Positive share",
    caption = "Bars: two Monte Carlo standard errors",
    ...
  ) +
    list(if (length(unique(data$share)) > 1) ggplot2::geom_line(na.rm = TRUE)) +
    ggplot2::geom_pointrange(size = 0.3, na.rm = TRUE) +
    ggplot2::scale_x_log10(breaks = unique(data$share), labels = format_percent)
}
