#' Whom to review
#'
#' @description
#' Use this when you can review only so many cases. It picks the `n` rows with
#' the highest risk. With `value`, it picks those with the highest risk times
#' value, so that a large claim can come before a small one that is riskier.
#' With `by`, it picks `n` rows for each week or team.
#'
#' The printout says how many positives the list is expected to hold, which is
#' the sum of its risks, and their expected `value`. If `newdata` has the
#' outcome, it also says how many the list really holds. An outcome that is
#' missing, or is none of the rule's classes, counts as not known yet.
#'
#' @details
#' If rows tie for the last places, those picked are spread evenly through
#' `newdata`, so that its first rows are not favoured. No random numbers are
#' used, and the same data always gives the same list.
#'
#' A review looks at actual rows, so sampling weights and groups play no part.
#' Counts are different (see [rosebud-rows]): if the rule was fitted to counts,
#' a row that stands for five cases takes five of the `n` places. A row
#' with a missing count in a `cbind()` response has an unknown outcome. It
#' stands for as many cases as its other counts imply, and at least one.
#'
#' @param rule A `rosebud_rule` for two classes, from [fit_balanced()].
#' @param newdata A data frame or [lazy table][lazy-tables] with the rule's
#'   predictors. A lazy table passes through R a batch at a time, and only the
#'   best rows are kept.
#' @param n A whole number: how many rows to pick in each list.
#' @param value A string: the column that holds what is at stake, such as the
#'   amount of a claim. It must not be negative or missing. `NULL` means that
#'   all rows count alike.
#' @param by A string: the column whose every value gets a list of its own.
#'   `NULL` means the grouping of a grouped tibble, or else one list.
#' @param x,object A `rosebud_shortlist`, from `shortlist()`.
#' @param ... Must be empty.
#' @return The chosen rows of `newdata`, with their risks in a new column
#'   `.risk`. They are sorted by `by`, and then with the first to review on top.
#'
#'   `summary()` gives a row for each list, with the number of cases `listed`,
#'   the positives `expected` and, if outcomes are known, those `found`. With
#'   `value`, it adds `expected_value` and `found_value` likewise. `plot()`
#'   draws how those totals grow down the list. Both need the whole list, in its
#'   original order. If `by` has the name of one of those totals, its column in
#'   the summary gets the suffix `_1`.
#' @seealso [curve_gain()] to choose `n`, and [reasons()] for why each row is
#'   there.
#' @examples
#' rule <- fit_balanced(y ~ ., generate_gaussians(1000, share = 0.05), "logit")
#' claims <- generate_gaussians(600, share = 0.05)
#' claims$amount <- round(rlnorm(600, 7))
#' claims$week <- sample(1:3, 600, replace = TRUE)
#' shortlist(rule, claims, n = 3, value = "amount", by = "week")
#' @export
shortlist <- function(rule, newdata, n, value = NULL, by = NULL) {
  rule <- check_rule(rule)
  newdata <- read_newdata(newdata)
  if (missing(n)) {
    abort_input("{.arg n} must be supplied: the number of rows to select.")
  }
  n <- check_count(n)
  column_args <- Filter(
    length,
    list(value = read_name(value), by = read_name(by))
  )
  Map(
    check_column_name,
    column_args,
    names(column_args),
    list(newdata),
    "newdata"
  )
  by <- by %||% get_grouping_columns(newdata)
  warn_unused_grouping(newdata, by, "newdata", "Leave out {.arg by} to use it.")

  selection <- NULL
  row_count <- 0
  totals <- 0
  add_batch <- function(batch) {
    row_values <- compute_row_values(rule, batch, value, row_count)
    row_count <<- row_count + nrow(batch)
    totals <<- totals + vapply(compute_gains(row_values), sum, 0)
    top <- select_top_rows(batch, row_values, n, by)
    if (!is.null(selection)) {
      merged <- Map(vctrs::vec_rbind, selection, top)
      top <- select_top_rows(merged$data, merged$row_values, n, by)
    }
    selection <<- top
  }
  columns <- get_column_names(newdata, "newdata")
  for_each_batch(newdata, columns, rule$blueprint$schema, add_batch)
  new_shortlist(selection$data, selection$row_values, totals, n, value, by)
}

