# A built-in model's structure, as src/core/learn/description.h defines it, with
# the `schema` of its columns. Only the first `tree_count` trees are given.
# Node and value indices are 1-based, and branch indices are 0-based.
describe_model <- function(model, schema, tree_count) {
  UseMethod("describe_model")
}

#' @export
describe_model.rosebud_core_model <- function(model, schema, tree_count) {
  empty_columns <- lapply(schema, function(field) {
    if (field$type == "duration") {
      .difftime(numeric(), field$units)
    } else {
      numeric()
    }
  })
  dataset <- encode_dataset(empty_columns, schema, 0)
  description <- call_core(core_describe_model(model, dataset, tree_count))
  c(description, list(schema = schema))
}

#' @export
describe_model.rosebud_derived_model <- function(model, schema, tree_count) {
  describe_model(model$model, model$schema, tree_count)
}

# Evaluates a step function, such as a feature of the type "steps", at `x`.
evaluate_step_function <- function(steps, x) {
  values <- steps$values[findInterval(x, steps$edges) + 1]
  replace(values, is.na(x), steps$if_missing)
}

get_child_nodes <- function(tree, node) {
  tree$first_child[[node]] + seq_len(tree$branches[[node]]) - 1
}

# The fraction of a row's weight that `child` gets when `node` assigns the row
# to `route`. It is 0 or 1, unless `route` is negative: C4.5 divides a row with
# a missing value among the children, in proportion to their sizes.
compute_branch_weights <- function(tree, node, child, route) {
  weights <- as.double(route == child - tree$first_child[[node]])
  replace(weights, route < 0, tree$rows[child] / tree$rows[[node]])
}

# The step function from the value that `node` tests to a row's route.
get_routing_steps <- function(tree, node) {
  routes <- tree$routes[[node]]
  if (length(routes) > 0) {
    return(as_lookup_steps(routes))
  }
  edges <- c(tree$threshold[[node]], tree$limit[[node]])
  edges <- edges[!is.na(edges)]
  routes <- c(0, 1, 0)[seq_len(length(edges) + 1)]
  new_steps(edges, routes, tree$if_missing[[node]])
}

new_steps <- function(edges, values, if_missing = NA) {
  normalize_missing <- function(x) replace(as.double(x), is.na(x), NA)
  list(
    edges = as.double(edges),
    values = normalize_missing(values),
    if_missing = normalize_missing(if_missing)
  )
}

# The step function that looks up a 0-based index in `values`. The last element
# of `values` is the result for a missing index.
as_lookup_steps <- function(values) {
  count <- length(values)
  new_steps(seq_len(count - 2), values[-count], values[[count]])
}

# A linear model's coefficients, as a data frame of `term` and `estimate`.
tabulate_linear_terms <- function(terms, schema) {
  format_label <- function(column, category) {
    value <- c("", schema[[column]]$levels)[as.integer(category) + 1L]
    paste0(names(schema)[[column]], if (is.na(value)) " (missing)" else value)
  }
  labels <- Map(format_label, terms$column[-1], terms$category[-1])
  vctrs::data_frame(
    term = c("(Intercept)", unlist(labels)),
    estimate = replace(terms$estimate, is.nan(terms$estimate), NA)
  )
}
