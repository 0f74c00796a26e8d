# A schema records the predictors as they were in training. It has a named field
# for each, with the `type` and, where they apply:
#   levels     the categories that occur
#   declared   all of an ordered factor's levels, if some do not occur
#   units, class, zone   of a duration, a quantity or a time
#   value_labels   the codes of a labelled column, named by their labels
#   missing    the proportion of rows without a value, or NA if unknown
# R/data-term-inputs.R adds to the fields of columns that are used inside terms.
new_schema <- function(columns) {
  Map(describe_column, columns, names(columns))
}

describe_column <- function(column, name) {
  values <- read_column(column, name)
  field <- list(type = infer_column_type(values))
  if (field$type == "logical") {
    field$levels <- c("FALSE", "TRUE")
  } else if (field$type == "category") {
    field$levels <- get_observed_levels(values)
    if (is.ordered(values)) {
      field$type <- "ordered"
      declared <- setdiff(levels(values), NA)
      field$declared <- if (!identical(declared, field$levels)) declared
    }
  } else if (field$type == "time") {
    field$zone <- attr(values, "tzone")[1] %||% ""
  } else if (has_units(column)) {
    field$units <- units(column)
    field$class <- if (field$type == "duration") class(values)
  }
  field
}

# `values` is a result of read_column().
infer_column_type <- function(values) {
  if (is.factor(values) || is.character(values)) {
    return("category")
  }
  if (is.logical(values)) {
    return("logical")
  }
  class_positions <- inherits(
    values,
    c("Date", "POSIXct", "difftime"),
    which = TRUE
  )
  c("date", "time", "duration", "number")[[which.max(c(
    class_positions > 0,
    TRUE
  ))]]
}

has_units <- function(column) {
  inherits(column, c("difftime", "units"))
}

get_observed_levels <- function(column) {
  if (is.factor(column)) {
    levels <- levels(column)[tabulate(column, nlevels(column)) > 0]
    return(levels[!is.na(levels)])
  }
  levels <- as.character(unique(column))
  levels <- levels[!is.na(levels)]
  if (length(levels) <= limits$categories) {
    return(sort(levels))
  }
  # Sorting this many levels by the locale's collation would take seconds.
  levels[order(enc2utf8(levels), method = "radix")]
}

compute_missing_rate <- function(values) {
  if (anyNA(values)) sum(is.na(values)) / length(values) else 0
}

# Checks that the learners can use every predictor, and returns the schema with
# each predictor's proportion of missing values.
check_schema <- function(training, data, needs) {
  schema <- training$blueprint$schema
  check_field <- function(field, column, name) {
    if (field$type == "category") {
      check_numeric_text(field$levels, name, is.character(.subset2(data, name)))
    }
    check_categories(column, field$levels, name, needs$all_ensembles)
    field$missing <- compute_missing_rate(column)
    field
  }
  Map(check_field, schema, training$dataset$columns, names(schema))
}

check_categories <- function(column, levels, name, all_ensembles) {
  level_count <- length(levels)
  if (
    level_count >= 10 && is_identifier_column(column, levels, all_ensembles)
  ) {
    abort_input(c(
      "Column {.val {name}} has {level_count} different values in
       {sum(!is.na(column))} rows.",
      i = "If it is an id, take it out of the formula. If it holds numbers
           stored as text, convert it."
    ))
  }
  max_level_count <- if (all_ensembles) {
    limits$ensemble_categories
  } else {
    limits$categories
  }
  if (level_count > max_level_count) {
    abort_input(c(
      "Column {.val {name}} has {level_count} categories. The limit is
       {format_count(max_level_count)}.",
      i = if (level_count <= limits$ensemble_categories) {
        "An ensemble, such as {.fn learner_blend}, takes this many."
      }
    ))
  }
}

# An identifier is present in most rows and almost never repeats. The threshold
# is higher for ensembles, which can learn from the few levels that recur.
# Decimal numbers are never categories, however many are missing.
is_identifier_column <- function(column, levels, all_ensembles) {
  observed_count <- sum(!is.na(column))
  unique_proportion <- length(levels) / observed_count
  if (unique_proportion < 0.9) {
    return(FALSE)
  }
  numbers <- parse_numbers(levels)
  is_decimal <- !anyNA(numbers) && any(numbers != round(numbers))
  is_decimal ||
    (observed_count > length(column) / 2 &&
      (!all_ensembles || unique_proportion >= 0.99))
}

# One "n/a", or a decimal comma, makes a file reader parse a numeric column as
# text. Leading zeros identify codes, which are exempt. A factor may be
# intentional or created by the reader, so it gets a message and not an error.
check_numeric_text <- function(levels, name, is_text) {
  number_pattern <-
    "^\\s*[-+$\u00a3\u20ac]*[0-9][0-9.,]*(e[-+]?[0-9]+)?\\s*%?\\s*$"
  is_number <- grepl(
    number_pattern,
    enc2utf8(levels),
    perl = TRUE,
    useBytes = TRUE
  )
  if (
    sum(is_number) < 10 || sum(!is_number) > 5 || any(is_zero_padded(levels))
  ) {
    return()
  }
  unparsed <- levels[is.na(parse_numbers(levels))]
  if (length(unparsed) > 0 && !is_text) {
    cli::cli_inform(
      "The factor {.val {name}} is taken as categories, though it holds numbers
       but for {describe_texts(unparsed)}."
    )
  } else if (length(unparsed) > 0) {
    abort_input(c(
      "Column {.val {name}} holds numbers, but is text because of
       {describe_texts(unparsed)}.",
      i = "Convert it to numbers, or to a factor if these are categories."
    ))
  }
}

is_zero_padded <- function(text) {
  grepl("^0[0-9]+$", text, useBytes = TRUE)
}

# Formats `text` as, for example: "a", "b", "c" and 4 more.
describe_texts <- function(text, max_count = 3) {
  quoted <- encodeString(utils::head(text, max_count), quote = '"')
  omitted_count <- length(text) - max_count
  paste0(
    toString(quoted),
    if (omitted_count > 0) paste(" and", omitted_count, "more")
  )
}