# Returns each row's `risk`, `value`, number of `cases`, observed positive
# `rate` (NA if unlabelled) and `row_index`. `row_offset` is the number of rows
# in earlier batches.
compute_row_values <- function(rule, data, value, row_offset) {
  weights <- find_role_column(rule$blueprint, "weights", names(data)) %||%
    find_case_weights_column(data)
  is_counted <- !is.null(weights) &&
    has_declared_counts(rule$blueprint, data, weights)
  cases <- if (is_counted) read_weights(data[[weights]], weights) else 1
  events <- read_event_rates(rule$blueprint, data)
  rate <- if (!is.null(events)) {
    cases <- cases * events$cases
    events$rate
  } else if (has_response(rule$blueprint, names(data))) {
    encode_response(rule$blueprint, data)$codes
  }
  vctrs::data_frame(
    risk = predict_risks(rule, encode_new_rows(rule$blueprint, data)),
    value = if (is.null(value)) 1 else read_values(data[[value]], value),
    cases = cases,
    rate = rate %||% NA,
    row_index = row_offset + seq_len(nrow(data))
  )
}

# Returns each row's number of `cases` and positive `rate` under a response
# `cbind(events, others)`, or NULL if `data` has none. A row with a missing
# count has an NA rate. Its `cases` are its total with missing values as 0,
# which is `size` for `cbind(events, size - events)`, and at least 1.
read_event_rates <- function(blueprint, data) {
  response <- blueprint$response
  if (
    !is_events_response(response[[2]]) || !has_response(blueprint, names(data))
  ) {
    return(NULL)
  }
  columns <- .subset(data, get_response_columns(blueprint, names(data)))
  columns <- vctrs::new_data_frame(columns, n = nrow(data))
  is_unknown <- !stats::complete.cases(columns)
  fill_zeros <- function(select) {
    columns[] <- lapply(columns, function(x) replace(x, select(x), 0))
    columns
  }
  events <- read_event_matrix(blueprint, fill_zeros(function(x) is_unknown))
  cases <- rowSums(events)
  rate <- replace(events[, 1] / cases, is_unknown, NA)
  if (any(is_unknown)) {
    counts <- eval_term(response[[2]], fill_zeros(is.na), environment(response))
    cases[is_unknown] <- pmax(rowSums(counts)[is_unknown], 1, na.rm = TRUE)
  }
  list(cases = cases, rate = rate)
}

# Returns each row's expected and observed positives, and their value, if
# `cases` of its cases are reviewed.
compute_gains <- function(row_values, cases = row_values$cases) {
  expected <- cases * row_values$risk
  observed <- cases * row_values$rate
  observed[is.na(observed)] <- 0
  vctrs::data_frame(
    listed = cases,
    known = cases * !is.na(row_values$rate),
    expected = expected,
    found = observed,
    expected_value = expected * row_values$value,
    found_value = observed * row_values$value
  )
}

# Returns the rows of `data` that hold the top `n` cases of each `by` group, in
# review order, with their `row_values`.
select_top_rows <- function(data, row_values, n, by) {
  list_ids <- compute_list_ids(data, by)
  priority <- row_values$risk * row_values$value
  # A partial sort finds the top `n` and their ties, so that only those are
  # fully sorted.
  find_candidates <- function(members) {
    member_priority <- priority[members]
    excess_count <- length(member_priority) - n
    if (excess_count <= 0) {
      return(members)
    }
    members[
      member_priority >=
        sort.int(member_priority, partial = excess_count + 1)[[
          excess_count + 1
        ]]
    ]
  }
  nonempty_indices <- which(row_values$cases > 0)
  members <- if (length(by) > 0) {
    split(nonempty_indices, list_ids[nonempty_indices])
  } else {
    list(nonempty_indices)
  }
  indices <- as.integer(unlist(
    lapply(members, find_candidates),
    use.names = FALSE
  ))
  tie_breakers <- compute_golden_sequence(row_values$row_index[indices])
  indices <- indices[order(list_ids[indices], -priority[indices], tie_breakers)]
  indices <- indices[
    count_preceding_cases(row_values$cases[indices], list_ids[indices]) < n
  ]
  list(
    data = data[indices, , drop = FALSE],
    row_values = vctrs::vec_slice(row_values, indices)
  )
}

# Returns the id of each row's list, numbered in the sort order of `by`.
compute_list_ids <- function(data, by) {
  if (length(by) == 0) {
    return(rep(1L, nrow(data)))
  }
  keys <- vctrs::new_data_frame(Map(read_column, .subset(data, by), by))
  ids <- vctrs::vec_group_id(keys)
  distinct <- vctrs::vec_slice(keys, match(seq_len(attr(ids, "n")), ids))
  order(do.call(order, unname(distinct)))[ids]
}

