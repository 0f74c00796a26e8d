# Reads the rows on which a rule is evaluated. The resulting test set has:
#   data         the predictors, conformed to the rule's schema
#   dataset      the encoded predictors, with the fields below
#   labels       the classes, numbered as in the rule, if `labelled`
#   weights, groups, counts   as in a dataset, or NULL
#   source_rows  the indices in `newdata`
#   others       the columns that are named in `also`
# Rows with zero weight or a missing response are dropped.
read_test_rows <- function(
  blueprint,
  newdata,
  group,
  weights,
  labelled = TRUE,
  also = character()
) {
  newdata <- read_newdata(newdata)
  group <- read_name(group)
  weights <- read_name(weights)
  columns <- union(names(blueprint$schema), also)
  collected <-
    collect_test_rows(newdata, blueprint, group, weights, columns, labelled)
  newdata <- collected$data
  sampling_weights <- collected$factors
  check_data(newdata)
  check_not_balanced(newdata, "Give rows as they occur.")
  check_columns(also, names(newdata), "newdata")
  read_role <- function(name, read, arg) {
    if (!is.null(name)) {
      check_column_name(name, arg, newdata, "newdata")
      read(newdata[[name]], name)
    }
  }
  weights <- weights %||%
    find_role_column(blueprint, "weights", names(newdata)) %||%
    find_case_weights_column(newdata)
  group <- group %||% find_role_column(blueprint, "group", names(newdata))
  row_data <- list(
    source_rows = seq_len(nrow(newdata)),
    weights = read_role(weights, read_weights, "weights"),
    groups = read_role(group, read_groups, "group")
  )
  if (!is.null(sampling_weights)) {
    row_data$weights <- (row_data$weights %||% 1) * sampling_weights
  }
  row_data <- if (labelled) {
    label_test_rows(row_data, blueprint, newdata)
  } else {
    add_unlabelled_counts(row_data, blueprint, newdata, weights)
  }
  is_usable <- !is.na(row_data$labels %||% 0) & (row_data$weights %||% 1) > 0
  if (!all(is_usable)) {
    row_data <- lapply(row_data, `[`, is_usable)
  }
  if (length(row_data$source_rows) == 0) {
    abort_input(
      "{.arg newdata} has no rows with a positive weight and, if labels are
       required, an observed response."
    )
  }
  data <- conform_frame(newdata, blueprint$schema)
  if (labelled) {
    row_data$labels <- as.raw(row_data$labels)
    if (is.null(sampling_weights)) {
      row_data <- expand_test_counts(row_data, blueprint, newdata, weights)
    }
    check_test_classes(as.integer(row_data$labels), blueprint)
  }
  extra_columns <- vctrs::new_data_frame(
    .subset(newdata, also),
    n = nrow(newdata)
  )
  if (!identical(row_data$source_rows, seq_len(nrow(newdata)))) {
    data <- vctrs::vec_slice(data, row_data$source_rows)
    extra_columns <- vctrs::vec_slice(extra_columns, row_data$source_rows)
  }
  dataset <- set_row_fields(encode_new_rows(blueprint, data), row_data)
  dataset$class_count <- length(blueprint$classes$values)
  c(row_data, list(data = data, dataset = dataset, others = extra_columns))
}

# Returns `newdata`, as a data frame if it is a matrix.
read_newdata <- function(newdata) {
  if (missing(newdata)) {
    abort_input(
      "{.arg newdata} is required, since a rule does not store its training
       rows."
    )
  }
  as_row_frame(newdata)
}

set_row_fields <- function(dataset, row_data) {
  changes <- row_data[intersect(row_fields, names(row_data))]
  update_object(dataset, changes, dataset_types)
}

# Returns the column that had `role` in training, if it is in `column_names`.
find_role_column <- function(blueprint, role, column_names) {
  name <- unname(blueprint$roles[names(blueprint$roles) == role])
  if (isTRUE(name %in% column_names)) name
}

# Whether the weights column `name` holds counts, by its class or its role in
# training.
has_declared_counts <- function(blueprint, newdata, name) {
  column <- newdata[[name]]
  inherits(column, "hardhat_frequency_weights") ||
    (isTRUE(blueprint$has_counts) &&
      name %in% blueprint$roles &&
      all(unclass(column) == round(unclass(column))))
}

# Adds `counts` to unlabelled `row_data` whose rows represent several cases.
# `weights_name` is the weights column, or NULL.
add_unlabelled_counts <- function(row_data, blueprint, newdata, weights_name) {
  if (
    !is.null(weights_name) &&
      has_declared_counts(blueprint, newdata, weights_name)
  ) {
    row_data$counts <- row_data$weights
  }
  events <- read_event_matrix(blueprint, newdata)
  if (!is.null(events)) {
    row_data$counts <- (row_data$counts %||% 1) * rowSums(events)
    row_data$weights <- (row_data$weights %||% 1) * rowSums(events)
  }
  row_data
}

# Returns the matrix of a `cbind(events, others)` response, or NULL if there is
# none in `newdata`.
read_event_matrix <- function(blueprint, newdata) {
  response <- blueprint$response
  if (
    is_events_response(response[[2]]) && has_response(blueprint, names(newdata))
  ) {
    matrix(read_events(response[[2]], newdata, environment(response)), ncol = 2)
  }
}

