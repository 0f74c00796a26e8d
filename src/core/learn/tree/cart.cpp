// Grows a binary tree and prunes it by cost-complexity in the same pass.
//
// A subtree's complexity is its risk reduction per split; it is kept if that
// exceeds alpha = cp * (the root's risk). As in rpart, each node has an upper
// bound on its complexity, and is not searched if that bound is at most alpha.
// The child with the lower positive rate is grown first, and its result
// tightens its sibling's bound.
#include <algorithm>
#include <functional>
#include <utility>
#include <vector>

#include "learn/learner.h"
#include "learn/tree/cart_split.h"

namespace rosebud {
namespace {

struct CartSettings {
  explicit CartSettings(const Settings& settings)
      : max_leaves(settings.get_count("leaves")),
        min_split(settings.get_count("min_split")),
        min_leaf(settings.get_count("min_leaf")),
        max_depth(settings.get_count("max_depth")),
        cp(settings.get_number("cp")),
        prune_on_errors(settings.equals("cost", "error")) {}

  std::size_t max_leaves;
  std::size_t min_split;
  std::size_t min_leaf;
  std::size_t max_depth;
  double cp;
  // Whether `cp` is a fraction of the root's errors, rather than of its
  // impurity.
  bool prune_on_errors;
};

struct Subtree {
  double leaf_risk = 0;  // the risk if collapsed to a leaf
  double risk = 0;
  double split_count = 0;
  double complexity = 0;
};

// Joins two subtrees under a node. A child with a lower complexity than the
// result would be pruned first, so it counts as a leaf.
Subtree join_subtrees(double leaf_risk, Subtree weaker, Subtree stronger) {
  if (stronger.complexity <= weaker.complexity) std::swap(weaker, stronger);
  const auto combine = [&] {
    const double risk = weaker.risk + stronger.risk;
    const double split_count = weaker.split_count + stronger.split_count + 1;
    return Subtree{leaf_risk, risk, split_count,
                   (leaf_risk - risk) / split_count};
  };
  for (Subtree* child : {&weaker, &stronger}) {
    if (combine().complexity <= child->complexity) break;
    child->risk = child->leaf_risk;
    child->split_count = 0;
  }
  return combine();
}

// Prunes to the largest tree in the cost-complexity sequence with at most
// `max_leaves` leaves.
void limit_leaf_count(Nodes& nodes, std::vector<double> complexity,
                      std::size_t max_leaves) {
  std::vector<double> split_complexities;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    if (nodes[i].branch_count == 0) continue;
    split_complexities.push_back(complexity[i]);
    for (const std::size_t child :
         {nodes[i].first_child, nodes[i].first_child + 1}) {
      complexity[child] = std::min(complexity[child], complexity[i]);
    }
  }
  if (split_complexities.size() < max_leaves) return;
  std::sort(split_complexities.begin(), split_complexities.end(),
            std::greater<>());
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    if (complexity[i] <= split_complexities[max_leaves - 1])
      nodes[i].branch_count = 0;
  }
}

template <typename Impurity, typename Counts>
class TreeGrower {
 public:
  TreeGrower(const Table& table, const CartSettings& settings, Runner& runner)
      : settings_(settings),
        runner_(runner),
        criterion_(table.row_count),
        splitter_(table, criterion_, settings.min_leaf, runner),
        root_(count_all_rows(table)),
        alpha_(settings.cp * compute_risk(root_)) {}

  Nodes grow() && {
    add_node(root_);
    std::vector<Frame> stack;
    Frame next{{0, 0, root_}, 0, compute_risk(root_)};
    while (true) {
      if (try_split(next)) {
        stack.push_back(next);
        next = {next.first, next.depth + 1,
                compute_child_bound(std::min(compute_risk(next.counts),
                                             next.complexity_bound))};
        continue;
      }
      Subtree subtree = make_leaf(next.counts);
      for (; !stack.empty() && stack.back().first_is_grown; stack.pop_back()) {
        subtree = finish_node(stack.back(), subtree);
      }
      if (stack.empty()) break;
      next = start_second_child(stack.back(), subtree);
    }
    limit_leaf_count(nodes_, complexity_, settings_.max_leaves);
    return std::move(nodes_);
  }

 private:
  struct NodeRange {
    std::size_t node = 0;
    std::size_t begin = 0;
    Counts counts;
  };

  struct Frame : NodeRange {
    std::size_t depth = 0;
    double complexity_bound = 0;
    NodeRange first{};
    NodeRange second{};
    bool first_is_grown = false;
    Subtree first_result{};
  };

  static Counts count_all_rows(const Table& table) {
    Counts total;
    for (RowIndex row = 0; row < table.row_count; ++row)
      total = total + Counts::from_row(table, row, table.labels[row]);
    return total;
  }

