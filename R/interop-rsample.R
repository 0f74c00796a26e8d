# Adapts rsample objects to the estimator interface.

#' @export
import_estimator.rset <- function(x) {
  new_spec("estimator", "rset", rset = x)
}

#' @export
import_estimator.rsplit <- import_estimator.rset

#' @export
import_estimator.initial_validation_split <- import_estimator.rset

# Returns each split's `data`, and its `train` and `test` row indices.
read_rsample_splits <- function(x) {
  require_package("rsample", "to use its splits")
  if (inherits(x, "initial_validation_split")) {
    # The test set is reserved for the final evaluation. validation_set() is
    # looked up at run time, because rsample versions without this class lack
    # it.
    x <- getExportedValue("rsample", "validation_set")(x)
  }
  splits <- if (inherits(x, "rsplit")) list(x) else x$splits
  is_apparent <- vapply(splits, inherits, NA, "apparent_split")
  if (all(is_apparent)) {
    abort_input(
      "{.arg estimator} has only an apparent split, which tests on its training
       rows. For that estimate, use {.fn estimator_rose}."
    )
  }
  if (any(is_apparent)) {
    cli::cli_inform(
      "Dropped the apparent split, which tests on its training rows."
    )
  }
  lapply(splits[!is_apparent], function(split) {
    call_user(
      what = "Reading the splits in `estimator`",
      list(
        data = split$data,
        train = as.integer(split, data = "analysis"),
        test = as.integer(split, data = "assessment")
      )
    )
  })
}

#' @export
split_rows.rosebud_rset_estimator <- function(
  spec,
  dataset,
  key,
  blueprint,
  formula,
  data,
  ...
) {
  rset <- spec$rset
  column_names <- c(
    intersect(all.vars(formula[[2]]), names(data)),
    names(blueprint$schema)
  )
  # Maps rows of `data` to rows of `dataset`, which omits dropped rows and has
  # several rows for each row of aggregated counts.
  source_rows <- get_source_rows(dataset)
  to_dataset_rows <- function(row_indices) {
    vctrs::vec_locate_matches(
      row_indices,
      source_rows,
      no_match = "drop"
    )$haystack
  }
  rsample_splits <- read_rsample_splits(rset)
  splits <- lapply(rsample_splits, function(split) {
    split_data <- .subset(split$data, column_names)
    # A validation set holds only the rows that it uses.
    if (!identical(split_data, .subset(data, column_names))) {
      row_indices <- locate_validation_rows(
        split_data,
        data,
        column_names,
        rset
      )
      split[c("train", "test")] <- list(
        row_indices[split$train],
        row_indices[split$test]
      )
    }
    remove_split_overlap(
      to_dataset_rows(split$train),
      to_dataset_rows(split$test),
      dataset,
      blueprint$roles
    )
  })
  times <- dataset$times
  is_chronological <- function(x) max(0, x$train) < min(Inf, x$test)
  repeats_rows <- function(x) anyDuplicated(x$train) > 0
  sees_future <- function(x) max(-Inf, times[x$train]) > min(Inf, times[x$test])
  as_resamples(
    splits,
    groups = get_rset_groups(
      rset,
      rsample_splits[[1]]$data,
      data,
      source_rows,
      dataset
    ),
    times = if (all(vapply(splits, is_chronological, NA))) {
      as.double(source_rows)
    },
    repeats_rows = any(vapply(splits, repeats_rows, NA)),
    sees_future = !is.null(times) && any(vapply(splits, sees_future, NA))
  )
}

# Returns the indices in `data` of the rows of a validation set's `split_data`.
locate_validation_rows <- function(split_data, data, column_names, rset) {
  row_indices <- if (inherits(rset, "initial_validation_split")) {
    if (
      identical(.subset(rset$data, column_names), .subset(data, column_names))
    ) {
      c(rset$train_id, rset$val_id)
    }
  } else if (
    inherits(rset, "validation_set") &&
      identical(names(split_data), column_names)
  ) {
    full_data <- vctrs::new_data_frame(.subset(data, column_names))
    vctrs::vec_match(vctrs::new_data_frame(split_data), full_data)
  }
  if (is.null(row_indices) || anyNA(row_indices)) {
    abort_input(
      "The rset in {.arg estimator} must be created from {.arg data}, but has
       different rows or a different row order."
    )
  }
  row_indices
}

remove_split_overlap <- function(train, test, dataset, roles) {
  groups <- dataset$groups
  is_overlap <- if (is.null(groups)) {
    train %in% test
  } else {
    groups[train] %in% groups[test]
  }
  if (any(is_overlap) && "group" %in% names(roles)) {
    abort_input(
      "The rset in {.arg estimator} puts a group of
       {.val {roles[['group']]}} in both the training and test rows of a split.
       Use a grouped rsample function, such as {.fn group_vfold_cv}."
    )
  }
  if (any(is_overlap) && is.null(groups)) {
    abort_input(
      "The rset in {.arg estimator} must have disjoint training and test rows,
       but a split has {sum(is_overlap)} row{?s} in both."
    )
  }
  # Any remaining overlap is a duplicate of a test row, so drop it.
  list(train = train[!is_overlap], test = test)
}

# Returns the groups of `rset`, merged with `dataset$groups`, or NULL if `rset`
# is not grouped.
get_rset_groups <- function(rset, split_data, data, source_rows, dataset) {
  group_name <- attr(rset, "group", exact = TRUE)
  column <- if (rlang::is_string(group_name)) {
    if (nrow(split_data) == nrow(data)) {
      split_data[[group_name]]
    } else {
      data[[group_name]]
    }
  }
  if (is.null(column)) {
    return(NULL)
  }
  groups <- read_groups(vctrs::vec_slice(column, source_rows), group_name)
  if (is.null(dataset$groups)) {
    return(groups)
  }
  merge_linked_groups(groups, dataset$groups)
}

# Merges the `groups` that are connected through a value of `other_groups`.
merge_linked_groups <- function(groups, other_groups) {
  min_by_group <- function(values, group_ids) {
    ascending <- order(values)
    values[ascending][match(group_ids, group_ids[ascending])]
  }
  repeat {
    merged <- min_by_group(min_by_group(groups, other_groups), groups)
    if (identical(merged, groups)) {
      return(groups)
    }
    groups <- merged
  }
}
