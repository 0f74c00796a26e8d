# Emits the `tree` and `forest` instructions from describe_bag()'s trees.
# `values` has the program's value for each column and feature of the model.

emit_tree <- function(tree, program, values) {
  tests <- lapply(seq_along(tree$score), function(node) {
    if (tree$branches[[node]] > 0) {
      input <- values[[tree$column[[node]]]]
      simplify_steps(program, input, get_routing_steps(tree, node))
    }
  })
  emit_instruction(
    program,
    "tree",
    lapply(tests, `[[`, "input"),
    tree = tree[c("rows", "score", "branches", "first_child")],
    tests = tests
  )
}

# Each tested value becomes a bin index from 0 to its element of `max_bins`,
# with only the edges that some tree uses. The `nodes` of all trees share one
# index. A split's successor is `child + 1` if its `input` is in [lower, upper),
# and otherwise `child`.
emit_forest <- function(trees, program, values) {
  fields <- c(
    "branches",
    "first_child",
    "column",
    "threshold",
    "limit",
    "if_missing",
    "score"
  )
  source_nodes <- lapply(rlang::set_names(fields), function(field) {
    unlist(lapply(trees, `[[`, field))
  })
  source_nodes <- vctrs::new_data_frame(source_nodes)
  is_split <- source_nodes$branches > 0
  if (!any(is_split)) {
    return(sum(source_nodes$score))
  }
  node_counts <- lengths(lapply(trees, `[[`, "score"))
  roots <- cumsum(node_counts) - node_counts + 1
  first_children <- source_nodes$first_child + rep(roots - 1, node_counts)
  nodes <- vctrs::data_frame(
    tree = rep(seq_along(trees), node_counts),
    child = ifelse(is_split, first_children, NA),
    score = ifelse(is_split, 0, source_nodes$score),
    input = 1,
    lower = 0,
    upper = 0
  )
  by_column <- vctrs::vec_split(which(is_split), source_nodes$column[is_split])
  bins <- Map(
    function(column, node_indices) {
      emit_bins(program, values[[column]], source_nodes[node_indices, ])
    },
    by_column$key,
    by_column$val
  )
  split_indices <- unlist(by_column$val)
  nodes$input[split_indices] <- rep(seq_along(bins), lengths(by_column$val))
  nodes$lower[split_indices] <- unlist(lapply(bins, `[[`, "lower"))
  nodes$upper[split_indices] <- unlist(lapply(bins, `[[`, "upper"))
  inputs <- lapply(bins, `[[`, "value")
  emit_instruction(
    program,
    "forest",
    inputs,
    inputs = inputs,
    max_bins = vapply(bins, `[[`, 0, "max_bin"),
    nodes = nodes,
    roots = roots
  )
}

# Bin 0 is reserved for missing values, if `value` can be missing. An ensemble's
# split includes them only in a range that has no lower bound.
emit_bins <- function(program, value, splits) {
  edges <- sort(setdiff(c(splits$threshold, splits$limit), -Inf))
  producer <- get_instruction(program, value)
  is_never_missing <- identical(producer$type, "steps") &&
    !anyNA(c(producer$values, producer$if_missing))
  first_bin <- if (is_never_missing) 0 else 1
  max_bin <- first_bin + length(edges)
  find_bins <- function(bounds) {
    replace(first_bin + findInterval(bounds, edges), is.na(bounds), max_bin + 1)
  }
  list(
    value = emit_steps(program, value, new_steps(edges, first_bin:max_bin, 0)),
    max_bin = max_bin,
    lower = ifelse(splits$if_missing == 1, 0, find_bins(splits$threshold)),
    upper = find_bins(splits$limit)
  )
}

# Returns the node indices of the splits at each depth, starting at the roots.
group_splits_by_depth <- function(forest) {
  children <- forest$nodes$child
  drop_leaves <- function(indices) indices[!is.na(children[indices])]
  groups <- list()
  indices <- drop_leaves(forest$roots)
  while (length(indices) > 0) {
    groups[[length(groups) + 1]] <- indices
    indices <- drop_leaves(c(children[indices], children[indices] + 1))
  }
  groups
}