  [[nodiscard]] double compute_risk(Counts node) const {
    return settings_.prune_on_errors
               ? static_cast<double>(std::min(node.positives, node.negatives()))
               : criterion_.impurity(node);
  }
  [[nodiscard]] Subtree make_leaf(Counts node) const {
    return {compute_risk(node), compute_risk(node), 0, alpha_};
  }
  [[nodiscard]] double compute_child_bound(double parent_bound) const {
    return settings_.prune_on_errors ? parent_bound - alpha_ : kInfinity;
  }
  [[nodiscard]] bool can_split(Counts node, std::size_t depth) const {
    return static_cast<std::size_t>(node.row_count) >= settings_.min_split &&
           depth < settings_.max_depth && compute_risk(node) > alpha_;
  }

  void add_node(Counts counts) {
    Node& node = nodes_.emplace_back();
    node.weights = {static_cast<double>(counts.negatives()),
                    static_cast<double>(counts.positives)};
    node.score = node.weights[1] / node.weight();
    complexity_.push_back(0);
  }

  // Splits the frame's node and returns true, unless a stopping rule applies.
  bool try_split(Frame& frame) {
    if (frame.complexity_bound <= alpha_ ||
        !can_split(frame.counts, frame.depth))
      return false;
    if (nodes_.size() % 64 == 63) runner_.checkpoint();
    const BinarySplit<Counts> best =
        splitter_.find_best_split(frame.begin, frame.counts);
    const Counts left = best.left;
    const Counts right = frame.counts - left;
    if (!best.is_valid() || !(has_lower_positive_rate(left, right) ||
                              has_lower_positive_rate(right, left)))
      return false;
    if (!settings_.prune_on_errors &&
        compute_risk(frame.counts) - compute_risk(left) - compute_risk(right) <=
            alpha_) {
      return false;
    }

    Node& node = nodes_[frame.node];
    splitter_.write_split(best, frame.begin, frame.counts, node);
    node.branch_count = 2;
    node.first_child = nodes_.size();
    if (can_split(left, frame.depth + 1) || can_split(right, frame.depth + 1)) {
      splitter_.partition(best, node, frame.begin, frame.counts);
    }
    frame.first = {nodes_.size(), frame.begin, left};
    frame.second = {nodes_.size() + 1,
                    frame.begin + static_cast<std::size_t>(left.row_count),
                    right};
    if (has_lower_positive_rate(right, left))
      std::swap(frame.first, frame.second);
    add_node(left);
    add_node(right);
    return true;
  }

  Frame start_second_child(Frame& parent, const Subtree& first) const {
    parent.first_is_grown = true;
    parent.first_result = first;
    // The parent's complexity if the second child had zero risk.
    const double parent_risk = compute_risk(parent.counts);
    const double max_complexity =
        std::max((parent_risk - first.risk) / (first.split_count + 1),
                 parent_risk - first.leaf_risk);
    return {
        parent.second, parent.depth + 1,
        compute_child_bound(std::min(max_complexity, parent.complexity_bound))};
  }

  Subtree finish_node(const Frame& frame, const Subtree& second) {
    const Subtree subtree =
        join_subtrees(compute_risk(frame.counts), frame.first_result, second);
    complexity_[frame.node] = subtree.complexity;
    if (subtree.complexity > alpha_) return subtree;
    // Growth is depth first, so the descendants are the last nodes.
    nodes_[frame.node].branch_count = 0;
    complexity_.resize(nodes_[frame.node].first_child);
    nodes_.resize(complexity_.size());
    return {subtree.leaf_risk, subtree.leaf_risk, 0, subtree.complexity};
  }

  const CartSettings& settings_;
  Runner& runner_;
  Impurity criterion_;
  CartSplitter<Impurity, Counts> splitter_;
  Counts root_;
  double alpha_;
  Nodes nodes_;
  std::vector<double> complexity_;  // by node
};

template <typename Impurity>
class Cart : public Learner {
 public:
  explicit Cart(const Settings& settings) : settings_(settings) {}

  FitResult fit(const TrainingInput& training, Runner& runner) const override {
    const Table& table = training.table;
    return {make_tree_model(
        table.weights == nullptr
            ? TreeGrower<Impurity, NodeCounts>(table, settings_, runner).grow()
            : TreeGrower<Impurity, WeightedNodeCounts>(table, settings_, runner)
                  .grow())};
  }

 private:
  CartSettings settings_;
};

}  // namespace

LearnerPtr make_cart(const Settings& settings) {
  if (settings.equals("split", "gini"))
    return std::make_unique<Cart<Gini>>(settings);
  if (settings.equals("split", "deviance"))
    return std::make_unique<Cart<Deviance>>(settings);
  return std::make_unique<Cart<Hellinger>>(settings);
}

}  // namespace rosebud
