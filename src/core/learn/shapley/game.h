// Against one reference row, a tree is a sum over its leaves. A leaf is reached
// if a set of `a` players is present and a set of `b` players is absent.
// Shapley's formula adds (a - 1)! b! / (a + b)! of the leaf's score to each
// present player, and subtracts a! (b - 1)! / (a + b)! of it from each absent
// player. One traversal thus computes all values, and it branches only where a
// player's presence changes the path.
#pragma once

#include <algorithm>
#include <cstddef>
#include <type_traits>
#include <vector>

#include "learn/description.h"
#include "learn/shapley/baseline.h"

namespace rosebud {

// Computes Shapley values for one row against one reference row.
class ShapleyGame {
 public:
  ShapleyGame(const Description& model, const Players& players)
      : model_(model),
        players_(players),
        sources_(model.column_count),
        cache_(kCacheSlotsPerValue * model.value_count()) {
    for (const std::vector<std::size_t>& value_players : players)
      sole_players_.push_back(value_players.size() == 1 ? value_players[0]
                                                        : kNoPlayer);
    for (std::size_t n = 0; n <= model.column_count; ++n)
      reciprocals_.push_back(n > 0 ? 1 / static_cast<double>(n) : 0);
  }

  // Sets the row's values, and the per-player array to which attribute_tree()
  // and attribute_term() add.
  void set_row(const double* row, double* attributions) {
    row_ = row;
    attributions_ = attributions;
  }

  template <typename NodeType>
  void attribute_tree(const NodeType* nodes, const double* reference,
                      double weight) {
    reference_ = reference;
    ++generation_;
    traverse(nodes, nodes, {0, 0, weight});
  }

  void attribute_term(std::size_t term, const double* reference,
                      double weight) {
    reference_ = reference;
    ++generation_;
    enumerate_coalitions(term, {0, 0, weight});
  }

 private:
  static constexpr std::size_t kNoPlayer = ~std::size_t{0};
  static constexpr int kUndecided = -2;
  static constexpr std::size_t kCacheSlotsPerValue = 8;

  struct CacheEntry {
    std::size_t generation = 0;
    std::size_t coalition = 0;  // a bit for each player that is present
    double value = 0;
  };

  // The counts of present and absent players, and the path's weight times
  // present! absent! / (present + absent)!.
  struct Path {
    std::size_t present;
    std::size_t absent;
    double weight;
  };

  // A subtree's contribution to each present player and to each absent player.
  struct Contributions {
    double present = 0;
    double absent = 0;

    Contributions operator+(Contributions other) const {
      return {present + other.present, absent + other.absent};
    }
  };

  [[nodiscard]] Contributions compute_leaf_contributions(double score,
                                                         Path path) const {
    const double value = score * path.weight;
    return {value * reciprocals_[path.present],
            value * reciprocals_[path.absent]};
  }

  // Calls continuation(path) with `player` present, then with `player` absent.
  template <typename Continuation>
  Contributions branch_on_player(std::size_t player, Path path,
                                 Continuation continuation) {
    const auto [present_count, absent_count, weight] = path;
    const double step = weight * reciprocals_[present_count + absent_count + 1];
    sources_[player] = row_;
    const Contributions if_present =
        continuation(Path{present_count + 1, absent_count,
                          step * static_cast<double>(present_count + 1)});
    sources_[player] = reference_;
    const Contributions if_absent =
        continuation(Path{present_count, absent_count + 1,
                          step * static_cast<double>(absent_count + 1)});
    sources_[player] = nullptr;
    attributions_[player] += if_present.present - if_absent.absent;
    return if_present + if_absent;
  }

  // Returns an unassigned player of `value`, or kNoPlayer if all are assigned.
  [[nodiscard]] std::size_t find_unassigned_player(std::size_t value) const {
    for (const std::size_t player : players_[value]) {
      if (sources_[player] == nullptr) return player;
    }
    return kNoPlayer;
  }

