# A dataset is encoded rows, as src/core/data/table.h reads them. Numeric
# columns are shared with the caller, not copied.
dataset_types <- c(
  columns = "list", # integer or double vectors
  kinds = "character", # "real", "whole", "nominal" or "ordinal", by column
  level_counts = "integer",
  is_code = "logical", # whether a numeric column must not be smoothed
  row_count = "number",
  class_count = "number",
  labels = "raw?", # classes, numbered from 0
  weights = "double?",
  groups = "integer?",
  times = "double?",
  counts = "double?", # the cases that each row stands for
  offsets = "double?",
  source_rows = "numeric?", # indices in the user's data; NULL if all, in order
  # FALSE if groups, times or weights give folds different populations.
  is_exchangeable = "flag",
  # Whether the groups only keep the cases of a counted row in one fold.
  has_count_groups = "flag?",
  is_resampled = "flag?", # whether the rows came from balance()
  has_known_prevalence = "flag?",
  prevalence = "number?", # of a sample's training rows, set by the core
  periods = "data.frame?", # from find_periods()
  sources = "list?", # the predictors behind each derived column
  variants = "list?" # replacement columns, for src/bind_models.cpp
)

row_fields <- c(
  c("labels", "weights", "groups", "times", "counts", "offsets"),
  "source_rows"
)

# By default the columns are real numbers.
new_dataset <- function(
  columns,
  row_count,
  labels = NULL,
  ...,
  kinds = rep("real", length(columns)),
  level_counts = integer(length(columns)),
  is_code = logical(length(columns)),
  class_count = 2L,
  is_exchangeable = TRUE
) {
  fields <- list(
    columns = columns,
    kinds = kinds,
    level_counts = level_counts,
    is_code = is_code,
    row_count = row_count,
    class_count = class_count,
    labels = labels,
    is_exchangeable = is_exchangeable,
    ...
  )
  new_object(fields, "rosebud_dataset", dataset_types)
}

update_dataset <- function(dataset, ...) {
  update_object(dataset, list(...), dataset_types)
}

# The dataset with no predictors: what metrics need of it.
drop_columns <- function(dataset) {
  replace_columns(dataset, new_dataset(list(), dataset$row_count))
}

# The rows of `dataset`, with the columns of `source`.
replace_columns <- function(dataset, source) {
  fields <- c("columns", "kinds", "level_counts", "is_code")
  update_object(dataset, .subset(source, fields), dataset_types)
}

slice_dataset <- function(dataset, row_indices) {
  dataset$columns <- take_rows(dataset$columns, dataset$row_count, row_indices)
  for (field in intersect(row_fields, names(dataset))) {
    dataset[[field]] <- dataset[[field]][row_indices]
  }
  dataset$row_count <- length(row_indices)
  dataset
}

# For logical, integer and double vectors of length `row_count`.
take_rows <- function(columns, row_count, row_indices) {
  if (length(columns) == 0) {
    return(columns)
  }
  dataset <- new_dataset(columns, row_count)
  sliced <- call_core(core_slice_columns(dataset, row_indices, new_control()))
  names(sliced) <- names(columns)
  sliced
}

get_source_rows <- function(dataset) {
  dataset$source_rows %||% seq_len(dataset$row_count)
}

is_numeric_kind <- function(kinds) {
  kinds %in% c("real", "whole")
}

count_classes <- function(dataset) {
  dataset$weights <- NULL
  call_core(core_sum_class_weights(dataset))
}

# Each class's proportion of the population that the rows stand for.
compute_class_priors <- function(dataset) {
  totals <- call_core(core_sum_class_weights(dataset))
  totals / sum(totals)
}

# The weights that give the positives this proportion. Theirs do not change.
reweight_to_prevalence <- function(dataset, prevalence) {
  if (dataset$class_count > 2) {
    abort_input(
      "{.arg prevalence} requires two classes, not {dataset$class_count}. Use
       {.arg weights} instead."
    )
  }
  priors <- compute_class_priors(dataset)
  scale <- (1 - prevalence) / prevalence * priors[[2]] / priors[[1]]
  (dataset$weights %||% 1) * c(scale, 1)[as.integer(dataset$labels) + 1L]
}

# Those of the ascending `row_indices` that remain when each class is limited to
# `get_limits(class_counts)` rows. The choice depends on no random state.
subsample_classes <- function(dataset, row_indices, get_limits) {
  counts <- count_labels(dataset$labels[row_indices])
  max_counts <- rep_len(ceiling(get_limits(counts)), 2)
  if (all(counts <= max_counts)) {
    return(row_indices)
  }
  truth <- new_dataset(list(), dataset$row_count, dataset$labels)
  call_core(core_subsample_classes(truth, row_indices, max_counts))
}

# Scored rows, as metrics and calibrators take them.
attach_scores <- function(dataset, scores) {
  list(labels = dataset$labels, scores = scores, weights = dataset$weights)
}
