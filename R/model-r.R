# Fitting and scoring a learner that is written in R: see learner().

#' @export
fit_model.rosebud_custom_learner <- function(learner, dataset, blueprint, ...) {
  accepts_weights <- "weights" %in% names(formals(learner$fit))
  if (!accepts_weights) {
    dataset <- resample_by_weight(dataset)
  }
  frame <- as_frame(dataset, blueprint)
  fitted <- call_user(
    if (accepts_weights) {
      weights <- dataset$weights %||% rep(1, dataset$row_count)
      learner$fit(blueprint$formula, frame, weights = weights / mean(weights))
    } else {
      learner$fit(blueprint$formula, frame)
    },
    "The learner's `fit`"
  )
  fields <- list(
    fitted = fitted,
    categories = Map(count_categories, dataset$columns, blueprint$schema),
    stand_ins = lapply(
      Filter(is_categorical_term, blueprint$derived),
      find_term_fallback,
      dataset,
      blueprint
    ),
    packages = union(learner$packages, find_predict_packages(fitted))
  )
  list(model = new_model("custom", fields))
}

# Draws a systematic sample of each class, of the same size, so a class with
# equal weights is unchanged. Calibration restores the class priors.
resample_by_weight <- function(dataset) {
  if (is.null(dataset$weights)) {
    return(dataset)
  }
  indices_by_class <- split(
    seq_len(dataset$row_count),
    as.integer(dataset$labels)
  )
  sampled_indices <- lapply(indices_by_class, function(row_indices) {
    row_indices[draw_systematic_indices(dataset$weights[row_indices])]
  })
  slice_dataset(dataset, sort(unlist(sampled_indices, use.names = FALSE)))
}

# A systematic sample of `length(weights)` indices, in proportion to `weights`.
draw_systematic_indices <- function(weights) {
  cumulative <- cumsum(weights)
  count <- length(cumulative)
  # The margin stops rounding error from moving a position across a boundary.
  margin <- 1e-6
  positions <- seq_len(count) - stats::runif(1, margin, 1 - margin)
  1L + findInterval(positions * cumulative[[count]] / count, cumulative[-count])
}

is_categorical_term <- function(term) {
  isTRUE(term$field$type %in% c("category", "ordered"))
}

# The categories that `term` had in training (`seen`), and values of its
# `inputs` that give the most frequent one.
find_term_fallback <- function(term, dataset, blueprint) {
  labels <- as.character(compute_term(term$call, term, dataset, blueprint))
  counts <- vctrs::vec_count(labels[!is.na(labels)], "location")
  row_index <- match(counts$key[which.max(counts$count)], labels)
  inputs <- decode_inputs(
    slice_dataset(dataset, row_index),
    blueprint$schema,
    names(blueprint$schema)
  )
  calls <- lapply(blueprint$derived, `[[`, "call")
  masked <- mask_text(inputs, calls, environment(blueprint$formula))
  list(seen = counts$key, inputs = masked[term$inputs])
}

# Where a term has a category that training lacked, replaces its inputs in
# `frame` by those of find_term_fallback().
apply_term_fallbacks <- function(frame, fallbacks, dataset, blueprint) {
  for (name in names(fallbacks)) {
    term <- blueprint$derived[[name]]
    labels <- as.character(compute_term(term$call, term, dataset, blueprint))
    unseen_indices <- which(!labels %in% c(fallbacks[[name]]$seen, NA))
    for (input in term$inputs[length(unseen_indices) > 0]) {
      frame[[input]][unseen_indices] <- fallbacks[[name]]$inputs[[input]]
    }
  }
  frame
}

count_categories <- function(column, field) {
  if (!is.null(field$levels)) tabulate(column, length(field$levels))
}

# The packages that must be loaded, in a new process, for predict() to find the
# model's method.
find_predict_packages <- function(fitted) {
  methods <- lapply(class(fitted), function(class) {
    utils::getS3method("predict", class, optional = TRUE)
  })
  environments <- lapply(Filter(is.function, methods), environment)
  unique(vapply(Filter(isNamespace, environments), environmentName, ""))
}

#' @export
score_model.rosebud_custom_model <- function(
  model,
  dataset,
  blueprint,
  learner
) {
  for (package in model$packages) {
    require_package(package, "to use this model")
  }
  dataset <- update_dataset(
    dataset,
    columns = Map(replace_unseen_codes, dataset$columns, model$categories),
    labels = NULL
  )
  frame <- apply_term_fallbacks(
    as_frame(dataset, blueprint),
    model$stand_ins,
    dataset,
    blueprint
  )
  scores <- call_user(
    learner$predict(model$fitted, frame),
    "The learner's `predict`"
  )
  check_prediction(scores, dataset$row_count)
}

# Replaces each category whose training count is 0 by the most frequent one.
replace_unseen_codes <- function(column, counts) {
  if (!any(counts > 0)) {
    return(column)
  }
  codes <- as.integer(column)
  replace(
    codes,
    !is.na(codes) & !codes %in% which(counts > 0),
    which.max(counts)
  )
}

check_prediction <- function(scores, row_count) {
  actual <- if (NCOL(scores) != 1) {
    paste("a", class(scores)[[1]], "with", NCOL(scores), "columns")
  } else if (!is.numeric(scores)) {
    paste("values of type", class(scores)[[1]])
  } else if (length(scores) != row_count) {
    paste("a vector of length", length(scores))
  } else if (anyNA(scores)) {
    paste("missing values for", sum(is.na(scores)), "of them")
  }
  if (!is.null(actual)) {
    abort_input(
      "The learner's {.arg predict} must return one number for each of
       {row_count} row{?s}, but returned {actual}."
    )
  }
  as.double(scores)
}
