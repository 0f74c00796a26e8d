#include "learn/ensemble/features_search.h"

#include <cmath>

namespace rosebud {
namespace {

using Type = Feature::Type;

// Limits on the source columns of candidates.
constexpr std::size_t kMaxNumericColumns = 16;
constexpr std::size_t kMaxFactorColumns = 12;
constexpr std::size_t kMinNumericBins = 10;

// Limits on the screening model. A factor with more bins enters through its
// rate feature, because one step per level would overfit the rows that evaluate
// the candidates.
constexpr std::size_t kMaxScreenFeatures = 64;
constexpr std::size_t kMaxScreenLevelBins = 6;
constexpr int kScreenPassCount = 2;

// Each of n candidates must gain more than kMinGain + 2 log(1 + n).
constexpr double kMinGain = 8;
// Candidates re-evaluated per feature to be selected.
constexpr std::size_t kShortlistMultiplier = 4;

}  // namespace

Indices select_top_gains(const std::vector<double>& gains, double min_gain,
                         std::size_t max_count) {
  Indices order;
  for (std::size_t i = 0; i < gains.size(); ++i) {
    if (gains[i] > min_gain) order.push_back(i);
  }
  std::stable_sort(order.begin(), order.end(),
                   [&](auto a, auto b) { return gains[a] > gains[b]; });
  order.resize(std::min(order.size(), max_count));
  return order;
}

FeatureSearch::FeatureSearch(const Table& training_table, Label minority_class,
                             const CrossFitter& cross_fitter,
                             const BinnedData& binned, Runner& job_runner)
    : table(training_table),
      fitter(cross_fitter),
      base_data(binned),
      runner(job_runner),
      screen(table, minority_class),
      level_counts(table.columns.size()) {
  std::vector<double> gains(base_data.features.size());
  std::vector<double> numeric_gains(level_counts.size(), -kInfinity);
  runner.for_each(gains.size(), gains.size() * table.row_count,
                  [&](std::size_t f) {
                    const Feature& feature = base_data.features[f];
                    if (feature.type != Type::kLevel ||
                        feature.bin_count <= kMaxScreenLevelBins)
                      gains[f] = screen.compute_step_gain(base_data.bins[f]);
                    if (feature.type == Type::kNumber &&
                        feature.bin_count > kMinNumericBins)
                      numeric_gains[f] = gains[f];
                    if (feature.type == Type::kLevel)
                      Combinations(table, {f}).for_each([&](auto... /*rows*/) {
                        ++level_counts[f];
                      });
                  });
  numeric_columns =
      select_top_gains(numeric_gains, -kInfinity, kMaxNumericColumns);
  factor_columns = select_top_gains(level_counts, 1, kMaxFactorColumns);
  pending_features = select_top_gains(gains, 0, kMaxScreenFeatures);
}

void FeatureSearch::fit_screen() {
  for (int pass = 0; pass < kScreenPassCount; ++pass) {
    for (const std::size_t f : pending_features) {
      runner.checkpoint();
      if (screen.compute_step_gain(base_data.bins[f]) > 0)
        screen.add_feature(base_data.bins[f]);
    }
  }
  pending_features.clear();
}

Indices FeatureSearch::select(
    Type type, std::size_t candidate_count, std::size_t max_count,
    const std::function<Buffer<Bin>(std::size_t)>& compute_bins) {
  if (candidate_count == 0) return {};
  fit_screen();
  const bool is_rate = type == Type::kJointRate;
  std::vector<double> gains(candidate_count);
  runner.for_each(candidate_count, 16 * candidate_count * table.row_count,
                  [&](std::size_t i) {
                    const Buffer<Bin> bins = compute_bins(i);
                    gains[i] = is_rate ? screen.compute_slope_gain(bins.data())
                                       : screen.compute_step_gain(bins.data());
                  });
  const double min_gain =
      kMinGain + 2 * std::log1p(static_cast<double>(candidate_count));
  Indices selected;
  for (const std::size_t i :
       select_top_gains(gains, min_gain, kShortlistMultiplier * max_count)) {
    runner.checkpoint();
    const Buffer<Bin> bins = compute_bins(i);
    // Rates are noisy, so redundant ones reduce variance. Any other candidate
    // must still gain after the previously selected ones.
    if (!is_rate && screen.compute_step_gain(bins.data()) <= min_gain) continue;
    screen.add_feature(bins.data());
    selected.push_back(i);
    if (selected.size() == max_count) break;
  }
  return selected;
}

}  // namespace rosebud
