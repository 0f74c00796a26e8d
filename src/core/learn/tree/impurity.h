// CART's splitting criteria. Each gives the impurity of a node on a scale where
// impurities add up over the leaves of a tree.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "data/table.h"

namespace rosebud {

// A node's row counts. Integer arithmetic keeps tied splits exactly tied.
struct NodeCounts {
  std::int64_t row_count = 0;
  std::int64_t positives = 0;

  static NodeCounts from_row(const Table& /*table*/, RowIndex /*row*/,
                             std::int64_t label) {
    return {1, label};
  }
  [[nodiscard]] std::int64_t size() const { return row_count; }
  [[nodiscard]] std::int64_t negatives() const { return row_count - positives; }
  [[nodiscard]] NodeCounts positives_only() const {
    return {positives, positives};
  }
  NodeCounts operator+(NodeCounts other) const {
    return {row_count + other.row_count, positives + other.positives};
  }
  NodeCounts operator-(NodeCounts other) const {
    return {row_count - other.row_count, positives - other.positives};
  }
};

// As NodeCounts, with each class measured by weight. Node size limits still use
// `row_count`, which is the sample size.
struct WeightedNodeCounts {
  std::int64_t row_count = 0;
  double positives = 0;
  double negative_weight = 0;

  static WeightedNodeCounts from_row(const Table& table, RowIndex row,
                                     std::int64_t label) {
    const double positive = table.weights[row] * static_cast<double>(label);
    return {1, positive, table.weights[row] - positive};
  }
  [[nodiscard]] double size() const { return positives + negative_weight; }
  [[nodiscard]] double negatives() const { return negative_weight; }
  // The result's `row_count` is 0.
  [[nodiscard]] WeightedNodeCounts positives_only() const {
    return {0, positives, 0};
  }
  WeightedNodeCounts operator+(WeightedNodeCounts other) const {
    return {row_count + other.row_count, positives + other.positives,
            negative_weight + other.negative_weight};
  }
  WeightedNodeCounts operator-(WeightedNodeCounts other) const {
    // A class with no rows left must have a weight of exactly 0, despite
    // rounding.
    constexpr double kRelativeTolerance = 1e-12;
    const auto subtract = [](double minuend, double subtrahend) {
      return minuend - subtrahend > kRelativeTolerance * minuend
                 ? minuend - subtrahend
                 : 0;
    };
    return {row_count - other.row_count, subtract(positives, other.positives),
            subtract(negative_weight, other.negative_weight)};
  }
};

template <typename Counts>
bool has_lower_positive_rate(Counts a, Counts b) {
  return a.positives * b.size() < b.positives * a.size();
}

struct Gini {
  explicit Gini(std::size_t /*max_row_count*/) {}

  template <typename Counts>
  static double impurity(Counts node) {
    return static_cast<double>(node.positives * node.negatives()) /
           static_cast<double>(node.size());
  }
  // The decrease in impurity times the node's size. With a single division,
  // tied splits are exactly tied.
  template <typename Counts>
  static double gain(Counts left, Counts node) {
    const auto excess = static_cast<double>(left.positives * node.size() -
                                            left.size() * node.positives);
    return excess * excess /
           static_cast<double>(left.size() * (node.size() - left.size()));
  }
};

class Deviance {
 public:
  explicit Deviance(std::size_t max_row_count) : n_log_n_(max_row_count + 1) {
    for (std::size_t n = 1; n <= max_row_count; ++n)
      n_log_n_[n] = x_log_x(static_cast<double>(n));
  }

  template <typename Counts>
  [[nodiscard]] double impurity(Counts node) const {
    return x_log_x(node.size()) -
           (x_log_x(node.positives) + x_log_x(node.negatives()));
  }
  template <typename Counts>
  [[nodiscard]] double gain(Counts left, Counts node) const {
    return -(impurity(left) + impurity(node - left));
  }

 private:
  static double x_log_x(double x) { return x > 0 ? x * std::log(x) : 0; }
  [[nodiscard]] double x_log_x(std::int64_t n) const { return n_log_n_[n]; }

  std::vector<double> n_log_n_;
};

// A split reduces this impurity by the fraction H^2 / 2, where H is the
// Hellinger distance between the two classes' distributions over its branches.
// Multiplying either class by a constant scales all impurities equally, so the
// splits are independent of the class ratio.
struct Hellinger {
  explicit Hellinger(std::size_t /*max_row_count*/) {}

  template <typename Counts>
  static double impurity(Counts node) {
    return std::sqrt(static_cast<double>(node.positives * node.negatives()));
  }
  template <typename Counts>
  static double gain(Counts left, Counts node) {
    return -(impurity(left) + impurity(node - left));
  }
};

}  // namespace rosebud
