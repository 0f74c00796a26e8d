// The three member types of an ensemble. Each fits the minority log-odds on
// every fold, and tunes its hyperparameters on the folds' test rows.
#pragma once

#include <optional>
#include <vector>

#include "base/settings.h"
#include "learn/ensemble/fold.h"
#include "learn/ensemble/log_odds.h"

namespace rosebud {

struct Folds {
  const Features& features;
  bool are_heterogeneous;  // the folds' populations, and so intercepts, differ
  std::vector<Fold> folds;

  [[nodiscard]] std::size_t size() const { return folds.size(); }
  [[nodiscard]] bool has_test_rows() const { return folds[0].test.size() > 0; }
  [[nodiscard]] std::size_t retained_count() const {
    return std::count_if(folds.begin(), folds.end(),
                         [](const Fold& fold) { return fold.is_retained; });
  }
  // Runs job(k) for each fold, with a cost estimate high enough to use threads.
  template <typename Job>
  void for_each(Runner& runner, Job job) const {
    runner.for_each(size(), 64 * folds[0].bins.row_count() * features.size(),
                    job);
  }
};

struct Member {
  std::vector<LogOdds> by_fold;
  double complexity;  // tree count, round count or penalty
};

// An unset optional setting is selected from the data.
struct ForestSettings {
  std::size_t tree_count = 250;
  std::size_t max_leaves = kMaxLeaves;
  std::optional<double> column_fraction{};
};

struct BoostSettings {
  std::optional<std::size_t> round_count{};
  double learning_rate = 0.08;
  std::optional<std::size_t> max_leaves{};
  std::optional<double> column_fraction{};
  bool is_exact = false;
};

struct RidgeSettings {
  std::optional<double> penalty{};
};

Member fit_member(const ForestSettings& settings, const Folds& folds,
                  Runner& runner);
Member fit_member(const BoostSettings& settings, const Folds& folds,
                  Runner& runner);
Member fit_member(const RidgeSettings& settings, const Folds& folds,
                  Runner& runner);

// Returns the number of features evaluated per node: `column_fraction` of them
// if set, else `default_fraction` of a count that grows as a square root for
// wide data.
inline std::size_t count_features_per_node(
    const Features& features, std::optional<double> column_fraction,
    double default_fraction) {
  constexpr double kSqrtCountMultiplier = 6;
  const auto feature_count = static_cast<double>(features.size());
  return static_cast<std::size_t>(std::ceil(
      column_fraction
          ? *column_fraction * feature_count
          : default_fraction *
                std::min(feature_count,
                         kSqrtCountMultiplier * std::sqrt(feature_count))));
}

}  // namespace rosebud
