#include "sample/structure/factors.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "base/order_keys.h"
#include "base/search.h"
#include "base/sorting.h"

namespace rosebud {
namespace {

RowIndices sample_stratified_rows(const Table& table,
                                  const std::vector<Factor>& factors,
                                  std::size_t pair_count, Runner& runner) {
  constexpr std::size_t kMaxValueReads = 20000000;
  constexpr std::size_t kMinRowsPerClass = 512;
  constexpr std::size_t kMaxRowsPerClass = 16384;
  constexpr std::size_t kRowsPerFactor = 4096;
  constexpr std::size_t kMinRowsPerLevel = 4;
  constexpr std::size_t kMaxRowsPerLevel = 64;
  const std::size_t max_rows = std::clamp<std::size_t>(
      kMaxValueReads / pair_count, kMinRowsPerClass, kMaxRowsPerClass);
  if (table.row_count <= max_rows) return make_row_sequence(table.row_count);
  RowCounts is_selected(table.row_count, 0);
  Random random{Key()};
  const auto select_rows = [&](const std::vector<RowIndices>& strata,
                               std::size_t quota) {
    for (const RowIndices& members : strata) {
      for (const RowIndex row : subsample_rows(members, quota, random))
        is_selected[row] = 1;
    }
  };
  select_rows(table.class_rows(), max_rows);
  for (const Factor& factor : factors) {
    runner.checkpoint();
    select_rows(group_rows_by_level(factor.by_row(), factor.level_count()),
                std::clamp<std::size_t>(kRowsPerFactor / factor.level_count(),
                                        kMinRowsPerLevel, kMaxRowsPerLevel));
  }
  return repeat_rows(is_selected);
}

}  // namespace

std::vector<double> find_distinct_values(const Column& column,
                                         std::size_t row_count) {
  // Fast path without a sort, for indicators and small counts.
  constexpr std::size_t kMaxLinearSearchValues = 64;
  std::vector<double> values;
  std::array<double, 256> recent_values;  // by a hash of the value
  recent_values.fill(kMissing);
  for (std::size_t row = 0;
       row < row_count && values.size() <= kMaxLinearSearchValues; ++row) {
    const double value = column[row];
    double& slot =
        recent_values[magnitude_bits(value) * 0x9e3779b97f4a7c15 >> 56];
    if (std::exchange(slot, value) != value && std::isfinite(value) &&
        std::count(values.begin(), values.end(), value) == 0)
      values.push_back(value);
  }
  std::sort(values.begin(), values.end());
  if (values.size() <= kMaxLinearSearchValues) return values;

  values.clear();
  Buffer<RankedRow> sorted(row_count);
  const std::size_t observed_count =
      ColumnSorter().sort(column, row_count, sorted.data());
  for (std::size_t i = 0; i < observed_count; ++i) {
    if (sorted[i].rank == i && std::isfinite(column[sorted[i].row]))
      values.push_back(column[sorted[i].row]);
  }
  return values;
}

double find_nearest_value(const std::vector<double>& values, double target) {
  const auto above = std::lower_bound(values.begin(), values.end() - 1, target);
  if (above == values.begin()) return *above;
  return target - above[-1] < *above - target ? above[-1] : *above;
}

std::size_t max_column_distance(const Table& table) {
  constexpr std::size_t kMinColumnDistance = 100;
  constexpr std::size_t kMaxColumnPairs = 1000000;
  return std::max<std::size_t>(kMinColumnDistance,
                               kMaxColumnPairs / (table.columns.size() | 1));
}

Factor::Factor(const Table& table, std::size_t column_index)
    : column_index_(column_index), by_row_(table.row_count) {
  const Column column = table.columns[column_index];
  if (!column.field.is_numeric()) {
    level_count_ = column.field.level_count + 2;
    for (std::size_t row = 0; row < table.row_count; ++row)
      by_row_[row] = column.category(row);
    return;
  }
  constexpr std::size_t kBinCount = 32;
  std::vector<double> lower_bounds =
      find_distinct_values(column, table.row_count);
  is_binned_ = lower_bounds.size() > std::max(kBinCount, table.row_count / 4);
  if (is_binned_) {
    for (std::size_t b = 0; b < kBinCount; ++b)
      lower_bounds[b] = lower_bounds[b * lower_bounds.size() / kBinCount];
    lower_bounds.resize(kBinCount);
  }
  level_count_ = lower_bounds.size() + 2;
  for (std::size_t row = 0; row < table.row_count; ++row) {
    const double value = column[row];
    by_row_[row] =
        std::isfinite(value)
            ? std::max<std::size_t>(upper_bound_index(lower_bounds, value), 1)
            : level_count_ - 1;
  }
}

FactorSample::FactorSample(const Table& table,
                           const ColumnIndices& copied_indices,
                           std::size_t numeric_count, Runner& runner)
    : max_distance(max_column_distance(table)) {
  if (copied_indices.empty() || numeric_count == 0) return;
  factors.resize(copied_indices.size());
  runner.for_each(copied_indices.size(),
                  4 * copied_indices.size() * table.row_count,
                  [&](std::size_t f) {
                    factors[f] = {table, copied_indices[f]};
                  });
  row_indices = sample_stratified_rows(
      table, factors,
      numeric_count * std::min(factors.size(), 2 * max_distance), runner);
  if (row_indices.size() == table.row_count) return;
  sampled_levels_.resize(factors.size());
  runner.for_each(factors.size(), factors.size() * row_indices.size(),
                  [&](std::size_t f) {
                    sampled_levels_[f] =
                        gather_rows(factors[f].by_row().data(), row_indices);
                  });
}

Range FactorSample::get_nearby_factors(std::size_t column_index) const {
  const auto count_below = [&](std::size_t limit) {
    return static_cast<std::size_t>(
        std::partition_point(factors.begin(), factors.end(),
                             [=](const Factor& factor) {
                               return factor.column_index() < limit;
                             }) -
        factors.begin());
  };
  return {count_below(column_index - std::min(column_index, max_distance)),
          count_below(column_index + max_distance + 1)};
}

}  // namespace rosebud
