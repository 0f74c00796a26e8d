# One C writer for each instruction type of R/export-program.R. A writer takes
# the instruction, its variable `name` and the `interface` of as_c(), and
# returns a fragment. The generated code calls the functions in inst/c/.

# A fragment has the `statements` that assign `expression` to `name`, preceded
# by `setup`, and the file-scope `arrays` that they read.
new_c_fragment <- function(name, expression, arrays = NULL, setup = NULL) {
  list(
    arrays = arrays,
    statements = c(setup, sprintf("const double %s = %s;", name, expression))
  )
}

write_c_column <- function(column, name, interface) {
  index <- match(column$name, interface$numbers) - 1L
  new_c_fragment(name, sprintf("numbers[%d]", index))
}

write_c_label <- function(label, name, interface) {
  # find_entry() does a binary search, so the entries are in strcmp() order.
  format_entries <- function(suffix, strings, indices) {
    entries <- format_c_structs(
      format_c_string(strings),
      format_c_double(indices)
    )
    format_c_array(
      "struct entry",
      paste0(name, suffix),
      entries[order(strings, method = "radix")],
      placeholder = "{NULL, 0}"
    )
  }
  expression <- sprintf(
    "find_label(labels[%2$d], %1$s_exact, %3$d, %1$s_keys, %4$d, %1$s_map)",
    name,
    match(label$name, interface$labels) - 1L,
    length(label$labels),
    length(label$keys)
  )
  arrays <- c(
    format_entries("_exact", label$labels, seq_along(label$labels)),
    format_entries("_keys", label$keys, label$key_indices),
    format_c_array(
      "struct mapping",
      paste0(name, "_map"),
      format_c_mappings(label$keys)
    )
  )
  new_c_fragment(name, expression, arrays)
}

# Returns the character mappings of normalize_label(): the uppercase forms of
# the characters in `keys`, then whitespace, then a null terminator.
format_c_mappings <- function(keys) {
  non_ascii <- get_case_mappings(keys)
  is_in_keys <- letters %in% unlist(strsplit(keys, ""))
  c(
    format_c_structs(
      format_c_string(c(LETTERS[is_in_keys], non_ascii$from)),
      format_c_string(c(letters[is_in_keys], non_ascii$to))
    ),
    format_c_structs(c(format_c_string(label_whitespace), "NULL"), "NULL")
  )
}

write_c_steps <- function(steps, name, interface) {
  expression <- sprintf(
    "evaluate_steps(%s, %s_edges, %d, %2$s_values, %s)",
    format_c_expression(steps$input),
    name,
    length(steps$edges),
    format_c_double(steps$if_missing)
  )
  edges <- format_c_double(steps$edges)
  values <- format_c_double(steps$values)
  arrays <- c(
    format_c_array("double", paste0(name, "_edges"), edges),
    format_c_array("double", paste0(name, "_values"), values)
  )
  new_c_fragment(name, expression, arrays)
}

write_c_formula <- function(formula, name, interface) {
  new_c_fragment(name, format_c_expression(formula$code))
}

write_c_sum <- function(instruction, name, interface) {
  multipliers <- ifelse(
    instruction$weights == 1,
    "",
    paste(c_language$number(instruction$weights), "* ")
  )
  inputs <- vapply(instruction$inputs, format_c_expression, "")
  new_c_fragment(name, paste0(multipliers, inputs, collapse = "\n    + "))
}

