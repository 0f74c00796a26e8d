// Binned data, with one byte per row and feature. It is the only input of the
// ensemble members.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "base/values.h"

namespace rosebud {

// Bin 0 holds missing numeric values, or categories that have no dedicated bin.
using Bin = std::uint8_t;
constexpr std::size_t kMaxBins = 256;
using BinValues = std::array<double, kMaxBins>;

// Sums `values` grouped by `bytes`, which must be below `byte_limit`. Four
// accumulators break the dependency chain in a run of equal bytes.
inline BinValues sum_by_byte(const std::uint8_t* bytes, const double* values,
                             std::size_t row_count, std::size_t byte_limit) {
  std::array<BinValues, 4> totals;
  for (BinValues& accumulator : totals)
    std::fill_n(accumulator.begin(), byte_limit, 0);
  std::size_t row = 0;
  for (; row + 4 <= row_count; row += 4) {
    totals[0][bytes[row]] += values[row];
    totals[1][bytes[row + 1]] += values[row + 1];
    totals[2][bytes[row + 2]] += values[row + 2];
    totals[3][bytes[row + 3]] += values[row + 3];
  }
  for (; row < row_count; ++row) totals[0][bytes[row]] += values[row];
  for (std::size_t b = 0; b < byte_limit; ++b)
    totals[0][b] += totals[1][b] + totals[2][b] + totals[3][b];
  return totals[0];
}

// Column-major bin matrix. SIMD kernels read whole tiles, so each feature is
// padded with kTileSize zeros.
class Bins {
 public:
  static constexpr std::size_t kTileSize = 256;

  Bins() = default;
  Bins(std::size_t row_count, std::size_t feature_count)
      : row_count_(row_count),
        stride_(row_count + kTileSize),
        bins_(stride_ * feature_count, 0) {}

  [[nodiscard]] std::size_t row_count() const { return row_count_; }
  Bin* operator[](std::size_t feature) { return &bins_[feature * stride_]; }
  const Bin* operator[](std::size_t feature) const {
    return &bins_[feature * stride_];
  }

  void resize(std::size_t feature_count) {
    bins_.resize(stride_ * feature_count, 0);
  }

  // Copies `row_indices`, and appends `extra_row_count` rows for the caller to
  // fill.
  [[nodiscard]] Bins gather_rows(const RowIndices& row_indices,
                                 std::size_t extra_row_count = 0) const {
    const std::size_t feature_count = bins_.size() / stride_;
    Bins gathered(row_indices.size() + extra_row_count, feature_count);
    for (std::size_t f = 0; f < feature_count; ++f) {
      std::transform(
          row_indices.begin(), row_indices.end(), gathered[f],
          [source = (*this)[f]](RowIndex row) { return source[row]; });
    }
    return gathered;
  }

 private:
  std::size_t row_count_ = 0;
  std::size_t stride_ = kTileSize;
  Buffer<Bin> bins_;
};

}  // namespace rosebud
