#include "learn/ensemble/pool.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace rosebud {
namespace {

constexpr std::size_t kMaxMinorityRows = 100000;
constexpr std::size_t kMajorityToMinorityRatio = 25;
// Bounds on the majority sample size, regardless of the minority count.
constexpr std::size_t kMinMajorityRows = 50000;
constexpr std::size_t kMaxMajorityRows = 500000;

constexpr double kMinRowWeight = 1e-9;
constexpr double kUnitWeightTolerance = 1e-9;

Label find_minority_class(const Table& table) {
  const ClassCounts counts = table.class_counts();
  return counts[1] <= counts[0] ? 1 : 0;
}

// The inclusion probability is half proportional to weight and half uniform, so
// that high-weight rows are retained without excluding low-weight rows.
WeightedRows subsample_classes(const Table& table, Label minority_class,
                               Key key) {
  const ClassRows classes = table.class_rows();
  const std::vector<double> totals = table.class_weights();
  const std::size_t minority_size =
      std::min(classes[minority_class].size(), kMaxMinorityRows);
  const std::size_t majority_size =
      std::clamp(kMajorityToMinorityRatio * minority_size, kMinMajorityRows,
                 kMaxMajorityRows);
  Random random(key);
  std::array<WeightedRows, 2> retained;
  for (const Label label : {0, 1}) {
    WeightedRows class_rows;
    class_rows.reserve(classes[label].size());
    for (const RowIndex row : classes[label])
      class_rows.push_back({row, table.weight(row)});
    const double mean_weight =
        totals[label] / static_cast<double>(class_rows.size());
    subsample_by_weight(
        class_rows,
        static_cast<double>(label == minority_class ? minority_size
                                                    : majority_size),
        [&](RowIndex row) { return 1 + mean_weight / table.weight(row); },
        random, retained[label]);
  }
  WeightedRows weighted_rows(retained[0].size() + retained[1].size());
  std::merge(retained[0].begin(), retained[0].end(), retained[1].begin(),
             retained[1].end(), weighted_rows.begin(),
             [](WeightedRow a, WeightedRow b) { return a.row < b.row; });
  return weighted_rows;
}

RowIndices get_row_indices(const WeightedRows& weighted_rows) {
  RowIndices row_indices(weighted_rows.size());
  std::transform(weighted_rows.begin(), weighted_rows.end(),
                 row_indices.begin(),
                 [](WeightedRow weighted_row) { return weighted_row.row; });
  return row_indices;
}

}  // namespace

Pool::Pool(const Table& source, Key key)
    : Pool(source,
           subsample_classes(source, find_minority_class(source), key)) {}

Pool::Pool(const Table& source, const WeightedRows& weighted_rows)
    : minority_class(find_minority_class(source)),
      row_indices(get_row_indices(weighted_rows)),
      subset(source, row_indices) {
  const Table& retained = table();
  const ClassCounts counts = retained.class_counts();
  const std::vector<double> totals = source.class_weights();
  const auto compute_log_mean_weight = [&](std::size_t label) {
    return std::log(totals[label] / static_cast<double>(counts[label]));
  };
  log_odds_shift = compute_log_mean_weight(minority_class) -
                   compute_log_mean_weight(1 - minority_class);

  std::array<double, 2> weight_sums{};
  for (const WeightedRow weighted_row : weighted_rows)
    weight_sums[source.labels[weighted_row.row]] += weighted_row.weight;
  Buffer<double> weights(retained.row_count);
  bool has_unequal_weights = false;
  for (std::size_t row = 0; row < retained.row_count; ++row) {
    const Label label = retained.labels[row];
    const double weight_fraction =
        weighted_rows[row].weight / weight_sums[label];
    // kMinRowWeight ensures that each class has positive weight in every fold.
    weights[row] = std::max(
        weight_fraction * static_cast<double>(counts[label]), kMinRowWeight);
    has_unequal_weights = has_unequal_weights ||
                          std::abs(weights[row] - 1) > kUnitWeightTolerance;
  }
  subset.set_weights(has_unequal_weights ? std::move(weights)
                                         : Buffer<double>());
}

}  // namespace rosebud
