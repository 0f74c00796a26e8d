// Features that sum transformed numeric columns. For example, a log unit price
// is the log-ratio of amount and quantity, and is anomalous only relative to
// the product's median price.
#include <cmath>
#include <iterator>

#include "data/moments.h"
#include "learn/ensemble/features_search.h"

namespace rosebud {
namespace {

using Type = Feature::Type;

// The fraction of a value's variance that a factor must explain for centring on
// category medians to be a candidate.
constexpr double kMinAdjustedRSquared = 0.2;
constexpr std::size_t kMaxCenteredCandidates = 24;
constexpr std::size_t kMaxSumFeatures = 6;
// Bounds that keep logarithms finite.
constexpr double kMinLogArgument = 1e-300;
constexpr double kMaxLogArgument = 1e300;

// Returns the log of each bin's geometric midpoint for column `j`, with zero
// replaced by a small positive value. Empty if the column has negative values.
std::vector<double> compute_bin_logs(const FeatureSearch& search,
                                     std::size_t j) {
  const Column column = search.table.columns[j];
  std::vector<double> bin_minima(search.base_data.features[j].bin_count,
                                 kInfinity);
  std::vector<double> bin_maxima(bin_minima.size(), 0);
  for (std::size_t row = 0; row < search.table.row_count; ++row) {
    const Bin bin = search.base_data.bins[j][row];
    if (column[row] < 0) return {};
    bin_minima[bin] =
        std::min(bin_minima[bin], std::min(column[row], kMaxLogArgument));
    bin_maxima[bin] =
        std::max(bin_maxima[bin], std::min(column[row], kMaxLogArgument));
  }
  const double min_positive = std::max(
      bin_minima[1] > 0 ? bin_minima[1] : bin_minima[2] / 2, kMinLogArgument);
  std::vector<double> logs{kMissing};
  for (std::size_t bin = 1; bin < bin_minima.size(); ++bin)
    logs.push_back(
        round_to_float((std::log(std::max(bin_minima[bin], min_positive)) +
                        std::log(std::max(bin_maxima[bin], min_positive))) /
                       2));
  return logs;
}

// Returns each numeric column's normal score, and the log-ratio of each pair of
// nonnegative columns.
Features propose_sums(const FeatureSearch& search) {
  Features sums;
  std::vector<std::vector<double>> logs;
  for (std::size_t a = 0; a < search.numeric_columns.size(); ++a) {
    Feature& score =
        sums.emplace_back(Feature{Type::kSum, {search.numeric_columns[a]}});
    score.tables = {
        search.base_data.features[search.numeric_columns[a]].scores};
    score.tables[0][0] = kMissing;
    logs.push_back(compute_bin_logs(search, search.numeric_columns[a]));
    for (std::size_t b = 0; b < a; ++b) {
      if (logs[a].empty() || logs[b].empty()) continue;
      Feature& ratio = sums.emplace_back(Feature{
          Type::kSum, {search.numeric_columns[b], search.numeric_columns[a]}});
      ratio.tables = {logs[b], logs[a]};
      for (double& value : ratio.tables[1]) value = -value;
    }
  }
  return sums;
}

Buffer<double> compute_sum_values(const FeatureSearch& search,
                                  const Feature& sum) {
  return sum_numeric_sources(search.base_data.features, sum,
                             search.base_data.bins, 0, search.table.row_count);
}

// Fits a one-way analysis of variance of `values` by `categories`.
double compute_adjusted_r_squared(const Combinations& categories,
                                  const Buffer<double>& values) {
  double count = 0;
  double sum = 0;
  double sum_of_squares = 0;
  double between_squares = 0;
  double level_count = 0;
  categories.for_each(
      [&](double /*key*/, const RankedRow* first, const RankedRow* end) {
        double category_count = 0;
        double category_sum = 0;
        for (; first != end; ++first) {
          const double value = values[first->row];
          if (std::isnan(value)) continue;
          ++category_count;
          category_sum += value;
          sum_of_squares += value * value;
        }
        if (category_count == 0) return;
        ++level_count;
        count += category_count;
        sum += category_sum;
        between_squares += category_sum * category_sum / category_count;
      });
  return 1 - (sum_of_squares - between_squares) / (count - level_count) /
                 ((sum_of_squares - sum * sum / count) / (count - 1));
}

// Returns the median-centred versions of `sums` that a factor explains well,
// followed by the uncentred log-ratios.
Features make_candidates(const FeatureSearch& search, const Features& sums) {
  Features candidates;
  std::vector<double> r_squared(search.factor_columns.size() * sums.size());
  search.runner.for_each(
      search.factor_columns.size(), r_squared.size() * search.table.row_count,
      [&](std::size_t c) {
        if (!search.has_many_levels(search.factor_columns[c])) return;
        const Combinations categories(search.table, {search.factor_columns[c]});
        for (std::size_t s = 0; s < sums.size(); ++s) {
          search.runner.checkpoint();
          r_squared[c * sums.size() + s] = compute_adjusted_r_squared(
              categories, compute_sum_values(search, sums[s]));
        }
      });
  for (const std::size_t i : select_top_gains(r_squared, kMinAdjustedRSquared,
                                              kMaxCenteredCandidates)) {
    candidates.push_back(sums[i % sums.size()]);
    candidates.back().sources.push_back(search.factor_columns[i / sums.size()]);
  }
  std::copy_if(sums.begin(), sums.end(), std::back_inserter(candidates),
               [](const Feature& sum) { return sum.sources.size() == 2; });
  return candidates;
}

bool is_median_centered(const Feature& sum) {
  return sum.tables.size() < sum.sources.size();
}

Buffer<double> compute_cross_fitted_values(const FeatureSearch& search,
                                           const Feature& sum) {
  Buffer<double> values = compute_sum_values(search, sum);
  if (is_median_centered(sum))
    search.fitter.subtract_category_medians(
        {search.table, {sum.sources.back()}}, values.data());
  return values;
}

// A uniform grid suffices for screening, and needs no sort.
Buffer<Bin> bin_on_grid(const Buffer<double>& values) {
  const Moments moments = compute_moments(Column{{values.data()}, {}},
                                          make_row_sequence(values.size()));
  const double scale = moments.sd > 0 ? 1 / moments.sd : 0;
  Buffer<Bin> bins(values.size());
  for (std::size_t row = 0; row < bins.size(); ++row)
    bins[row] = std::isnan(values[row])
                    ? 0
                    : Feature::grid_bin(scale * (values[row] - moments.mean));
  return bins;
}

}  // namespace

void find_sum_features(FeatureSearch& search, Features& output) {
  const Features candidates = make_candidates(search, propose_sums(search));
  const auto compute_bins = [&](std::size_t i) {
    return bin_on_grid(compute_cross_fitted_values(search, candidates[i]));
  };
  for (const std::size_t i : search.select(Type::kSum, candidates.size(),
                                           kMaxSumFeatures, compute_bins)) {
    Feature& sum = output.emplace_back(candidates[i]);
    const Feature binning =
        learn_numeric_feature({compute_cross_fitted_values(search, sum).data()},
                              search.table.row_count);
    sum.bin_count = binning.bin_count;
    sum.edges = binning.edges;
    if (is_median_centered(sum))
      search.fitter.learn_category_medians(
          {search.table, {sum.sources.back()}},
          compute_sum_values(search, sum).data(), sum);
  }
}

}  // namespace rosebud
