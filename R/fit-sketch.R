# A row sketch detects a rule's training rows in other data. It has:
#   hashes             of those sampled rows that are unique in training
#   sampling_fraction  the fraction of the training rows that was sampled
#   row_count          the number of training rows
#   doubleton_count    the number of sampled rows that occur exactly twice
# It is saved in rules, so the projection and the hash must never change.

max_sketch_row_count <- 1024

# The largest prime below 2^26. Products of residues are exact in a double.
row_hash_modulus <- 67108859

# The fraction of fitted rows from which a result is resubstitution.
min_resubstitution_fraction <- 0.1

# The significance level of the test that matches exceed those due to chance.
row_match_significance <- 1e-6

new_row_sketch <- function(dataset) {
  columns <- get_source_columns(dataset, dataset$source_rows)
  if (length(columns) == 0) {
    return(NULL)
  }
  row_count <- length(columns[[1]])
  indices <- seq_len(min(row_count, max_sketch_row_count))
  if (row_count > max_sketch_row_count) {
    # A golden-ratio sequence has no period, and uses no random state.
    fractions <- (indices * (sqrt(5) - 1) / 2) %% 1
    indices <- unique(floor(fractions * row_count) + 1)
  }
  sampled <- lapply(columns, `[`, indices)
  # Filtering on one column avoids a pass over every column of large data.
  key_index <- which.max(vapply(sampled, vctrs::vec_unique_count, 0L))
  candidate_indices <- which(columns[[key_index]] %in% sampled[[key_index]])
  projections <- project_rows(sampled)
  frequencies <- tabulate(
    match(project_rows(lapply(columns, `[`, candidate_indices)), projections),
    length(projections)
  )[match(projections, projections)]
  list(
    hashes = sort(unique(hash_doubles(projections[frequencies == 1]))),
    sampling_fraction = length(indices) / row_count,
    row_count = row_count,
    doubleton_count = sum(frequencies == 2)
  )
}

# Returns the columns of `dataset`, with one row for each of `source_rows`: the
# expanded cases of a counted row are one row.
get_source_columns <- function(dataset, source_rows) {
  if (!is.unsorted(source_rows, strictly = TRUE)) {
    return(dataset$columns)
  }
  lapply(dataset$columns, `[`, !duplicated(source_rows))
}

# Returns a linear combination of `columns`. It uses only correctly rounded
# operations, so it does not depend on the R version or the BLAS.
project_rows <- function(columns) {
  projections <- 0
  for (index in seq_along(columns)) {
    terms <- as.double(unclass(columns[[index]])) * sqrt(index + pi)
    if (!is.finite(sum(terms))) {
      terms[!is.finite(terms)] <- -pi / sqrt(index + 1)
    }
    projections <- projections + terms
  }
  projections
}

# Reduces the 64 bits of each of `values` to 26.
hash_doubles <- function(values) {
  bytes <- writeBin(values, raw(), endian = "little")
  words <- readBin(bytes, "integer", 2 * length(values), endian = "little")
  # R reads the bit pattern of -2^31 as NA.
  words <- matrix(replace(as.double(words), is.na(words), -2^31), nrow = 2)
  as.integer((words[1, ] * 1000003 + words[2, ] * 40503) %% row_hash_modulus)
}

# Returns the estimated fraction of the distinct rows of `columns` that `sketch`
# was made from, or 0 if chance explains the matches.
estimate_fitted_fraction <- function(sketch, columns) {
  hashes <- hash_doubles(project_rows(columns))
  row_count <- length(hashes)
  match_count <- vctrs::vec_unique_count(hashes[hashes %in% sketch$hashes])
  # Good-Turing: a new row equals a unique training row as often as a training
  # row occurs exactly twice. Hash collisions add to that rate.
  count_chance_matches <- function(doubleton_count) {
    collision_rate <- length(sketch$hashes) / row_hash_modulus
    row_count * (doubleton_count / sketch$row_count + collision_rate)
  }
  # Doubletons occur in pairs. This is an upper 95% limit of their mean count.
  doubleton_limit <- 2 * stats::qgamma(0.95, sketch$doubleton_count / 2 + 1)
  critical_count <- stats::qpois(
    row_match_significance,
    count_chance_matches(doubleton_limit),
    lower.tail = FALSE
  )
  if (match_count <= critical_count) {
    return(0)
  }
  excess_count <- match_count - count_chance_matches(sketch$doubleton_count)
  excess_count / sketch$sampling_fraction / vctrs::vec_unique_count(hashes)
}

# Returns whether a material fraction of `dataset` are training rows of `rule`,
# and warns if so. `name` is the rule's name in a list, or NULL.
detect_resubstitution <- function(
  rule,
  dataset,
  source_rows = dataset$source_rows,
  name = NULL
) {
  sketch <- get_class_rules(rule)[[1]]$row_sketch
  if (length(sketch$hashes) == 0) {
    return(FALSE)
  }
  columns <- get_source_columns(dataset, source_rows)
  fraction <- estimate_fitted_fraction(sketch, columns)
  if (fraction < min_resubstitution_fraction) {
    return(FALSE)
  }
  cli::cli_warn(
    c(
      "About {round(100 * min(fraction, 1), -1)}% of the rows of {.arg newdata}
       are training rows, so the result is optimistic.",
      i = if (!is.null(name)) "This concerns the rule {.val {name}}.",
      i = "Use rows that the rule was not fitted to."
    ),
    class = "rosebud_resubstitution"
  )
  TRUE
}

format_resubstitution_note <- function(name = NULL) {
  paste0(
    "Resubstitution",
    if (!is.null(name)) paste0(" (", name, ")"),
    ": includes training rows, so is optimistic and has no interval."
  )
}
