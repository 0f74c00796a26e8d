# A reference implementation of C4.5 in R. `weights` holds every row's weight at
# a node, and `y` is logical.

compute_weighted_entropy <- function(weights) {
  weights <- weights[weights > 1e-9]
  -sum(weights * log2(weights / sum(weights)))
}

evaluate_c45_split <- function(branch, y, weights, penalty = 0) {
  is_observed <- !is.na(branch)
  counts <- tapply(
    weights[is_observed],
    list(branch[is_observed], y[is_observed]),
    sum,
    default = 0
  )
  bits <- compute_weighted_entropy(colSums(counts)) -
    sum(apply(counts, 1, compute_weighted_entropy))
  split_bits <- compute_weighted_entropy(c(
    rowSums(counts),
    sum(weights[!is_observed])
  ))
  list(
    gain = (bits - penalty) / sum(weights),
    ratio = (bits - penalty) / split_bits,
    sizes = rowSums(counts)
  )
}

find_c45_split <- function(x, y, weights) {
  if (is.factor(x)) {
    split <- evaluate_c45_split(x, y, weights)
    return(if (sum(split$sizes >= 2 - 1e-6) >= 2) split)
  }
  values <- sort(unique(x[weights > 0]))
  min_branch_weight <- max(2, min(25, sum(weights[!is.na(x)]) / 20)) - 1e-6
  thresholds <- Filter(
    function(cut) {
      min(sum(weights[which(x < cut)]), sum(weights[which(x > cut)])) >=
        min_branch_weight
    },
    (values[-1] + values[-length(values)]) / 2
  )
  evaluations <- lapply(thresholds, function(cut) {
    c(
      evaluate_c45_split(x > cut, y, weights, log2(length(thresholds))),
      cut = cut
    )
  })
  gains <- vapply(evaluations, `[[`, 0, "gain")
  if (any(gains > 1e-6)) evaluations[[which.max(round(gains, 10))]]
}

# Returns the row weights in each branch of `node`.
split_c45_weights <- function(node, data, weights) {
  x <- data[[node$column]]
  branch <- if (is.factor(x)) x else factor(x > node$cut, c(FALSE, TRUE))
  proportions <- prop.table(tapply(weights, branch, sum, default = 0))
  lapply(levels(branch), function(level) {
    weights * ifelse(is.na(branch), proportions[[level]], branch == level)
  })
}

count_leaf_errors <- function(y, weights) {
  min(sum(weights[y]), sum(weights[!y]))
}

# Sums `leaf(weights)` over the leaves below `node`.
sum_over_leaves <- function(node, data, weights, leaf) {
  if (is.null(node$children)) {
    return(leaf(weights))
  }
  Reduce(
    `+`,
    Map(
      function(child, weights) sum_over_leaves(child, data, weights, leaf),
      node$children,
      split_c45_weights(node, data, weights)
    )
  )
}

grow_c45_tree <- function(data, y, weights) {
  if (sum(weights) < 4 - 1e-6 || count_leaf_errors(y, weights) < 1e-6) {
    return(list())
  }
  splits <- Filter(length, lapply(data, find_c45_split, y, weights))
  gains <- vapply(splits, `[[`, 0, "gain")
  ratios <- vapply(splits, `[[`, 0, "ratio") * (gains >= mean(gains) - 1e-3)
  if (!any(ratios > 1e-6)) {
    return(list())
  }
  node <- list(column = names(which.max(round(ratios, 10))))
  x <- data[[node$column]]
  if (is.numeric(x)) {
    node$cut <- max(x[which(x <= splits[[node$column]]$cut)])
  }
  node$children <- lapply(
    split_c45_weights(node, data, weights),
    grow_c45_tree,
    data = data,
    y = y
  )
  errors <- sum_over_leaves(node, data, weights, function(weights) {
    count_leaf_errors(y, weights)
  })
  if (errors >= count_leaf_errors(y, weights) - 1e-3) list() else node
}

# Requires integer weights, and therefore data without missing values.
prune_c45_tree <- function(node, data, y, weights) {
  if (is.null(node$children)) {
    return(node)
  }
  branch_weights <- split_c45_weights(node, data, weights)
  node$children <- Map(
    function(child, weights) prune_c45_tree(child, data, y, weights),
    node$children,
    branch_weights
  )
  estimate_errors <- function(weights) {
    n <- sum(weights)
    errors <- count_leaf_errors(y, weights)
    if (errors == 0) {
      return(n * (1 - 0.25^(1 / n)))
    }
    n *
      suppressWarnings(prop.test(errors, n, 0.999, "less", 0.75))$conf.int[[2]]
  }
  sizes <- vapply(branch_weights, sum, 0)
  first_rows <- vapply(branch_weights, which.max, 0L)
  precedence <- if (is.null(node$cut)) first_rows else seq_along(branch_weights)
  largest <- node$children[[order(-sizes, -precedence)[[1]]]]
  subtree_errors <- sum_over_leaves(node, data, weights, estimate_errors)
  branch_errors <- sum_over_leaves(largest, data, weights, estimate_errors)
  if (estimate_errors(weights) <= min(subtree_errors, branch_errors) + 0.1) {
    list()
  } else if (branch_errors <= subtree_errors + 0.1) {
    prune_c45_tree(largest, data, y, weights)
  } else {
    node
  }
}

# Returns the m-estimate of each training row.
compute_c45_scores <- function(data, y, prune) {
  weights <- rep(1, nrow(data))
  tree <- grow_c45_tree(data, y, weights)
  if (prune) {
    tree <- prune_c45_tree(tree, data, y, weights)
  }
  sum_over_leaves(tree, data, weights, function(weights) {
    weights * (sum(weights[y]) + 10) / (sum(weights) + 10 / mean(y))
  })
}
