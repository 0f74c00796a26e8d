# Converts new rows to the training schema. A text file stores no types, so a
# value is accepted in any unambiguous representation.

# Encodes `newdata` as a dataset. A single warning lists the values that did not
# occur in training.
encode_new_rows <- function(blueprint, newdata) {
  dataset <- conform_dataset(newdata, blueprint$schema)
  notes <- c(
    attr(dataset, "notes"),
    if (has_terms(blueprint)) describe_term_anomalies(dataset, blueprint)
  )
  if (length(notes) > 0) {
    warn_unseen(notes, "newdata")
  }
  dataset
}

warn_unseen <- function(notes, arg, max_count = 10) {
  bullets <- paste0("{notes[[", seq_len(min(length(notes), max_count)), "]]}")
  cli::cli_warn(
    c(
      "{.arg {arg}} is unlike the rule's training rows.",
      rlang::set_names(bullets, "*"),
      i = if (length(notes) > max_count) {
        "And {length(notes) - max_count} more like it."
      }
    ),
    class = "rosebud_unseen"
  )
}

# The result's attribute "notes" describes unseen categories and missing values.
conform_dataset <- function(newdata, schema) {
  columns <- find_columns(newdata, schema)
  row_count <- .row_names_info(newdata, 2L)
  # The core encodes the columns that need no conversion and no note.
  encoded <- core_encode_columns(columns, schema, TRUE)
  needs_conversion <- encoded$kinds == ""
  if (!any(needs_conversion)) {
    return(as_dataset(encoded, row_count))
  }
  converted <- convert_dataset(
    columns[needs_conversion],
    schema[needs_conversion],
    row_count
  )
  for (field in names(encoded)) {
    encoded[[field]][needs_conversion] <- converted[[field]]
  }
  structure(as_dataset(encoded, row_count), notes = attr(converted, "notes"))
}

convert_dataset <- function(columns, schema, row_count) {
  columns <- Map(conform_column, columns, schema, names(schema))
  notes <- Map(describe_column_anomalies, columns, schema, names(schema))
  structure(
    encode_dataset(columns, schema, row_count),
    notes = unlist(notes, use.names = FALSE)
  )
}

# Returns the predictors with their training types and label spellings.
conform_frame <- function(newdata, schema) {
  columns <- find_columns(newdata, schema)
  columns <- Map(conform_column, columns, schema, names(schema))
  vctrs::new_data_frame(columns, n = nrow(newdata))
}

find_columns <- function(newdata, schema) {
  column_names <- names(check_data(newdata))
  column_indices <- match(names(schema), column_names)
  if (anyNA(column_indices) || anyDuplicated.default(column_names) > 0) {
    check_columns(names(schema), column_names, "newdata")
  }
  .subset(newdata, column_indices)
}

conform_column <- function(column, field, name) {
  if (inherits(column, "units") && !is.null(field$units)) {
    column <- call_user(
      `units<-`(column, field$units),
      paste("Converting the units of", encodeString(name, quote = '"'))
    )
  }
  values <- read_column(column, name)
  actual_type <- infer_column_type(values)
  is_category <- field$type %in% c("category", "ordered", "text")
  conformed <- if (is_category) {
    conform_categories(values, actual_type, field)
  } else {
    conform_values(values, actual_type, field, name)
  }
  if (is.null(conformed)) {
    abort_input(c(
      "Column {.val {name}} was a {if (is_category) 'category' else field$type}
       when the rule was fitted, but is a {actual_type} in {.arg newdata}.",
      i = if (is_category) "Read it as text."
    ))
  }
  set_storage(conformed, field$storage)
}

# Returns NULL if `values` cannot be converted to `field$type`.
conform_values <- function(values, actual_type, field, name) {
  if (actual_type == field$type) {
    values
  } else if (actual_type == "category" || all(is.na(values))) {
    parse_column(as.character(values), field, name)
  } else if (field$type == "logical" && actual_type == "number") {
    if (all(values %in% c(0, 1, NA))) values == 1
  }
}

# A term can distinguish double from integer storage: factor() labels 1e5 and
# 100000L differently.
set_storage <- function(values, storage) {
  if (identical(storage, "double")) {
    return(as.double(values))
  }
  is_integer <- identical(storage, "integer") &&
    all(values == suppressWarnings(as.integer(values)) | is.na(values))
  if (isTRUE(is_integer)) as.integer(values) else values
}

