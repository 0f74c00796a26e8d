# A duplicated row must not be tested on a model trained on its copy. Rows that
# are equal by chance, as in all-categorical data, are independent and must
# remain ungrouped.

# A numeric column is continuous if this proportion of each class has a unique
# value. Below `min_continuous_row_count` rows, any column could meet that.
min_unique_proportion <- 0.8
min_continuous_row_count <- 50

min_gap_ratio <- 4
min_point_mass_ratio <- 10

# Assigns each set of copies its own group, unless `dataset` has groups. Rows
# are copies if all of their predictors are equal, one of them continuous,
# whatever their labels: no new row would have that value. If `is_counted`, the
# rows are the expanded cases of counts.
group_copies <- function(dataset, is_counted = FALSE) {
  sets <- if (is.null(dataset$groups)) find_duplicate_rows(dataset)
  if (is.null(sets)) {
    return(dataset)
  }
  first_indices <- sets$row[match(sets$set, sets$set)]
  is_repeat <- sets$row != first_indices
  is_mixed <- sets$set %in%
    sets$set[dataset$labels[sets$row] != dataset$labels[first_indices]]
  is_copy <- !is_counted & !is_mixed
  is_copy <- is_copy &
    has_continuous_value(dataset, first_indices, sets$row[is_repeat & is_copy])
  if (is_counted || any(is_mixed)) {
    # Such sets also arise by chance, so they need more evidence.
    is_copy <- is_copy |
      has_continuous_value(
        dataset,
        first_indices,
        sets$row[is_repeat],
        Filter(
          has_sparse_values,
          dataset$columns[is_numeric_kind(dataset$kinds)]
        )
      ) &
        !is_point_mass(dataset, sets)
  }
  if (!is_counted) {
    inform_ambiguous_duplicates(sets$row[!is_copy & !is_mixed], dataset)
  }
  if (!any(is_copy)) {
    return(dataset)
  }
  if (!is_counted) {
    cli::cli_inform(
      "{format_count(sum(is_copy))} rows are copies of one another: they agree
       in every predictor, a finely measured number among them. Each set of
       copies stays on one side of every split."
    )
  }
  groups <- replace(
    seq_len(dataset$row_count),
    sets$row[is_copy],
    first_indices[is_copy]
  )
  update_dataset(dataset, groups = groups - 1L, has_count_groups = is_counted)
}

# Whether the column takes few of the values that its precision allows, unlike
# ages in years. Two separate cases then seldom share a value.
has_sparse_values <- function(column) {
  values <- strip_attributes(column)
  gaps <- diff(sort(unique(values[is.finite(values)])))
  length(gaps) > 0 && stats::median(gaps) > min_gap_ratio * min(gaps)
}

# Whether each row of `sets` is in one that has far more of the user's rows than
# the average, as the zeros of a zero-inflated amount do. New rows join it.
is_point_mass <- function(dataset, sets) {
  source_rows <- get_source_rows(dataset)
  sizes <- tabulate(sets$set[!duplicated(source_rows[sets$row])])
  pattern_count <- dataset$row_count - nrow(sets) + length(sizes)
  mean_size <- vctrs::vec_unique_count(source_rows) / pattern_count
  sizes[sets$set] > min_point_mass_ratio * mean_size
}

# Returns the index (`row`) and duplicate `set_ids` of each row whose predictors
# equal another row's, or NULL if there are none.
find_duplicate_rows <- function(dataset) {
  # One continuous column usually excludes nearly every row.
  candidate_indices <- call_core(core_find_duplicate_candidates(
    dataset,
    which.max(dataset$kinds == "real")
  ))
  if (length(candidate_indices) == 0) {
    return(NULL)
  }
  set_ids <- compute_row_ids(take_rows(
    dataset$columns,
    dataset$row_count,
    candidate_indices
  ))
  is_duplicate <- tabulate(set_ids)[set_ids] > 1
  if (any(is_duplicate)) {
    vctrs::data_frame(
      row = candidate_indices[is_duplicate],
      set = vctrs::vec_group_id(set_ids[is_duplicate])
    )
  }
}

compute_row_ids <- function(columns) {
  columns <- lapply(unname(columns), function(x) as.vector(unclass(x)))
  vctrs::vec_group_id(vctrs::new_data_frame(columns))
}

# Whether each of `row_indices` has a unique value in some continuous column.
# `repeat_indices` are excluded when unique values are counted.
has_continuous_value <- function(
  dataset,
  row_indices,
  repeat_indices,
  columns = dataset$columns[is_numeric_kind(dataset$kinds)]
) {
  is_distinct <- replace(rep(TRUE, dataset$row_count), repeat_indices, FALSE)
  classes <- as.integer(dataset$labels[is_distinct]) + 1L
  has_unique_value <- logical(length(row_indices))
  if (sum(is_distinct) < min_continuous_row_count) {
    return(has_unique_value)
  }
  for (column in columns) {
    if (all(has_unique_value) || length(repeat_indices) == 0) {
      break
    }
    values <- strip_attributes(column)
    is_unique <- is_distinct & !is.na(values)
    is_unique[is_unique] <- !vctrs::vec_duplicate_detect(values[is_unique])
    unique_counts <- tabulate(
      classes[is_unique[is_distinct]],
      dataset$class_count
    )
    class_counts <- tabulate(classes, dataset$class_count)
    if (all(unique_counts >= min_unique_proportion * class_counts)) {
      has_unique_value <- has_unique_value | is_unique[row_indices]
    }
  }
  has_unique_value
}

# Duplicates inflate an estimate only if they are a large part of the minority
# class: at least 10 rows and a quarter of it.
inform_ambiguous_duplicates <- function(row_indices, dataset) {
  class_counts <- count_classes(dataset)
  duplicate_count <- sum(
    dataset$labels[row_indices] == as.raw(which.min(class_counts) - 1)
  )
  if (duplicate_count >= max(10, min(class_counts) / 4)) {
    cli::cli_inform(c(
      "{format_count(duplicate_count)} of the rare class's
       {format_count(min(class_counts))} rows repeat another's predictors. They
       are taken to be separate cases.",
      i = "If they are copies of the same cases, name a column that identifies
           each case in {.arg group}."
    ))
  }
}
