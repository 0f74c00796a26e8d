// The columns that a child copies from its parent, encoded as factors.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "base/parallel.h"
#include "base/subsampling.h"
#include "data/table.h"

namespace rosebud {

// Indices into Table::columns.
using ColumnIndices = std::vector<std::size_t>;
using Levels = Buffer<std::uint32_t>;

// Returns the ascending row indices of each of `level_count` levels.
template <typename Level>
std::vector<RowIndices> group_rows_by_level(const Buffer<Level>& by_row,
                                            std::size_t level_count) {
  std::vector<RowIndices> members(level_count);
  for (RowIndex row = 0; row < by_row.size(); ++row)
    members[by_row[row]].push_back(row);
  return members;
}

// Returns the distinct finite values of `column`, ascending.
std::vector<double> find_distinct_values(const Column& column,
                                         std::size_t row_count);

// Returns the element of `values` (ascending) that is nearest to `target`.
double find_nearest_value(const std::vector<double>& values, double target);

// The maximum index distance between two columns that are compared. The limit
// keeps the cost linear in the column count for wide tables.
std::size_t max_column_distance(const Table& table);

// A categorical column, or a numeric column with one level per distinct value.
// A numeric column with too many distinct values is binned.
class Factor {
 public:
  Factor() = default;
  Factor(const Table& table, std::size_t column_index);

  [[nodiscard]] std::size_t column_index() const { return column_index_; }
  [[nodiscard]] bool is_binned() const { return is_binned_; }
  [[nodiscard]] std::size_t level_count() const { return level_count_; }
  [[nodiscard]] const Levels& by_row() const { return by_row_; }

 private:
  std::size_t column_index_ = 0;
  std::size_t level_count_ = 0;
  bool is_binned_ = false;
  Levels by_row_;
};

// The rows on which numeric columns are tested against factors: all rows of a
// small table, or else a subsample stratified by class and by level.
struct FactorSample {
  FactorSample() = default;
  // `copied_indices` are the factors, to be tested against `numeric_count`
  // columns.
  FactorSample(const Table& table, const ColumnIndices& copied_indices,
               std::size_t numeric_count, Runner& runner);

  // The range of `factors` within `max_distance` of `column_index`.
  [[nodiscard]] Range get_nearby_factors(std::size_t column_index) const;
  // A factor's levels on `row_indices`.
  [[nodiscard]] const Levels& levels(std::size_t factor) const {
    return sampled_levels_.empty() ? factors[factor].by_row()
                                   : sampled_levels_[factor];
  }

  std::vector<Factor> factors;
  RowIndices row_indices;
  std::size_t max_distance = 0;

 private:
  std::vector<Levels> sampled_levels_;  // by factor; empty if all rows are used
};

}  // namespace rosebud
