// The sums behind a metric's variance. A unit is a group, or else a row, and
// units are independent. R/metric-variance.R says how the sums are used.
#pragma once

#include <array>
#include <vector>

#include "data/table.h"

namespace rosebud {

using ByClass = std::array<double, 2>;

// Returns Kish's effective number of units among `row_indices`, by class.
// Duplicate indices count once.
ByClass compute_effective_size(const Table& truth,
                               const RowIndices& row_indices);

// A set of test rows, and each row's influence on a metric.
struct InfluenceSet {
  RowIndices row_indices;
  const double* influence;
};

// The sums of the units' squared influence: from their negatives, from their
// positives, and from both.
using SumsOfSquares = std::array<double, 3>;

struct InfluenceSquares {
  SumsOfSquares per_set{};  // squared separately in each set
  SumsOfSquares pooled{};   // summed over the sets before squaring
};

// Influence values are multiplied by their class's `scale`. If `is_centered`,
// each class's total influence, averaged over the sets that contain the class,
// is subtracted first.
InfluenceSquares sum_squared_influence(const Table& truth,
                                       const std::vector<InfluenceSet>& sets,
                                       ByClass scale, bool is_centered);

}  // namespace rosebud
