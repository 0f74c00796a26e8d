# A numeric response with more distinct values is treated as continuous.
max_numeric_classes <- 20

# The minimum row count of each class of a multiclass response.
min_class_size <- 3

# When scoring, the smaller class is the default positive class only if its
# fraction of the rows is below this.
max_rare_fraction <- 0.4

# Encodes `response` as classes. Returns a list of:
#   source_rows indices of the rows with a non-missing response, or NULL for all
#   labels  the 0-based class index of each of those rows, as a raw vector
#   values  the class labels in index order, in the type of `response`
#   counts  the class sizes
# With two classes, the negative class is first. More classes are an error,
# unless `allow_multiclass` is TRUE or `positive` is set. With `scoring = TRUE`
# (scores without a model), a class may be absent, and near-equal class sizes
# require `positive`, because a wrong guess would invert the result.
read_classes <- function(
  response,
  positive,
  name,
  scoring = FALSE,
  allow_multiclass = FALSE
) {
  response <- check_response(response, name)
  comparable <- if (is.character(response)) enc2utf8(response) else response
  label_counts <- core_count_labels(comparable)
  if (sum(label_counts$counts) == length(response)) {
    return(read_binary_response(
      response,
      comparable,
      label_counts,
      positive,
      name,
      scoring
    ))
  }
  if (anyNA(response)) {
    observed_rows <- which(!is.na(response))
    cli::cli_inform(
      "Left out {sum(is.na(response))} row{?s} where {.var {name}} is missing."
    )
    classes <- read_classes(
      response[observed_rows],
      positive,
      name,
      scoring,
      allow_multiclass
    )
    classes$source_rows <- observed_rows
    return(classes)
  }
  if (!allow_multiclass && is.null(positive)) {
    abort_invalid_classes(response, name)
  }
  read_multiclass_response(response, positive, name)
}

# For a response with at most two distinct labels, which `label_counts` counts.
read_binary_response <- function(
  response,
  comparable,
  label_counts,
  positive,
  name,
  scoring
) {
  values <- unname(response[label_counts$firsts])
  if (scoring && length(values) == 1) {
    return(read_constant_response(response, positive, name))
  }
  if (length(values) != 2) {
    abort_invalid_classes(response, name)
  }
  check_not_blank(values, label_counts$counts, name)
  positive_index <- choose_positive(
    values,
    label_counts$counts,
    positive,
    name,
    scoring
  )
  order <- c(3 - positive_index, positive_index)
  list(
    source_rows = NULL,
    labels = core_binarize_labels(
      comparable,
      label_counts$firsts[[positive_index]]
    ),
    values = values[order],
    counts = label_counts$counts[order]
  )
}

check_response <- function(response, name) {
  atomic_types <- c("logical", "integer", "double", "character")
  if (!typeof(response) %in% atomic_types || NCOL(response) != 1) {
    abort_argument(response, name, "a vector of class labels")
  }
  response <- read_column(response, name)
  if (is.factor(response) && anyNA(levels(response))) {
    response <- factor(response, levels(response))
  }
  response
}

abort_invalid_classes <- function(response, name, problem = NULL) {
  value_counts <- vctrs::vec_count(as.character(response))
  max_listed <- 8
  top_counts <- utils::head(value_counts, max_listed)
  listing <- paste0(
    encodeString(top_counts$key, quote = '"'),
    " (",
    format_count(top_counts$count),
    ")"
  )
  if (nrow(value_counts) > max_listed) {
    listing <- c(listing, "others")
  }
  problem <- problem %||%
    paste0("must have two classes, but has ", nrow(value_counts))
  abort_input(c(
    "{.var {name}} {problem}.",
    i = if (nrow(value_counts) > 0) "Found {listing}."
  ))
}

# A blank label is probably a missing value, but could be a class, so it is an
# error.
check_not_blank <- function(values, counts, name) {
  blank_count <- sum(counts[!nzchar(trimws(as.character(values)))])
  if (blank_count > 0) {
    abort_input(c(
      "{.var {name}} is blank in {format_count(blank_count)}
       {cli::qty(blank_count)}row{?s}.",
      i = "Replace blank labels with {.code NA} or with a class label."
    ))
  }
}

# Encodes more than two classes in sorted order or, if `positive` is set, that
# class against the rest.
read_multiclass_response <- function(response, positive, name) {
  values <- vctrs::vec_sort(vctrs::vec_unique(unname(response)))
  codes <- vctrs::vec_match(response, values)
  counts <- as.double(tabulate(codes, length(values)))
  problem <- find_multiclass_problem(values, if (is.null(positive)) counts)
  if (!is.null(problem)) {
    abort_invalid_classes(response, name, problem)
  }
  check_not_blank(values, counts, name)
  if (is.null(positive)) {
    return(list(labels = as.raw(codes - 1L), values = values, counts = counts))
  }
  positive_index <- choose_positive(
    values,
    counts,
    positive,
    name,
    scoring = FALSE
  )
  classes <- binarize_classes(
    list(values = values, counts = counts),
    positive_index
  )
  c(classes, list(labels = as.raw(codes == positive_index)))
}

