#' @rdname summary.rosebud_rule
#' @export
plot.rosebud_rule <- function(x, ...) {
  plot.rosebud_result(x, ...)
}

#' @exportS3Method ggplot2::autoplot
autoplot.rosebud_rule <- function(object, ...) {
  object <- check_rule(object, allow_multiclass = TRUE)
  if (is_scorecard(object$learner)) {
    return(plot_scorecard(object, ...))
  }
  gain <- compute_rule_gain(object)
  autoplot.rosebud_gain(gain, ...) +
    ggplot2::labs(subtitle = "What a review of the highest risks should find")
}

# Returns the `curve_gain()` expected from the rule's validation results.
compute_rule_gain <- function(rule) {
  rules <- get_class_rules(rule)
  curves <- lapply(unname(rules), function(class_rule) {
    interpolate_gain(get_operating_points(class_rule))
  })
  keys <- vctrs::new_data_frame(
    vctrs::df_list(class = names(rules)),
    n = length(rules)
  )
  stack_curves("gain", keys, curves)
}

# Draws one bar per bin, in one panel per variable.
plot_scorecard <- function(rule, ...) {
  check_dots_empty(...)
  scorecard <- as.data.frame(build_scorecard_table(rule))
  base_points <- scorecard$points[[1]]
  scorecard <- scorecard[-1, ]
  if (nrow(scorecard) == 0) {
    abort_input(
      "The scorecard has no variables to plot: the fit selected none."
    )
  }
  scorecard$variable <- as_factor_in_order(scorecard$variable)
  # The y axis maps row indices, because a label can recur in another panel at
  # a different position.
  scorecard$position <- factor(
    seq_len(nrow(scorecard)),
    rev(seq_len(nrow(scorecard)))
  )
  labels <- cli::ansi_strtrim(scorecard$bin, 28)
  new_plot(
    scorecard,
    ggplot2::aes(.data$points, .data$position),
    x = "Points (more mean a lower risk)",
    y = NULL,
    subtitle = paste("Start from", base_points, "points"),
    caption = describe_point_scale(rule)
  ) +
    ggplot2::geom_col(fill = okabe_ito_palette[[1]], width = 0.7) +
    ggplot2::geom_text(
      ggplot2::aes(label = .data$points),
      hjust = -0.3,
      size = 3
    ) +
    ggplot2::scale_x_continuous(expand = ggplot2::expansion(c(0, 0.2))) +
    ggplot2::scale_y_discrete(labels = function(x) labels[as.integer(x)]) +
    ggplot2::facet_wrap(
      ~variable,
      ncol = ceiling(nlevels(scorecard$variable) / 5),
      scales = "free_y"
    )
}