  // Requires all players of `value` to be assigned. Results are cached, because
  // a traversal repeats coalitions and a joint category feature needs a slow
  // search.
  double compute_value(std::size_t value) {
    std::size_t coalition = 0;
    std::size_t present_count = 0;
    for (const std::size_t player : players_[value]) {
      const auto is_present =
          static_cast<std::size_t>(sources_[player] == row_);
      coalition = 2 * coalition + is_present;
      present_count += is_present;
    }
    if (present_count == 0) return reference_[value];
    if (present_count == players_[value].size()) return row_[value];
    CacheEntry& cached =
        cache_[kCacheSlotsPerValue * value + coalition % kCacheSlotsPerValue];
    if (cached.generation == generation_ && cached.coalition == coalition)
      return cached.value;
    const double result =
        model_.features[value - model_.column_count].compute([&](auto input) {
          const std::size_t player = sole_players_[input];
          return player != kNoPlayer ? sources_[player][input]
                                     : compute_value(input);
        });
    cached = {generation_, coalition, result};
    return result;
  }

  Contributions enumerate_coalitions(std::size_t term, Path path) {
    const std::size_t player = find_unassigned_player(term);
    if (player == kNoPlayer)
      return compute_leaf_contributions(compute_value(term), path);
    return branch_on_player(player, path, [&](Path next) {
      return enumerate_coalitions(term, next);
    });
  }

  // Returns the node's branch if it is the same for every assignment of the
  // unassigned players, else kUndecided.
  template <typename NodeType>
  int resolve_branch(const NodeType& node) {
    const std::size_t player = find_unassigned_player(node.column);
    if (player == kNoPlayer) return node.branch(compute_value(node.column));
    sources_[player] = row_;
    int branch = resolve_branch(node);
    sources_[player] = reference_;
    if (branch != kUndecided && branch != resolve_branch(node))
      branch = kUndecided;
    sources_[player] = nullptr;
    return branch;
  }

  // As resolve_branch(), with a fast path for single-player values.
  template <typename NodeType>
  int resolve_branch_fast(const NodeType& node) {
    const std::size_t player = sole_players_[node.column];
    if (player == kNoPlayer) return resolve_branch(node);
    if (sources_[player] != nullptr)
      return node.branch(sources_[player][node.column]);
    const int branch = node.branch(row_[node.column]);
    return branch == node.branch(reference_[node.column]) ? branch : kUndecided;
  }

  template <typename NodeType>
  Contributions traverse(const NodeType* nodes, const NodeType* node,
                         Path path) {
    Contributions accumulated;
    while (node->branch_count > 0) {
      // When explaining a single row, no tree is in the CPU cache.
      const NodeType* const children = nodes + node->first_child;
      __builtin_prefetch(children);
      __builtin_prefetch(children + 1);
      const int branch = resolve_branch_fast(*node);
      if (branch >= 0) {
        node = children + branch;
      } else if (branch == kUndecided) {
        return accumulated +
               branch_on_player(
                   find_unassigned_player(node->column), path,
                   [&](Path next) { return traverse(nodes, node, next); });
      } else if constexpr (std::is_same_v<NodeType, Node>) {
        node = traverse_minor_branches(nodes, *node, path, accumulated);
      }
    }
    return accumulated + compute_leaf_contributions(node->score, path);
  }

  // For a row that is distributed over all branches. Traverses all but the
  // maximum-weight child, which is returned with `path` updated, to limit the
  // recursion depth.
  const Node* traverse_minor_branches(const Node* nodes, const Node& node,
                                      Path& path,
                                      Contributions& contributions) {
    const Node* const children = nodes + node.first_child;
    const Node* const end = children + node.branch_count;
    const Node* const max_weight_child = std::max_element(
        children, end,
        [](const Node& a, const Node& b) { return a.weight() < b.weight(); });
    const double scale = path.weight / node.weight();
    for (const Node* child = children; child != end; ++child) {
      path.weight = scale * child->weight();
      if (child != max_weight_child)
        contributions = contributions + traverse(nodes, child, path);
    }
    path.weight = scale * max_weight_child->weight();
    return max_weight_child;
  }

  const Description& model_;
  const Players& players_;
  // By value: its only player, or kNoPlayer if it has several.
  std::vector<std::size_t> sole_players_;
  std::vector<double> reciprocals_;
  // By player: `row_` if present, `reference_` if absent, or null if
  // unassigned.
  std::vector<const double*> sources_;
  std::vector<CacheEntry> cache_;
  std::size_t generation_ = 0;
  const double* row_ = nullptr;
  const double* reference_ = nullptr;
  double* attributions_ = nullptr;
};

}  // namespace rosebud
