#' @exportS3Method ggplot2::autoplot
autoplot.rosebud_reasons <- function(object, ...) {
  check_dots_empty(...)
  get_details(object)
  data <- strip_result_class(object)
  if (nrow(data) == 0) {
    abort_input("{.arg object} must have at least one reason to plot, not 0.")
  }
  data$case <- paste("Row", data$row)
  if (!is.null(data[["class"]])) {
    data$case <- paste0(data$case, ", ", data$class)
  }
  max_panels <- 6
  base_plot <- if (length(unique(data$case)) <= max_panels) {
    plot_reasons_by_row(data)
  } else {
    plot_reason_distributions(data)
  }
  base_plot +
    draw_reference_line(ggplot2::geom_vline, xintercept = 0) +
    ggplot2::labs(
      x = "Contribution to the log-odds",
      y = NULL,
      caption = paste("Dashed:", describe_base(object))
    )
}

plot_reasons_by_row <- function(data) {
  titles <- paste0(data$case, ": risk ", format_percent(data$risk))
  data$panel <- as_factor_in_order(titles)
  column_count <- if (nlevels(data$panel) > 3) 2 else 1
  # The y axis maps row indices, because a label can recur in another panel at
  # a different position.
  data$position <- factor(seq_len(nrow(data)), rev(seq_len(nrow(data))))
  is_group <- grepl(" = ", data$value, fixed = TRUE)
  labels <- paste0(data$variable, ifelse(is_group, ": ", " = "), data$value)
  labels <- cli::ansi_strtrim(labels, 40)
  data$raises_risk <- data$contribution > 0
  new_plot(data, ggplot2::aes(.data$contribution, .data$position)) +
    ggplot2::geom_col(ggplot2::aes(fill = .data$raises_risk), width = 0.7) +
    ggplot2::scale_fill_manual(
      values = c(
        `FALSE` = okabe_ito_palette[[1]],
        `TRUE` = okabe_ito_palette[[2]]
      )
    ) +
    ggplot2::scale_y_discrete(labels = function(x) labels[as.integer(x)]) +
    ggplot2::facet_wrap(~panel, ncol = column_count, scales = "free_y") +
    hide_legend()
}

# Draws box plots for the `max_variables` variables with the largest sum of
# absolute contributions.
plot_reason_distributions <- function(data, max_variables = 20) {
  totals <- sort(tapply(abs(data$contribution), data$variable, sum))
  top_variables <- utils::tail(names(totals), max_variables)
  row_count <- length(unique(data$row))
  data <- data[data$variable %in% top_variables, ]
  reason_variables <- vctrs::vec_unique(data[c("row", "variable")])$variable
  counts <- tabulate(
    match(reason_variables, top_variables),
    length(top_variables)
  )
  labels <- paste0(top_variables, " (", format_percent(counts / row_count), ")")
  data$variable <- factor(data$variable, top_variables, labels)
  new_plot(
    data,
    ggplot2::aes(.data$contribution, .data$variable),
    subtitle = paste(
      "The reasons of",
      format_count(row_count),
      "rows, with the share that has each"
    )
  ) +
    ggplot2::geom_boxplot(colour = okabe_ito_palette[[1]], outlier.size = 0.5) +
    if (!is.null(data[["class"]])) ggplot2::facet_wrap(~class)
}
