#pragma once

#include <algorithm>
#include <cstddef>

#include "base/parallel.h"
#include "data/table.h"

namespace rosebud {

// A subset of a table's rows as points, indexed by position in `row_indices`.
//
// The squared distance sums the squared numeric differences, standardized by
// these rows' standard deviations, plus 1 for each differing category.
// Non-finite values are imputed with the mean, and missing is a separate
// category.
class MetricSpace {
 public:
  MetricSpace(const Table& table, const RowIndices& row_indices,
              Runner& runner);

  [[nodiscard]] std::size_t dimension() const { return dimension_; }
  // The numeric axes come first.
  [[nodiscard]] std::size_t numeric_axis_count() const {
    return numeric_axis_count_;
  }
  const double* operator[](std::size_t point) const {
    return coordinates_.data() + point * dimension_;
  }

  // The contribution of `difference` along `axis` to the squared distance.
  [[nodiscard]] double axis_squared_distance(std::size_t axis,
                                             double difference) const {
    return axis < numeric_axis_count_ ? difference * difference
                                      : std::min(difference * difference, 1.0);
  }
  [[nodiscard]] double squared_distance(const double* a,
                                        const double* b) const {
    double total = 0;
    for (std::size_t j = 0; j < dimension_; ++j)
      total += axis_squared_distance(j, a[j] - b[j]);
    return total;
  }

  // Returns `points` (ascending) with only the first `max_copies` of each set
  // of identical points.
  [[nodiscard]] RowIndices limit_duplicates(const RowIndices& points,
                                            std::size_t max_copies,
                                            Runner& runner) const;

 private:
  std::size_t dimension_;
  std::size_t numeric_axis_count_;
  Buffer<double> coordinates_;  // by point
};

}  // namespace rosebud
