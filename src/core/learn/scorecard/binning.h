// The binning of one scorecard column.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include "data/table.h"

namespace rosebud {

// Non-missing values have bins in [0, bin_count). Missing values have the bin
// `bin_count`.
struct Binning {
  std::size_t column = 0;
  std::size_t bin_count = 1;
  // For a numeric or ordinal column. A value's bin is the number of edges at or
  // below it.
  std::vector<double> edges{};
  std::vector<std::size_t> by_code{};  // for a nominal column, from code 0

  [[nodiscard]] bool is_ordered() const { return by_code.empty(); }
  [[nodiscard]] std::size_t bin(const Table& table, std::size_t row) const {
    const double value = table.columns[column][row];
    if (std::isnan(value)) return bin_count;
    if (!is_ordered()) return by_code[static_cast<std::size_t>(value)];
    return std::upper_bound(edges.begin(), edges.end(), value) - edges.begin();
  }

  // Maps bin b to new_bin_indices[b]. For ordered bins, consecutive indices
  // must increase by 0 or 1.
  [[nodiscard]] Binning merged(
      const std::vector<std::size_t>& new_bin_indices) const;
};

// Returns the finest binning that a scorecard may use. A numeric column gets a
// few dozen bins with rounded edges. Each frequent category gets one bin, and
// bin 0 holds the others.
Binning make_fine_binning(const Table& table, std::size_t column);

// Returns the number in (low, high] with the fewest significant digits.
double find_shortest_decimal(double low, double high);

}  // namespace rosebud
