#' How columns and formulas are read
#'
#' Every function that takes a formula and data reads them in the same way. Read
#' this page if a column or a term was refused, or if the rows that you want to
#' predict are not stored as the training rows were.
#'
#' @section Columns:
#' A column is read according to its class, and not the raw numbers in which it
#' is stored. So `integer64`, `units`, periods and haven's labelled values are
#' converted by their own methods, and a code that the class declares missing
#' counts as missing. [balance()] returns each column in its original class.
#'
#' These columns are refused, with an error that names them:
#'
#' * a list, or a matrix of several columns;
#' * an `integer64` too large for a double to hold exactly;
#' * as a model's predictor, an id that is a factor or is named in the formula,
#'   or text that is all numbers apart from a few words such as `"n/a"`. To use
#'   such text as categories, make it a factor.
#'
#' @section Inferences:
#' [fit_balanced()] and [assess()] drop a row that is blank throughout. Given at
#' least 50 rows, they also make the inferences below, and list them in one
#' message of class `rosebud_input_decisions`. A column that the formula names
#' is never excluded. A factor, or a column inside a term such as
#' `substr(day, 1, 4)`, is never converted.
#'
#' * Under `.`, a column that is empty, or whose text almost never repeats, is
#'   excluded, and new rows need not have it.
#' * So is a row number: at least 100 integers that never repeat, in a range so
#'   narrow that measurements would.
#' * Text that is all decimal numbers, or all ISO 8601 dates or times, is
#'   parsed, in UTC if it has no offset. Codes of digits stay categories.
#' * Numbers with a unit or a currency, other dates, and free text stay
#'   categories, and are named.
#' * Labels that differ only in case or surrounding space are one category,
#'   unless they look like case-sensitive codes, such as `"aB"` and `"Ab"`.
#' * A haven column whose values all have labels is a category, and new rows may
#'   hold its codes or its labels. A partly labelled one is named. `positive`
#'   may be a value label of the response.
#' * An isolated, repeated extreme such as -999 is named, unless the learner is
#'   an ensemble or an R learner.
#' * A date or time that predicts the outcome is suggested as `time`.
#'
#' With two classes of at least 15 rows each, a predictor whose values or
#' missingness alone give an AUC of 0.995 or more causes a warning of class
#' `rosebud_leakage`. It is still used.
#'
#' @section New rows:
#' When you predict, durations, units and times are converted to the units and
#' time zone of the training rows. New rows may also come as [read.csv()]
#' delivers them:
#'
#' | Fitted as | Also taken as |
#' |---|---|
#' | a date or time | ISO 8601 text, in the fitted zone if it has no offset |
#' | a duration | text such as `"01:30:00"` |
#' | a number | text that is all numbers |
#' | a logical | 0 and 1, or their text |
#' | a category | the number or logical that its label spells, such as `F` |
#'
#' A category that differs from exactly one known level only in case, or in
#' leading or trailing spaces, is read as that level. A blank that was not seen
#' in training counts as missing. A level of an ordered factor that was
#' declared, but had no training rows, counts as the nearest level that had
#' some.
#'
#' Any other unseen category gives one warning, of class `rosebud_unseen`, which
#' counts the rows affected. It also counts missing values in a column that had
#' none in training. And it reports a column that is missing in every new row,
#' if there are at least five rows and chance cannot explain it.
#'
#' @section Terms:
#' A term such as `as.numeric(age)` or `weekdays(day)` is computed from your
#' column in its original class, and finds functions and constants as in
#' [glm()]. A fitted rule stores copies of those functions and constants, and
#' none of your other variables. Of a text column it stores only what the terms
#' produce: with `sub(".*@", "", email)`, the domains and no address. The
#' exception is a factor that is ordered, or whose integer codes a term uses:
#' its levels are stored.
#'
#' Samplers work on the columns, and the terms are computed afterwards. Where
#' the order makes no difference, as with `log(x)` under default ROSE, a term is
#' computed once beforehand, which is faster. A sampler gives a numeric column
#' new values only if every term that uses it is known to be smooth: arithmetic,
#' logs, roots, polynomials, splines and the like. If the column is in any other
#' term, such as `factor(code)`, `x %% 7` or a function of your own, a synthetic
#' row keeps the value of the real row that it was made from.
#'
#' A term whose value for a row depends on other rows, such as `cut(x, 3)` or
#' `I(x - mean(x))`, is refused, because a row's risk would then depend on which
#' rows were predicted with it. So is `ifelse(x == -999, median(x), x)`, even if
#' no training row has that code: write the median out as a number. `scale()`,
#' `poly()` and splines are fine, since they remember what they learned from the
#' training rows.
#'
#' @examples
#' rare <- generate_gaussians(500, share = 0.1)
#' rare$day <- as.Date("2024-01-01") + seq_len(500)
#' rare$sex <- c("F", "M")
#' rule <- fit_balanced(y ~ poly(x1, 2) + sex + day, rare, "logit")
#'
#' # read.csv() gives the sex as FALSE and the day as text. Both are understood.
#' predict(rule, read.csv(text = "x1,sex,day\n0.5,F,2024-06-30"))
#' @name rosebud-input
NULL

