#include "learn/ensemble/cross_fit.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace rosebud {
namespace {

using Type = Feature::Type;

// Pseudo-count added to a category's observed and expected minority counts.
constexpr double kRatePriorCount = 3;
// Most combinations have few rows, so kRatePriorCount would dominate their
// estimates.
constexpr double kJointRatePriorCount = 1;
constexpr double kMinTotalWeight = 1e-9;
// Doublings of a count per unit of Feature::grid_bin().
constexpr double kCountDoublingsPerUnit = 4;

// Returns each row's fold index: by time if the table has times, else by group,
// else at random. Rows from `training_row_count` on get `fold_count`.
Buffer<std::uint8_t> assign_folds(const Table& table,
                                  std::size_t training_row_count,
                                  std::size_t fold_count, Key key) {
  Buffer<std::uint8_t> fold_indices(table.row_count, fold_count);
  if (table.times == nullptr) {
    for (std::size_t row = 0; row < training_row_count; ++row) {
      const std::size_t sampling_unit =
          table.groups != nullptr ? table.groups[row] : row;
      fold_indices[row] = key.child(sampling_unit).value() % fold_count;
    }
    return fold_indices;
  }
  std::vector<double> times(table.times, table.times + training_row_count);
  std::sort(times.begin(), times.end());
  for (std::size_t row = 0; row < training_row_count; ++row) {
    const std::size_t earlier_row_count =
        std::lower_bound(times.begin(), times.end(), table.times[row]) -
        times.begin();
    fold_indices[row] = earlier_row_count * fold_count / training_row_count;
  }
  return fold_indices;
}

}  // namespace

Combinations::Combinations(const Table& table,
                           const std::vector<std::size_t>& sources)
    : keys_(compute_joint_keys(table, sources, {0, table.row_count})),
      sorted_rows_(table.row_count) {
  ColumnSorter().sort({keys_.data()}, keys_.size(), sorted_rows_.data());
}

struct CrossFitter::WeightedCounts {
  double weight = 0;
  double minority_weight = 0;  // included in `weight`
};

struct CrossFitter::WeightedValue {
  double value;
  double weight;
  std::size_t fold;
};

CrossFitter::CrossFitter(const Table& table, Label minority_class,
                         std::size_t training_row_count, Key key)
    : CrossFitter(table, minority_class,
                  assign_folds(table, training_row_count, kFoldCount, key)) {}

CrossFitter CrossFitter::for_test_rows(const Table& table, Label minority_class,
                                       std::size_t first_test_row) {
  // The last fold holds the earlier rows, and the test rows share the others.
  Buffer<std::uint8_t> fold_indices =
      assign_folds(table, table.row_count, kFoldCount - 1, Key());
  std::fill_n(fold_indices.begin(), first_test_row, kFoldCount - 1);
  return {table, minority_class, std::move(fold_indices)};
}

CrossFitter::CrossFitter(const Table& table, Label minority_class,
                         Buffer<std::uint8_t> fold_indices)
    : table_(table),
      minority_class_(minority_class),
      fold_indices_(std::move(fold_indices)) {
  Buffer<RankedRow> all_rows(table.row_count);
  for (RowIndex row = 0; row < table.row_count; ++row) all_rows[row] = {row, 0};
  const PerFold<WeightedCounts> fold_counts =
      count_by_fold(all_rows.data(), all_rows.data() + all_rows.size());
  const WeightedCounts total = sum_out_of_fold(fold_counts, kFoldCount);
  minority_rate_ = total.minority_weight / total.weight;
  for (std::size_t target_fold = 0; target_fold <= kFoldCount; ++target_fold) {
    count_scales_[target_fold] =
        static_cast<double>(table.row_count) /
        std::max(sum_out_of_fold(fold_counts, target_fold).weight,
                 kMinTotalWeight);
  }
}

auto CrossFitter::count_by_fold(const RankedRow* begin,
                                const RankedRow* end) const
    -> PerFold<WeightedCounts> {
  PerFold<WeightedCounts> fold_counts{};
  for (; begin != end; ++begin) {
    WeightedCounts& counts = fold_counts[fold_indices_[begin->row]];
    const double weight = table_.weight(begin->row);
    counts.weight += weight;
    counts.minority_weight +=
        table_.labels[begin->row] == minority_class_ ? weight : 0;
  }
  return fold_counts;
}

auto CrossFitter::sum_out_of_fold(const PerFold<WeightedCounts>& fold_counts,
                                  std::size_t target_fold) const
    -> WeightedCounts {
  WeightedCounts out_of_fold;
  for (std::size_t fold = 0; fold < kFoldCount; ++fold) {
    if (!is_source_fold(target_fold, fold)) continue;
    out_of_fold.weight += fold_counts[fold].weight;
    out_of_fold.minority_weight += fold_counts[fold].minority_weight;
  }
  return out_of_fold;
}

Bin CrossFitter::compute_bin(Type type, WeightedCounts out_of_fold,
                             std::size_t target_fold) const {
  if (out_of_fold.weight == 0) return Feature::grid_bin(0);
  if (type == Type::kJointCount)
    return Feature::grid_bin(
        std::log2(1 + count_scales_[target_fold] * out_of_fold.weight) /
        kCountDoublingsPerUnit);
  const double prior_count =
      type == Type::kRate ? kRatePriorCount : kJointRatePriorCount;
  return Feature::grid_bin(
      std::log((out_of_fold.minority_weight + prior_count) /
               (minority_rate_ * out_of_fold.weight + prior_count)));
}

