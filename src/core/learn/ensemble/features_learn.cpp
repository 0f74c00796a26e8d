// Learns the features from the training rows.
#include <cmath>
#include <numeric>
#include <set>
#include <utility>

#include "base/normal.h"
#include "base/search.h"
#include "base/sorting.h"
#include "base/subsampling.h"
#include "data/moments.h"
#include "learn/ensemble/features_search.h"

namespace rosebud {
namespace {

using Type = Feature::Type;

// Returns the quantile probabilities of the bin edges. Half are uniform in
// probability, and half are uniform in normal score, for resolution in the
// tails.
const std::vector<double>& get_edge_probabilities() {
  static const std::vector<double> probabilities = [] {
    constexpr std::size_t kEdgesPerScale = kMaxBins / 2 - 1;
    constexpr double kMaxNormalScore = 3.7;
    std::vector<double> result;
    for (std::size_t i = 1; i <= kEdgesPerScale; ++i) {
      const double probability = static_cast<double>(i) / (kEdgesPerScale + 1);
      result.push_back(probability);
      result.push_back(normal_cdf(kMaxNormalScore * (2 * probability - 1)));
    }
    std::sort(result.begin(), result.end());
    return result;
  }();
  return probabilities;
}

// Returns the rank at which each bin starts, followed by `count`. Tied values
// always fall in one bin.
std::vector<std::size_t> compute_bin_starts(const RankedRow* sorted,
                                            std::size_t count) {
  std::vector<std::size_t> tie_starts{0};
  for (std::size_t i = 1; i < count; ++i) {
    if (sorted[i].rank == i) tie_starts.push_back(i);
  }
  tie_starts.push_back(count);
  if (tie_starts.size() <= kMaxBins) return tie_starts;
  std::vector<std::size_t> starts{0};
  for (const double probability : get_edge_probabilities()) {
    const double rank = probability * static_cast<double>(count);
    const auto next_start = std::upper_bound(
        tie_starts.begin(), tie_starts.end(), static_cast<std::size_t>(rank));
    const bool is_next_nearer =
        static_cast<double>(next_start[0] + next_start[-1]) < 2 * rank;
    const std::size_t start = is_next_nearer ? next_start[0] : next_start[-1];
    if (start > starts.back() && start < count) starts.push_back(start);
  }
  starts.push_back(count);
  return starts;
}

// Orders bins by descending frequency, with ties broken by first occurrence, so
// that the result is independent of the level order.
Feature learn_categorical_feature(const Column& column, std::size_t row_count) {
  std::vector<std::size_t> counts(column.field.level_count + 2);
  std::vector<std::size_t> observed_categories;
  for (std::size_t row = 0; row < row_count; ++row) {
    const std::size_t category = column.category(row);
    if (counts[category]++ == 0) observed_categories.push_back(category);
  }
  std::stable_sort(observed_categories.begin(), observed_categories.end(),
                   [&](auto a, auto b) { return counts[a] > counts[b]; });
  // Categories that tie for the last bins are all excluded. Otherwise, in data
  // sorted by class, having a bin would leak the class.
  const std::size_t max_excluded_count =
      observed_categories.size() >= kMaxBins
          ? counts[observed_categories[kMaxBins - 1]]
          : 0;
  while (!observed_categories.empty() &&
         counts[observed_categories.back()] <= max_excluded_count)
    observed_categories.pop_back();
  Feature feature{Type::kLevel, {}, observed_categories.size() + 1};
  feature.by_category.resize(counts.size());
  for (std::size_t b = 1; b < feature.bin_count; ++b)
    feature.by_category[observed_categories[b - 1]] = static_cast<Bin>(b);
  return feature;
}

// With fewer levels, one-versus-rest splits suffice.
constexpr std::size_t kMinLevelsForRate = 5;
constexpr std::size_t kMinContrastBins = 10;
constexpr double kMinContrastCorrelation = 0.5;
// Above this, two columns are treated as duplicates.
constexpr double kMaxContrastCorrelation = 0.9999;
// The standard deviation of a contrast, in units of Feature::grid_bin().
constexpr double kContrastScale = 0.8;
constexpr std::size_t kMaxContrastsPerColumn = 2;
constexpr std::size_t kCorrelationSampleSize = 2048;
constexpr std::size_t kCorrelationBlockSize = 256;

// Returns the correlation matrix of the normal scores of `feature_indices`.
Matrix compute_score_correlations(
    const BinnedData& binned, const std::vector<std::size_t>& feature_indices,
    Runner& runner) {
  const auto read_scores = [&](std::size_t a, const RowIndex* rows,
                               std::size_t count, double* out) {
    for (std::size_t i = 0; i < count; ++i)
      out[i] = binned.features[feature_indices[a]]
                   .scores[binned.bins[feature_indices[a]][rows[i]]];
  };
  Random random{Key()};
  return ColumnMoments(read_scores, feature_indices.size(),
                       subsample_rows(binned.bins.row_count(),
                                      kCorrelationSampleSize, random),
                       {}, runner)
      .compute_correlations(runner)
      .selfadjointView<Eigen::Lower>();
}

// The difference between two correlated columns often separates the classes,
// and a tree needs many axis-aligned splits to approximate it. Pairs each
// column with its most correlated columns, without using labels.
void add_contrasts(const BinnedData& binned,
                   const std::vector<std::size_t>& feature_indices,
                   Features& features, Runner& runner) {
  const Matrix correlations =
      compute_score_correlations(binned, feature_indices, runner);
  std::set<std::vector<std::size_t>> selected_pairs;
  std::vector<std::size_t> partner_order(feature_indices.size());
  for (std::size_t a = 0; a < feature_indices.size(); ++a) {
    const double* const correlation_row =
        correlations.data() + a * feature_indices.size();
    std::iota(partner_order.begin(), partner_order.end(), 0);
    std::stable_sort(
        partner_order.begin(), partner_order.end(), [=](auto b, auto c) {
          return std::abs(correlation_row[b]) > std::abs(correlation_row[c]);
        });
    std::size_t partner_count = 0;
    for (const std::size_t b : partner_order) {
      const double abs_correlation = std::abs(correlation_row[b]);
      if (b == a || abs_correlation > kMaxContrastCorrelation) continue;
      if (abs_correlation < kMinContrastCorrelation ||
          ++partner_count > kMaxContrastsPerColumn)
        break;
      const std::vector pair{feature_indices[std::min(a, b)],
                             feature_indices[std::max(a, b)]};
      if (!selected_pairs.insert(pair).second) continue;
      const double weight =
          round_to_float(kContrastScale / std::sqrt(2 - 2 * abs_correlation));
      features.push_back({Type::kContrast, pair});
      features.back().weights = {weight,
                                 std::copysign(weight, -correlation_row[b])};
    }
  }
}

// Sets `derived.direction` from the monotone constraints of its sources.
// Returns false if they conflict.
bool inherit_direction(const Features& features, Feature& derived) {
  for (std::size_t s = 0; s < derived.sources.size(); ++s) {
    // The second numeric source of a kSum is the ratio's denominator.
    const bool is_increasing =
        derived.type == Type::kContrast ? derived.weights[s] > 0 : s == 0;
    const int required_direction =
        (is_increasing ? 1 : -1) * features[derived.sources[s]].direction;
    if (required_direction * derived.direction < 0) return false;
    if (required_direction != 0) derived.direction = required_direction;
  }
  return true;
}

// Appends the `candidates` that can satisfy the monotone constraints, and bins
// all rows of `table` for them.
void append_features(Features candidates, const Table& table,
                     BinnedData& binned, Runner& runner) {
  const std::size_t original_count = binned.features.size();
  for (Feature& derived : candidates) {
    if (inherit_direction(binned.features, derived))
      binned.features.push_back(std::move(derived));
  }
  const std::size_t added_count = binned.features.size() - original_count;
  binned.bins.resize(binned.features.size());
  runner.for_each(added_count, added_count * table.row_count,
                  [&](std::size_t d) {
                    bin_feature(binned.features, original_count + d, table,
                                {0, table.row_count}, binned.bins, 0);
                  });
}

}  // namespace

Feature learn_numeric_feature(ValueView values, std::size_t row_count) {
  Buffer<RankedRow> sorted(row_count);
  const std::size_t observed_count =
      ColumnSorter().sort(values, row_count, sorted.data());
  const std::vector<std::size_t> starts =
      compute_bin_starts(sorted.data(), observed_count);
  Feature feature{Type::kNumber, {}, starts.size(), {}, {0}};
  for (std::size_t b = 0; b + 1 < starts.size(); ++b) {
    const double middle_rank =
        static_cast<double>(starts[b] + starts[b + 1]) / 2;
    feature.scores.push_back(
        starts.size() == 2
            ? 0
            : round_to_float(normal_quantile(
                  middle_rank / static_cast<double>(observed_count))));
    if (b == 0) continue;
    const double lower_value = values[sorted[starts[b] - 1].row];
    const double upper_value = values[sorted[starts[b]].row];
    feature.edges.push_back(compute_midpoint(lower_value, upper_value));
  }
  return feature;
}

BinnedData learn_features(const Table& table, Label minority_class,
                          bool is_additive, const Directions& directions,
                          Runner& runner) {
  const std::size_t column_count = table.columns.size();
  const Range rows{0, table.row_count};
  BinnedData binned{Features(column_count),
                    Bins(table.row_count, column_count)};
  Features& features = binned.features;
  runner.for_each(column_count, 16 * table.cell_count(), [&](std::size_t j) {
    const Column& column = table.columns[j];
    features[j] = column.field.kind == ColumnKind::kNominal
                      ? learn_categorical_feature(column, table.row_count)
                      : learn_numeric_feature(column, table.row_count);
    features[j].sources = {j, j};
    features[j].direction =
        (minority_class == 1 ? 1 : -1) * get_direction(directions, j);
    bin_feature(features, j, table, rows, binned.bins, 0);
  });

  const CrossFitter fitter(table, minority_class, table.row_count, Key());
  Features derived;
  std::vector<std::size_t> numeric_columns;
  for (std::size_t j = 0; j < column_count; ++j) {
    const std::size_t bin_count = features[j].bin_count;
    if (features[j].type == Type::kLevel) {
      if (bin_count > kMinLevelsForRate ||
          table.columns[j].field.level_count >= kMaxBins - 1) {
        runner.checkpoint();
        fitter.learn_category_statistics(
            {table, {j}}, derived.emplace_back(Feature{Type::kRate, {j, j}}));
      }
    } else if (!is_additive && bin_count > kMinContrastBins) {
      numeric_columns.push_back(j);
    }
    if (numeric_columns.size() == kCorrelationBlockSize ||
        j + 1 == column_count)
      add_contrasts(binned, std::exchange(numeric_columns, {}), derived,
                    runner);
  }
  append_features(std::move(derived), table, binned, runner);
  if (is_additive) return binned;

  // The search needs cross-fitted bins. The caller needs prediction-time bins,
  // so they are restored afterwards.
  const auto for_each_cross_fitted = [&](auto visit) {
    runner.for_each(features.size(), 4 * table.cell_count(),
                    [&](std::size_t f) {
                      if (is_cross_fitted(features, f)) visit(f);
                    });
  };
  for_each_cross_fitted(
      [&](std::size_t f) { fitter.rebin(features, f, binned.bins); });
  FeatureSearch search(table, minority_class, fitter, binned, runner);
  Features discovered;
  find_sum_features(search, discovered);
  find_joint_features(search, discovered);
  for_each_cross_fitted([&](std::size_t f) {
    bin_feature(features, f, table, rows, binned.bins, 0);
  });
  append_features(std::move(discovered), table, binned, runner);
  return binned;
}

}  // namespace rosebud
