#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>

#include "base/buffer.h"

namespace rosebud {

using RowIndex = std::uint32_t;
using RowIndices = Buffer<RowIndex>;

constexpr std::size_t kMaxRows = 1000000000;
constexpr double kMissing = std::numeric_limits<double>::quiet_NaN();
constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr int kMissingInteger = std::numeric_limits<int>::min();

// A view of doubles or of integers: exactly one of the two is set. A missing
// value reads as NaN.
struct ValueView {
  const double* reals = nullptr;
  const int* integers = nullptr;
  const RowIndex* index = nullptr;  // optional map from row to storage position

  double operator[](std::size_t row) const {
    const std::size_t position = index != nullptr ? index[row] : row;
    if (reals != nullptr) return reals[position];
    return integers[position] == kMissingInteger ? kMissing
                                                 : integers[position];
  }
  void gather(const RowIndex* row_indices, std::size_t count,
              double* out) const;
  // Like gather(), for the `count` consecutive rows starting at `first`.
  void read(std::size_t first, std::size_t count, double* out) const;
};

RowIndices make_row_sequence(std::size_t count);

// Returns values[row_indices[i]] for each i; empty if `values` is null.
template <typename T>
Buffer<T> gather_rows(const T* values, const RowIndices& row_indices) {
  if (values == nullptr) return {};
  Buffer<T> gathered(row_indices.size());
  for (std::size_t i = 0; i < gathered.size(); ++i)
    gathered[i] = values[row_indices[i]];
  return gathered;
}

// A count for each row, such as its multiplicity in a sample.
using RowCounts = Buffer<std::uint32_t>;

// Returns ascending row indices, each repeated multiplicities[row] times.
RowIndices repeat_rows(const RowCounts& multiplicities);

}  // namespace rosebud
