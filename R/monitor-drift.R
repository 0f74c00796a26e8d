#' Have the rows changed since the rule was fitted?
#'
#' @description
#' Checks whether new rows still look like those that a rule was fitted to. It
#' compares the distribution of each predictor, and of the rule's risks, with
#' that in the training rows. It needs no outcomes, so it can warn of a changed
#' population or a broken data feed long before [assess_rule()] can.
#'
#' The measure is the population stability index (PSI). A variable is divided
#' into bins, and the index is the sum over the bins of
#' `(new - old) * log(new / old)`, where `old` and `new` are a bin's shares of
#' the training rows and of the new rows. By convention a change is small below
#' 0.1 and large above 0.25. But a small sample can give a large index by chance
#' alone, so first check that `psi` is above the column `chance`.
#'
#' @section The bins:
#' A numeric predictor has up to ten bins, with about equal numbers of training
#' rows. Values outside the training range get bins of their own if there are
#' more of them than chance explains. A value that differs from a bin's edge
#' only by rounding to single precision counts as equal to it.
#'
#' Up to 20 of a factor's categories have a bin each: the commonest in the
#' training rows and the new rows together. So do up to 20 others that have
#' become clearly more common, and the rest share one. Unseen categories get a
#' bin of their own if they have clearly more rows than the Good-Turing estimate
#' predicts.
#'
#' Missing values have their own bin. An empty bin would make the index
#' infinite, so it counts as half a row, or as half of its share in the other
#' sample if that is less.
#'
#' The rule stores only the bins' edges, which are rounded, and the share in
#' each bin or category of up to 10,000 training rows. The old risks are
#' held-out ones, since a flexible model gives its own training rows risks that
#' are too extreme. A rule with few different risks, such as a single tree or a
#' scorecard, uses those of its training rows. Risks are compared before any
#' `offset()` is added. A rule that was saved by rosebud 0.2.0 or earlier has no
#' shares, and must be fitted again.
#'
#' @section Chance:
#' `chance` is the critical value of a test that nothing has changed. The index
#' is then roughly a chi-squared variable, times a factor that depends on the
#' sizes of both samples. With weights, Kish's (1965) effective sample sizes are
#' used. With groups, the test has Rao and Scott's (1981) second-order
#' correction for clustering. A Bonferroni correction allows for the number of
#' variables and periods: with no change, at most about one report in twenty has
#' any index above `chance`. For the risks, `chance` also allows for the error
#' in moving held-out scores to the final model's scale.
#'
#' @inheritParams assess_rule
#' @param rule A rule from [fit_balanced()].
#' @param newdata A data frame or [lazy table][lazy-tables] with the rule's
#'   predictors. Of a large lazy table, evenly spread rows are used.
#' @param by A string: a column of `newdata`, such as the month. The rows with
#'   each of its values are compared with the training rows separately. The
#'   result then starts with that column, in ascending order. The printout lists
#'   the 20 largest indices, and the plot follows up to seven variables and the
#'   risks over the periods. `NULL` means one comparison of all rows.
#' @return A data frame with a row for each predictor, the most changed first.
#'   The last row, `.risk`, is for the rule's risks, and with several classes
#'   each has such a row. The columns are:
#'
#' * `variable`: the predictor's name;
#' * `psi`: the population stability index;
#' * `chance`: the largest index that chance alone is likely to give;
#' * `missing`: the share of the new rows with a missing value;
#' * `outside`: the share outside the training range, or in an unseen category.
#'
#' The printout lists up to 20 predictors and describes the clearest changes,
#' and [plot()][plot.rosebud_result] draws the indices.
#' @seealso [assess_rule()] once the outcomes are known, and [recalibrate()] if
#'   the risks have gone stale.
#' @references Kish, L. (1965). *Survey Sampling*. Wiley.
#'
#'   Rao, J. N. K. and Scott, A. J. (1981). The analysis of categorical data
#'   from complex sample surveys: chi-squared tests for goodness of fit and
#'   independence in two-way tables. *Journal of the American Statistical
#'   Association*, 76, 221-230.
#' @examples
#' rule <- fit_balanced(y ~ ., generate_gaussians(1000, share = 0.05), "logit")
#' later <- generate_gaussians(500, share = 0.05)
#' drift(rule, later)
#'
#' # The units of one predictor change.
#' later$x2 <- 100 * later$x2
#' drift(rule, later)
#'
#' later$month <- rep(1:2, each = 250)
#' drift(rule, later, by = "month")
#' @export
drift <- function(rule, newdata, ..., group = NULL, weights = NULL, by = NULL) {
  check_dots_empty(...)
  rule <- check_rule(rule, allow_multiclass = TRUE)
  check_baseline(get_class_rules(rule)[[1]])
  newdata <- read_newdata(newdata)
  if (!is.null(read_name(by))) {
    check_column_name(by, "by", newdata, "newdata")
  }
  # The result itself reports unseen categories and missing values.
  test_set <- suppressWarnings(
    read_test_rows(
      rule$blueprint,
      newdata,
      group,
      weights,
      labelled = FALSE,
      also = as.character(by)
    ),
    classes = "rosebud_unseen"
  )
  hint <- "If the rows of each belong together, give {.arg group}."
  used_columns <- c(group, by, rule$blueprint$roles)
  warn_unused_grouping(newdata, used_columns, "newdata", hint)
  dataset <- test_set$dataset
  if (is.null(by)) {
    comparison <- compare_with_training(rule, test_set$data, dataset, 1)
    return(new_drift(list(comparison), dataset))
  }
  period_ids <- compute_list_ids(test_set$others, by)
  periods <- unname(split(seq_along(period_ids), period_ids))
  comparisons <- lapply(periods, function(row_indices) {
    compare_with_training(
      rule,
      vctrs::vec_slice(test_set$data, row_indices),
      slice_dataset(dataset, row_indices),
      length(periods)
    )
  })
  keys <- vctrs::vec_slice(test_set$others[by], vapply(periods, min, 0L))
  new_drift(comparisons, dataset, keys)
}

