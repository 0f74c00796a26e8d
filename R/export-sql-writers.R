# One SQL writer for each instruction type of R/export-program.R. A writer takes
# the instruction and the `context` of plan_sql(). It returns a string, or a
# fragment if it binds aliases.

# Represents Inf, which some engines cannot parse.
sql_infinity <- 1.797e308

format_sql_double <- function(x, engine) {
  literals <- format_sql_number(clamp(x, -sql_infinity, sql_infinity))
  ifelse(
    is.na(x),
    sprintf(engine$double, literals),
    sprintf(engine$literal, literals)
  )
}

# Returns the condition `input < bound` for each of `bounds`.
format_sql_less_than <- function(input, bounds, engine) {
  # The successors of 0 and -Inf have no portable literal, so those conditions
  # become `<= 0` and `<= -Inf`.
  is_subnormal <- bounds > 0 & bounds < .Machine$double.xmin
  is_inclusive <- is_subnormal | bounds <= -sql_infinity
  literals <- sprintf(
    engine$edge,
    format_sql_double(bounds * !is_subnormal, engine)
  )
  paste(input, ifelse(is_inclusive, "<=", "<"), literals, recycle0 = TRUE)
}

sql_search_fanout <- 4

# Writes a search tree of nested CASE expressions, so that a row is compared
# with a logarithmic number of edges.
write_sql_steps <- function(
  steps,
  context,
  input = write_formula(steps$input, context$language)
) {
  engine <- context$engine
  format_values <- function(values) {
    if (isTRUE(steps$is_bin)) {
      sprintf("%.0f", values)
    } else {
      format_sql_double(values, engine)
    }
  }
  subtrees <- format_values(steps$values)
  conditions <- c(format_sql_less_than(input, steps$edges, engine), "")
  while (length(subtrees) > sql_search_fanout) {
    group <- (seq_along(subtrees) - 1) %/% sql_search_fanout
    is_last <- !duplicated(group, fromLast = TRUE)
    clauses <- ifelse(
      is_last,
      paste("ELSE", subtrees, "END"),
      paste("WHEN", conditions, "THEN", subtrees)
    )
    bodies <- vapply(split(clauses, group), paste, "", collapse = " ")
    subtrees <- ifelse(
      tabulate(group + 1) == 1,
      subtrees[is_last],
      paste("CASE", bodies)
    )
    conditions <- conditions[is_last]
  }
  last <- length(subtrees)
  # NULL satisfies no condition, so it gets the last value by default.
  if (identical(steps$if_missing, utils::tail(steps$values, 1))) {
    return(build_sql_case(conditions[-last], subtrees[-last], subtrees[[last]]))
  }
  build_sql_case(
    c(paste(input, "IS NULL"), conditions[-last]),
    c(format_values(steps$if_missing), subtrees[-last]),
    subtrees[[last]]
  )
}

write_sql_column <- function(column, context) {
  engine <- context$engine
  sql <- engine$read(engine, column)
  if (column$field$type != "time" || is_utc(engine[["zone"]] %||% "UTC")) {
    return(sql)
  }
  # The driver drops fractional seconds when it converts the time zone.
  seconds <- context$bind_alias(new_sql_fragment(sprintf("FLOOR(%s)", sql)))
  zone_offset <- write_sql_steps(
    compute_zone_offsets(engine$zone),
    context,
    seconds$sql
  )
  new_sql_fragment(build_sql_sum(c(seconds$sql, zone_offset)), list(seconds))
}

# Limits the depth of an expression.
max_nested_replacements <- 12

# Matches a label by its trimmed, lowercase key. Only labels that their key does
# not identify are compared exactly.
write_sql_label <- function(label, context) {
  engine <- context$engine
  text <- context$bind_alias(new_sql_fragment(engine$read_text(engine, label)))
  key <- new_sql_fragment(
    sprintf(engine$trim, text$sql, engine$spaces(engine)),
    list(text)
  )
  # In some engines, LOWER() converts only ASCII letters.
  mappings <- get_case_mappings(label$keys)
  for (i in seq_along(mappings$from)) {
    pair <- toString(engine$value(c(mappings$from[[i]], mappings$to[[i]])))
    key$sql <- sprintf("REPLACE(%s, %s)", key$sql, pair)
    if (i %% max_nested_replacements == 0) {
      key <- context$bind_alias(key)
    }
  }
  key$sql <- sprintf("LOWER(%s)", key$sql)
  key <- context$bind_alias(key)
  indices <- label$key_indices[match(
    normalize_labels(label$labels),
    label$keys
  )]
  exact_indices <- which(
    !vctrs::vec_equal(indices, seq_along(indices), na_equal = TRUE)
  )
  format_equality <- function(fragment, strings) {
    paste(
      sprintf(engine$exact, fragment$sql),
      "=",
      engine$value(strings),
      recycle0 = TRUE
    )
  }
  sql <- build_sql_case(
    c(
      format_equality(text, label$labels[exact_indices]),
      format_equality(key, label$keys),
      paste(key$sql, "IS NULL")
    ),
    format_sql_double(c(exact_indices, label$key_indices, NA), engine),
    format_sql_double(0, engine)
  )
  new_sql_fragment(sql, c(list(key), if (length(exact_indices) > 0) list(text)))
}