# Converts `column`, by its class's methods, to an unclassed numeric, logical or
# character vector, or a factor, Date, POSIXct or difftime. A column that is
# already one of these is not copied.
read_column <- function(column, name) {
  if (needs_no_conversion(column)) {
    return(column)
  }
  load_class_package(column)
  if (inherits(column, "POSIXlt")) {
    return(as.POSIXct(column))
  }
  atomic_types <- c("logical", "integer", "double", "character")
  if (!typeof(column) %in% atomic_types || length(column) != NROW(column)) {
    abort_column(column, name)
  }
  if (is.array(column)) {
    dim(column) <- NULL
  }
  if (!is.object(column) || inherits(column, native_column_classes)) {
    return(column)
  }
  rlang::try_fetch(
    convert_column(column),
    error = function(cause) abort_column(column, name, cause),
    warning = function(cause) abort_column(column, name, cause)
  )
}

# Fast path for the most common columns: factors and unclassed numbers.
needs_no_conversion <- function(column) {
  if (is.object(column)) {
    identical(oldClass(column), "factor") && !is.array(column)
  } else {
    is.numeric(column) && is.null(attributes(column))
  }
}

native_column_classes <- c("factor", "Date", "POSIXct", "difftime")

convert_column <- function(column) {
  values <- switch(
    typeof(column),
    logical = as.logical(column),
    integer = as.integer(column),
    double = as.double(column),
    character = as.character(column)
  )
  # A class may declare that some of its values are missing.
  replace(as.vector(values), as.vector(is.na(column)), NA)
}

abort_column <- function(column, name, cause = NULL) {
  abort_input(
    c(
      "Column {.val {name}} has the class {.cls {class(column)}}, which cannot
       be converted to an atomic vector.",
      i = "Convert it to a numeric, date, time or factor vector with one value
           per row, or exclude it."
    ),
    parent = cause
  )
}

# Loads the package that defines the class of `column`. readRDS() can return a
# column before its methods are loaded, and its underlying values would then be
# misread.
load_class_package <- function(column) {
  if (!is.object(column)) {
    return()
  }
  packages <- c(
    attr(class(column), "package"),
    class_packages[names(class_packages) %in% class(column)]
  )
  for (package in packages[packages != ".GlobalEnv"]) {
    require_package(package, paste("to read the class", class(column)[[1]]))
  }
}

class_packages <- c(
  integer64 = "bit64",
  haven_labelled = "haven",
  hms = "hms",
  units = "units"
)

# Inverse of read_column(): converts `values` to the class of `original`.
# `parents` are row indices into `original`. A value equal to its parent's is
# copied from `original`, which preserves what read_column() discards, such as a
# missing-value code.
restore_column <- function(values, original, parents = NULL) {
  load_class_package(original)
  if (inherits(original, "POSIXlt")) {
    return(as.POSIXlt(values))
  }
  if (is.matrix(original)) {
    dim(values) <- c(length(values), 1)
    colnames(values) <- colnames(original)
    return(values)
  }
  if (
    !is.object(original) || inherits(original, c(native_column_classes, "ts"))
  ) {
    return(values)
  }
  if (is.null(parents)) {
    return(fill_column(original, values))
  }
  column <- vctrs::vec_slice(original, parents)
  find_mismatches <- function() {
    !vctrs::vec_equal(values, convert_column(column), na_equal = TRUE)
  }
  is_changed <- find_mismatches()
  column[is_changed] <- values[is_changed]
  # Assignment to a multi-field class, such as a Period, may leave some fields
  # unchanged.
  is_mismatched <- find_mismatches()
  if (any(is_mismatched)) {
    column[is_mismatched] <- fill_column(original, values[is_mismatched])
  }
  column
}

fill_column <- function(original, values) {
  if (isS4(original)) {
    return(call_user(
      methods::new(class(original), values),
      paste("Making a column of class", class(original), "from its values")
    ))
  }
  column <- vctrs::vec_init(original, length(values))
  column[] <- values
  column
}
