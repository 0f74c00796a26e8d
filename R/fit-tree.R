# Returns the nodes of `tree` in depth-first order. `inclusive` is as in
# `describe_bag()`. The column `missing` is the fraction of a row with a
# missing value that a node receives from its parent.
build_node_table <- function(tree, schema, inclusive) {
  node_count <- length(tree$score)
  depth <- node_order <- integer(node_count)
  split <- rep("root", node_count)
  missing <- rep(NA_real_, node_count)
  stack <- 1
  for (position in seq_len(node_count)) {
    node <- node_order[[position]] <- stack[[1]]
    children <- get_child_nodes(tree, node)
    stack <- c(children, stack[-1])
    if (length(children) == 0) {
      next
    }
    column <- tree$column[[node]]
    field <- schema[[column]]
    routes <- tree$routes[[node]]
    conditions <- if (length(routes) > 0) {
      branch_indices <- routes[seq_along(field$levels) + 1] + 1
      branch_indices <- factor(branch_indices, seq_along(children))
      vapply(split(field$levels, branch_indices), describe_categories, "")
    } else {
      describe_threshold(tree$threshold[[node]], field, inclusive)
    }
    split[children] <- paste(names(schema)[[column]], conditions)
    depth[children] <- depth[[node]] + 1L
    missing_route <- c(rev(routes), tree$if_missing[[node]])[[1]]
    missing[children] <- compute_branch_weights(
      tree,
      node,
      children,
      missing_route
    )
  }
  nodes <- vctrs::data_frame(
    depth = depth,
    split = split,
    !!!tree[c("rows", "positives", "score")],
    leaf = tree$branches == 0,
    missing = missing
  )
  vctrs::vec_slice(nodes, node_order)
}

describe_categories <- function(levels) {
  if (length(levels) == 0) "is missing" else paste("=", toString(levels))
}

describe_threshold <- function(threshold, field, inclusive) {
  if (is.na(threshold)) {
    return(c("is known", "is missing"))
  }
  if (field$type == "ordered") {
    return(paste(c("<=", ">"), field$levels[[ceiling(threshold) - 1]]))
  }
  if (field$type == "date") {
    return(paste(c("<=", ">"), .Date(ceiling(threshold) - 1)))
  }
  formatted <- if (field$type == "time") {
    time <- .POSIXct(threshold, field$zone %||% "UTC")
    format(time, usetz = TRUE, digits = 6)
  } else {
    number <- format_split_point(zap_subnormal(threshold))
    paste(c(number, as.character(field$units)), collapse = " ")
  }
  paste(if (inclusive) c("<=", ">") else c("<", ">="), formatted)
}

# Keeps three decimals, up to 15 significant digits, so that integers and
# currency amounts compare with the printed threshold as they do with `x`.
format_split_point <- function(x) {
  integer_digits <- floor(log10(abs(x))) + 1
  format(x, digits = clamp(integer_digits + 3, 7, 15))
}

# Flushes a subnormal `x` to 0, so that the successor of 0 prints as 0.
zap_subnormal <- function(x) {
  if (abs(x) < .Machine$double.xmin) 0 else x
}

# C4.5 sends a row with a missing value down every branch, each with a
# `fraction` of the row's weight.
describe_missing_route <- function(fraction, split) {
  text <- paste0(" (", format_percent(round(fraction, 2)), " of missing)")
  text[fraction %in% 1] <- " or missing"
  replace(text, fraction %in% c(0, NA) | endsWith(split, " is missing"), "")
}

format_nodes <- function(nodes, max_nodes = 60, max_width = 48) {
  printed_nodes <- utils::head(nodes, max_nodes)
  c(
    paste0(
      strrep("  ", printed_nodes$depth),
      vapply(printed_nodes$split, cli::ansi_strtrim, "", max_width),
      describe_missing_route(printed_nodes$missing, printed_nodes$split),
      ": ",
      round(printed_nodes$positives, 1),
      " of ",
      round(printed_nodes$rows, 1),
      " positive, score ",
      signif(printed_nodes$score, 3),
      ifelse(printed_nodes$leaf, " *", "")
    ),
    if (nrow(nodes) > max_nodes) {
      paste(
        "... and",
        nrow(nodes) - max_nodes,
        "more nodes, which tidy() lists"
      )
    }
  )
}
