#' Balance a data frame
#'
#' Resamples a data frame so that the rare class makes up more of it: half, by
#' default. Use it to prepare training rows for a model that you fit yourself.
#' [fit_balanced()] and [assess()] do not need it, since they take a `sampler`
#' of their own.
#'
#' Balance only the rows that you train on, because a model that is tested on
#' balanced rows looks better than it is. `balance()` reminds you of this the
#' first time that you call it. It also marks its output with the attribute
#' `"balanced"`, so that `assess()` can refuse those rows and other functions
#' know which class was positive.
#'
#' Each output row is made from one row of `data`, called its parent. It is
#' either a copy of the parent, or a synthetic row with new values. Only
#' numeric, date and time predictors can get new values. Every other column, in
#' the formula or not, is copied from the parent. Rows come in the order of
#' their parents.
#'
#' With `weights`, parents are drawn in proportion to their weights, so that
#' each class represents its population. The output's weight column then holds
#' only what the drawing has not accounted for, so use it, and not the original
#' weights, when you fit. After ROSE it is 1 in every row.
#'
#' @param formula A formula, such as `y ~ . - id`. The response, on the left,
#'   has two classes or more.
#'
#'   In place of `formula` and `data`, the first two arguments can be the data
#'   and the formula, for the pipe. They can also be the predictors, as a data
#'   frame, a matrix or a `dgCMatrix` of whole numbers, and a vector of labels.
#'   A sparse matrix is expanded to integer columns.
#' @param data A data frame, or a [lazy table][lazy-tables]. It is never
#'   changed.
#' @param sampler A sampler, such as [sampler_rose()] or [sampler_chain()], or a
#'   string that names one: `"none"`, `"over"`, `"under"`, `"both"`, `"rose"`,
#'   `"lee"`, `"smote"`, `"borderline"`, `"adasyn"`, `"tomek"`, `"enn"`,
#'   `"ncl"`, `"oss"` or `"nearmiss"`.
#' @param positive A string, number or flag: the label of the positive class,
#'   which is the one that you want to detect. `NULL` means `TRUE`, or 1 where
#'   the labels are 0 and 1, or else the rarer class. With more than two
#'   classes, a label sets that class against the rest, and `NULL` keeps every
#'   class separate.
#' @param weights A string: the column that says how many rows of the population
#'   each row stands for. `NULL` means a column of hardhat's case weights, if
#'   there is one.
#' @param provenance A flag: whether to add two columns that say where each row
#'   came from. `.parent` is the number of the row of `data` that it was made
#'   from. `.synthetic` is `FALSE` for that row or a plain copy of it, and
#'   otherwise `TRUE`.
#' @param ... Must be empty.
#' @return A data frame with the class, columns, types and factor levels of
#'   `data`, and no row names.
#' @seealso [sampler_rose()] for the default method, [plot_balance()] to see
#'   what a sampler does, and [row_relations()] for the relations between
#'   columns that synthetic rows keep.
#' @examples
#' rare <- generate_gaussians(500, share = 0.02)
#' table(rare$y)
#' table(balance(y ~ ., rare)$y)
#' @export
balance <- function(
  formula,
  data,
  sampler = "rose",
  positive = NULL,
  weights = NULL,
  provenance = FALSE,
  ...
) {
  if (...length() > 0) {
    abort_input(c(
      "Unknown argument{?s}: {.arg {rlang::names2(rlang::enquos(...))}}.",
      i = "Give a sampler's settings to its function, as in
           {.code sampler = sampler_smote(share = 0.3)}."
    ))
  }
  resolved <- resolve_formula_data(formula, data)
  balanced <- balance_rows(
    resolved$formula,
    resolved$data,
    sampler,
    positive,
    weights,
    provenance
  )
  if (!is.null(attr(balanced, "balanced", exact = TRUE))) {
    remind_to_split()
  }
  balanced
}

# Balancing before the train/test split is the most common error with imbalanced
# data.
remind_to_split <- function() {
  rlang::inform(
    c(
      "Balance only the rows that you train on.",
      i = "Split first: a model that is tested on balanced rows is flattered.",
      i = "`assess()` and `fit_balanced()` see to this themselves."
    ),
    class = "rosebud_reminder",
    # Defers the formatting, which is wasted on every call but the first.
    use_cli_format = TRUE,
    .frequency = "once",
    .frequency_id = "rosebud_balance_training_rows"
  )
}

# balance() without the reminder, for callers that run inside the resampling
# loop of a framework.
balance_rows <- function(
  formula,
  data,
  sampler,
  positive,
  weights,
  provenance
) {
  sampler <- as_spec(sampler, "sampler")
  check_flag(provenance)
  sample_source(data, formula, sampler, positive, weights, provenance)
}

sample_source <- function(data, ...) {
  UseMethod("sample_source", get_source_type(data))
}

