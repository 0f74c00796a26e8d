# A result is a data frame with the `details` that its methods need. Subsetting
# rows keeps them. Dropping a column returns a base data frame.
new_result <- function(frame, class, ...) {
  rownames(frame) <- NULL
  structure(
    frame,
    details = list(
      format_version = format_version,
      columns = names(frame),
      numbers = Filter(is.double, as.list(frame)),
      ...
    ),
    class = c(class, "rosebud_result", "data.frame")
  )
}

# Returns the details in the current format. They are valid only for the rows
# that `result` was created with.
get_details <- function(result) {
  details <- attr(result, "details")
  check_format_version(details$format_version, "result")
  if (has_result_columns(result) && !is_unmodified_result(result)) {
    abort_input(
      "The result must have no row that was edited or comes from another one."
    )
  }
  if (details$format_version < format_version) {
    migrate_details(result)
  } else {
    details
  }
}

has_result_columns <- function(x) {
  columns <- attr(x, "details")$columns
  !is.null(columns) && all(columns %in% names(x))
}

# Returns whether `x` has all its original columns, and only original rows.
is_unmodified_result <- function(x) {
  original_values <- attr(x, "details")$numbers
  if (!has_result_columns(x) || length(original_values) == 0) {
    return(has_result_columns(x))
  }
  current_values <- .subset(x, names(original_values))
  identical(current_values, original_values) ||
    (all(vapply(current_values, is.double, NA)) &&
      all(vctrs::vec_in(
        vctrs::new_data_frame(current_values),
        vctrs::new_data_frame(original_values)
      )))
}

strip_result_class <- function(x) {
  attr(x, "details") <- NULL
  class(x) <- "data.frame"
  x
}

#' @export
`[.rosebud_result` <- function(x, ...) {
  subset <- NextMethod()
  if (!is.data.frame(subset)) {
    return(subset)
  }
  attr(subset, "details") <- attr(x, "details")
  if (has_result_columns(subset)) subset else strip_result_class(subset)
}

#' @export
print.rosebud_result <- function(x, digits = 3, ...) {
  details <- if (is_unmodified_result(x)) get_details(x)
  print_table(x, details$title, details$footnote, digits, ...)
}

print_table <- function(x, header, footer, digits, ...) {
  digits <- check_count(digits, max = 15)
  writeLines(strwrap(header))
  formatted <- strip_result_class(x)
  is_fixed_notation <- vapply(formatted, is.double, NA) &
    !names(formatted) %in%
      c("n", "share", "copies", "bags", "threshold", "value")
  formatted[is_fixed_notation] <- format_fixed(
    formatted[is_fixed_notation],
    digits
  )
  if ("p_value" %in% names(x)) {
    formatted$p_value[x$p_value < 10^-digits] <- sprintf(
      "<%.*f",
      digits,
      10^-digits
    )
  }
  print(formatted, row.names = FALSE, digits = digits, ...)
  writeLines(strwrap(footer, exdent = 2))
  invisible(x)
}

# Formats `columns` in fixed notation. A rare class's Brier score or risk can be
# far below 0.001, so a row of small values gets the decimals that its largest
# value needs, up to `max_decimals`.
format_fixed <- function(columns, digits) {
  magnitudes <- lapply(columns[names(columns) != "p_value"], abs)
  row_maxima <- do.call(pmax, c(unname(magnitudes), 0, na.rm = TRUE))
  required_decimals <- ifelse(
    row_maxima > 0,
    digits - 2 - floor(log10(row_maxima)),
    0
  )
  max_decimals <- 12
  decimals <- as.integer(clamp(required_decimals, digits, max_decimals))
  Map(
    function(x, name) {
      column_decimals <- if (name == "p_value") digits else decimals
      sub("^-(0[.0]*)$", "\\1", sprintf("%.*f", column_decimals, x))
    },
    columns,
    names(columns)
  )
}

