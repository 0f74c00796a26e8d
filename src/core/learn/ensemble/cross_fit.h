// Cross-fitted category statistics: the minority rate, the count and the median
// of a numeric value.
//
// A rate that includes the row's label leaks the target into the trees,
// increasingly so with more categories. Each training row's statistics
// therefore come from other rows: from other groups and from earlier times.
#pragma once

#include "base/sorting.h"
#include "learn/ensemble/features.h"

namespace rosebud {

// A table's rows, grouped by their combination of categories in the `sources`
// columns.
class Combinations {
 public:
  Combinations(const Table& table, const std::vector<std::size_t>& sources);

  // Calls visit(key, begin, end) for each combination, in ascending key order.
  template <typename Visit>
  void for_each(Visit visit) const {
    const RankedRow* const rows_end = sorted_rows_.data() + sorted_rows_.size();
    for (const RankedRow *begin = sorted_rows_.data(), *end = begin;
         begin != rows_end; begin = end) {
      while (end != rows_end && end->rank == begin->rank) ++end;
      visit(keys_[begin->row], begin, end);
    }
  }

 private:
  Buffer<double> keys_;  // by row
  Buffer<RankedRow> sorted_rows_;
};

// Whether the feature is derived from a categorical column, and so needs
// cross-fitting.
bool is_cross_fitted(const Features& features, std::size_t feature_index);

class CrossFitter {
 public:
  // Each of the first `training_row_count` rows uses out-of-fold training rows.
  // The remaining rows use all training rows. `table` must outlive the fitter.
  CrossFitter(const Table& table, Label minority_class,
              std::size_t training_row_count, Key key);

  // For the rows from `first_test_row` on, each of which uses all the earlier
  // rows and most of the other test rows. The earlier rows' bins are not
  // meaningful. `table` has no times.
  static CrossFitter for_test_rows(const Table& table, Label minority_class,
                                   std::size_t first_test_row);

  // Writes each row's bin for a rate or count feature to `out`.
  void bin_category_statistics(Feature::Type type,
                               const Combinations& combinations,
                               Bin* out) const;
  // Subtracts from each of `values` the median over its category's majority
  // rows. The result is missing if there are no such rows.
  void subtract_category_medians(const Combinations& categories,
                                 double* values) const;
  // Recomputes the feature's bins if is_cross_fitted(). `bins` must already
  // hold its sources.
  void rebin(const Features& features, std::size_t feature_index,
             Bins& bins) const;

  // Both store the statistics of all training rows in the feature, for
  // prediction on new rows.
  void learn_category_statistics(const Combinations& combinations,
                                 Feature& feature) const;
  void learn_category_medians(const Combinations& categories,
                              const double* values, Feature& sum) const;

 private:
  // Training rows have fold indices in [0, kFoldCount). All other rows have the
  // index kFoldCount.
  static constexpr std::size_t kFoldCount = 8;
  template <typename T>
  using PerFold = std::array<T, kFoldCount + 1>;
  struct WeightedCounts;
  struct WeightedValue;

  CrossFitter(const Table& table, Label minority_class,
              Buffer<std::uint8_t> fold_indices);

  [[nodiscard]] bool is_source_fold(std::size_t target_fold,
                                    std::size_t source_fold) const {
    return source_fold < target_fold ||
           (source_fold > target_fold && source_fold < kFoldCount &&
            table_.times == nullptr);
  }
  [[nodiscard]] PerFold<WeightedCounts> count_by_fold(
      const RankedRow* begin, const RankedRow* end) const;
  [[nodiscard]] WeightedCounts sum_out_of_fold(
      const PerFold<WeightedCounts>& fold_counts,
      std::size_t target_fold) const;
  [[nodiscard]] Bin compute_bin(Feature::Type type, WeightedCounts out_of_fold,
                                std::size_t target_fold) const;
  void sort_majority_values(const RankedRow* begin, const RankedRow* end,
                            const double* values,
                            std::vector<WeightedValue>& out) const;
  [[nodiscard]] double compute_median(const std::vector<WeightedValue>& sorted,
                                      std::size_t target_fold) const;

  const Table& table_;
  Label minority_class_;
  Buffer<std::uint8_t> fold_indices_;  // by row
  double minority_rate_ = 0;           // of the training rows
  // Scales a fold's out-of-fold counts to the table's row count.
  PerFold<double> count_scales_{};
};

}  // namespace rosebud
