#' See the data before and after balancing
#'
#' Shows what a sampler does to your data, so that you can judge whether its
#' rows look plausible. Two numeric predictors are drawn as a scatter plot, or
#' one as a histogram, coloured by class. A scatter plot shows at most 5,000
#' rows of each class.
#'
#' @inheritParams balance
#' @param columns A character vector of one or two predictors to show. `NULL`
#'   means the first two that are numbers, dates or times.
#' @return A ggplot with two panels: before and after balancing.
#' @examplesIf requireNamespace("ggplot2", quietly = TRUE)
#' plot_balance(y ~ ., generate_ring(1000, share = 0.03))
#' @export
plot_balance <- function(
  formula,
  data,
  sampler = "rose",
  columns = NULL,
  positive = NULL
) {
  require_package("ggplot2", "to plot")
  sampler <- as_spec(sampler, "sampler")
  training <- read_sampling_data(formula, data, positive)
  numeric_columns <- names(training$blueprint$schema)[is_numeric_kind(
    training$dataset$kinds
  )]
  if (length(numeric_columns) == 0) {
    abort_input(
      "{.arg formula} must have a numeric predictor to plot, but has none."
    )
  }
  columns <- columns %||% utils::head(numeric_columns, 2)
  columns <- check_each(columns, check_choice, numeric_columns)
  if (length(columns) > 2) {
    abort_argument(columns, "columns", "one or two predictors")
  }
  random_key <- draw_sample_key()
  sampled_table <- draw_sample_dataset(
    training$dataset,
    align_class_proportions(sampler, training$blueprint$classes),
    random_key
  )
  stage_data <- rbind(
    build_stage_data(
      training$dataset,
      "Before",
      columns,
      training$blueprint$classes
    ),
    build_stage_data(
      sampled_table,
      "After",
      columns,
      training$blueprint$classes
    )
  )
  stage_data$stage <- as_factor_in_order(stage_data$stage)

  base_plot <- new_plot(stage_data, ggplot2::aes(.data$x), x = columns[[1]]) +
    ggplot2::facet_wrap(~stage)
  if (length(columns) == 1) {
    return(
      base_plot +
        ggplot2::geom_histogram(
          ggplot2::aes(fill = .data$class),
          bins = 30,
          position = "identity",
          alpha = 0.6,
          na.rm = TRUE
        ) +
        ggplot2::scale_fill_manual("Class", values = okabe_ito_palette) +
        ggplot2::labs(y = "Rows")
    )
  }
  base_plot +
    ggplot2::geom_point(
      ggplot2::aes(y = .data$y, colour = .data$class, shape = .data$class),
      alpha = 0.6,
      size = 1.2,
      na.rm = TRUE
    ) +
    ggplot2::labs(y = columns[[2]], colour = "Class", shape = "Class")
}

build_stage_data <- function(dataset, stage, columns, classes) {
  max_rows_per_class <- if (length(columns) == 2) 5000 else Inf
  # Positive rows come last, so that they are drawn on top.
  row_indices <- unlist(lapply(
    seq_len(dataset$class_count) - 1,
    function(label) {
      subsample_evenly(which(dataset$labels == label), max_rows_per_class)
    }
  ))
  labels <- as.character(classes$values)
  vctrs::data_frame(
    stage = paste0(stage, ": ", describe_counts(count_classes(dataset))),
    class = factor(labels[1 + as.integer(dataset$labels[row_indices])], labels),
    x = dataset$columns[[columns[[1]]]][row_indices],
    y = dataset$columns[[columns[[length(columns)]]]][row_indices]
  )
}