# Returns a factor with the training spellings, or NULL if `values` cannot be
# labels of `field`.
conform_categories <- function(values, actual_type, field) {
  training_labels <- get_training_labels(field)
  if (is.factor(values) && identical(levels(values), training_labels)) {
    return(values)
  }
  unique_values <- unique(values)
  unique_values <- unique_values[!is.na(unique_values)]
  labels <- if (actual_type == "category") {
    match_label_spellings(
      replace_value_labels(as.character(unique_values), field$value_labels),
      training_labels
    )
  } else if (length(unique_values) == 0) {
    character()
  } else if (actual_type %in% c("logical", "number")) {
    unparse_labels(unique_values, training_labels, field)
  }
  if (!is.null(labels)) {
    factor(labels, setdiff(labels, NA))[match(values, unique_values)]
  }
}

# Replaces the elements of `text` that are names of `codes` with those codes.
replace_value_labels <- function(text, codes) {
  indices <- match_unique_keys(text, names(codes) %||% character())
  is_label <- !is.na(indices) & !text %in% codes
  replace(text, is_label, as.character(codes[indices[is_label]]))
}

get_training_labels <- function(field) {
  field$declared %||% field$levels %||% field$known
}

match_label_spellings <- function(labels, training_labels) {
  unseen_indices <- which(!labels %in% training_labels & validEnc(labels))
  if (length(unseen_indices) == 0 || is.null(training_labels)) {
    return(labels)
  }
  training_labels <- training_labels[validEnc(training_labels)]
  normalized <- normalize_labels(labels[unseen_indices])
  matches <- training_labels[match_unique_keys(
    normalized,
    normalize_labels(training_labels)
  )]
  # Text files represent a missing category as an empty string.
  labels[unseen_indices] <- ifelse(
    is.na(matches) & normalized != "",
    labels[unseen_indices],
    matches
  )
  labels
}

normalize_labels <- function(text) {
  tolower(trimws(text, whitespace = "[\\h\\v]"))
}

# Recovers the labels that a file reader parsed into the numbers or logicals
# `values`. Returns NULL if that is impossible or ambiguous.
unparse_labels <- function(values, training_labels, field) {
  parse_labels <- if (is.logical(values)) as.logical else parse_numbers
  keys <- parse_labels(training_labels)
  labels <- as.character(training_labels)[match_unique_keys(values, keys)]
  is_unmatched <- is.na(labels)
  is_text <- field$type == "text" && is.null(field$prototype)
  is_recoverable <- any(!is.na(keys)) || (is_text && is.numeric(values))
  width <- field$width %||% 0
  has_unknown_padding <- isTRUE(field$padded) && width == 0
  is_ambiguous <- values[is_unmatched] %in% keys | has_unknown_padding
  if (!is_recoverable || any(is_ambiguous)) {
    return(NULL)
  }
  format_value <- function(value) format(value, scientific = FALSE, digits = 15)
  formatted <- vapply(values[is_unmatched], format_value, "")
  padding <- strrep("0", pmax(width - nchar(formatted), 0))
  replace(labels, is_unmatched, paste0(padding, formatted))
}

# Like match(), but a duplicated key matches nothing.
match_unique_keys <- function(x, keys) {
  match(x, replace(keys, vctrs::vec_duplicate_detect(keys), NA))
}

describe_column_anomalies <- function(values, field, name) {
  allowed_levels <- field$declared %||%
    field$levels %||%
    levels(field$prototype)
  c(
    if (!is.null(allowed_levels) && !all(levels(values) %in% allowed_levels)) {
      describe_unseen_levels(values, allowed_levels, name)
    },
    describe_missing_values(values, field$missing, name)
  )
}

describe_unseen_levels <- function(values, training_levels, name) {
  unseen_levels <- setdiff(get_observed_levels(values), training_levels)
  if (length(unseen_levels) > 0) {
    paste0(
      format_affected_rows(
        name,
        sum(values %in% unseen_levels),
        length(values)
      ),
      " in an unseen category (",
      describe_texts(unseen_levels),
      ")."
    )
  }
}

# Reports missing values if training had none, or if all of at least 5 rows are
# missing and that has a probability below 0.001 at `training_rate`.
describe_missing_values <- function(values, training_rate, name) {
  missing_rate <- compute_missing_rate(values)
  has_training_rate <- !is.na(training_rate)
  training_rate <- if (has_training_rate) training_rate else 0.5
  row_count <- NROW(values)
  is_improbably_empty <- missing_rate == 1 &&
    row_count >= 5 &&
    training_rate^row_count < 1e-3
  if (is_improbably_empty || (missing_rate > 0 && training_rate == 0)) {
    paste0(
      format_affected_rows(name, round(missing_rate * row_count), row_count),
      " missing",
      if (has_training_rate) {
        paste0(", against ", format_percent(training_rate), " in training")
      },
      "."
    )
  }
}

format_affected_rows <- function(name, count, row_count) {
  paste0(
    name,
    ": ",
    format_count(count),
    " of ",
    format_count(row_count),
    " rows"
  )
}
