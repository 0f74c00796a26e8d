#pragma once

#include <algorithm>
#include <cmath>

#include "base/values.h"

namespace rosebud {

// The minimum and maximum finite values. If there are none, low > high.
struct FiniteRange {
  double low = kInfinity;
  double high = -kInfinity;

  void add(double value) {
    if (!std::isfinite(value)) return;
    low = std::min(low, value);
    high = std::max(high, value);
  }
  [[nodiscard]] bool excludes(double value) const {
    return std::isfinite(value) && (value < low || value > high);
  }
};

FiniteRange compute_finite_range(const ValueView& column,
                                 std::size_t row_count);

}  // namespace rosebud
