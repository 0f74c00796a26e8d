// Points in single precision, laid out for SIMD distance computation. These
// distances only screen candidates, which are then compared in double
// precision.
#pragma once

#include <array>
#include <cstddef>

#include "neighbors/space.h"

namespace rosebud {

class Panel {
 public:
  static constexpr std::size_t kMaxPoints = 256;
  static constexpr std::size_t kBatchSize = 4;

  using QueryBatch = std::array<const float*, kBatchSize>;
  struct Distances {
    std::array<std::array<float, kMaxPoints>, kBatchSize> by_query;
    std::array<float, kBatchSize> minima;
  };

  Panel() = default;
  Panel(const MetricSpace& space, const RowIndex* points, std::size_t count);

  // Writes the squared distances from `queries` to the panel's points,
  // multiplied by `sign`.
  void compute_distances(const QueryBatch& queries, float sign,
                         Distances& out) const;

 private:
  std::size_t dimension_ = 0;
  std::size_t numeric_axis_count_ = 0;
  Buffer<float> values_;  // by block of points, then by axis
};

}  // namespace rosebud
