// Isotonic regression on a tree's leaves, by Burdakov, Grimvall and Hussian's
// generalized pool-adjacent-violators algorithm. Two leaves are ordered only if
// changing one constrained feature can move a row from one to the other. This
// is much less restrictive than bounding whole subtrees.
#include "learn/ensemble/monotone.h"

#include <bitset>
#include <numeric>
#include <utility>

namespace rosebud {
namespace {

using BinSet = std::bitset<kMaxBins>;

class IsotonicSolver {
 public:
  IsotonicSolver(const Features& features, std::vector<double> weights,
                 FlatTree& tree)
      : splits_(tree.splits.size()),
        bounding_box_(features.size(), ~BinSet()),
        values_(tree.values),
        weights_(std::move(weights)),
        pool_parents_(values_.size()),
        predecessors_(values_.size()) {
    std::iota(pool_parents_.begin(), pool_parents_.end(), 0);
    // The node that represents each leaf, as splits are undone in reverse
    // order.
    std::vector<std::size_t> nodes(values_.size());
    std::iota(nodes.begin(), nodes.end(), splits_.size());
    for (std::size_t k = splits_.size(); k-- > 0;) {
      const BinSplit split = tree.splits[k];
      const BinSet bin_mask = ~BinSet() >> (kMaxBins - split.bin_count);
      const BinSet moved_bins = bin_mask << split.first_bin |
                                bin_mask >> (kMaxBins - split.first_bin);
      // A missing-versus-observed split imposes no order.
      const int direction =
          split.first_bin == 0 ? 0 : features[split.feature].direction;
      Split& node_split = splits_[k] = {
          split.feature,
          direction != 0,
          {{{nodes[split.leaf], ~moved_bins}, {nodes[k + 1], moved_bins}}}};
      if (direction < 0)
        std::swap(node_split.branches[0], node_split.branches[1]);
      nodes[split.leaf] = k;
    }
  }

  void solve() {
    visit_node(0);
    for (std::size_t leaf = 0; leaf < values_.size(); ++leaf)
      values_[leaf] = values_[find_pool(leaf)];
  }

 private:
  // Node indices enumerate the splits, followed by the leaves.
  struct Branch {
    std::size_t node;
    BinSet bins;
  };
  struct Split {
    std::size_t feature;
    bool is_ordered;  // if true, branches[0] must not exceed branches[1]
    std::array<Branch, 2> branches;
  };

  // Visits lower branches first, so each leaf is processed after all its
  // predecessors.
  void visit_node(std::size_t node) {
    if (node >= splits_.size()) {
      pool_violators(node - splits_.size());
      return;
    }
    const Split& split = splits_[node];
    const BinSet saved_bins = bounding_box_[split.feature];
    bounding_box_[split.feature] = saved_bins & split.branches[0].bins;
    visit_node(split.branches[0].node);
    bounding_box_[split.feature] = saved_bins & split.branches[1].bins;
    if (split.is_ordered) ordered_ancestors_.push_back(&split);
    visit_node(split.branches[1].node);
    if (split.is_ordered) ordered_ancestors_.pop_back();
    bounding_box_[split.feature] = saved_bins;
  }

  // Appends the leaves under `node` that intersect `bounding_box_`.
  void collect_leaves(std::size_t node,
                      std::vector<std::size_t>& leaves) const {
    if (node >= splits_.size()) {
      leaves.push_back(node - splits_.size());
      return;
    }
    for (const Branch& branch : splits_[node].branches) {
      if ((bounding_box_[splits_[node].feature] & branch.bins).any())
        collect_leaves(branch.node, leaves);
    }
  }

  void pool_violators(std::size_t leaf) {
    std::vector<std::size_t>& predecessors = predecessors_[leaf];
    const BinSet non_missing_bins = ~BinSet(1);
    for (const Split* split : ordered_ancestors_) {
      const BinSet saved_bins =
          std::exchange(bounding_box_[split->feature], non_missing_bins);
      if ((saved_bins & non_missing_bins).any())
        collect_leaves(split->branches[0].node, predecessors);
      bounding_box_[split->feature] = saved_bins;
    }
    while (true) {
      std::size_t max_pool = leaf;
      for (std::size_t& predecessor : predecessors) {
        predecessor = find_pool(predecessor);
        if (values_[predecessor] > values_[max_pool]) max_pool = predecessor;
      }
      if (max_pool == leaf) return;
      weights_[leaf] += weights_[max_pool];
      const double increment = (values_[max_pool] - values_[leaf]) *
                               weights_[max_pool] / weights_[leaf];
      values_[leaf] = std::min(values_[leaf] + increment, values_[max_pool]);
      pool_parents_[max_pool] = leaf;
      predecessors.insert(predecessors.end(), predecessors_[max_pool].begin(),
                          predecessors_[max_pool].end());
      std::sort(predecessors.begin(), predecessors.end());
      predecessors.erase(std::unique(predecessors.begin(), predecessors.end()),
                         predecessors.end());
    }
  }

  [[nodiscard]] std::size_t find_pool(std::size_t leaf) const {
    while (pool_parents_[leaf] != leaf) leaf = pool_parents_[leaf];
    return leaf;
  }

  std::vector<Split> splits_;
  // For the current node: its bins by feature, and the ordered splits at which
  // its path takes the higher branch.
  std::vector<BinSet> bounding_box_;
  std::vector<const Split*> ordered_ancestors_;
  // By leaf. A pool's representative is the last leaf that joined it.
  std::vector<double>& values_;
  std::vector<double> weights_;
  std::vector<std::size_t> pool_parents_;
  std::vector<std::vector<std::size_t>> predecessors_;
};

}  // namespace

void make_monotone(const Features& features, const std::vector<double>& weights,
                   FlatTree& tree) {
  const auto is_constrained = [&](BinSplit split) {
    return features[split.feature].direction != 0;
  };
  if (std::any_of(tree.splits.begin(), tree.splits.end(), is_constrained))
    IsotonicSolver(features, weights, tree).solve();
}

}  // namespace rosebud
