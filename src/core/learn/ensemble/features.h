// The mapping from table columns to bins: a fitted transform that is saved with
// the model.
#pragma once

#include <array>
#include <vector>

#include "base/random.h"
#include "learn/directions.h"
#include "learn/ensemble/bins.h"
#include "learn/model.h"

namespace rosebud {

// Rounds to single precision, which halves the size of a compressed model.
inline double round_to_float(double value) { return static_cast<float>(value); }

struct Feature {
  // Saved models store the enumerator values, so append new ones.
  enum class Type {
    kNumber,      // numeric or ordinal column, binned at `edges`
    kLevel,       // categorical column, one bin per frequent category
    kRate,        // category's minority rate relative to the overall rate
    kContrast,    // difference of two kNumber features' normal scores
    kJointRate,   // as kRate, for a combination of categories
    kJointCount,  // frequency of a category or a combination
    // A log-ratio, or a numeric value minus its category median: the sum of one
    // value from each of `tables`, binned at `edges`.
    kSum
  };

  Type type = Type::kNumber;
  // Input column indices. kNumber, kLevel and kRate list their column twice.
  std::vector<std::size_t> sources{};
  std::size_t bin_count = kMaxBins;  // including bin 0

  // Ascending. A value's bin is 1 plus the number of edges at or below it.
  std::vector<double> edges{};
  std::vector<double> scores{};  // normal scores by bin; 0 for missing
  // Bins indexed by Column::category(). For a joint feature, they are parallel
  // to `keys`, with a final bin for unseen combinations.
  std::vector<Bin> by_category{};
  std::vector<double> keys{};       // of the training combinations, ascending
  std::array<double, 2> weights{};  // of a contrast's two scores
  // One lookup table per source, indexed by bin for a numeric source and by
  // Column::category() for a categorical one, which must be last. NaN makes the
  // sum missing.
  std::vector<std::vector<double>> tables{};
  // Monotone constraint, used only in training: 1 if the minority log-odds must
  // be nondecreasing over the non-missing bins, -1 if nonincreasing, else 0.
  int direction = 0;

  [[nodiscard]] bool is_joint() const {
    return type == Type::kJointRate || type == Type::kJointCount;
  }

  // Whether the ridge model fits a single slope on its grid_score().
  [[nodiscard]] bool is_category_statistic() const {
    return type == Type::kRate || is_joint();
  }

  // Rates, counts and contrasts are binned on a uniform grid centred on 0.
  static constexpr double kBinsPerUnit = 32;
  static Bin grid_bin(double score) {
    return static_cast<Bin>(
        std::clamp(128.5 + kBinsPerUnit * score, 1.0, 255.0));
  }
  static double grid_score(std::size_t bin) {
    return (static_cast<double>(bin) - 128) / kBinsPerUnit;
  }
};

// Feature j is the kNumber or kLevel feature of column j. Derived features
// follow.
using Features = std::vector<Feature>;

// A combination's key is a mixed-radix integer with one digit per source, its
// Column::category(). Returns each digit's stride, followed by an exclusive
// upper bound on the keys.
std::vector<double> compute_key_strides(
    const Table& table, const std::vector<std::size_t>& sources);
// A double represents every integer up to this exactly.
constexpr double kMaxJointKey = 0x1p53;
Buffer<double> compute_joint_keys(const Table& table,
                                  const std::vector<std::size_t>& sources,
                                  Range rows);

// Sums the numeric sources of a kSum feature, for `row_count` rows of `bins`
// starting at `first_row`.
Buffer<double> sum_numeric_sources(const Features& features, const Feature& sum,
                                   const Bins& bins, std::size_t first_row,
                                   std::size_t row_count);

// Bins `rows` of `column` at `feature.edges`.
void bin_numeric_values(const Feature& feature, ValueView column, Range rows,
                        Bin* out);

// Bins `rows` of `table` for one feature, and writes to `out` starting at
// `first_row`.
void bin_feature(const Features& features, std::size_t feature_index,
                 const Table& table, Range rows, Bins& out,
                 std::size_t first_row);
Bins bin_rows(const Features& features, const Table& table, Range rows);

void save_features(const Features& features, Fields& fields);
Features load_features(const Record& record, const Table& table);

struct BinnedData {
  Features features;
  Bins bins;  // of the training table
};

// Learns a kNumber feature from `values`.
Feature learn_numeric_feature(ValueView values, std::size_t row_count);

// If `is_additive`, no multi-column features are created. `directions` refers
// to the positive class.
BinnedData learn_features(const Table& table, Label minority_class,
                          bool is_additive, const Directions& directions,
                          Runner& runner);

}  // namespace rosebud
