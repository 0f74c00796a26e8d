// Allocates reference rows to a model's trees and terms within the node budget,
// and attributes each row's score against them.
#include "learn/attribution.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <memory>
#include <numeric>
#include <utility>
#include <vector>

#include "base/errors.h"
#include "learn/shapley/compact_node.h"
#include "learn/shapley/game.h"

namespace rosebud {
namespace {

constexpr std::size_t kBlockRows = 256;
// Costs are in units of one tree node.
constexpr double kTraversalCost = 50;  // fixed overhead per tree
constexpr double kTermCost = 200;
// The work estimate for one row and one tree, as Runner::for_each() takes it.
constexpr std::size_t kWorkPerTree = 256;

// The column and derived-feature values of a range of rows, in row-major order.
class RowValues {
 public:
  RowValues(const Description& model, const Table& table, Range rows)
      : value_count_(model.value_count()), values_(rows.size() * value_count_) {
    for (std::size_t i = 0; i < rows.size(); ++i)
      model.compute_values(table, rows.begin + i, &values_[i * value_count_]);
  }

  // Overwrites the multicolumn features with `joint_values`, and recomputes the
  // other derived features.
  void replace_joint_values(const Description& model,
                            const std::vector<double>& joint_values) {
    const std::vector<std::size_t> features = find_multicolumn_features(model);
    const std::size_t row_count = values_.size() / value_count_;
    require_valid(joint_values.size() == row_count * features.size());
    for (std::size_t i = 0; i < row_count; ++i) {
      double* const row_values = &values_[i * value_count_];
      for (std::size_t v = model.column_count, next = 0; v < value_count_;
           ++v) {
        const bool is_joint = next < features.size() && features[next] == v;
        row_values[v] =
            is_joint ? joint_values[row_count * next++ + i]
                     : model.features[v - model.column_count].compute(
                           [=](auto input) { return row_values[input]; });
      }
    }
  }

  const double* operator[](std::size_t i) const {
    return &values_[i * value_count_];
  }

 private:
  std::size_t value_count_;
  std::vector<double> values_;
};

// Returns the weighted mean score of the leaves that `values` is routed to.
double compute_tree_score(const Nodes& nodes, const double* values) {
  double score = 0;
  std::vector<std::pair<const Node*, double>> pending{{nodes.data(), 1}};
  while (!pending.empty()) {
    auto [node, path_weight] = pending.back();
    pending.pop_back();
    int branch = 0;
    while (node->branch_count > 0 &&
           (branch = node->branch(values[node->column])) >= 0)
      node = &nodes[node->first_child + branch];
    if (node->branch_count == 0) score += path_weight * node->score;
    for (std::size_t b = 0; b < node->branch_count; ++b) {
      const Node& child = nodes[node->first_child + b];
      pending.emplace_back(&child,
                           path_weight * child.weight() / node->weight());
    }
  }
  return score;
}

// The standard deviation of the leaves' scores.
double compute_leaf_sd(const Nodes& nodes) {
  double leaf_count = 0, sum = 0, sum_of_squares = 0;
  for (const Node& node : nodes) {
    if (node.branch_count > 0) continue;
    leaf_count += 1;
    sum += node.score;
    sum_of_squares += node.score * node.score;
  }
  return std::sqrt(std::max(sum_of_squares - sum * sum / leaf_count, 0.0) /
                   leaf_count);
}

void subsample_trees(Description& model, double max_trees) {
  const double factor = static_cast<double>(model.tree_count) / max_trees;
  if (factor <= 1) return;
  model.tree_count = static_cast<std::size_t>(max_trees);
  model.get_tree = [get_original_tree = std::move(model.get_tree),
                    factor](std::size_t t) {
    Nodes nodes = get_original_tree(
        static_cast<std::size_t>((static_cast<double>(t) + 0.5) * factor));
    for (Node& node : nodes) node.score *= factor;
    return nodes;
  };
}

class Attribution {
 public:
  Attribution(Description model, const Baseline& baseline)
      : model_(std::move(model)),
        players_(compute_players(model_, baseline.players)),
        reference_count_(baseline.references.row_count),
        references_(model_, baseline.references, {0, reference_count_}) {
    if (!baseline.joint_values.empty())
      references_.replace_joint_values(model_, baseline.joint_values);
    subsample_trees(model_, baseline.max_trees);
    allocate_term_references(baseline);
    allocate_tree_references(baseline.node_budget);
  }

  double attribute(const Table& table, double* out, Runner& runner) const {
    const Blocks blocks(
        table.row_count,
        std::min(runner.make_chunks(table.row_count)[0].size() + 3,
                 kBlockRows));
    const std::size_t work =
        table.row_count *
        (model_.value_count() + kWorkPerTree * model_.tree_count);
    runner.for_each(blocks.count(), work, [&](std::size_t b) {
      const Range rows = blocks[b];
      std::vector<double> contributions(rows.size() * model_.column_count);
      attribute_rows(RowValues(model_, table, rows), rows.size(),
                     contributions.data(), runner);
      for (std::size_t j = 0; j < model_.column_count; ++j) {
        for (std::size_t i = 0; i < rows.size(); ++i)
          out[j * table.row_count + rows.begin + i] =
              contributions[i * model_.column_count + j];
      }
    });
    return base_value_;
  }

