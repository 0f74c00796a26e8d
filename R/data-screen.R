# Screens encoded predictors for leakage, time trends and sentinel values. It
# reads a systematic sample of each class, so it draws no random numbers.

# A single predictor with at least this AUC is possible leakage.
min_leakage_auc <- 0.995

min_screening_class_size <- 15
max_screening_class_size <- 2000

# Warns of possible leakage, and returns the lines that describe other findings.
screen_predictors <- function(training, needs) {
  dataset <- training$dataset
  schema <- training$blueprint$schema
  if (dataset$row_count < min_inference_rows) {
    return(NULL)
  }
  columns <- rlang::set_names(dataset$columns, names(schema))
  types <- vapply(schema, `[[`, "", "type")
  findings <- character()
  if (needs$any_builtin && !needs$all_ensembles) {
    rows <- sample_systematically(seq_len(dataset$row_count), 5000)
    findings <- unlist(lapply(columns[types == "number"], find_sentinel, rows))
  }
  class_rows <- lapply(as.raw(0:1), function(label) {
    rows <- which(dataset$labels == label)
    sample_systematically(rows, max_screening_class_size)
  })
  if (
    dataset$class_count == 2 &&
      min(lengths(class_rows)) >= min_screening_class_size
  ) {
    is_category <- types %in% c("category", "ordered", "logical", "text")
    warn_leakage(find_leaking_columns(columns, is_category, class_rows))
    if (is.null(dataset$times)) {
      dates <- columns[types %in% c("date", "time")]
      findings <- c(findings, unlist(lapply(dates, find_trend, class_rows)))
    }
  }
  format_decisions(findings)
}

sample_systematically <- function(x, size) {
  if (length(x) <= size) x else x[round(seq(1, length(x), length.out = size))]
}

# Describes an extreme of `column[rows]` that occurs at least 5 times, and is
# further from the other values than they are from one another.
find_sentinel <- function(column, rows) {
  values <- as.double(column[rows])
  values <- values[is.finite(values)]
  for (extreme in if (length(values) > 0) range(values)) {
    others <- values[values != extreme]
    is_sentinel <- length(values) - length(others) >= 5 &&
      length(others) >= 10 &&
      min(abs(others - extreme)) > 2 * diff(range(others)) &&
      vctrs::vec_unique_count(others) >= 5
    if (is_sentinel) {
      return(paste(
        "The isolated value",
        format(extreme),
        "is read as a quantity (if it is a code, replace it with NA)"
      ))
    }
  }
}

# `class_rows` holds the row indices of the negative and the positive class.
find_leaking_columns <- function(columns, is_category, class_rows) {
  pairs <- lapply(class_rows, sample_systematically, min_screening_class_size)
  is_leaking <- function(column, is_category) {
    if (!is_category) {
      # A few comparisons reject most numeric columns without a sort.
      differences <- as.double(.subset(column, pairs[[2]])) -
        as.double(.subset(column, pairs[[1]]))
      is_mixed <- sum(differences >= 0, na.rm = TRUE) > 2 &&
        sum(differences <= 0, na.rm = TRUE) > 2
      if (is_mixed) {
        return(FALSE)
      }
    }
    values <- lapply(class_rows, function(x) as.double(.subset(column, x)))
    compute_auc <- if (is_category) compute_category_auc else compute_number_auc
    compute_auc(values) >= min_leakage_auc
  }
  names(columns)[unlist(Map(is_leaking, columns, is_category))]
}

# `values` holds the scores of the negative and the positive class.
compute_rank_auc <- function(values) {
  sizes <- as.double(lengths(values))
  negative_ranks <- rank(unlist(values))[seq_len(sizes[[1]])]
  1 - (mean(negative_ranks) - (sizes[[1]] + 1) / 2) / sizes[[2]]
}

# The best AUC in either direction, with missing values lowest or highest.
compute_number_auc <- function(values) {
  fills <- if (anyNA(values, recursive = TRUE)) c(-Inf, Inf) else 0
  aucs <- vapply(
    fills,
    function(fill) {
      compute_rank_auc(lapply(values, function(x) replace(x, is.na(x), fill)))
    },
    0
  )
  max(aucs, 1 - aucs)
}

# Scores each row by the other rows of its category, so that many small
# categories do not appear to separate the classes. NA is a category.
compute_category_auc <- function(values) {
  levels <- unique(unlist(values))
  codes <- lapply(values, match, levels)
  counts <- lapply(codes, tabulate, length(levels))
  scores <- lapply(1:2, function(class_index) {
    shares <- lapply(1:2, function(other_index) {
      (counts[[other_index]] - (other_index == class_index)) /
        length(codes[[other_index]])
    })
    sign(shares[[2]] - shares[[1]])[codes[[class_index]]]
  })
  compute_rank_auc(scores)
}

warn_leakage <- function(column_names) {
  if (length(column_names) > 0) {
    cli::cli_warn(
      c(
        "Possible leakage: {.val {column_names}} {?separates/each separate} the
         classes almost perfectly.",
        i = "Exclude a predictor that is recorded after the outcome is known."
      ),
      class = "rosebud_leakage"
    )
  }
}

# Describes a date `column` whose rank-sum test has a p-value below 0.01.
find_trend <- function(column, class_rows) {
  values <- lapply(class_rows, function(rows) {
    times <- as.double(.subset(column, rows))
    times[!is.na(times)]
  })
  sizes <- as.double(lengths(values))
  if (min(sizes) >= min_screening_class_size) {
    standard_error <- sqrt((sum(sizes) + 1) / (12 * prod(sizes)))
    z <- abs(compute_rank_auc(values) - 0.5) / standard_error
    if (z > stats::qnorm(0.995)) {
      "Predicts the outcome (give it as `time` to validate on later rows)"
    }
  }
}