# Reduces `classes` to class `positive_index` against the rest. The field `rest`
# holds the labels merged into the negative class.
binarize_classes <- function(classes, positive_index) {
  class_names <- as.character(classes$values)
  binary_labels <- c(
    paste("not", class_names[[positive_index]]),
    class_names[[positive_index]]
  )
  merge_negatives <- function(x) {
    if (!is.null(x)) c(sum(x[-positive_index]), x[[positive_index]])
  }
  list(
    values = if (is.factor(classes$values)) {
      as_factor_in_order(binary_labels)
    } else {
      binary_labels
    },
    counts = merge_negatives(classes$counts),
    priors = merge_negatives(classes$priors),
    rest = class_names[-positive_index]
  )
}

find_multiclass_problem <- function(values, counts) {
  is_numeric <- is.numeric(values)
  has_many_values <- length(values) > max_numeric_classes
  if (is_numeric && (has_many_values || any(values != round(values)))) {
    paste("looks continuous, with", format_count(length(values)), "values")
  } else if (length(values) > limits$classes) {
    paste(
      "has",
      format_count(length(values)),
      "classes; the limit is",
      limits$classes
    )
  } else if (anyDuplicated(tolower(trimws(as.character(values)))) > 0) {
    paste(
      "has",
      length(values),
      "labels, some differing only in case or spaces"
    )
  } else if (any(counts < min_class_size)) {
    paste(
      "has",
      length(values),
      "classes, and needs at least",
      min_class_size,
      "rows of each"
    )
  }
}

# Returns the positive label if `positive` or the labels (TRUE/FALSE, 0/1)
# determine it regardless of class sizes, and otherwise NULL.
resolve_positive_label <- function(class_names, positive) {
  if (!is.null(positive)) {
    if (!is.atomic(positive) || length(positive) != 1 || is.na(positive)) {
      abort_argument(positive, "positive", "one class label")
    }
    as.character(positive)
  } else if (all(class_names %in% c("FALSE", "TRUE"))) {
    "TRUE"
  } else if (all(class_names %in% c("0", "1"))) {
    "1"
  }
}

choose_positive <- function(values, counts, positive, name, scoring) {
  class_names <- as.character(values)
  positive_label <- resolve_positive_label(class_names, positive)
  if (!is.null(positive_label)) {
    if (!positive_label %in% class_names) {
      abort_input(
        "{.arg positive} is {.val {positive_label}}, but the classes of
         {.var {name}} are {.val {class_names}}."
      )
    }
    return(match(positive_label, class_names))
  }
  if (scoring && min(counts) >= max_rare_fraction * sum(counts)) {
    abort_input(c(
      "{.arg positive} must name the class that high scores indicate.",
      i = "Neither {.val {class_names[1]}} ({counts[1]}) nor
           {.val {class_names[2]}} ({counts[2]}) is clearly the minority class."
    ))
  }
  if (counts[[1]] == counts[[2]]) order(values)[[2]] else which.min(counts)
}

read_constant_response <- function(response, positive, name) {
  label <- as.character(response[[1]])
  positive_label <- resolve_positive_label(label, positive) %||%
    abort_invalid_classes(response, name)
  is_positive <- label == positive_label
  list(
    labels = rep(as.raw(is_positive), length(response)),
    counts = length(response) * c(!is_positive, is_positive)
  )
}

count_labels <- function(labels) {
  positives <- sum(as.integer(labels))
  c(length(labels) - positives, positives)
}

# For example: "bad" (517 of 9,857 rows, 5.2%).
describe_positive <- function(classes) {
  counts <- classes$counts
  paste0(
    encodeString(as.character(classes$values[[2]]), quote = '"'),
    " (",
    format_count(counts[[2]]),
    " of ",
    format_count(sum(counts)),
    " rows, ",
    format(100 * counts[[2]] / sum(counts), digits = 2),
    "%)"
  )
}

# Formats the class distribution of the data and, if it differs, of the
# population.
describe_classes <- function(classes) {
  counts <- classes$counts
  weighted <- any(abs(classes$priors * sum(counts) - counts) > 1e-6)
  if (length(counts) == 2) {
    return(c(
      paste("Positive class:", describe_positive(classes)),
      if (weighted) {
        paste(
          "Prevalence in the population:",
          format_percent(classes$priors[[2]])
        )
      }
    ))
  }
  labels <- encodeString(as.character(classes$values), quote = '"')
  c(
    paste(
      "Classes:",
      toString(paste0(labels, " (", format_count(counts), ")"))
    ),
    if (weighted) {
      paste(
        "Shares of the population:",
        toString(format_percent(classes$priors))
      )
    }
  )
}
