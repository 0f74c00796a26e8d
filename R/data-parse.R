# Parsers for columns that arrive as text, as from a CSV file.

# Parses `text` as `field$type`. The parsers below return NA for invalid text,
# which is an error here.
parse_column <- function(text, field, name) {
  unique_text <- unique(text)
  trimmed <- trimws(unique_text)
  trimmed[trimmed == ""] <- NA
  values <- switch(
    field$type,
    number = parse_numbers(trimmed),
    logical = as.logical(sub("^1$", "T", sub("^0$", "F", trimmed))),
    date = parse_dates(trimmed),
    time = parse_times(trimmed, field$zone %||% ""),
    duration = parse_durations(trimmed)
  )
  unparsed <- unique_text[is.na(values) & !is.na(trimmed)]
  if (length(unparsed) > 0) {
    abort_input(c(
      "Column {.val {name}} was a {field$type} when the rule was fitted, but is
       text in {.arg newdata}, with {describe_texts(unparsed)}.",
      i = if (field$type %in% c("date", "time")) {
        "Use ISO 8601, such as 2024-01-31 or 2024-01-31 18:30:00."
      }
    ))
  }
  values[match(text, unique_text)]
}

parse_numbers <- function(text) {
  suppressWarnings(as.double(text))
}

# Replaces text that does not match `pattern` with NA. strptime() alone would
# ignore trailing characters.
keep_matching <- function(text, pattern) {
  replace(text, !grepl(pattern, text), NA)
}

parse_dates <- function(text) {
  as.Date(keep_matching(text, "^\\d{4}-\\d\\d-\\d\\d$"), "%Y-%m-%d")
}

# Parses ISO 8601 date-times. Those without a UTC offset are in `zone`.
parse_times <- function(text, zone) {
  text <- sub("^(\\d{4}-\\d\\d-\\d\\d)$", "\\1 00:00", text)
  text <- sub(
    "^(.{10})[T ](\\d\\d:\\d\\d)(?!:)",
    "\\1 \\2:00",
    text,
    perl = TRUE
  )
  text <- sub("^(.{10})T", "\\1 ", sub(" ?(Z|UTC)$", "+0000", text))
  text <- sub(" ?([-+]\\d\\d):?(\\d\\d)$", "\\1\\2", text)
  datetime_pattern <- "^\\d{4}-\\d\\d-\\d\\d \\d\\d:\\d\\d:\\d\\d([.]\\d+)?"
  parse_format <- function(suffix_pattern, offset_format) {
    format <- paste0("%Y-%m-%d %H:%M:%OS", offset_format)
    as.POSIXct(
      keep_matching(text, paste0(datetime_pattern, suffix_pattern)),
      zone,
      format = format
    )
  }
  times <- parse_format("$", "")
  replace(times, is.na(times), parse_format("[-+]\\d{4}$", "%z")[is.na(times)])
}

# Parses "H:MM:SS". A number alone is invalid, because its unit is unknown.
parse_durations <- function(text) {
  components <- strsplit(
    keep_matching(text, "^\\d+:\\d\\d:\\d\\d([.]\\d+)?$"),
    ":"
  )
  .difftime(
    vapply(components, function(x) sum(as.double(x) * 60^(2:0)), 0),
    "secs"
  )
}