void CrossFitter::bin_category_statistics(Type type,
                                          const Combinations& combinations,
                                          Bin* out) const {
  combinations.for_each(
      [&](double /*key*/, const RankedRow* begin, const RankedRow* end) {
        if (end == begin + 1) {
          out[begin->row] = compute_bin(type, {}, kFoldCount);
          return;
        }
        const PerFold<WeightedCounts> fold_counts = count_by_fold(begin, end);
        PerFold<Bin> bins{};  // 0 means not yet computed
        for (; begin != end; ++begin) {
          const std::size_t target_fold = fold_indices_[begin->row];
          if (bins[target_fold] == 0)
            bins[target_fold] = compute_bin(
                type, sum_out_of_fold(fold_counts, target_fold), target_fold);
          out[begin->row] = bins[target_fold];
        }
      });
}

void CrossFitter::learn_category_statistics(const Combinations& combinations,
                                            Feature& feature) const {
  const Bin unseen_bin = compute_bin(feature.type, {}, kFoldCount);
  if (!feature.is_joint())
    feature.by_category.assign(
        table_.columns[feature.sources[0]].field.level_count + 2, unseen_bin);
  combinations.for_each(
      [&](double key, const RankedRow* begin, const RankedRow* end) {
        const Bin bin = compute_bin(
            feature.type,
            sum_out_of_fold(count_by_fold(begin, end), kFoldCount), kFoldCount);
        if (!feature.is_joint()) {
          feature.by_category[static_cast<std::size_t>(key)] = bin;
        } else if (bin != unseen_bin) {
          feature.keys.push_back(key);
          feature.by_category.push_back(bin);
        }
      });
  if (feature.is_joint()) feature.by_category.push_back(unseen_bin);
}

void CrossFitter::sort_majority_values(const RankedRow* begin,
                                       const RankedRow* end,
                                       const double* values,
                                       std::vector<WeightedValue>& out) const {
  out.clear();
  for (; begin != end; ++begin) {
    const RowIndex row = begin->row;
    if (table_.labels[row] != minority_class_ && !std::isnan(values[row]))
      out.push_back({values[row], table_.weight(row), fold_indices_[row]});
  }
  std::sort(out.begin(), out.end(),
            [](const WeightedValue& a, const WeightedValue& b) {
              return a.value < b.value;
            });
}

double CrossFitter::compute_median(const std::vector<WeightedValue>& sorted,
                                   std::size_t target_fold) const {
  PerFold<double> fold_mask{};
  for (std::size_t fold = 0; fold < kFoldCount; ++fold)
    fold_mask[fold] = is_source_fold(target_fold, fold) ? 1 : 0;
  double remaining_weight = 0;
  for (const WeightedValue& entry : sorted)
    remaining_weight += fold_mask[entry.fold] * entry.weight / 2;
  if (remaining_weight == 0) return kMissing;
  const WeightedValue* entry = sorted.data();
  while ((remaining_weight -= fold_mask[entry->fold] * entry->weight) > 0)
    ++entry;
  return round_to_float(entry->value);
}

void CrossFitter::subtract_category_medians(const Combinations& categories,
                                            double* values) const {
  std::vector<WeightedValue> sorted;
  categories.for_each(
      [&](double /*key*/, const RankedRow* begin, const RankedRow* end) {
        sort_majority_values(begin, end, values, sorted);
        PerFold<std::optional<double>> medians;
        for (; begin != end; ++begin) {
          std::optional<double>& category_median =
              medians[fold_indices_[begin->row]];
          if (!category_median)
            category_median = compute_median(sorted, fold_indices_[begin->row]);
          values[begin->row] -= *category_median;
        }
      });
}

void CrossFitter::learn_category_medians(const Combinations& categories,
                                         const double* values,
                                         Feature& sum) const {
  std::vector<double>& negated_medians = sum.tables.emplace_back(
      table_.columns[sum.sources.back()].field.level_count + 2, kMissing);
  std::vector<WeightedValue> sorted;
  categories.for_each(
      [&](double key, const RankedRow* begin, const RankedRow* end) {
        sort_majority_values(begin, end, values, sorted);
        negated_medians[static_cast<std::size_t>(key)] =
            -compute_median(sorted, kFoldCount);
      });
}

void CrossFitter::rebin(const Features& features, std::size_t feature_index,
                        Bins& bins) const {
  const Feature& feature = features[feature_index];
  if (!is_cross_fitted(features, feature_index)) return;
  const Combinations combinations(
      table_, feature.is_joint() ? feature.sources
                                 : std::vector{feature.sources.back()});
  if (feature.type != Type::kSum) {
    bin_category_statistics(feature.type, combinations, bins[feature_index]);
    return;
  }
  Buffer<double> values =
      sum_numeric_sources(features, feature, bins, 0, table_.row_count);
  subtract_category_medians(combinations, values.data());
  bin_numeric_values(feature, {values.data()}, {0, values.size()},
                     bins[feature_index]);
}

bool is_cross_fitted(const Features& features, std::size_t feature_index) {
  const Feature& feature = features[feature_index];
  return feature.type != Type::kLevel &&
         features[feature.sources.back()].type == Type::kLevel;
}

}  // namespace rosebud
