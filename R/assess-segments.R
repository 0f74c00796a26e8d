# The segments of `by`. Each is measured on a subset of an evaluation's rows,
# with the fits and the decision of the full evaluation.

# Returns the column name in `by`, or NULL. `arg` is the argument name of
# `data`.
check_by_column <- function(by, data, arg, used_columns = NULL) {
  by <- read_name(by)
  if (!is.null(by)) {
    check_column_name(by, "by", data, arg)
    if (by %in% c(key_column_names, "metric")) {
      abort_reserved_name(by)
    }
  }
  warn_unused_grouping(
    data,
    c(by, used_columns),
    arg,
    "Set {.arg by} for a result per segment, or {.arg group} if the rows of
     each group are dependent."
  )
  unname(by)
}

# Returns the dplyr grouping columns of `data`, or NULL.
get_grouping_columns <- function(data) {
  if (inherits(data, c("grouped_df", "tbl_lazy", "arrow_dplyr_query"))) {
    require_package("dplyr", "to read a grouped table")
    dplyr::group_vars(data)
  }
}

# A dplyr grouping could mean segments or clusters, so neither is inferred.
warn_unused_grouping <- function(data, used_columns, arg, hint) {
  unused <- setdiff(get_grouping_columns(data), used_columns)
  if (length(unused) > 0) {
    cli::cli_warn(
      c(
        "{.arg {arg}} is grouped by {.val {unused}}, which is not used.",
        i = hint
      ),
      class = "rosebud_grouped"
    )
  }
}

# Returns the segment of each row, as a factor with sorted levels. A time column
# with more than `max_time_segments` values is binned into periods.
read_segments <- function(column, name, is_time) {
  max_time_segments <- 24
  values <- read_column(column, name)
  if (is_time && vctrs::vec_unique_count(values) > max_time_segments) {
    times <- read_times(column, name)
    periods <- find_periods(values, times)
    labels <- paste(periods$from, "to", periods$to)
    return(new_segment_factor(findInterval(times, periods$start), labels))
  }
  unique_values <- vctrs::vec_unique(values)
  if (length(unique_values) > limits$segments) {
    abort_input(c(
      "The {.arg by} column {.val {name}} must have at most {limits$segments}
       values, but has {format_count(length(unique_values))} different values.",
      i = "Bin the column, for example with {.fn cut}."
    ))
  }
  unique_values <- sort(unique_values, na.last = TRUE)
  labels <- replace(
    as.character(unique_values),
    is.na(unique_values),
    "(missing)"
  )
  new_segment_factor(vctrs::vec_match(values, unique_values), labels)
}

# Labels that duplicate each other or `whole_label` get a numeric suffix.
new_segment_factor <- function(codes, labels) {
  levels <- make.unique(c(overall_segment_label, labels))[-1]
  structure(codes, levels = levels, class = "factor")
}

overall_segment_label <- "(all)"

# Returns the measured evaluations of each of `segments`, followed by those of
# all rows. `evaluations` has that of the positive class, or one for each class.
measure_segments <- function(evaluations, segments, by, metrics, decision) {
  if (is.null(by)) {
    return(measure_classes(evaluations, metrics, decision))
  }
  evaluations <- Map(
    function(evaluation, predicted) {
      replace(evaluation, "predicted", list(predicted))
    },
    evaluations,
    predict_flags_by_class(evaluations, "flagged", decision)
  )
  by_class <- lapply(evaluations, function(evaluation) {
    c(split_evaluation(evaluation, segments), list(evaluation))
  })
  by_segment <- lapply(seq_along(by_class[[1]]), function(segment_index) {
    label <- rlang::set_names(
      c(levels(segments), overall_segment_label)[[segment_index]],
      by
    )
    class_evaluations <- lapply(by_class, function(x) {
      update_evaluation(x[[segment_index]], segment = label)
    })
    measure_classes(class_evaluations, metrics, decision)
  })
  unlist(by_segment, recursive = FALSE)
}

# Returns an evaluation for each segment, with its rows reindexed from 1.
split_evaluation <- function(evaluation, segments) {
  segment_rows <- split(seq_along(segments), segments)
  local_indices <- integer(length(segments))
  local_indices[unlist(segment_rows, use.names = FALSE)] <- sequence(lengths(
    segment_rows
  ))
  test_positions <- lapply(evaluation$test_rows, function(x) {
    split(seq_along(x), segments[x])
  })
  evaluation$test_rows <- lapply(evaluation$test_rows, function(x) {
    local_indices[x]
  })
  # A segment has too few rows per fold, so its folds are pooled. Its prevalence
  # is never known.
  evaluation[c("heterogeneous_folds", "known_prevalence")] <- list(TRUE, FALSE)
  row_fields <- c("test_rows", "scores", "risks", "equated_risks", "predicted")
  row_fields <- row_fields[lengths(evaluation[row_fields]) > 0]
  split_fields <- c(
    row_fields,
    "repeat_indices",
    "training_counts",
    "prevalences"
  )

  lapply(seq_along(segment_rows), function(segment) {
    positions <- lapply(test_positions, `[[`, segment)
    subset <- evaluation
    subset[row_fields] <- lapply(evaluation[row_fields], function(x) {
      Map(`[`, x, positions)
    })
    tested_splits <- if (any(lengths(positions) > 0)) {
      lengths(positions) > 0
    } else {
      1
    }
    subset[split_fields] <- lapply(subset[split_fields], `[`, tested_splits)
    subset$source_rows <- evaluation$source_rows[segment_rows[[segment]]]
    subset$truth <- slice_dataset(evaluation$truth, segment_rows[[segment]])
    if (!is.null(subset$truth$groups)) {
      groups <- read_groups(subset$truth$groups, "group")
      subset$truth <- update_dataset(subset$truth, groups = groups)
    }
    subset
  })
}

# Returns the count of tested cases, their positive rate and the flagged
# fraction.
summarize_segment <- function(evaluation) {
  truth <- evaluation$truth
  row_indices <- unlist(evaluation$test_rows)
  compute_mean <- function(x) {
    if (length(row_indices) == 0 || is_macro(evaluation)) {
      return(NA_real_)
    }
    weights <- truth$weights[row_indices]
    if (is.null(weights)) mean(x) else stats::weighted.mean(x, weights)
  }
  is_tested <- tabulate(row_indices, truth$row_count) > 0
  c(
    n = round(sum(truth$counts[is_tested] %||% is_tested)),
    rate = compute_mean(as.integer(truth$labels[row_indices])),
    flagged = compute_mean(unlist(evaluation$predicted))
  )
}