#' @export
sample_source.rosebud_frame <- function(
  data,
  formula,
  sampler,
  positive,
  weights,
  provenance,
  ...
) {
  training <- read_sampling_data(formula, data, positive, weights)
  conflicts <- intersect(c(".parent", ".synthetic"), names(data))
  if (provenance && length(conflicts) > 0) {
    abort_input(
      "{.arg provenance} must be FALSE, because it would overwrite
       {.val {conflicts}} in {.arg data}."
    )
  }
  drawn <- draw_source_rows(training, sampler, provenance)
  if (is_noop_cleaning(sampler, drawn, training$dataset)) {
    cli::cli_inform("The {.val {sampler$kind}} sampler found no rows to drop.")
  }
  blueprint <- training$blueprint
  mark <- if (!get_traits(sampler)$identity) {
    new_balanced_attribute(formula, blueprint$classes)
  }
  build_sampled_frame(data, drawn, blueprint$roles, mark)
}

# Draws one sample. Its `parents` are row indices into the user's data frame,
# not into `training$dataset`.
draw_source_rows <- function(training, sampler, provenance = FALSE) {
  key <- draw_sample_key()
  sampler <- align_class_proportions(sampler, training$blueprint$classes)
  drawn <- draw_sample_columns(training$dataset, sampler, key, provenance)
  if (!is.null(training$dataset$source_rows)) {
    drawn$parents <- training$dataset$source_rows[drawn$parents]
  }
  drawn
}

# Whether `sampler` is a cleaning sampler that removed no row of `dataset`.
is_noop_cleaning <- function(sampler, drawn, dataset) {
  get_traits(sampler)$searches &&
    !any(c("share", "samplers") %in% names(sampler)) &&
    length(drawn$parents) == dataset$row_count
}

# Builds the data frame of the sample `drawn` from `data`. `weight_column` is
# the name of the weight column, or NULL. `mark` becomes the "balanced"
# attribute.
build_sampled_frame <- function(data, drawn, weight_column, mark = NULL) {
  parents <- drawn$parents
  columns <- unclass(data)
  attributes(columns) <- list(names = names(data))
  generated <- Filter(Negate(is.null), drawn$columns)
  generated_indices <- match(names(generated), names(data))
  copied_indices <- setdiff(seq_along(columns), generated_indices)
  columns[generated_indices] <- Map(
    restore_column,
    generated,
    columns[generated_indices],
    list(parents)
  )
  columns[copied_indices] <- slice_frame_columns(
    columns[copied_indices],
    nrow(data),
    parents
  )
  for (name in weight_column) {
    drawn_weights <- drawn$weights %||% rep(1, length(parents))
    columns[[name]] <- as_weights_like(drawn_weights, columns[[name]])
  }
  if (length(drawn$synthetic) > 0) {
    columns[c(".parent", ".synthetic")] <- drawn[c("parents", "synthetic")]
  }
  restore_frame(columns, length(parents), data, mark)
}

# Casts `weights` to the class of `column`, if that loses no precision.
as_weights_like <- function(weights, column) {
  if (is.integer(column) && all(weights == round(weights))) {
    vctrs::vec_restore(as.integer(weights), column)
  } else if (is_case_weights(column)) {
    hardhat::importance_weights(weights)
  } else {
    weights
  }
}

slice_frame_columns <- function(columns, row_count, row_indices) {
  is_sparse <- vapply(columns, is_sparse_column, NA)
  columns[is_sparse] <- lapply(columns[is_sparse], `[`, row_indices)
  is_native <- !is_sparse & vapply(columns, is_core_sliceable, NA)
  columns[is_native] <- take_rows(columns[is_native], row_count, row_indices)
  is_other <- !is_native & !is_sparse
  columns[is_other] <- lapply(columns[is_other], vctrs::vec_slice, row_indices)
  columns
}

# Whether take_rows() supports `column`: its attributes must not depend on which
# rows are selected.
is_core_sliceable <- function(column) {
  core_types <- c("logical", "integer", "double")
  typeof(column) %in%
    core_types &&
    is.null(dim(column)) &&
    is.null(names(column)) &&
    (!is.object(column) || inherits(column, c("factor", "Date", "POSIXct")))
}

restore_frame <- function(columns, row_count, original, mark = NULL) {
  frame <- vctrs::new_data_frame(columns, n = row_count)
  frame <- vctrs::vec_restore(frame, original)
  attr(frame, "balanced") <- mark %||% attr(original, "balanced", exact = TRUE)
  if (inherits(frame, "data.table")) {
    # The key and secondary indices of `original` are stale after resampling.
    data.table::setattr(frame, "sorted", NULL)
    data.table::setattr(frame, "index", NULL)
    frame <- data.table::setalloccol(frame)
  }
  frame
}