# Compares the rows in `data`, encoded as `dataset`, with the training rows.
# Returns the result of tabulate_changes().
compare_with_training <- function(rule, data, dataset, period_count) {
  rules <- get_class_rules(rule)
  baseline <- rules[[1]]$baseline
  schema <- rule$blueprint$schema
  risk_histograms <- lapply(rules, get_risk_histogram, baseline)
  columns <- dataset$columns
  for (j in which(!is_numeric_kind(dataset$kinds))) {
    codes <- encode_field_labels(data[[j]], schema[[j]])
    baseline[[j]] <- rebin_categories(baseline[[j]], codes, dataset)
    columns[[j]] <- get_category_bin_indices(codes, baseline[[j]])
  }

  # With two classes, `rules` has no names, so there is no suffix.
  names(risk_histograms) <- paste0(".risk", sprintf("_%s", names(rules)))
  has_histogram <- lengths(risk_histograms) > 0
  log_odds <- lapply(rules[has_histogram], compute_binary_log_odds, dataset)
  baseline <- c(baseline, risk_histograms[has_histogram])
  current <- fill_histograms(baseline, c(columns, log_odds), dataset)
  changes <- tabulate_changes(baseline, current, schema, period_count)
  c(changes, has_all_risks = all(has_histogram))
}

# Checks `rule$baseline`: the training histogram of each predictor.
check_baseline <- function(rule) {
  baseline <- rule$baseline
  if (is.null(baseline)) {
    abort_input(c(
      "{.arg rule} was saved without the shares of its training rows.",
      i = "Refit it to use {.fn drift}."
    ))
  }
  histograms <- c(baseline, Filter(length, list(rule$validation$histogram)))
  matches_schema <- identical(names(baseline), names(rule$blueprint$schema))
  if (!matches_schema || !all(vapply(histograms, is_drift_histogram, NA))) {
    abort_input(
      "{.arg rule} is damaged: its baseline must have a valid histogram for each
       predictor and for any stored risks."
    )
  }
}

# `proportions` has a bin below, between and above the `edges`, and a last bin
# for missing values.
is_drift_histogram <- function(x) {
  is.list(x) &&
    is.numeric(x$edges) &&
    length(x$proportions) == length(x$edges) + 2
}

