# The result of choose_threshold(): a numeric vector. `expected` has a row of
# expected performance for each threshold, and `data_label` describes the rows
# on which that was measured. Arithmetic drops the class.
new_threshold <- function(expected, data_label, labels = NULL) {
  structure(
    expected$threshold,
    names = labels,
    format_version = format_version,
    expected = vctrs::new_data_frame(lapply(expected, identity)),
    rows = data_label,
    class = c("rosebud_threshold", "numeric")
  )
}

unclass_threshold <- function(x) {
  if (inherits(x, "rosebud_threshold")) c(unclass(x)) else x
}

# Returns NULL if `x` is a plain number, or was modified after it was chosen.
get_expected_performance <- function(x) {
  expected <- attr(x, "expected", exact = TRUE)
  if (identical(expected$threshold, unname(unclass_threshold(x)))) expected
}

# The expected performance of `x` if it can be transferred to a single tree,
# which its `side` marks. Otherwise NULL.
get_transferable_point <- function(x) {
  expected <- get_expected_performance(x)
  if (!anyNA(expected$side)) expected
}

#' @export
print.rosebud_threshold <- function(x, digits = 3, ...) {
  if (is.null(get_expected_performance(x))) {
    print(unclass_threshold(x), ...)
  } else {
    note <- paste0(
      "Expected share flagged, recall and precision, from ",
      attr(x, "rows"),
      "."
    )
    table <- tidy(x)
    is_bound <- grepl("_(lower|upper)$", names(table))
    if (any(is_bound)) {
      bounds <- matrix(signif(unlist(table[1, is_bound]), digits), 2)
      ranges <- paste(interval_metrics, bounds[1, ], "to", bounds[2, ])
      note <- paste0(note, " 95% intervals: ", toString(ranges), ".")
    }
    print_table(table[!is_bound], NULL, note, digits, ...)
  }
  invisible(x)
}

#' @export
tidy.rosebud_threshold <- function(x, ...) {
  check_dots_empty(...)
  columns <- c(
    c("threshold", "flagged", "recall", "precision"),
    grep("_(lower|upper)$", names(get_expected_performance(x)), value = TRUE)
  )
  labels <- if (!is.null(names(x))) list(label = names(x))
  as_tibble(c(
    labels,
    get_expected_performance(x)[columns] %||% list(threshold = as.double(x))
  ))
}

#' @export
`[.rosebud_threshold` <- function(x, i) {
  indices <- rlang::set_names(seq_along(x), names(x))[i]
  if (is.null(get_expected_performance(x)) || anyNA(indices)) {
    return(unclass_threshold(x)[i])
  }
  new_threshold(
    vctrs::vec_slice(get_expected_performance(x), indices),
    attr(x, "rows"),
    names(indices)
  )
}

#' @export
`[[.rosebud_threshold` <- function(x, i) {
  unname(x[rlang::set_names(seq_along(x), names(x))[[i]]])
}

#' @export
Ops.rosebud_threshold <- function(e1, e2) {
  e1 <- unclass_threshold(e1)
  if (!missing(e2)) {
    e2 <- unclass_threshold(e2)
  }
  NextMethod()
}

#' @export
Math.rosebud_threshold <- function(x, ...) {
  x <- unclass_threshold(x)
  NextMethod()
}

describe_point <- function(point, side) {
  vctrs::data_frame(
    threshold = point$threshold,
    flagged = point$flagged,
    recall = point$recall,
    precision = compute_point_metric(point, "precision"),
    side = side
  )
}

interval_metrics <- c("flagged", "recall", "precision")

# Returns 95% Wilson intervals for one operating point, or NULL without the
# effective `class_sizes`. The numbers of trials are Kish's effective sizes.
compute_point_intervals <- function(point, class_sizes) {
  if (is.null(class_sizes)) {
    return(NULL)
  }
  prevalence <- attr(point, "prevalence")
  precision <- compute_point_metric(point, "precision")
  unit_weights <- c(1 - prevalence, prevalence) / class_sizes
  trials <- c(
    1 / sum(c(1 - prevalence, prevalence) * unit_weights),
    class_sizes[[2]],
    point$flagged / sum(c(1 - precision, precision) * unit_weights)
  )
  estimates <- clamp(c(point$flagged, point$recall, precision), 0, 1)
  bounds <- c(mapply(compute_wilson_interval, estimates, trials))
  names(bounds) <- paste0(
    rep(interval_metrics, each = 2),
    c("_lower", "_upper")
  )
  vctrs::new_data_frame(as.list(bounds))
}
