// Nearest-neighbor class queries used by the samplers.
#pragma once

#include <cstddef>

#include "neighbors/search.h"

namespace rosebud {

class Neighborhood {
 public:
  // `table` must outlive this object. Its rows are the points of space().
  Neighborhood(const Table& table, Runner& runner);

  [[nodiscard]] const MetricSpace& space() const { return space_; }

  // Counts, for each query, the other-class rows among its `k` nearest.
  [[nodiscard]] RowCounts count_other_class_neighbors(
      const RowIndices& queries, const RowIndices& candidates, std::size_t k,
      Runner& runner) const;

  // Returns, ascending, the rows outside `protected_class` for which a majority
  // of the `k` nearest neighbors are of other classes.
  [[nodiscard]] RowIndices find_misclassified(const RowIndices& candidates,
                                              Label protected_class,
                                              std::size_t k,
                                              Runner& runner) const;

  // Returns, ascending, the rows outside `protected_class` that are in a Tomek
  // link: a pair of mutual nearest neighbors from different classes.
  [[nodiscard]] RowIndices find_tomek_links(const RowIndices& candidates,
                                            Label protected_class,
                                            Runner& runner) const;

 private:
  [[nodiscard]] Label find_largest_class(const RowIndices& row_indices) const;
  [[nodiscard]] RowIndices find_uncertain_rows(
      const RowIndices& class_rows, const RowIndices& other_class_rows,
      std::size_t k, Runner& runner) const;

  const Table& table_;
  MetricSpace space_;
};

// Set difference. Both arguments must be ascending.
RowIndices subtract_rows(const RowIndices& row_indices,
                         const RowIndices& excluded_rows);

// Throws InputError unless the total of `counts` exceeds `neighbor_count`.
void check_neighbors(const ClassCounts& counts, std::size_t neighbor_count,
                     const char* method, const char* argument = "neighbors");

}  // namespace rosebud
