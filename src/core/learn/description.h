// The common representation of every model:
//
//   log-odds = link(intercept + the additive terms + the trees)
//
// Terms and trees read values by index. The table's columns come first, with a
// category as its code, and the derived features follow. NaN is missing.
#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "base/search.h"
#include "data/table.h"

namespace rosebud {

// Named numeric vectors.
using Fields = std::map<std::string, std::vector<double>>;

struct Node {
  // A branch value that follows all children, in proportion to their weights.
  static constexpr int kAllBranches = -1;

  std::array<double, 2> weights{};  // of the node's training rows, by label
  double score = 0;

  std::size_t branch_count = 0;  // 0 for a leaf
  std::size_t first_child = 0;
  std::size_t column = 0;  // index of a column or derived feature
  // A nominal split has a branch for each Column::category() in `routes`. Any
  // other split sends values in [threshold, upper_limit) to branch 1.
  // Comparisons with NaN are false, so a NaN `upper_limit` is no limit and a
  // NaN `threshold` splits on missingness.
  std::vector<int> routes;
  double threshold = 0;
  double upper_limit = kMissing;
  int if_missing = kAllBranches;

  [[nodiscard]] double weight() const { return weights[0] + weights[1]; }
  [[nodiscard]] double error_weight() const {
    return std::fmin(weights[0], weights[1]);
  }

  [[nodiscard]] int branch(double value) const {
    if (std::isnan(value)) return routes.empty() ? if_missing : routes.back();
    if (!routes.empty()) return routes[static_cast<std::size_t>(value)];
    return static_cast<int>(value >= threshold) &
           static_cast<int>(!(value >= upper_limit));
  }
  [[nodiscard]] int branch(const Table& table, std::size_t row) const {
    return branch(table.columns[column][row]);
  }
};

// The root is first. A node's children are contiguous and come after it.
using Nodes = std::vector<Node>;

struct DerivedFeature {
  enum class Type {
    kSteps,  // values[the number of edges at or below the input]
    kSum,    // the sum of values[i] * inputs[i]
    // values[0] * (input - values[1]). An infinite input is replaced by the
    // nearer of the two edges, and is missing if that edge is NaN.
    kLinear
  };

  Type type;
  std::vector<std::size_t> inputs;  // all less than the feature's index
  std::vector<double> edges;
  std::vector<double> values;
  double if_missing = kMissing;

  // `read(index)` must return the value at `index`.
  template <typename Read>
  [[nodiscard]] double compute(Read read) const {
    double x = read(inputs[0]);
    if (type == Type::kSum) {
      x *= values[0];
      for (std::size_t i = 1; i < inputs.size(); ++i)
        x += values[i] * read(inputs[i]);
      return x;
    }
    if (type == Type::kLinear && std::isinf(x)) x = edges[x > 0 ? 1 : 0];
    if (std::isnan(x)) return if_missing;
    // Halving first keeps the difference of two huge values finite.
    if (type == Type::kLinear) return 2 * (values[0] * (x / 2 - values[1] / 2));
    return values[upper_bound_index(edges, x)];
  }
};

// Holds references to its model, which must outlive it.
struct Description {
  // kSoftClip: the sum is log-odds, passed to soft_clip(). kLogit: the sum is a
  // probability.
  enum class Link { kSoftClip, kLogit };

  std::size_t column_count = 0;
  Link link = Link::kSoftClip;
  double intercept = 0;
  std::vector<DerivedFeature> features{};
  std::vector<std::size_t> terms{};  // indices of the additive values
  // Trees are materialized on demand, since there may be thousands.
  std::size_t tree_count = 0;
  std::function<Nodes(std::size_t)> get_tree{};

  // For display only; these do not affect the log-odds. `members` has a label
  // for each member, in which %s is replaced by its size. `metadata` may have:
  //   shares, sizes   by member
  //   column, category, estimate, covariance   by coefficient
  std::vector<std::string> members{};
  Fields metadata{};

  // These return the index of the new value.
  std::size_t add_feature(DerivedFeature feature);
  std::size_t add_steps(std::size_t input, std::vector<double> edges,
                        std::vector<double> values, double if_missing);
  // For a zero-based integer input. The last element of `values` is for a
  // missing input, so `values` can be indexed by Column::category().
  std::size_t add_lookup(std::size_t input, std::vector<double> values);
  std::size_t add_sum(std::vector<std::size_t> inputs,
                      std::vector<double> weights);

  // `column` is one-based, and missing for the intercept. `category` is 0 for a
  // slope, and missing for the effect of a missing value.
  void add_coefficient(double column, double category, double estimate);

  [[nodiscard]] std::size_t value_count() const {
    return column_count + features.size();
  }
  // Writes the value_count() values of `row` to `out`.
  void compute_values(const Table& table, std::size_t row, double* out) const;
};

}  // namespace rosebud