# Returns the number of cases before each row in its list. `list_ids` is sorted.
count_preceding_cases <- function(cases, list_ids) {
  preceding <- cumsum(cases) - cases
  preceding - preceding[match(list_ids, list_ids)]
}

new_shortlist <- function(data, row_values, totals, n, value, by) {
  list_ids <- compute_list_ids(data, by)
  remaining_capacity <- n - count_preceding_cases(row_values$cases, list_ids)
  # A data.table with an added class could not be modified by reference.
  if (!inherits(data, "tbl_df")) {
    data <- as.data.frame(data)
  }
  data$.risk <- row_values$risk
  structure(
    data,
    details = list(
      format_version = format_version,
      risks = row_values$risk,
      lists = list_ids,
      keys = vctrs::vec_slice(
        vctrs::new_data_frame(.subset(data, by), n = nrow(data)),
        !duplicated(list_ids)
      ),
      ranks = seq_along(list_ids) - match(list_ids, list_ids) + 1,
      finds = compute_gains(
        row_values,
        pmin(row_values$cases, remaining_capacity)
      ),
      totals = totals,
      value = value,
      has_outcome = totals[["known"]] > 0
    ),
    class = union("rosebud_shortlist", class(data))
  )
}

# The "details" attribute is valid only for all the rows, in their original
# order.
is_unmodified_shortlist <- function(x) {
  risks <- attr(x, "details")$risks
  !is.null(risks) && identical(.subset2(x, ".risk"), risks)
}

get_shortlist_details <- function(x) {
  if (!is_unmodified_shortlist(x)) {
    abort_input(c(
      "The shortlist must be unmodified, but was subset, sorted or edited.",
      i = "Call {.fn shortlist} again."
    ))
  }
  check_format_version(attr(x, "details")$format_version, "shortlist")
  attr(x, "details")
}

#' @rdname shortlist
#' @export
summary.rosebud_shortlist <- function(object, ...) {
  check_dots_empty(...)
  details <- get_shortlist_details(object)
  count_columns <- c("expected", if (details$has_outcome) "found")
  value_columns <- if (!is.null(details$value)) paste0(count_columns, "_value")
  columns <- c("listed", count_columns, value_columns)
  sums <- rowsum(details$finds[columns], details$lists)
  keys <- details$keys
  unique_names <- make.unique(c(columns, names(keys)), sep = "_")
  names(keys) <- unique_names[-seq_along(columns)]
  as_tibble(c(keys, sums))
}

#' @export
tidy.rosebud_shortlist <- function(x, ...) {
  tidy.rosebud_result(x, ...)
}

#' @export
print.rosebud_shortlist <- function(x, ...) {
  NextMethod()
  if (!is_unmodified_shortlist(x)) {
    return(invisible(x))
  }
  details <- get_shortlist_details(x)
  if (nrow(details$keys) %in% 2:20) {
    cat("\n")
    print(as.data.frame(summary(x)), digits = 3, row.names = FALSE)
  }
  writeLines(c("", strwrap(describe_gains(details), exdent = 2)))
  invisible(x)
}

describe_gains <- function(details) {
  sums <- colSums(details$finds)
  totals <- details$totals
  format_amount <- function(x) format_count(round(x, if (x < 100) 1 else 0))
  format_ratio <- function(name, separator = "of") {
    paste(format_amount(sums[[name]]), separator, format_amount(totals[[name]]))
  }
  describe_total <- function(label, name) {
    value_clause <- if (!is.null(details$value)) {
      separator <- paste("of their total", details$value, "of")
      paste(", and", format_ratio(paste0(name, "_value"), separator))
    }
    paste0(label, ": ", format_ratio(name), " positives", value_clause, ".")
  }
  unlabelled_count <- sums[["listed"]] - sums[["known"]]
  c(
    paste("Listed:", format_ratio("listed"), "cases."),
    describe_total("Expected", "expected"),
    if (details$has_outcome) describe_total("Found", "found"),
    if (details$has_outcome && unlabelled_count > 0) {
      paste(
        "The outcome of",
        format_amount(unlabelled_count),
        "on the list is not known."
      )
    }
  )
}