# Returns the training `histogram` of a categorical predictor, with bins chosen
# from both samples. `codes` are the categories of the new rows in `dataset`.
# The commonest training categories are partly so by chance, and regress to the
# mean in new rows. Selection by pooled counts favours neither sample.
rebin_categories <- function(histogram, codes, dataset) {
  old <- histogram$categories$proportions
  if (is.null(old)) {
    return(histogram)
  }
  level_count <- length(old)
  # Unseen categories get the last code.
  codes <- match(codes, c(seq_len(level_count), 0L))
  new <- sum_by_code(codes, level_count + 1, dataset$weights) /
    sum(dataset$weights %||% dataset$row_count)
  sizes <- c(histogram$size, compute_kish_size(dataset))
  pooled <- (sizes[[1]] * old + sizes[[2]] * new[seq_along(old)]) / sum(sizes)
  min_expected_count <- 5
  common <- which(
    pooled * sizes[[1]] >= min_expected_count |
      (old > 0 & level_count <= max_category_histogram_bins)
  )
  common <- common[order(-pooled[common])]
  common <- utils::head(common, max_category_histogram_bins)

  # At worst, all rows of a group have the same category.
  sizes[[1]] <- min(sizes[[1]], histogram$spread[["freedom"]] + 1)
  if (!is.null(dataset$groups)) {
    sizes[[2]] <- min(sizes[[2]], vctrs::vec_unique_count(dataset$groups))
  }
  old_counts <- sizes[[1]] * c(old, histogram$categories$unseen)
  new_counts <- pmin(
    sizes[[2]] * new,
    sum_by_code(codes, level_count + 1, dataset$counts)
  )
  # The exact binomial test of an increase, given each category's total count.
  p_values <- stats::pbeta(sizes[[2]] / sum(sizes), new_counts, old_counts + 1)
  has_increased <- p_values < category_significance_level / length(p_values)
  increased <- which(has_increased[seq_along(old)])
  increased <- increased[order(p_values[increased])]
  increased <- utils::head(increased, max_category_histogram_bins)
  common <- sort(union(common, increased))

  count_df <- function() max(sum(histogram$proportions > 0) - 1, 1)
  stored_df <- count_df()
  bin_count <- length(histogram$proportions)
  # The stored bins also hold any text that matches no label.
  total <- sum(histogram$proportions[seq_len(bin_count - 2)])
  rare <- total - sum(old[common])
  rare <- if (rare > 1e-12) rare else 0
  histogram$is_open <- has_increased[[level_count + 1]]
  unseen <- histogram$is_open * min(histogram$categories$unseen, rare)
  histogram$proportions <- c(
    unseen,
    rare - unseen,
    old[common],
    histogram$proportions[bin_count - 1:0]
  )
  histogram$common <- common
  histogram$edges <- seq_len(length(common) + 2)
  if (!is.null(histogram$spread)) {
    df_ratio <- count_df() / stored_df
    histogram$spread <- histogram$spread * c(df_ratio, sqrt(df_ratio), 1)
  }
  histogram
}

# The family-wise level at which a rare category, or all unseen ones together,
# get a separate bin. It is small, since that selection biases the PSI upwards.
category_significance_level <- 1e-4

# Returns the rule's stored histogram of log-odds, or NULL. Held-out scores have
# no group labels, so it takes the largest between-group `spread` of any
# predictor in `baseline`.
get_risk_histogram <- function(rule, baseline) {
  histogram <- rule$validation$histogram
  spreads <- lapply(baseline, `[[`, "spread")
  if (!is.null(histogram) && !is.null(spreads[[1]])) {
    histogram$spread <- spreads[[which.max(pluck_field(spreads, "sum", 0))]]
  }
  histogram
}

# The family-wise significance level. It is half of the documented 0.05, since
# the far tail of the null distribution is only approximate.
drift_significance_level <- 0.025

# The number of changed variables that the footnote describes.
max_drift_notes <- 10

# The number of predictors that the printed table lists.
max_printed_drift_rows <- 20

# `baseline` and `current` are lists of histograms: one for each predictor in
# `schema`, and then any for risks.
# Returns the rows of drift() as `frame`, and `notes` on the first changes.
tabulate_changes <- function(baseline, current, schema, period_count) {
  level <- 1 - drift_significance_level / (length(baseline) * period_count)
  statistics <- mapply(
    compare_histograms,
    baseline,
    current,
    MoreArgs = list(level = level)
  )
  frame <- data.frame(variable = names(baseline), t(statistics))
  is_risk <- seq_along(baseline) > length(schema)
  frame[is_risk, c("missing", "outside")] <- NA
  sort_order <- order(is_risk, -frame$psi * !is_risk)

  changed_indices <- sort_order[(frame$psi > frame$chance)[sort_order]]
  noted_indices <- utils::head(changed_indices, max_drift_notes)
  notes <- vapply(noted_indices, FUN.VALUE = "", function(j) {
    field <- if (is_risk[[j]]) list(type = "risk") else schema[[j]]
    change <- describe_change(baseline[[j]], current[[j]], field)
    paste0(names(baseline)[[j]], ": ", change)
  })
  list(frame = frame[sort_order, ], notes = notes)
}

