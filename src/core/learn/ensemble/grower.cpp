#include "learn/ensemble/grower.h"

#include <queue>
#include <utility>

namespace rosebud {

GrownTree grow_tree(Splitter& splitter, std::size_t row_count,
                    GradientSum total, const GrowthSettings& growth) {
  struct Node {
    Range rows;
    std::size_t depth;
    SplitSearch best;
  };
  std::vector<Node> leaves{{{0, row_count}, 0, {growth, total}}};
  std::priority_queue<std::pair<double, Leaf>> leaf_queue;
  const auto search_leaf = [&](std::size_t leaf) {
    Node& node = leaves[leaf];
    if (node.best.total().hessian < 2 * growth.min_hessian) return;
    splitter.search(node.rows, growth.features_per_node, node.best);
    if (node.best.gain() > 0) leaf_queue.emplace(node.best.gain(), leaf);
  };
  search_leaf(0);

  GrownTree grown;
  while (leaves.size() < growth.max_leaves && !leaf_queue.empty()) {
    const Leaf leaf = leaf_queue.top().second;
    leaf_queue.pop();
    const auto [range, depth, best] = leaves[leaf];
    grown.tree.splits.push_back(best.split());
    grown.tree.splits.back().leaf = leaf;
    const bool can_split_children =
        leaves.size() + 1 < growth.max_leaves && depth + 1 < growth.max_depth;
    const std::size_t middle = can_split_children
                                   ? splitter.partition(range, best.split())
                                   : range.begin;
    leaves[leaf] = {{range.begin, middle},
                    depth + 1,
                    {growth, best.total() - best.right_total()}};
    leaves.push_back(
        {{middle, range.end}, depth + 1, {growth, best.right_total()}});
    if (!can_split_children) continue;
    search_leaf(leaf);
    search_leaf(leaves.size() - 1);
  }
  for (const Node& leaf : leaves) {
    const GradientSum sums = leaf.best.total();
    const double weight = sums.hessian + growth.penalty;
    grown.tree.values.push_back(weight > 0 ? sums.gradient / weight : 0);
    grown.leaf_weights.push_back(weight);
  }
  return grown;
}

}  // namespace rosebud
