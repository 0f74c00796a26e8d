// Row subsampling: uniform and weighted.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <numeric>

#include "base/random.h"
#include "base/values.h"

namespace rosebud {

// Returns at most `max_count` rows in their input order, drawing one uniformly
// from each of `max_count` equal-width strata.
RowIndices subsample_rows(std::size_t row_count, std::size_t max_count,
                          Random& random);
RowIndices subsample_rows(const RowIndices& row_indices, std::size_t max_count,
                          Random& random);

struct WeightedRow {
  RowIndex row;
  double weight;
};

using WeightedRows = Buffer<WeightedRow>;

// Poisson sampling. Retains about `expected_count` of `weighted_rows`, with
// inclusion probabilities proportional to weight * priority(row) and capped at
// 1, and divides their weights by those probabilities.
template <typename Priority>
void subsample_by_weight(const WeightedRows& weighted_rows,
                         double expected_count, Priority priority,
                         Random& random, WeightedRows& out) {
  if (static_cast<double>(weighted_rows.size()) <= expected_count) {
    out = weighted_rows;
    return;
  }
  const auto compute_importance = [=](WeightedRow weighted_row) {
    return weighted_row.weight * priority(weighted_row.row);
  };
  // Unlike accumulate(), this has no serial dependency between additions.
  const double scale =
      expected_count / std::transform_reduce(weighted_rows.begin(),
                                             weighted_rows.end(), 0.0,
                                             std::plus<>(), compute_importance);
  Random local_random{Key(random.next_bits())};  // can stay in registers
  out.resize(weighted_rows.size());
  std::size_t retained_count = 0;
  for (const WeightedRow weighted_row : weighted_rows) {
    out[retained_count] = weighted_row;
    retained_count += static_cast<std::size_t>(
        local_random.uniform() < scale * compute_importance(weighted_row));
  }
  out.resize(retained_count);
  for (WeightedRow& weighted_row : out)
    weighted_row.weight =
        std::max(weighted_row.weight, 1 / (scale * priority(weighted_row.row)));
}

inline void subsample_by_weight(const WeightedRows& weighted_rows,
                                double expected_count, Random& random,
                                WeightedRows& out) {
  subsample_by_weight(
      weighted_rows, expected_count, [](RowIndex) { return 1.0; }, random, out);
}

}  // namespace rosebud
