#include "evaluate/variance.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>

namespace rosebud {
namespace {

// A sum for each unit and class.
class UnitSums {
 public:
  explicit UnitSums(const Table& truth)
      : truth_(truth), sums_(count_units(truth), ByClass{}) {}

  // A row with frequency n has the variance of a sum of n independent
  // observations.
  void add(RowIndex row, double value) {
    const bool has_frequencies =
        truth_.frequencies != nullptr && truth_.groups == nullptr;
    sums_[get_unit(row)][truth_.labels[row]] +=
        has_frequencies ? value / std::sqrt(truth_.frequencies[row]) : value;
  }

  // Adds the squared sums of the units of `row_indices` to `squares`, and
  // resets those sums.
  void flush_squares(const RowIndices& row_indices, SumsOfSquares& squares) {
    for (const RowIndex row : row_indices) {
      const auto [negative, positive] = std::exchange(sums_[get_unit(row)], {});
      squares[0] += negative * negative;
      squares[1] += positive * positive;
      squares[2] += (negative + positive) * (negative + positive);
    }
  }

 private:
  static std::size_t count_units(const Table& truth) {
    const bool has_groups = truth.groups != nullptr && truth.row_count > 0;
    return has_groups ? truth.group_count() : truth.row_count;
  }

  [[nodiscard]] std::size_t get_unit(RowIndex row) const {
    if (truth_.groups == nullptr) return row;
    return static_cast<std::size_t>(truth_.groups[row]);
  }

  const Table& truth_;
  Buffer<ByClass> sums_;
};

ByClass sum_class_weights(const Table& truth, const RowIndices& row_indices) {
  ByClass totals{};
  for (const RowIndex row : row_indices)
    totals[truth.labels[row]] += truth.weight(row);
  return totals;
}

ByClass compute_mean_class_totals(const Table& truth,
                                  const std::vector<InfluenceSet>& sets) {
  ByClass totals{};
  ByClass set_counts{};
  for (const InfluenceSet& set : sets) {
    ByClass has_class{};
    for (std::size_t i = 0; i < set.row_indices.size(); ++i) {
      const Label label = truth.labels[set.row_indices[i]];
      totals[label] += set.influence[i];
      has_class[label] = 1;
    }
    set_counts = {set_counts[0] + has_class[0], set_counts[1] + has_class[1]};
  }
  return {totals[0] / std::max(set_counts[0], 1.0),
          totals[1] / std::max(set_counts[1], 1.0)};
}

}  // namespace

ByClass compute_effective_size(const Table& truth,
                               const RowIndices& row_indices) {
  Buffer<std::uint8_t> is_listed(truth.row_count, 0);
  RowIndices distinct;
  distinct.reserve(std::min(row_indices.size(), truth.row_count));
  for (const RowIndex row : row_indices) {
    if (std::exchange(is_listed[row], 1) == 0) distinct.push_back(row);
  }
  const ByClass totals = sum_class_weights(truth, distinct);
  if (truth.weights == nullptr && truth.groups == nullptr) return totals;

  UnitSums weight_fractions(truth);
  for (const RowIndex row : distinct)
    weight_fractions.add(row, truth.weight(row) / totals[truth.labels[row]]);
  SumsOfSquares squares{};
  weight_fractions.flush_squares(distinct, squares);
  return {totals[0] > 0 ? 1 / squares[0] : 0,
          totals[1] > 0 ? 1 / squares[1] : 0};
}

InfluenceSquares sum_squared_influence(const Table& truth,
                                       const std::vector<InfluenceSet>& sets,
                                       ByClass scale, bool is_centered) {
  const ByClass class_means =
      is_centered ? compute_mean_class_totals(truth, sets) : ByClass{};
  UnitSums sums(truth);
  const auto add_set = [&](const InfluenceSet& set) {
    const ByClass weights = sum_class_weights(truth, set.row_indices);
    for (std::size_t i = 0; i < set.row_indices.size(); ++i) {
      const RowIndex row = set.row_indices[i];
      const Label label = truth.labels[row];
      const double row_mean =
          class_means[label] * truth.weight(row) / weights[label];
      sums.add(row, scale[label] * (set.influence[i] - row_mean));
    }
  };

  InfluenceSquares squares;
  for (const InfluenceSet& set : sets) {
    add_set(set);
    sums.flush_squares(set.row_indices, squares.per_set);
  }
  if (sets.size() == 1) return {squares.per_set, squares.per_set};
  for (const InfluenceSet& set : sets) add_set(set);
  for (const InfluenceSet& set : sets)
    sums.flush_squares(set.row_indices, squares.pooled);
  return squares;
}

}  // namespace rosebud
