// The forest's splitter. It evaluates one random split per feature. Rows are
// unweighted, so it only counts them, and one SIMD instruction counts a row for
// dozens of features.
#pragma once

#include "learn/ensemble/features.h"
#include "learn/ensemble/grower.h"

namespace rosebud {

// A row-major copy of a Bins matrix.
class RowBins {
 public:
  static constexpr std::size_t kMaxVectorBytes = 32;

  RowBins(const Bins& bins, std::size_t feature_count, Runner& runner);

  // Bytes per row, padded to a multiple of kMaxVectorBytes.
  [[nodiscard]] std::size_t stride() const { return stride_; }
  const Bin* operator[](std::size_t row) const { return &bins_[row * stride_]; }

 private:
  std::size_t stride_;
  Buffer<Bin> bins_;
};

// `row_indices` lists `minority_count` minority rows, then the majority rows.
// It is reordered.
FlatTree grow_random_tree(const Features& features, const Bins& columns,
                          const RowBins& bins, RowIndices& row_indices,
                          std::size_t minority_count,
                          const GrowthSettings& growth, Random& random);

}  // namespace rosebud
