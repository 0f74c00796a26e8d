#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "base/normal.h"
#include "learn/tree/c45.h"

namespace rosebud::c45 {
namespace {

// Visits the leaves under `root`, except those under `skipped`.
template <typename Visit>
void visit_leaves(const Nodes& nodes, std::size_t root, std::size_t skipped,
                  Visit visit) {
  for (std::vector<std::size_t> pending{root}; !pending.empty();) {
    const std::size_t i = pending.back();
    pending.pop_back();
    if (i == skipped) continue;
    if (nodes[i].branch_count == 0) visit(i);
    for (std::size_t b = 0; b < nodes[i].branch_count; ++b)
      pending.push_back(nodes[i].first_child + b);
  }
}

// Returns the cases under `root` but not under `skipped`, with each row's
// fractions merged.
Cases collect_cases(const UnprunedTree& tree, std::size_t root,
                    std::size_t skipped) {
  Cases cases;
  visit_leaves(tree.nodes, root, skipped, [&](std::size_t leaf) {
    cases.insert(cases.end(), tree.cases[leaf].begin(), tree.cases[leaf].end());
  });
  if (std::all_of(cases.begin(), cases.end(),
                  [](Case item) { return item.weight == 1; }))
    return cases;
  std::stable_sort(cases.begin(), cases.end(),
                   [](Case a, Case b) { return a.row < b.row; });
  Cases merged;
  for (const Case& item : cases) {
    if (merged.empty() || merged.back().row != item.row)
      merged.push_back({item.row, 0});
    merged.back().weight += item.weight;
  }
  return merged;
}

void make_leaf(UnprunedTree& tree, std::size_t node) {
  const std::size_t no_node = tree.nodes.size();
  Cases cases = collect_cases(tree, node, no_node);
  visit_leaves(tree.nodes, node, no_node,
               [&](std::size_t leaf) { tree.cases[leaf] = Cases(); });
  tree.cases[node] = std::move(cases);
  tree.nodes[node].branch_count = 0;
}

class Pruner {
 public:
  Pruner(UnprunedTree& tree, const Table& table, double confidence,
         Runner& runner)
      : tree_(tree),
        nodes_(tree.nodes),
        table_(table),
        confidence_(confidence),
        z_score_(-normal_quantile(confidence)),
        runner_(runner),
        subtree_errors_(nodes_.size()) {}

  void run() {
    // Post-order traversal: a node is popped once to push its children, and
    // again after them.
    for (std::vector<std::pair<std::size_t, bool>> pending{{0, false}};
         !pending.empty();) {
      const auto [i, children_done] = pending.back();
      pending.pop_back();
      const Node& node = nodes_[i];
      if (node.branch_count == 0) {
        subtree_errors_[i] = estimate_leaf_errors(node.weights);
      } else if (!children_done) {
        pending.emplace_back(i, true);
        for (std::size_t b = 0; b < node.branch_count; ++b)
          pending.emplace_back(node.first_child + b, false);
      } else if (prune_node(i) == Outcome::kRaised) {
        pending.emplace_back(i, false);
      }
    }
  }

 private:
  enum class Outcome { kFinal, kRaised };

  // Returns the upper confidence limit of a leaf's errors: exact for 0 errors,
  // Wilson's with a continuity correction for 1 or more, and linearly
  // interpolated in between.
  [[nodiscard]] double estimate_leaf_errors(Weights weights) const {
    const double n = weights[0] + weights[1];
    const double errors = std::min(weights[0], weights[1]);
    if (n <= 0) return 0;
    if (errors >= 1) return compute_wilson_limit(errors, n);
    const double zero_error_limit = n * (1 - std::pow(confidence_, 1 / n));
    return zero_error_limit +
           errors * (compute_wilson_limit(1, n) - zero_error_limit);
  }

  [[nodiscard]] double compute_wilson_limit(double errors, double n) const {
    if (errors + 0.5 >= n) return std::max(n, errors);
    const double z = z_score_;
    const double corrected_errors = errors + 0.5;
    return n *
           (corrected_errors + z * z / 2 +
            z * std::sqrt(corrected_errors * (1 - corrected_errors / n) +
                          z * z / 4)) /
           (n + z * z);
  }

  // Routes `cases` from `root`, and calls visit(node, case) at every node on
  // each path.
  template <typename Visit>
  void route_cases(const Cases& cases, std::size_t root, Visit visit) const {
    std::vector<std::pair<std::size_t, double>> pending;
    for (std::size_t c = 0; c < cases.size(); ++c) {
      if (c % 1024 == 0) runner_.checkpoint();
      for (pending.emplace_back(root, cases[c].weight); !pending.empty();) {
        const auto [i, weight] = pending.back();
        pending.pop_back();
        visit(i, Case{cases[c].row, weight});
        const Node& node = nodes_[i];
        if (node.branch_count == 0) continue;
        const int branch = node.branch(table_, cases[c].row);
        if (branch != Node::kAllBranches) {
          pending.emplace_back(node.first_child + branch, weight);
          continue;
        }
        for (std::size_t child = node.first_child;
             child < node.first_child + node.branch_count; ++child) {
          const double fraction = nodes_[child].weight() / node.weight();
          if (fraction > 0) pending.emplace_back(child, weight * fraction);
        }
      }
    }
  }