# `comparisons` are results of compare_with_training(), one for each row of
# `keys`, which holds any `by` column.
new_drift <- function(comparisons, dataset, keys = NULL) {
  frames <- lapply(comparisons, `[[`, "frame")
  frame <- do.call(rbind, frames)
  notes <- lapply(comparisons, `[[`, "notes")
  if (!is.null(keys)) {
    labels <- paste(
      names(keys),
      format(keys[[1]], trim = TRUE, justify = "none")
    )
    notes <- Map(sprintf, "%s, %s", labels, notes)
    names(keys) <- make.unique(c(names(frame), names(keys)), sep = "_")[[
      ncol(frame) + 1
    ]]
    frame <- vctrs::vec_cbind(
      vctrs::vec_rep_each(keys, nrow(frames[[1]])),
      frame
    )
  }
  # The latest periods are described first.
  notes <- utils::head(unlist(rev(notes), use.names = FALSE), max_drift_notes)
  omitted_count <- sum(frame$psi > frame$chance) - length(notes)
  has_all_risks <- comparisons[[1]]$has_all_risks
  row_count <- sum(dataset$counts %||% dataset$row_count)
  new_result(
    frame,
    "rosebud_drift",
    by = names(keys),
    title = paste(
      "Change since the fit, in",
      format_count(row_count),
      if (row_count == 1) "row" else "rows"
    ),
    footnote = c(
      "psi: the population stability index. Under 0.1 is small, and over 0.25
       large. chance: the most that chance is likely to give.",
      if (!has_all_risks) "The rule keeps no held-out risks to compare with.",
      if (length(notes) == 0) "Nothing changed by more than chance would.",
      notes,
      if (omitted_count > 0) paste("And", omitted_count, "more.")
    )
  )
}

# Prints every number with `digits` decimals, regardless of its magnitude.
#' @export
print.rosebud_drift <- function(x, digits = 3, ...) {
  if (!is_unmodified_result(x)) {
    return(NextMethod())
  }
  frame <- strip_result_class(x)
  details <- get_details(x)
  is_printed <- if (is.null(details$by)) {
    is.na(frame$missing) | seq_len(nrow(frame)) <= max_printed_drift_rows
  } else {
    rank(-frame$psi, ties.method = "first") <= max_printed_drift_rows
  }
  omitted_note <- if (!all(is_printed)) {
    paste0(
      "Rows not shown: ",
      format_count(sum(!is_printed)),
      ". Use tidy() to see all."
    )
  }
  frame <- frame[is_printed, ]
  if (!is.null(details$by)) {
    frame[[details$by]] <- format(frame[[details$by]])
  }
  is_double <- vapply(frame, is.double, NA)
  decimals <- check_count(digits, max = 15)
  frame[is_double] <- lapply(
    frame[is_double],
    formatC,
    digits = decimals,
    format = "f"
  )
  footnote <- c(omitted_note, details$footnote)
  print_table(frame, details$title, footnote, digits, ...)
  invisible(x)
}

# Returns the numeric columns of one row of drift(). `level` is the quantile of
# the null distribution that gives the critical value.
compare_histograms <- function(baseline, current, level) {
  df <- max(sum(baseline$proportions > 0) - 1, 1)
  moments <- compute_psi_moments(baseline, df) +
    compute_psi_moments(current, df)
  bin_count <- length(current$proportions)
  outside <- current$proportions[[1]] + current$proportions[[bin_count - 1]]
  # Any sample has a few out-of-range values or unseen categories, which would
  # inflate the PSI in separate bins. So those bins are merged into their
  # neighbours, unless a numeric column has far more than expected.
  has_excess_outliers <- is.null(baseline$common) &&
    outside > 10 * moments[[1]] / df
  bin_indices <- seq_len(bin_count)
  if (!isTRUE(baseline$is_open) && !has_excess_outliers) {
    bin_indices[c(1, bin_count - 1)] <- c(2, bin_count - 2)
  }
  old <- rowsum(baseline$proportions, bin_indices)
  new <- rowsum(current$proportions, bin_indices)
  # An empty bin counts as half a row, or half of the other sample's proportion
  # if that is less. Bins that are empty in both samples are dropped.
  fill_empty_bins <- function(proportions, sample_size, other_proportions) {
    floors <- pmin(0.5 / sample_size, other_proportions / 2)
    ifelse(proportions > 0, proportions, floors)[old + new > 0]
  }
  p <- fill_empty_bins(old, baseline$size, new)
  q <- fill_empty_bins(new, current$size, old)
  group_df <- sum(baseline$spread[["freedom"]], current$spread[["freedom"]])
  c(
    psi = sum((q - p) * log(q / p)),
    chance = compute_critical_psi(moments, group_df, level),
    missing = current$proportions[[bin_count]],
    outside = outside
  )
}

