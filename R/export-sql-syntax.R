# SQL fragments and time zone offsets that are the same in every dialect.

# Formats `x` with an exponent, so that no engine parses it as a decimal of
# lower precision.
format_sql_number <- function(x) {
  text <- sub("\\.?0*e", "e", sprintf("%.16e", x))
  text <- ifelse(startsWith(text, "-"), paste0("(", text, ")"), text)
  replace(text, is.na(x), "NULL")
}

# Returns a searched CASE, or a simple CASE on `subject` if that is not NULL.
build_sql_case <- function(when, then, otherwise, subject = NULL) {
  if (length(when) == 0) {
    return(otherwise)
  }
  branches <- paste("WHEN", when, "THEN", then)
  paste(c("CASE", subject, branches, "ELSE", otherwise, "END"), collapse = " ")
}

# Sums `terms` in nested groups, since engines limit the depth of an expression.
build_sql_sum <- function(terms) {
  max_group_size <- 32
  if (length(terms) > max_group_size) {
    groups <- split_into_batches(terms, max_group_size)
    return(build_sql_sum(vapply(groups, build_sql_sum, "")))
  }
  paste0("(", paste(terms, collapse = " + "), ")")
}

# Returns the step function, from 1900 to 2100, whose value converts a local
# time in `zone` to UTC when added to it. Both are in seconds since 1970.
compute_zone_offsets <- function(zone) {
  compute_offset <- function(local_time) {
    time_format <- "%Y-%m-%d %H:%M:%S"
    text <- format(.POSIXct(local_time, "UTC"), time_format)
    as.double(as.POSIXct(text, zone, format = time_format)) - local_time
  }
  seconds_per_week <- 7 * 86400
  local_times <- seconds_per_week * seq(-70 * 53, 130 * 53)
  offsets <- compute_offset(local_times)
  # Local times that a transition skips do not exist.
  local_times <- local_times[!is.na(offsets)]
  offsets <- offsets[!is.na(offsets)]
  transitions <- which(diff(offsets) != 0)
  # A binary search finds the last second before each transition.
  edges <- local_times[transitions]
  for (stride in 2^(20:0)) {
    candidates <- edges + stride
    is_before <- (compute_offset(candidates) == offsets[transitions]) %in% TRUE
    edges <- edges +
      stride * (is_before & candidates < local_times[transitions + 1])
  }
  new_steps(edges + 1, offsets[c(1, transitions + 1)])
}

# A `zone` of NULL or "" means the session's time zone.
is_utc <- function(zone) {
  if (!nzchar(zone %||% "")) {
    zone <- get_local_time_zone()
  }
  zone %in% c("UTC", "GMT", "Etc/UTC", "Etc/GMT")
}
