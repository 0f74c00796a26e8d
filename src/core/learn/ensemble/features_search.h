// Searches for multi-column features that trees cannot construct, and retains
// those that pass the Screen.
#pragma once

#include <functional>

#include "learn/ensemble/cross_fit.h"
#include "learn/ensemble/screen.h"

namespace rosebud {

using Indices = std::vector<std::size_t>;

// Returns the indices of at most `max_count` gains above `min_gain`, in
// descending order of gain.
Indices select_top_gains(const std::vector<double>& gains, double min_gain,
                         std::size_t max_count);

struct FeatureSearch {
  // Selects the source columns. The rate features in `binned` must already be
  // cross-fitted by `cross_fitter`.
  FeatureSearch(const Table& training_table, Label minority_class,
                const CrossFitter& cross_fitter, const BinnedData& binned,
                Runner& job_runner);

  // For factors with fewer levels, trees learn the combinations and category
  // medians directly.
  [[nodiscard]] bool has_many_levels(std::size_t j) const {
    constexpr double kMinLevelCount = 20;
    return level_counts[j] >= kMinLevelCount;
  }

  // Returns the indices of the best `max_count` or fewer candidates, and adds
  // them to the screening model. compute_bins(i) returns the cross-fitted bins
  // of candidate i.
  Indices select(Feature::Type type, std::size_t candidate_count,
                 std::size_t max_count,
                 const std::function<Buffer<Bin>(std::size_t)>& compute_bins);

  // Fits the screening model to `pending_features`. This is deferred so that
  // data without candidates skips it.
  void fit_screen();

  const Table& table;
  const CrossFitter& fitter;
  const BinnedData& base_data;
  Runner& runner;
  Screen screen;
  std::vector<double> level_counts;  // observed categories, by column
  Indices numeric_columns;           // highest univariate gain
  Indices factor_columns;            // highest level count
  Indices pending_features;          // not yet in the screening model
};

// Appends log-ratios, and numeric values or log-ratios minus a category median,
// to `output`.
void find_sum_features(FeatureSearch& search, Features& output);
// Appends rates of category pairs and triples, and counts, to `output`.
void find_joint_features(FeatureSearch& search, Features& output);

}  // namespace rosebud