 private:
  // Adds the Shapley values of `rows` to `contributions`, which is indexed by
  // row and then by player.
  void attribute_rows(const RowValues& rows, std::size_t row_count,
                      double* contributions, Runner& runner) const {
    ShapleyGame game(model_, players_);
    const auto attribute_tree = [&](const auto& nodes, Range reference_range) {
      const double weight = 1 / static_cast<double>(reference_range.size());
      for (std::size_t reference_index = reference_range.begin;
           reference_index < reference_range.end; ++reference_index) {
        for (std::size_t i = 0; i < row_count; ++i) {
          game.set_row(rows[i], contributions + i * model_.column_count);
          game.attribute_tree(nodes.data(), get_reference(reference_index),
                              weight);
        }
      }
    };
    for (std::size_t t = 0; t < model_.tree_count; ++t) {
      runner.checkpoint();
      if (compact_trees_[t].empty()) {
        attribute_tree(model_.get_tree(t), tree_references_[t]);
      } else {
        attribute_tree(compact_trees_[t], tree_references_[t]);
      }
    }
    for (std::size_t k = 0; k < model_.terms.size(); ++k) {
      runner.checkpoint();
      for (std::size_t i = 0; i < row_count; ++i)
        attribute_term(k, game, rows[i],
                       contributions + i * model_.column_count);
    }
  }

  // Interaction terms (those with several players) have a separate node budget,
  // which is divided equally among them.
  void allocate_term_references(const Baseline& baseline) {
    const auto interaction_count = static_cast<double>(
        std::count_if(model_.terms.begin(), model_.terms.end(),
                      [&](std::size_t term) { return is_interaction(term); }));
    const bool has_means = !baseline.term_means.empty();
    require_valid(
        reference_count_ > 0 ||
        (has_means && interaction_count == 0 && model_.tree_count == 0));
    const double max_references =
        std::ceil(baseline.node_budget / kTermCost / interaction_count);
    std::size_t next = 0;
    for (std::size_t k = 0; k < model_.terms.size(); ++k) {
      const std::size_t term = model_.terms[k];
      const bool is_subsampled =
          is_interaction(term) &&
          max_references < static_cast<double>(reference_count_);
      const Range reference_range{
          next, next + (is_subsampled ? static_cast<std::size_t>(max_references)
                                      : reference_count_)};
      double total = 0;
      for (; next < reference_range.end; ++next)
        total += get_reference(next)[term];
      term_references_.push_back(reference_range);
      term_means_.push_back(
          has_means && !is_interaction(term)
              ? baseline.term_means[k]
              : total / static_cast<double>(reference_range.size()));
    }
    base_value_ = std::accumulate(term_means_.begin(), term_means_.end(),
                                  model_.intercept);
  }

  // Neyman allocation: a tree's reference count is proportional to the standard
  // deviation of its scores over the square root of its cost. Adds each tree's
  // mean score over its references to `base_value_`.
  void allocate_tree_references(double budget) {
    std::vector<double> allocation_weights;
    double total_cost = 0;
    double total = 0;
    for (std::size_t t = 0; t < model_.tree_count; ++t) {
      const Nodes nodes = model_.get_tree(t);
      const double cost = kTraversalCost + static_cast<double>(nodes.size());
      compact_trees_.push_back(make_compact_nodes(nodes));
      allocation_weights.push_back(compute_leaf_sd(nodes) / std::sqrt(cost));
      total += allocation_weights.back() * cost;
      total_cost += cost;
    }
    const auto max_references = static_cast<double>(reference_count_);
    const bool uses_all_references =
        budget >= max_references * total_cost || total == 0;
    for (std::size_t t = 0, next = 0; t < model_.tree_count; ++t) {
      const double target_count = uses_all_references
                                      ? max_references
                                      : budget * allocation_weights[t] / total;
      const double allocated_count =
          std::round(std::clamp(target_count, 1.0, max_references));
      tree_references_.push_back(
          {next, next + static_cast<std::size_t>(allocated_count)});
      const Nodes nodes = model_.get_tree(t);
      for (; next < tree_references_[t].end; ++next)
        base_value_ +=
            compute_tree_score(nodes, get_reference(next)) / allocated_count;
    }
  }

  [[nodiscard]] const double* get_reference(std::size_t reference_index) const {
    return references_[reference_index % reference_count_];
  }

  [[nodiscard]] bool is_interaction(std::size_t term) const {
    return players_[term].size() > 1;
  }

  void attribute_term(std::size_t k, ShapleyGame& game, const double* row,
                      double* contributions) const {
    const std::size_t term = model_.terms[k];
    if (!is_interaction(term)) {
      contributions[players_[term][0]] += row[term] - term_means_[k];
      return;
    }
    const Range reference_range = term_references_[k];
    const double weight = 1 / static_cast<double>(reference_range.size());
    game.set_row(row, contributions);
    for (std::size_t reference_index = reference_range.begin;
         reference_index < reference_range.end; ++reference_index)
      game.attribute_term(term, get_reference(reference_index), weight);
  }

  Description model_;
  std::vector<std::vector<CompactNode>> compact_trees_;  // by tree
  Players players_;
  std::size_t reference_count_;
  RowValues references_;
  std::vector<double> term_means_;
  // The reference indices of each tree and each term, modulo
  // `reference_count_`.
  std::vector<Range> tree_references_;
  std::vector<Range> term_references_;
  double base_value_ = 0;
};

}  // namespace

Attributor prepare_attribution(Description model, const Baseline& baseline) {
  require_valid(baseline.term_means.empty() ||
                baseline.term_means.size() == model.terms.size());
  return [prepared = std::make_shared<Attribution>(std::move(model), baseline)](
             const Table& table, double* out, Runner& runner) {
    return prepared->attribute(table, out, runner);
  };
}

}  // namespace rosebud