#' Results as tidy tables
#'
#' @description
#' `tidy()` turns a result into a plain tibble, without the scores and notes
#' that the result carries. `augment()` adds a rule's predictions to data.
#'
#' For a rule, `tidy()` describes the fitted model:
#'
#' * For the blend, a forest or boosting, it gives each `variable` and its
#'   `influence`, the mean size of its contribution to the log-odds.
#' * For a logit or a ridge, it gives each `term` and its `estimate`.
#' * For a single tree, it gives a row for each node.
#' * For a scorecard, it gives the `points` for each `variable` and `bin`.
#' * For a model written in R, it gives what that model's own `tidy()` gives.
#'
#' Except for a scorecard, a column `bag` numbers the models, since a rule
#' fitted with `bags` has several.
#'
#' @param x A result, such as that of [assess()], or a rule from
#'   [fit_balanced()].
#' @param newdata A data frame or [lazy table][lazy-tables] with the rule's
#'   predictors.
#' @param into For a lazy table, a string or a `DBI::Id()`: the new table, or
#'   Arrow's new folder, in which to put the scored rows.
#' @inheritParams predict.rosebud_rule
#' @param conf.int,exponentiate Flags, for a logit: whether to give confidence
#'   intervals, and whether to give odds ratios in place of coefficients. With
#'   either, the table has standard errors and p-values, and its estimates are
#'   for the population rather than a balanced sample: see
#'   [vcov.rosebud_rule()].
#' @param conf.level A number between 0 and 1: the confidence level.
#' @param ... Must be empty.
#' @return `tidy()` returns a tibble. `augment()` returns `newdata` with three
#'   more columns: `.score`, the learner's score before calibration; `.risk`;
#'   and `.class`, the predicted label. With several classes it adds `.class`,
#'   and a column such as `.risk_setosa` for each class.
#' @examples
#' rare <- generate_gaussians(300, share = 0.1)
#' rule <- fit_balanced(y ~ ., rare)
#' tidy(rule)
#' head(augment(rule, rare))
#'
#' logit <- fit_balanced(y ~ ., rare, "logit")
#' tidy(logit, conf.int = TRUE, exponentiate = TRUE)
#' tidy(assess(y ~ ., rare, "logit"))
#' @export
tidy.rosebud_result <- function(x, ...) {
  check_dots_empty(...)
  as_tibble(x)
}

as_tibble <- function(frame) {
  vctrs::new_data_frame(lapply(frame, identity), class = c("tbl_df", "tbl"))
}

#' @importFrom generics tidy
#' @export
generics::tidy

#' @importFrom generics augment
#' @export
generics::augment

# Returns a label for each row of `keys`, from its non-constant columns.
format_key_labels <- function(keys) {
  varying_keys <- Filter(function(key) vctrs::vec_unique_count(key) > 1, keys)
  formatted <- lapply(unname(varying_keys), function(key) {
    if (is.numeric(key)) format_percent(key) else key
  })
  if (length(formatted) == 0) {
    rep("", nrow(keys))
  } else {
    do.call(paste, c(formatted, sep = ", "))
  }
}

# Binds `curves`, one per row of `keys`, into a result. The "layers" attribute
# of a curve holds further tables for its plot.
stack_curves <- function(name, keys, curves, ...) {
  stack_tables <- function(tables) {
    repeated_keys <- vctrs::vec_rep_each(keys, vapply(tables, nrow, 0L))
    bind_keys(repeated_keys, vctrs::vec_rbind(!!!tables))
  }
  layers <- lapply(curves, attr, "layers")
  new_result(
    stack_tables(lapply(curves, `attr<-`, "layers", NULL)),
    paste0("rosebud_", name),
    keys = names(keys),
    layers = if (length(layers[[1]]) > 0) {
      lapply(transpose_records(layers), stack_tables)
    },
    ...
  )
}

# Checks for duplicate names, since the `by` column can be one of `keys`.
bind_keys <- function(keys, columns) {
  names <- c(names(keys), names(columns))
  if (anyDuplicated(names) > 0) {
    abort_reserved_name(names[duplicated(names)][[1]])
  }
  vctrs::vec_cbind(keys, columns)
}

abort_reserved_name <- function(name) {
  abort_input(
    "{.arg by} must not be {.val {name}}, which is the name of a result column.
     Rename the column in the data."
  )
}

# Returns a title such as "Learner, sampler".
format_keys_title <- function(keys) {
  sub("^(.)", "\\U\\1", toString(keys), perl = TRUE)
}
