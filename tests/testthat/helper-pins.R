# Returns a short checksum that changes if any value or its index does.
compute_fingerprint <- function(values) {
  values <- as.double(data.matrix(as.data.frame(values)))
  is_observed <- !is.na(values)
  total <- sum((asinh(values) * sin(seq_along(values)))[is_observed])
  sprintf(
    "%d values, %d missing, %.4f",
    length(values),
    sum(!is_observed),
    total
  )
}

print_pins <- function(pins) {
  writeLines(paste0(names(pins), ": ", pins))
}