# Adds `labels` to `row_data`. Under `cbind(events, others)`, each row occurs
# twice, with its `counts`.
label_test_rows <- function(row_data, blueprint, newdata) {
  response <- blueprint$response
  if (!is_events_response(response[[2]])) {
    return(c(row_data, list(labels = read_test_labels(blueprint, newdata))))
  }
  check_response_columns(blueprint, newdata)
  counts <- read_events(response[[2]], newdata, environment(response))
  labels <- rep(1:0, each = nrow(newdata))
  c(lapply(row_data, rep, 2), list(labels = labels, counts = counts))
}

# Expands any counts in `row_data`. `weights_name` is the weights column, or
# NULL.
expand_test_counts <- function(row_data, blueprint, newdata, weights_name) {
  counts <- row_data$counts
  if (!is.null(weights_name)) {
    atomic_columns <- Filter(
      is_atomic_vector,
      newdata[names(newdata) != weights_name]
    )
    columns <- slice_columns(atomic_columns, TRUE, row_data$source_rows)
    column_sets <- list(
      c(
        columns[names(columns) %in% names(blueprint$schema)],
        row_data["groups"]
      ),
      columns[names(columns) != get_response_name(blueprint$formula)]
    )
    column_sets <- if (is.null(counts)) lapply(column_sets, Filter, f = length)
    if (
      has_declared_counts(blueprint, newdata, weights_name) ||
        is_count_column(
          newdata[[weights_name]],
          weights_name,
          row_data$weights,
          row_data$labels,
          column_sets
        )
    ) {
      counts <- (counts %||% 1) * row_data$weights
      row_data$weights <- NULL
    }
  }
  if (is.null(counts)) {
    return(row_data)
  }
  dataset <- new_dataset(
    list(),
    length(counts),
    row_data$labels,
    weights = row_data$weights,
    groups = row_data$groups
  )
  dataset <- expand_dataset(dataset, counts)
  c(
    Filter(length, dataset[c("labels", "weights", "groups", "counts")]),
    list(source_rows = row_data$source_rows[dataset$source_rows])
  )
}

# Returns the response as a one-sided formula. A column with the response's name
# takes precedence over its expression.
resolve_response_formula <- function(blueprint, column_names) {
  name <- get_response_name(blueprint$formula)
  computed <- blueprint$response
  if (
    is.null(computed) ||
      (name %in% column_names && !is_events_response(computed[[2]]))
  ) {
    return(rlang::new_formula(NULL, as.name(name), emptyenv()))
  }
  computed
}

# Returns the names of the columns that the response reads.
get_response_columns <- function(blueprint, column_names) {
  response <- resolve_response_formula(blueprint, column_names)
  is_constant <- function(name) {
    exists(name, environment(response), inherits = FALSE)
  }
  Filter(Negate(is_constant), find_free_variables(response[[2]]))
}

has_response <- function(blueprint, column_names) {
  all(get_response_columns(blueprint, column_names) %in% column_names)
}

check_response_columns <- function(blueprint, newdata) {
  missing_names <- setdiff(
    get_response_columns(blueprint, names(newdata)),
    names(newdata)
  )
  if (length(missing_names) > 0) {
    abort_input("{.arg newdata} lacks the response, {.val {missing_names}}.")
  }
}

# Returns 0-based class codes, with NA for a missing response.
read_test_labels <- function(blueprint, newdata) {
  check_response_columns(blueprint, newdata)
  labels <- encode_response(blueprint, newdata)
  if (length(labels$unknown) > 0) {
    abort_input(
      "{.var {get_response_name(blueprint$formula)}} has
       {describe_texts(labels$unknown)} in {.arg newdata}, but the rule's
       classes are {.val {labels$classes}}."
    )
  }
  if (anyNA(labels$codes)) {
    cli::cli_inform(
      "Left out {sum(is.na(labels$codes))} row{?s} where
       {.var {get_response_name(blueprint$formula)}} is missing."
    )
  }
  labels$codes
}

# Returns the rows' 0-based `codes`, which are NA for missing and for `unknown`
# labels.
encode_response <- function(blueprint, newdata) {
  response <- resolve_response_formula(blueprint, names(newdata))
  values <- eval_term(response[[2]], newdata, environment(response))
  classes <- as.character(blueprint$classes$values)
  if (is.logical(blueprint$classes$values) && is.numeric(values)) {
    classes <- as.character(as.integer(blueprint$classes$values))
  } else if (is.numeric(blueprint$classes$values) && is.logical(values)) {
    values <- as.integer(values)
  }
  # A one-versus-rest rule has more labels than classes.
  classes <- c(classes, blueprint$classes$rest)
  field <- list(type = "category", levels = classes)
  unique_values <- unique(values)
  labels <- conform_categories(unique_values, infer_column_type(values), field)
  labels <- as.character(labels %||% unique_values)
  codes <- match(labels, classes) - 1L
  codes[codes >= length(blueprint$classes$values)] <- 0L
  list(
    codes = codes[match(values, unique_values)],
    unknown = setdiff(labels, c(classes, NA)),
    classes = classes
  )
}

check_test_classes <- function(labels, blueprint) {
  classes <- as.character(blueprint$classes$values)
  missing_classes <- classes[tabulate(labels + 1L, length(classes)) == 0]
  if (length(missing_classes) > 0) {
    abort_input(
      "{.arg newdata} must have every class, but has no row of
       {.val {missing_classes}}."
    )
  }
}
