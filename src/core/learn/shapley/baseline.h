// The background distribution for Shapley values, and the population summaries
// that it uses.
#pragma once

#include <cstddef>
#include <vector>

#include "base/parallel.h"
#include "data/table.h"
#include "learn/description.h"

namespace rosebud {

struct Baseline {
  // Has the same fields as the explained table. May be empty if the model has
  // only single-player terms and `term_means` is set.
  const Table& references;
  // Zero-based player index by column. A player's columns are present or absent
  // together.
  std::vector<std::size_t> players;
  // The maximum node count per row, counting each tree once per reference. If
  // the full product exceeds it, references are assigned to trees round-robin,
  // and the errors largely cancel. Every row uses the same (tree, reference)
  // pairs, so monotone trees give monotone values.
  double node_budget;
  // Empty, or from compute_term_means(). For single-player terms, these are
  // more accurate than the references.
  std::vector<double> term_means{};
  // Empty, or replaces compute_joint_values() of the references. Synthetic rows
  // could otherwise contain impossible combinations, such as a product with a
  // price that it never has.
  std::vector<double> joint_values{};
  // Above this count, an evenly spaced subset of trees is used. A row's Shapley
  // values then sum to its score only approximately.
  double max_trees = kInfinity;
};

// For each of a description's values, the players on which it depends.
using Players = std::vector<std::vector<std::size_t>>;

Players compute_players(const Description& model,
                        const std::vector<std::size_t>& column_players);

// Returns the ascending value indices of the multi-column features that a tree
// or a term reads.
std::vector<std::size_t> find_multicolumn_features(const Description& model);

// Returns the multi-column features' values for `table`, in column-major order.
std::vector<double> compute_joint_values(const Description& model,
                                         const Table& table, Runner& runner);

// Returns each term's weighted mean over the rows of `table`.
std::vector<double> compute_term_means(const Description& model,
                                       const Table& table, Runner& runner);

}  // namespace rosebud
