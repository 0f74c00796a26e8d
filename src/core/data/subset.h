#pragma once

#include <map>

#include "data/table.h"

namespace rosebud {

// A row subset of `source`, which must outlive it. The columns are not copied:
// they are read through the row indices.
class Subset {
 public:
  Subset(const Table& source, const RowIndices& row_indices);
  Subset(Subset&&) = default;  // a copy would point into the original

  [[nodiscard]] const Table& table() const { return table_; }

  // Allocates uninitialized storage for each numeric column, for the caller to
  // fill.
  ColumnWriters allocate_numeric_columns();
  // `weights` has one value per row, or is empty for equal weights.
  void set_weights(Buffer<double> weights);

 private:
  std::map<const RowIndex*, RowIndices>
      indices_;  // keyed by the source column's `index`
  Buffer<double> numeric_values_;
  Buffer<Label> labels_;
  Buffer<double> weights_;
  Buffer<int> groups_;
  Buffer<double> times_;
  Buffer<double> frequencies_;
  Buffer<double> offsets_;
  Table table_;
};

}  // namespace rosebud