write_c_tree <- function(instruction, name, interface) {
  tree <- instruction$tree
  get_field <- function(field) lapply(instruction$tests, `[[`, field)
  compute_starts <- function(sizes) cumsum(sizes) - sizes
  edges <- get_field("edges")
  routes <- get_field("values")
  # A leaf has no test, so its input and `if_missing` are placeholders.
  node_inputs <- vapply(get_field("input"), FUN.VALUE = "", function(input) {
    format_c_expression(input %||% 0)
  })
  inputs <- unique(node_inputs)
  weights <- rep(1, length(node_inputs))
  for (node in which(tree$branches > 0)) {
    children <- get_child_nodes(tree, node)
    weights[children] <- tree$rows[children] / tree$rows[[node]]
  }
  nodes <- format_c_structs(
    format_c_double(tree$score),
    format_c_double(weights),
    tree$branches,
    tree$first_child - 1,
    match(node_inputs, inputs) - 1,
    compute_starts(lengths(edges)),
    lengths(edges),
    compute_starts(lengths(routes)),
    vapply(get_field("if_missing"), function(route) route %||% 0, 0)
  )
  edge_literals <- format_c_double(unlist(edges))
  new_c_fragment(
    name,
    sprintf(
      "evaluate_tree(%1$s_nodes, 0, %1$s_edges, %1$s_routes, %1$s_inputs)",
      name
    ),
    arrays = c(
      format_c_array("struct node", paste0(name, "_nodes"), nodes),
      format_c_array("double", paste0(name, "_edges"), edge_literals),
      format_c_array("double", paste0(name, "_routes"), unlist(routes))
    ),
    setup = format_c_array(
      "double",
      paste0(name, "_inputs"),
      inputs,
      static = FALSE
    )
  )
}

write_c_forest <- function(forest, name, interface) {
  # One extra leaf with score 0 pads the last group of trees.
  padding_leaf <- vctrs::new_data_frame(
    list(tree = NA, child = NA, score = 0, input = 1, lower = 0, upper = 0)
  )
  nodes <- vctrs::vec_rbind(forest$nodes, padding_leaf)
  groups <- format_c_tree_groups(forest, padding_index = nrow(nodes))
  next_nodes <- ifelse(is.na(nodes$child), seq_len(nrow(nodes)), nodes$child)
  splits <- format_c_structs(
    next_nodes - 1,
    nodes$input - 1,
    nodes$lower,
    nodes$upper - nodes$lower
  )
  scores <- format_c_double(nodes$score)
  bins <- paste0("(uint32_t)", vapply(forest$inputs, format_c_expression, ""))
  new_c_fragment(
    name,
    sprintf(
      "evaluate_forest(%1$s_groups, %2$d, %1$s_splits, %1$s_scores, %1$s_bins)",
      name,
      length(groups)
    ),
    arrays = c(
      format_c_array("struct group", paste0(name, "_groups"), groups),
      format_c_array("struct split", paste0(name, "_splits"), splits),
      format_c_array("double", paste0(name, "_scores"), scores)
    ),
    setup = format_c_array(
      "uint32_t",
      paste0(name, "_bins"),
      bins,
      static = FALSE
    )
  )
}

# Must equal the length of `roots` in `struct group` of inst/c/forest.c.
c_tree_group_size <- 8

# Groups the trees by decreasing depth. The node at `padding_index` is the root
# of each unused slot in the last group.
format_c_tree_groups <- function(forest, padding_index) {
  depths <- numeric(length(forest$roots))
  for (node_indices in group_splits_by_depth(forest)) {
    tree_indices <- unique(forest$nodes$tree[node_indices])
    depths[tree_indices] <- depths[tree_indices] + 1
  }
  padding <- rep(padding_index, -length(depths) %% c_tree_group_size)
  roots <- matrix(
    c(forest$roots[order(-depths)], padding) - 1,
    ncol = c_tree_group_size,
    byrow = TRUE
  )
  group_starts <- seq(1, length(depths), by = c_tree_group_size)
  format_c_structs(
    sort(depths, decreasing = TRUE)[group_starts],
    do.call(format_c_structs, split_matrix_columns(roots))
  )
}

c_writers <- list(
  column = write_c_column,
  label = write_c_label,
  steps = write_c_steps,
  formula = write_c_formula,
  sum = write_c_sum,
  tree = write_c_tree,
  forest = write_c_forest
)
