# Converts between a data frame's columns and a dataset's. src/bind_encode.cpp
# assigns the category codes and each column's kind.

encode_dataset <- function(columns, schema, row_count) {
  columns <- Map(normalize_column, columns, schema, names(schema))
  as_dataset(core_encode_columns(columns, schema, FALSE), row_count)
}

# From the result of core_encode_columns().
as_dataset <- function(encoded, row_count) {
  new_dataset(
    encoded$columns,
    row_count,
    kinds = encoded$kinds,
    level_counts = encoded$level_counts
  )
}

# Converts `column` to the units, time zone or level order that `field` records.
normalize_column <- function(column, field, name) {
  values <- read_column(column, name)
  switch(
    field$type,
    ordered = encode_ordered(values, field),
    # Text has no fixed levels, so each dataset's column carries its own.
    text = factor(values, get_observed_levels(values), ordered = FALSE),
    duration = set_units(values, field$units, field$class),
    time = set_zone(values, field$zone),
    values
  )
}

encode_ordered <- function(values, field) {
  if (is.numeric(values) || identical(levels(values), field$levels)) {
    return(values)
  }
  labels <- levels(values) %||% values
  codes <- match_nearest_levels(
    labels,
    field$levels,
    field$declared %||% field$levels
  )
  if (is.factor(values)) codes[values] else codes
}

set_units <- function(duration, units, class = NULL) {
  has_same_class <- is.null(class) || identical(class(duration), class)
  if (units(duration) == units && has_same_class) {
    return(duration)
  }
  class <- class %||% "difftime"
  # A subclass may not let its units change.
  class(duration) <- "difftime"
  duration <- .difftime(as.double(duration, units = units), units, class)
  load_class_package(duration)
  duration
}

set_zone <- function(time, zone) {
  if (!is.null(zone) && !identical(attr(time, "tzone") %||% "", zone)) {
    attr(time, "tzone") <- zone
  }
  time
}

# Maps a declared level that was absent in training to the nearest observed
# level. An undeclared label has no rank, so becomes NA.
match_nearest_levels <- function(labels, observed_levels, declared_levels) {
  ranks <- match(observed_levels, declared_levels)
  midpoints <- (ranks[-1] + ranks[-length(ranks)]) / 2
  codes <- findInterval(
    match(labels, declared_levels),
    midpoints,
    left.open = TRUE
  ) +
    1L
  replace(codes, length(observed_levels) == 0, NA)
}

decode_column <- function(column, field) {
  if (field$type == "text") {
    return(restore_text_column(column, field$prototype))
  }
  if (is.null(field$levels)) {
    return(restore_column(column, field$prototype))
  }
  codes <- as.integer(column)
  if (field$type == "logical") {
    return(codes == 2L)
  }
  class <- c(if (field$type == "ordered") "ordered", "factor")
  codes[codes == 0L] <- NA
  structure(codes, levels = field$levels, class = class)
}

restore_text_column <- function(text, prototype) {
  if (!is.factor(prototype)) {
    return(restore_column(as.character(text), prototype))
  }
  codes <- match(levels(text), levels(prototype))[text]
  structure(codes, levels = levels(prototype), class = class(prototype))
}

# Decodes `dataset` into the data frame that an R learner receives. Any response
# is a factor with the positive class second.
as_frame <- function(dataset, blueprint) {
  columns <- Map(decode_column, dataset$columns, blueprint$schema)
  if (!is.null(dataset$labels)) {
    columns[[get_response_name(blueprint$formula)]] <- structure(
      as.integer(dataset$labels) + 1L,
      levels = as.character(blueprint$classes$values),
      class = "factor"
    )
  }
  vctrs::new_data_frame(columns, n = as.integer(dataset$row_count))
}

encode_column <- function(column, field, name) {
  columns <- rlang::set_names(list(column), name)
  schema <- rlang::set_names(list(field), name)
  encode_dataset(columns, schema, NROW(column))$columns[[1]]
}
