// A column's distribution in a few bins, which is all that drift() compares.
#pragma once

#include <cstddef>
#include <vector>

#include "base/parallel.h"
#include "data/table.h"

namespace rosebud {

// Returns round numbers that divide the finite values of `column` into at most
// `max_bin_count` bins of about equal frequency. The first and last are the
// rounded ends of the range. Each edge lies between values, so that it
// discloses no row's value.
std::vector<double> compute_coarse_edges(const ValueView& column,
                                         std::size_t row_count,
                                         std::size_t max_bin_count);

// Returns the total row weight in each bin of `edges`, in ascending order,
// followed by that of the missing values. A bin includes its lower edge. Each
// bin has `set_count` consecutive totals, to which the table's groups are
// assigned round-robin.
std::vector<double> compute_histogram(const Table& table,
                                      const ValueView& column,
                                      const std::vector<double>& edges,
                                      std::size_t set_count, Runner& runner);

}  // namespace rosebud