  // Returns the estimated errors of the subtree at `root` if `extra_cases` were
  // added to it.
  [[nodiscard]] double estimate_errors_with(const Cases& extra_cases,
                                            std::size_t root) const {
    std::map<std::size_t, Weights> updated_weights;
    route_cases(extra_cases, root, [&](std::size_t i, Case item) {
      if (nodes_[i].branch_count > 0) return;
      updated_weights.try_emplace(i, nodes_[i].weights)
          .first->second[table_.labels[item.row]] += item.weight;
    });
    double errors = subtree_errors_[root];
    for (const auto& [leaf, weights] : updated_weights)
      errors += estimate_leaf_errors(weights) - subtree_errors_[leaf];
    return errors;
  }

  // Replaces `parent` with `child`, and adds `extra_cases`, which are those of
  // its siblings.
  void raise_subtree(std::size_t child, std::size_t parent,
                     const Cases& extra_cases) {
    visit_leaves(nodes_, parent, child,
                 [&](std::size_t leaf) { tree_.cases[leaf] = Cases(); });
    // The weights are updated afterwards, since they determine how missing
    // values are routed.
    std::map<std::size_t, Weights> updated_weights;
    route_cases(extra_cases, child, [&](std::size_t i, Case item) {
      updated_weights.try_emplace(i, nodes_[i].weights)
          .first->second[table_.labels[item.row]] += item.weight;
      if (nodes_[i].branch_count == 0) tree_.cases[i].push_back(item);
    });
    for (const auto& [i, weights] : updated_weights)
      nodes_[i].weights = weights;
    nodes_[parent] = std::exchange(nodes_[child], Node());
  }

  [[nodiscard]] std::pair<double, std::size_t> get_branch_order(
      std::size_t node) const {
    return {nodes_[node].weight(), tree_.precedence[node]};
  }

  // Keeps the subtree, or replaces it with a leaf or with its largest branch.
  Outcome prune_node(std::size_t i) {
    constexpr double kErrorTolerance =
        0.1;  // errors that a simpler tree may add
    const std::size_t first = nodes_[i].first_child;
    std::size_t largest = first;
    double tree_errors = 0;
    for (std::size_t child = first; child < first + nodes_[i].branch_count;
         ++child) {
      tree_errors += subtree_errors_[child];
      if (get_branch_order(child) > get_branch_order(largest)) largest = child;
    }
    const double leaf_errors = estimate_leaf_errors(nodes_[i].weights);
    const bool can_raise = nodes_[largest].branch_count > 0;
    const Cases sibling_cases =
        can_raise ? collect_cases(tree_, i, largest) : Cases();
    const double branch_errors =
        can_raise ? estimate_errors_with(sibling_cases, largest) : leaf_errors;

    if (leaf_errors <= std::min(tree_errors, branch_errors) + kErrorTolerance) {
      make_leaf(tree_, i);
      subtree_errors_[i] = leaf_errors;
    } else if (branch_errors <= tree_errors + kErrorTolerance) {
      raise_subtree(largest, i, sibling_cases);
      return Outcome::kRaised;
    } else {
      subtree_errors_[i] = tree_errors;
    }
    return Outcome::kFinal;
  }

  UnprunedTree& tree_;
  Nodes& nodes_;
  const Table& table_;
  double confidence_;
  double z_score_;
  Runner& runner_;
  std::vector<double> subtree_errors_;  // estimated, for each pruned node
};

}  // namespace

void collapse_subtrees(UnprunedTree& tree) {
  constexpr double kCollapseTolerance = 1e-3;
  Nodes& nodes = tree.nodes;
  std::vector<double> errors(nodes.size());
  for (std::size_t i = nodes.size(); i-- > 0;) {
    if (nodes[i].branch_count == 0) errors[i] = nodes[i].error_weight();
    for (std::size_t b = 0; b < nodes[i].branch_count; ++b)
      errors[i] += errors[nodes[i].first_child + b];
  }
  for (std::vector<std::size_t> pending{0}; !pending.empty();) {
    const std::size_t i = pending.back();
    pending.pop_back();
    if (nodes[i].branch_count > 0 &&
        errors[i] >= nodes[i].error_weight() - kCollapseTolerance)
      make_leaf(tree, i);
    for (std::size_t b = 0; b < nodes[i].branch_count; ++b)
      pending.push_back(nodes[i].first_child + b);
  }
}

void prune_tree(UnprunedTree& tree, const Table& table, double confidence,
                Runner& runner) {
  Pruner(tree, table, confidence, runner).run();
}

}  // namespace rosebud::c45
