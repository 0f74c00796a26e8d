# nolint start: object_name_linter. The ROSE package fixed these names.

#' @rdname rose-scripts
#' @export
roc.curve <- function(
  response,
  predicted,
  plotit = TRUE,
  add.roc = FALSE,
  n.thresholds = 100,
  ...,
  positive = NULL
) {
  check_flag(plotit)
  check_flag(add.roc)
  scored <- read_script_scores(response, predicted, positive)
  points <- compute_script_roc(scored, check_count(n.thresholds, 2))
  if (plotit && add.roc) {
    graphics::lines(points$fpr, points$tpr, ...)
  } else if (plotit) {
    plot_script_roc(points$fpr, points$tpr, ...)
  }
  new_script_result(
    "roc",
    Call = match.call(),
    auc = measure_sets(list(scored), "auc")[[1]],
    false.positive.rate = points$fpr,
    true.positive.rate = points$tpr,
    thresholds = points$thresholds
  )
}

#' @rdname rose-scripts
#' @export
accuracy.meas <- function(
  response,
  predicted,
  threshold = 0.5,
  positive = NULL
) {
  threshold <- check_number(threshold, finite = FALSE)
  scored <- read_script_scores(response, predicted, positive)
  values <- measure(
    as.integer(scored$labels),
    scored$scores,
    c("precision", "recall", "f"),
    threshold = if (is_categorical(predicted)) 0.5 else threshold
  )
  new_script_result(
    "accuracy",
    Call = match.call(),
    threshold = threshold,
    precision = values[[1]],
    recall = values[[2]],
    F = values[[3]]
  )
}

# nolint end

# As read_scores(), but predicted labels score 1 if positive and 0 if not.
read_script_scores <- function(response, predicted, positive) {
  args <- c("response", "predicted")
  if (length(predicted) == length(response) && anyNA(predicted)) {
    is_observed <- !is.na(predicted)
    cli::cli_inform(
      "Left out {sum(!is_observed)} row{?s} with a missing prediction."
    )
    response <- response[is_observed]
    predicted <- predicted[is_observed]
  }
  positive <- positive %||% infer_script_positive(response, predicted)
  scores <- if (is_categorical(predicted)) {
    numeric(length(predicted))
  } else {
    predicted
  }
  scored <- read_both_classes(response, scores, positive, arg_names = args)
  if (is_categorical(predicted)) {
    codes <- match_predicted_labels(predicted, as.character(scored$values))
    scored$scores <- codes[scored$source_rows %||% TRUE] - 1
  }
  scored
}

match_predicted_labels <- function(predicted, labels) {
  predicted <- as.character(predicted)
  unknown <- setdiff(predicted, c(labels, NA))
  if (length(unknown) > 0) {
    abort_input(
      "Predicted labels must be classes of the response ({.val {labels}}), not
       {.val {unknown}}."
    )
  }
  match(predicted, labels)
}

# A first level with a smaller proportion of the rows counts as the rare class.
script_rare_proportion <- 0.4

# The ROSE package takes the second level as positive. If the first level is
# rare, a model of the raw data scores the second, but a model of a sample from
# ROSE() scores the first, so the AUC of `predicted` decides.
infer_script_positive <- function(response, predicted = NULL) {
  classes <- suppressMessages(read_classes(response, NULL, "response"))
  level_order <- order(classes$values)
  levels <- classes$values[level_order]
  first_count <- classes$counts[level_order][[1]]
  if (first_count >= script_rare_proportion * sum(classes$counts)) {
    return(levels[2])
  }
  if (is.null(predicted) || is_categorical(predicted)) {
    return(classes$values[2])
  }
  args <- c("response", "predicted")
  scored <- suppressMessages(
    read_scores(response, predicted, levels[1], arg_names = args)
  )
  positive <- levels[if (measure_sets(list(scored), "auc")[[1]] < 0.5) 2 else 1]
  cli::cli_inform(
    "Took {.val {as.character(positive)}} as the positive class, since high
     scores point to it. {.arg positive} overrides that."
  )
  positive
}

# Returns the ROC points at the thresholds between at most `max_thresholds`
# distinct scores, and at -Inf and Inf.
compute_script_roc <- function(scored, max_thresholds) {
  grid <- subsample_evenly(sort(unique(scored$scores)), max_thresholds)
  thresholds <- compute_midpoint_threshold(utils::head(grid, -1), grid[-1])
  compute_rate_above <- function(label) {
    scores <- sort(scored$scores[scored$labels == label])
    c(1, 1 - findInterval(thresholds, scores) / length(scores), 0)
  }
  list(
    fpr = compute_rate_above(0),
    tpr = compute_rate_above(1),
    thresholds = c(-Inf, thresholds, Inf)
  )
}

plot_script_roc <- function(
  ...,
  main = "ROC curve",
  xlab = "False positive rate",
  ylab = "True positive rate",
  type = "l",
  lwd = 2
) {
  plot(..., main = main, xlab = xlab, ylab = ylab, type = type, lwd = lwd)
  graphics::abline(0, 1, col = "grey70")
}
