#' @exportS3Method ggplot2::autoplot
autoplot.rosebud_drift <- function(object, ...) {
  data <- prepare_plot_data(object, ...)
  details <- get_details(object)
  if (!is.null(details$by)) {
    return(plot_drift_by_period(data, details))
  }
  # Keeps the variables with the largest drift, and the row of the risk, whose
  # `missing` is NA.
  max_variables <- 30
  data <- data[seq_len(nrow(data)) <= max_variables | is.na(data$missing), ]
  verdicts <- c("Within chance", "Beyond chance")
  data$verdict <- factor(verdicts[1 + (data$psi > data$chance)], verdicts)
  new_plot(
    data,
    ggplot2::aes(.data$psi, .data$variable, colour = .data$verdict),
    x = "Population stability index (square-root scale)",
    y = NULL,
    subtitle = details$title,
    caption = "Grey: what chance could give. Dashed: 0.1 (small), 0.25 (large)"
  ) +
    ggplot2::geom_linerange(
      ggplot2::aes(xmin = 0, xmax = .data$chance),
      colour = "grey85",
      linewidth = 4
    ) +
    draw_reference_line(ggplot2::geom_vline, xintercept = c(0.1, 0.25)) +
    ggplot2::geom_point(size = 2.2) +
    ggplot2::expand_limits(colour = factor(verdicts, verdicts)) +
    ggplot2::scale_x_sqrt(breaks = compute_sqrt_breaks) +
    ggplot2::scale_y_discrete(limits = rev)
}

# Draws a line for the risks, and for the predictors with the largest indices.
plot_drift_by_period <- function(data, details) {
  max_variables <- 7
  is_risk <- is.na(data$missing)
  ranked <- unique(data$variable[!is_risk][order(-data$psi[!is_risk])])
  data <- data[
    is_risk | data$variable %in% utils::head(ranked, max_variables),
  ]
  verdicts <- c("Within chance", "Beyond chance")
  data <- data.frame(
    period = data[[details$by]],
    psi = data$psi,
    variable = data$variable,
    verdict = factor(verdicts[1 + (data$psi > data$chance)], verdicts)
  )
  mapping <- ggplot2::aes(
    .data$period,
    .data$psi,
    colour = .data$variable,
    shape = .data$verdict,
    group = .data$variable
  )
  new_plot(
    data,
    mapping,
    x = details$by,
    y = "PSI (square-root scale)",
    subtitle = details$title,
    caption = "Dashed: 0.1 (small), 0.25 (large)"
  ) +
    draw_reference_line(ggplot2::geom_hline, yintercept = c(0.1, 0.25)) +
    ggplot2::geom_line() +
    ggplot2::geom_point(size = 2.2) +
    ggplot2::scale_shape_manual(values = stats::setNames(c(1, 16), verdicts)) +
    ggplot2::scale_y_sqrt(breaks = compute_sqrt_breaks) +
    ggplot2::theme(legend.box = "vertical")
}

#' @rdname shortlist
#' @export
plot.rosebud_shortlist <- function(x, ...) {
  plot.rosebud_result(x, ...)
}

#' @exportS3Method ggplot2::autoplot
autoplot.rosebud_shortlist <- function(object, ...) {
  check_dots_empty(...)
  details <- get_shortlist_details(object)
  totals_by_rank <- rowsum(details$finds, details$ranks)
  series_names <- c("Expected", if (details$has_outcome) "Found")
  columns <- paste0(
    tolower(series_names),
    if (!is.null(details$value)) "_value"
  )
  accumulate_column <- function(column) c(0, cumsum(totals_by_rank[[column]]))
  data <- data.frame(
    reviewed = accumulate_column("listed"),
    total = unlist(lapply(columns, accumulate_column)),
    series = rep(series_names, each = nrow(totals_by_rank) + 1)
  )
  y_title <- "Positives"
  if (!is.null(details$value)) {
    y_title <- paste("The positives'", details$value)
  }
  new_plot(
    data,
    ggplot2::aes(.data$reviewed, .data$total, colour = .data$series),
    x = "Rows reviewed, from the top of each list",
    y = y_title
  ) +
    ggplot2::geom_line() +
    ggplot2::scale_y_continuous(labels = format_count)
}
