// Interpolation between a parent and a neighbor, common to the SMOTE family.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "sample/structure/effects.h"

namespace rosebud {

class Interpolation {
 public:
  // `table` must outlive this object.
  Interpolation(const Table& table, Runner& runner);
  Interpolation(Interpolation&&) = delete;  // its draws point into it

  // Links each of one class's `members` to its `k` nearest neighbors in the
  // class, as interpolation targets. `members` must outlive this object.
  void link_neighbors(const RowIndices& members, std::size_t k, Runner& runner);

  // Whether a parent's first child is an unmodified copy.
  enum class FirstChild { kOriginal, kSynthetic };

  // Returns `draw` with interpolated values for the children of linked classes.
  [[nodiscard]] Draw interpolate_draw(Draw draw, FirstChild first_child,
                                      Key key) const;

 private:
  // The linked rows of all classes are indexed consecutively, so that their
  // values are contiguous however sparse they are in the table.
  struct NeighborGraph {
    const RowIndices* members = nullptr;
    RowIndex offset = 0;
    RowIndices neighbors;
  };

  // One column's values and factor effects, by linked row index.
  struct LinkedColumn {
    Buffer<double> values;
    Buffer<double> effects;  // empty if the column has no effects
  };

  // Synthetic row i lies at fraction steps[i] of the segment from parents[i] to
  // neighbors[i], which are linked row indices.
  struct Segments {
    RowIndices output_indices;
    RowIndices parents;
    RowIndices neighbors;
    Buffer<double> steps;
  };

  [[nodiscard]] Segments draw_segments(const RowIndices& parents,
                                       FirstChild first_child, Key key) const;
  void write_column(std::size_t j, const RowIndices& parents,
                    const Segments& segments, ColumnWriter out) const;

  Structure structure_;
  std::vector<Column> columns_;  // free columns; the next four match
  FactorEffects effects_;
  std::vector<std::uint8_t> is_integer_;
  std::vector<FiniteRange> ranges_;  // only for columns with effects
  std::vector<LinkedColumn> linked_columns_;
  std::vector<NeighborGraph> class_graphs_;  // by label
};

}  // namespace rosebud
