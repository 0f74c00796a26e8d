// A tree stored as a list of splits. Every row starts in leaf 0, and split k
// moves a subset of one leaf's rows to the new leaf k + 1. A leaf index fits in
// a byte, so one SIMD instruction applies a split to dozens of rows.
#pragma once

#include <array>
#include <vector>

#include "base/parallel.h"
#include "learn/ensemble/bins.h"

namespace rosebud {

using Leaf = std::uint8_t;
constexpr std::size_t kMaxLeaves = 256;

// Moves the rows in the `bin_count` bins starting at `first_bin`. The range
// wraps around, so that missing values (bin 0) can join the highest bins.
struct BinSplit {
  std::uint32_t feature = 0;
  Leaf leaf = 0;
  Bin first_bin = 0;
  std::uint8_t bin_count = 0;

  [[nodiscard]] bool contains(Bin bin) const {
    return static_cast<Bin>(bin - first_bin) < bin_count;
  }
};

struct FlatTree {
  std::vector<BinSplit> splits;
  std::vector<double> values;  // by leaf

  // Writes each row's leaf index. `out` needs Bins::kTileSize elements of
  // padding.
  void find_leaves(const Bins& bins, Range rows, Leaf* out) const;

  // Given `totals` by leaf, returns for each split the totals of the rows that
  // stay and of the rows that move.
  template <typename T>
  [[nodiscard]] std::vector<std::array<T, 2>> compute_branch_totals(
      std::vector<T> totals) const {
    std::vector<std::array<T, 2>> branches(splits.size());
    for (std::size_t k = splits.size(); k-- > 0;) {
      branches[k] = {totals[splits[k].leaf], totals[k + 1]};
      totals[splits[k].leaf] += totals[k + 1];
    }
    return branches;
  }
};

// The negative gradient and the hessian of the loss, summed over rows. For the
// forest's squared error, these are the minority and total row counts.
struct GradientSum {
  double gradient = 0;
  double hessian = 0;

  GradientSum& operator+=(GradientSum other) {
    gradient += other.gradient;
    hessian += other.hessian;
    return *this;
  }
  friend GradientSum operator+(GradientSum a, GradientSum b) { return a += b; }
  friend GradientSum operator-(GradientSum a, GradientSum b) {
    return {a.gradient - b.gradient, a.hessian - b.hessian};
  }
};

}  // namespace rosebud