# One sample's contribution to the null distribution of the PSI, a weighted sum
# of chi-squared variables: the sum and the root sum of squares of the weights,
# as in estimate_design_effects().
compute_psi_moments <- function(histogram, df) {
  independent_moments <- c(df, sqrt(df)) / histogram$size
  group_moments <- histogram$spread[c("sum", "squares")] %||% 0
  moments <- pmax(independent_moments, group_moments)
  # With few rows in each bin, the logarithm gives the PSI a heavier tail.
  moments * (1 + 2 * moments[[1]])
}

# The `level` quantile of the PSI, by Satterthwaite's approximation. With
# groups, `moments` were estimated on `group_df` degrees of freedom.
compute_critical_psi <- function(moments, group_df, level) {
  numerator_df <- (moments[[1]] / moments[[2]])^2
  denominator_df <- if (group_df > 0) max(group_df, 1) else Inf
  moments[[1]] * stats::qf(level, numerator_df, denominator_df)
}

# If the proportion in a numeric range rises by more than this, the note
# suggests a change of units.
min_unit_change_increase <- 0.6

# Returns a sentence about the category or range whose proportion rose most.
describe_change <- function(baseline, current, field) {
  ranges <- if (is.null(baseline$common)) {
    list_bin_ranges(baseline$edges, field)
  } else {
    labels <- encodeString(
      get_field_labels(field)[baseline$common],
      quote = '"'
    )
    labels <- c("in unseen categories", "in rare categories", labels)
    list(label = labels, first = seq_along(labels), last = seq_along(labels))
  }
  # The proportion that is missing, and then that in each of `ranges`.
  sum_ranges <- function(proportions) {
    cumulative <- cumsum(c(0, proportions))
    totals <- cumulative[ranges$last + 1] - cumulative[ranges$first]
    clamp(c(proportions[[length(proportions)]], totals), 0, 1)
  }
  old <- sum_ranges(baseline$proportions)
  new <- sum_ranges(current$proportions)
  # The arcsine scale gives more weight to an increase from near zero.
  max_index <- which.max(asin(sqrt(new)) - asin(sqrt(old)))
  is_rescaled <- field$type == "number" &&
    max_index > 1 &&
    new[[max_index]] - old[[max_index]] > min_unit_change_increase
  paste0(
    format_percent(round(new[[max_index]], 3)),
    " of the rows are ",
    c("missing", ranges$label)[[max_index]],
    ", against ",
    format_percent(round(old[[max_index]], 3)),
    " before.",
    if (is_rescaled) " Have its units changed?"
  )
}

# Returns every range of consecutive bins: its `first` and `last` bin index, and
# a `label`.
list_bin_ranges <- function(edges, field) {
  edge_labels <- if (field$type == "risk") {
    format_percent(stats::plogis(edges))
  } else {
    format_edges(edges, field)
  }
  bin_indices <- seq_len(length(edges) + 1)
  ranges <- expand.grid(first = bin_indices, last = bin_indices)
  ranges <- ranges[ranges$first <= ranges$last, ]
  lower <- c(NA, edge_labels)[ranges$first]
  upper <- c(edge_labels, NA)[ranges$last]
  ranges$label <- paste("between", lower, "and", upper)
  ranges$label[is.na(lower)] <- paste("below", upper[is.na(lower)])
  ranges$label[is.na(upper)] <- paste("above", lower[is.na(upper)])
  ranges$label[is.na(lower) & is.na(upper)] <- "not missing"
  ranges
}
