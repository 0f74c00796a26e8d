// Thresholds between sorted values, and binary search over them.
#pragma once

#include <cstddef>
#include <vector>

namespace rosebud {

// Returns a threshold in (low, high]: the midpoint, or `high` if the two are
// adjacent doubles.
inline double compute_midpoint(double low, double high) {
  const double middle = low / 2 + high / 2;
  return middle > low ? middle : high;
}

// Returns the number of ascending `thresholds` that are <= `value`. This is a
// branchless std::upper_bound().
inline std::size_t upper_bound_index(const std::vector<double>& thresholds,
                                     double value) {
  std::size_t index = 0;
  for (std::size_t remaining = thresholds.size(); remaining > 0;
       remaining /= 2) {
    const std::size_t step = (remaining + 1) / 2;
    index +=
        step * static_cast<std::size_t>(value >= thresholds[index + step - 1]);
  }
  return index;
}

}  // namespace rosebud
