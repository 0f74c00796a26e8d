// Gradient histograms of a node, with one cell per interval between candidate
// thresholds.
#pragma once

#include <array>
#include <cstdint>

#include "learn/ensemble/features.h"
#include "learn/ensemble/flat_tree.h"

namespace rosebud {

// A row index into the Bins, with its gradient and hessian.
struct GradientRow {
  GradientSum sums;
  RowIndex row;
};

// Evenly spaced thresholds over a node's occupied bins. They define cells 1 to
// last_cell(). Cell 0 is bin 0.
class Grid {
 public:
  Grid() = default;
  // `phase`, in [0, 1), shifts the thresholds.
  Grid(Range bin_range, double threshold_count, double phase);

  [[nodiscard]] std::size_t get_cell(std::size_t bin) const {
    const std::size_t cell = (bin * scale_ + offset_) / kFixedPointOne;
    return cell & (0 - static_cast<std::size_t>(bin > 0));
  }
  [[nodiscard]] Bin first_bin(std::size_t cell) const {
    return static_cast<Bin>((cell * kFixedPointOne - offset_ + scale_ - 1) /
                            scale_);
  }
  [[nodiscard]] std::size_t last_cell() const { return last_cell_; }

 private:
  static constexpr std::size_t kFixedPointOne = 65536;

  std::size_t scale_ = kFixedPointOne;
  std::size_t offset_ = 0;  // may wrap around
  std::size_t last_cell_ = 0;
};

// All cells must be zero between uses.
struct Histogram {
  Grid grid;
  std::array<GradientSum, kMaxBins> cells{};

  void clear() {
    std::fill_n(cells.begin(), grid.last_cell() + 1, GradientSum());
  }
};

// Batching features amortizes the load of each GradientRow, and breaks the
// dependency chain in a run of equal bins.
constexpr std::size_t kHistogramBatchSize = 4;

struct HistogramInput {
  const Features& features;
  const Bins& bins;
  const GradientRow* begin;
  const GradientRow* end;
  // For numeric features. A categorical feature has one cell per category.
  double threshold_count;
};

// Fills one histogram for each of `feature_indices`. `feature_count` is at most
// kHistogramBatchSize.
void fill_histograms(const HistogramInput& input,
                     const std::uint32_t* feature_indices,
                     std::size_t feature_count, Random& random, Histogram* out);

}  // namespace rosebud