write_sql_formula <- function(formula, context) {
  write_formula(formula$code, context$language)
}

write_sql_sum <- function(instruction, context) {
  inputs <- vapply(instruction$inputs, write_formula, "", context$language)
  multipliers <- paste(
    format_sql_double(instruction$weights, context$engine),
    "* "
  )
  build_sql_sum(paste0(
    ifelse(instruction$weights == 1, "", multipliers),
    inputs
  ))
}

# A node's value is the sum of its children's values, each weighted by the
# fraction of the row that is routed to that child.
write_sql_tree <- function(instruction, context) {
  tree <- instruction$tree
  node_sql <- format_sql_double(tree$score, context$engine)
  for (node in rev(which(tree$branches > 0))) {
    children <- get_child_nodes(tree, node)
    test <- instruction$tests[[node]]
    weights <- vapply(children, FUN.VALUE = "", function(child) {
      steps <- new_steps(
        test$edges,
        compute_branch_weights(tree, node, child, test$values),
        compute_branch_weights(tree, node, child, test$if_missing)
      )
      write_sql_steps(c(merge_steps(steps), test["input"]), context)
    })
    # Writing the longest term first keeps the parser's stack shallow.
    terms <- paste(node_sql[children], "*", weights)
    node_sql[[node]] <- build_sql_sum(terms[order(-nchar(terms))])
    node_sql[children] <- ""
  }
  node_sql[[1]]
}

# The child with more leaves continues its parent's CASE, and only the other is
# nested. A tree of 256 leaves thus nests at most 8 deep; some engines allow 10.
write_sql_forest <- function(forest, context) {
  nodes <- forest$nodes
  bins <- vapply(forest$inputs, write_formula, "", context$language)
  is_leaf <- is.na(nodes$child)
  node_sql <- clauses <- character(nrow(nodes))
  node_sql[is_leaf] <- format_sql_double(nodes$score[is_leaf], context$engine)
  clauses[is_leaf] <- paste("ELSE", node_sql[is_leaf])
  leaf_counts <- as.double(is_leaf)
  for (indices in rev(group_splits_by_depth(forest))) {
    # Rows outside a split's range go left, and rows inside it go right.
    left <- nodes$child[indices]
    is_right_nested <- leaf_counts[left + 1] <= leaf_counts[left]
    input <- nodes$input[indices]
    conditions <- format_sql_range(
      bins[input],
      nodes$lower[indices],
      nodes$upper[indices],
      forest$max_bins[input],
      is_right_nested
    )
    clauses[indices] <- paste(
      "WHEN",
      conditions,
      "THEN",
      node_sql[left + is_right_nested],
      clauses[left + !is_right_nested]
    )
    node_sql[indices] <- paste("CASE", clauses[indices], "END")
    leaf_counts[indices] <- leaf_counts[left] + leaf_counts[left + 1]
  }
  build_sql_sum(node_sql[forest$roots])
}

# Returns the shortest condition that `bin` is in [lower, upper), or its
# negation where `is_inside` is FALSE.
format_sql_range <- function(bin, lower, upper, max_bin, is_inside) {
  format_test <- function(operator, negation, bound) {
    paste(bin, ifelse(is_inside, operator, negation), bound)
  }
  bounds <- paste(lower, "AND", upper - 1)
  is_single_bin <- upper == lower + 1
  conditions <- format_test("BETWEEN", "NOT BETWEEN", bounds)
  conditions[is_single_bin] <- format_test("=", "<>", lower)[is_single_bin]
  conditions[upper > max_bin] <- format_test(">=", "<", lower)[upper > max_bin]
  conditions[lower == 0] <- format_test("<", ">=", upper)[lower == 0]
  conditions
}

sql_writers <- list(
  column = write_sql_column,
  label = write_sql_label,
  formula = write_sql_formula,
  steps = write_sql_steps,
  sum = write_sql_sum,
  tree = write_sql_tree,
  forest = write_sql_forest
)
