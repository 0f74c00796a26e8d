# A row with a count is equivalent to that many identical rows. Counts are given
# as frequency weights, as a response `cbind(events, others)`, or as integer
# weights on a contingency table.

is_events_response <- function(response) {
  rlang::is_call(response, "cbind")
}

# Under a `cbind()` response, repeats each row of `input` twice: for its events
# and for its non-events. Adds their `counts` and `source_rows`.
unstack_events <- function(input) {
  formula <- input$formula
  if (!is_events_response(formula[[2]])) {
    return(input)
  }
  data <- input$data
  input$counts <- read_events(formula[[2]], data, environment(formula))
  input$positive <- resolve_events_positive(input$positive, formula[[2]])
  # The stored response has the counts of the positive class first.
  events <- formula[-3]
  if (input$positive == 0) {
    events[[2]] <- events[[2]][c(1, 3, 2)]
  }
  input$events <- freeze(events, bound = names(data))
  input$source_rows <- rep(seq_len(nrow(data)), 2)
  input$role_columns <- lapply(
    input$role_columns,
    vctrs::vec_slice,
    input$source_rows
  )

  name <- get_response_name(formula)
  columns <- intersect(all.vars(formula[[2]]), names(data))
  formula[[2]] <- as.name(name)
  data <- vctrs::vec_slice(data, input$source_rows)
  data[[name]] <- rep(1:0, each = nrow(data) / 2)
  input[c("formula", "data")] <- exclude_from_dot(formula, data, columns)
  input
}

# Returns 1 if `positive` selects the events of the `cbind()` call `response`,
# and 0 if it selects the non-events.
resolve_events_positive <- function(positive, response) {
  label <- resolve_positive_label(c("0", "1"), positive)
  column_names <- vapply(as.list(response)[-1], deparse_variable, "")
  if (label %in% c("1", "TRUE", column_names[[1]])) {
    return(1L)
  }
  if (length(column_names) != 2) {
    abort_argument(positive, "positive", "1, unless `cbind()` has 2 arguments")
  }
  if (!label %in% c("0", "FALSE", column_names[[2]])) {
    abort_argument(positive, "positive", "1 (events) or 0 (non-events)")
  }
  0L
}

# Returns the event counts of all rows, followed by their non-event counts.
read_events <- function(response, data, env) {
  name <- deparse1(response)
  counts <- call_user(eval(response, data, env), "Computing the response")
  if (!is.numeric(counts) || !identical(dim(counts), c(nrow(data), 2L))) {
    abort_input(
      "The response {.code {name}} must be a numeric matrix with {nrow(data)}
       row{?s} and 2 columns (events and non-events), not
       {describe_value(counts)}."
    )
  }
  counts <- as.double(counts)
  is_invalid <- !is.finite(counts) | counts < 0 | counts != round(counts)
  abort_rows(is_invalid, name, "missing, negative or not whole", "count")
  counts
}

# Whether the weights column `name` holds counts. `column_sets` lists the sets
# of columns that could be the dimensions of a contingency table.
is_count_column <- function(column, name, weights, labels, column_sets) {
  if (is_case_weights(column)) {
    return(inherits(column, "hardhat_frequency_weights"))
  }
  if (
    all(weights == 1) ||
      is.null(Find(function(x) is_contingency_table(x, labels), column_sets))
  ) {
    return(FALSE)
  }
  if (any(weights != round(weights))) {
    abort_input(c(
      "The weights in {.val {name}} must be whole numbers, because the data is a
       contingency table: it has one row for each combination of the class and
       the predictors. Fractional weights leave the number of cases unknown.",
      i = "Supply each row's count of cases, not its proportion."
    ))
  }
  cli::cli_inform(
    "The rows form a table, so {.val {name}} is taken to count
     {format_count(sum(weights))} cases."
  )
  TRUE
}

# Whether each combination of `columns` and `labels` occurs once, and over half
# of the minority class's combinations also occur in another class.
is_contingency_table <- function(columns, labels) {
  classes <- as.integer(labels) + 1L
  is_minority <- classes == which.min(tabulate(classes))
  # Early exit: the classes share few values of a continuous column.
  sample_size <- 100
  min_shared_count <- 20
  for (column in Filter(is.double, columns)) {
    minority_values <- unique(utils::head(column[is_minority], sample_size))
    shared_values <- unique(column[!is_minority & column %in% minority_values])
    if (
      length(minority_values) == sample_size &&
        length(shared_values) < min_shared_count
    ) {
      return(FALSE)
    }
  }
  combinations <- compute_row_ids(columns)
  anyDuplicated(compute_row_ids(list(combinations, classes))) == 0 &&
    mean(combinations[is_minority] %in% combinations[!is_minority]) > 0.5
}

# Returns `row_indices`, which repeat each row by its count. If the total would
# exceed `max_row_count`, the repetitions of each row are capped, and `counts`
# gives the number of cases that each repetition represents.
expand_counts <- function(counts) {
  max_row_count <- max(limits$expanded, 10 * length(counts))
  if (sum(counts) <= max_row_count) {
    return(list(row_indices = rep(seq_along(counts), counts)))
  }
  sorted_counts <- sort(counts)
  remaining_row_counts <- rev(seq_along(sorted_counts))
  candidate_caps <- (max_row_count - cumsum(sorted_counts) + sorted_counts) %/%
    remaining_row_counts
  repetitions <- pmin(
    counts,
    candidate_caps[[which.max(sorted_counts > candidate_caps)]]
  )
  row_indices <- rep(seq_along(counts), repetitions)
  list(row_indices = row_indices, counts = (counts / repetitions)[row_indices])
}

# Repeats each row by its count. On input, `dataset$weights` must exclude the
# factor `counts`.
expand_dataset <- function(dataset, counts) {
  expanded <- expand_counts(counts)
  dataset$source_rows <- get_source_rows(dataset)
  dataset <- slice_dataset(dataset, expanded$row_indices)
  if (!is.null(expanded$counts)) {
    dataset$counts <- expanded$counts
    dataset$weights <- (dataset$weights %||% 1) * expanded$counts
  }
  dataset
}

# Expands any counts of `training` into repeated rows.
expand_counted_rows <- function(training, input) {
  blueprint <- training$blueprint
  dataset <- training$dataset
  source_rows <- get_source_rows(dataset)
  counts <- input$counts[source_rows]
  if (has_count_weights(dataset, input)) {
    blueprint$has_counts <- TRUE
    counts <- (counts %||% 1) * dataset$weights
    dataset$weights <- NULL
  }
  if (is.null(counts)) {
    return(training)
  }
  dataset$source_rows <- input$source_rows[source_rows] %||% source_rows
  dataset <- expand_dataset(dataset, counts)
  blueprint$response <- input$events %||% blueprint$response
  list(
    blueprint = recount_classes(blueprint, dataset, "The counts are"),
    dataset = dataset
  )
}

has_count_weights <- function(dataset, input) {
  name <- input$roles["weights"]
  if (is.na(name)) {
    return(FALSE)
  }
  column_sets <- if (is.null(input$counts)) {
    other_columns <- input$data[
      names(input$data) != get_response_name(input$formula)
    ]
    other_columns <- Filter(is_atomic_vector, other_columns)
    roles <- Filter(length, dataset[c("groups", "times")])
    list(
      c(dataset$columns, roles),
      c(slice_columns(other_columns, TRUE, dataset$source_rows), roles)
    )
  }
  column <- input$role_columns$weights
  is_count_column(column, name, dataset$weights, dataset$labels, column_sets)
}

is_atomic_vector <- function(column) {
  is.atomic(column) && is.null(dim(column))
}
