// Types shared by the growing and pruning phases of C4.5.
#pragma once

#include <array>
#include <vector>

#include "learn/tree/tree.h"

namespace rosebud::c45 {

using Weights = std::array<double, 2>;  // by label

// A training row, or the fraction of one that a missing value routes to a
// branch.
struct Case {
  RowIndex row;
  double weight;
};

using Cases = std::vector<Case>;

// A tree whose leaves still hold their cases.
struct UnprunedTree {
  Nodes nodes;
  std::vector<Cases> cases;  // by node; empty for internal nodes
  // By node: breaks ties between branches of equal weight, in favor of the
  // higher value. It depends on the row order, not on the order of a factor's
  // levels.
  std::vector<std::size_t> precedence;
};

UnprunedTree grow_tree(const Table& table, double min_cases, Runner& runner);

// Replaces each subtree with a leaf if that adds no training errors.
void collapse_subtrees(UnprunedTree& tree);

// Error-based pruning, with subtree raising.
void prune_tree(UnprunedTree& tree, const Table& table, double confidence,
                Runner& runner);

}  // namespace rosebud::c45
