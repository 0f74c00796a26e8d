// Synthetic rows with a table's marginal distributions and rank correlations: a
// Gaussian copula on a Latin hypercube. Each column is divided into
// kSyntheticRowCount equal strata, and contributes one value from each.
#pragma once

#include <vector>

#include "base/parallel.h"
#include "base/values.h"

namespace rosebud {

constexpr std::size_t kSyntheticRowCount = 256;

// The stratum of one column that is assigned to each synthetic row.
struct Strata {
  RowIndices median_rows;  // row index of the stratum's median
  // The stratum's mean, if the column has more than kSyntheticRowCount distinct
  // values and the stratum's values are finite and not constant. Otherwise NaN.
  Buffer<double> means;
};

// `row_count` must be a multiple of kSyntheticRowCount. Missing values sort
// last.
std::vector<Strata> assign_strata(const std::vector<ValueView>& columns,
                                  std::size_t row_count, Runner& runner);

}  // namespace rosebud
