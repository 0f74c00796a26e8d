// Gradient boosting on the log loss. Each round samples most minority rows with
// their synthetic children, and samples majority rows with a priority that
// increases with their predicted odds.
#include <cmath>
#include <numeric>

#include "learn/ensemble/histogram_splitter.h"
#include "learn/ensemble/members.h"
#include "learn/ensemble/monotone.h"

namespace rosebud {
namespace {

constexpr std::uint64_t kRandomStream = 1;

// Row sampling per round.
constexpr double kMinorityBaggingFraction = 0.7;
constexpr double kMaxMinorityRows = 10000;
constexpr std::size_t kMaxChildrenPerRow = 2;
constexpr double kMajorityToMinorityRatio = 6;
constexpr double kMinMajorityRows = 300;
// For a majority row, as a multiple of the fold's base odds.
constexpr double kMinSamplingPriority = 0.25;

// Tree growth.
constexpr double kDefaultColumnFraction = 0.3;
constexpr double kThresholdCount = 16;
constexpr double kL2Penalty = 2;
constexpr double kMinSumHessianInLeaf = 0.1;
constexpr double kMaxDeltaStep = 4;
constexpr double kMinRowHessian = 1e-12;
// The base tree size applies below kFirstDoublingRows minority rows. The leaf
// count doubles and the depth increases by 1 at that row count, and each time
// it grows by a further factor of kRowRatioPerDoubling.
constexpr std::size_t kBaseMaxLeaves = 16;
constexpr std::size_t kBaseMaxDepth = 6;
constexpr std::size_t kFirstDoublingRows = 1000;
constexpr std::size_t kRowRatioPerDoubling = 5;

// Early stopping.
constexpr double kMinRelativeImprovement = 1e-3;
constexpr double kRoundMultiplier = 1.3;
constexpr std::size_t kMinRounds = 30;
constexpr std::size_t kEvaluationInterval = 10;
constexpr std::size_t kMaxRounds = 1000;
constexpr std::size_t kDefaultRounds = 50;
// At a low learning rate, one round barely changes the next round's gradients.
// A large fold therefore grows two trees from the same gradients, which
// increases parallelism.
constexpr double kMaxPairedLearningRate = 0.1;
constexpr std::size_t kMinPairedRows = 20000;

// Scales the default tree size with the fold's minority row count.
GrowthSettings make_growth_settings(const Features& features, const Fold& fold,
                                    const BoostSettings& settings) {
  std::size_t doubling_count = 0;
  for (std::size_t row_count = kFirstDoublingRows;
       row_count <= fold.minority_count; row_count *= kRowRatioPerDoubling)
    ++doubling_count;
  return {settings.max_leaves.value_or(kBaseMaxLeaves << doubling_count),
          settings.max_leaves ? kMaxLeaves : kBaseMaxDepth + doubling_count,
          count_features_per_node(features, settings.column_fraction,
                                  kDefaultColumnFraction),
          kL2Penalty, kMinSumHessianInLeaf};
}

// Grows trees on a fold's gradients. Each builder has independent random
// streams.
class TreeBuilder {
 public:
  TreeBuilder(const Features& features, const Fold& fold,
              const BoostSettings& settings, Key key)
      : features_(features),
        fold_(fold),
        settings_(settings),
        growth_(make_growth_settings(features, fold, settings)),
        random_(key.child(0)),
        splitter_(features, fold.bins,
                  settings.is_exact ? kMaxBins : kThresholdCount, key.child(1)),
        leaves_(fold.bins.row_count() + Bins::kTileSize) {}

  // `odds` is indexed by row of `fold_.bins`.
  void grow(const Sample& sample, const Buffer<double>& odds) {
    sample_gradient_rows(sample, odds.data());
    GrownTree grown = splitter_.grow(gradient_rows_, growth_);
    tree_ = std::move(grown.tree);
    make_monotone(features_, grown.leaf_weights, tree_);
    for (double& value : tree_.values)
      value = settings_.learning_rate *
              std::clamp(value, -kMaxDeltaStep, kMaxDeltaStep);
    tree_.find_leaves(fold_.bins, {0, odds.size()}, leaves_.data());
  }

  // Updates `odds` with the last grown tree and returns that tree. Storing odds
  // instead of log-odds avoids one exp() per row and round.
  FlatTree apply_tree(Buffer<double>& odds) {
    BinValues odds_multipliers;
    std::transform(tree_.values.begin(), tree_.values.end(),
                   odds_multipliers.begin(),
                   [](double value) { return std::exp(value); });
    for (std::size_t row = 0; row < odds.size(); ++row)
      odds[row] *= odds_multipliers[leaves_[row]];
    return std::move(tree_);
  }

 private:
  void sample_gradient_rows(const Sample& sample, const double* odds) {
    const auto add_gradient_row = [&](RowIndex row, ClassRole role,
                                      double weight) {
      const double majority_probability = 1 / (1 + odds[row]);
      const double minority_probability = 1 - majority_probability;
      GradientRow& gradient_row = gradient_rows_.emplace_back();
      gradient_row.sums = {
          weight * (role == kMinority ? majority_probability
                                      : -minority_probability),
          weight * std::max(minority_probability * majority_probability,
                            kMinRowHessian)};
      gradient_row.row = row;
    };
    const auto minority_count = static_cast<double>(fold_.minority_count);
    double minority_sample_size =
        std::min(kMinorityBaggingFraction * minority_count, kMaxMinorityRows);
    if (settings_.is_exact) minority_sample_size = kMaxRows;
    gradient_rows_.clear();
    subsample_by_weight(sample.weighted_rows[kMinority], minority_sample_size,
                        random_, sampled_rows_);
    for (const WeightedRow& sampled_row : sampled_rows_) {
      fold_.distribute_weight(sampled_row, kMaxChildrenPerRow, random_,
                              [&](RowIndex row, double weight) {
                                add_gradient_row(row, kMinority, weight);
                              });
    }
    const auto compute_priority =
        [odds, min_priority = kMinSamplingPriority * fold_.odds()](
            RowIndex row) { return std::min(odds[row], 1.0) + min_priority; };
    subsample_by_weight(
        sample.weighted_rows[kMajority],
        std::max(kMajorityToMinorityRatio * minority_sample_size,
                 kMinMajorityRows),
        compute_priority, random_, sampled_rows_);
    for (const WeightedRow& sampled_row : sampled_rows_)
      add_gradient_row(sampled_row.row, kMajority, sampled_row.weight);
  }

  const Features& features_;
  const Fold& fold_;
  const BoostSettings& settings_;
  GrowthSettings growth_;
  Random random_;
  HistogramSplitter splitter_;
  WeightedRows sampled_rows_;
  Buffer<GradientRow> gradient_rows_;
  FlatTree tree_;
  Buffer<Leaf> leaves_;  // leaf index in `tree_`, by row
};

class Booster {
 public:
  Booster(const Features& features, const Fold& fold,
          const BoostSettings& settings)
      : fold_(fold), odds_(fold.bins.row_count(), fold.odds()) {
    model_.intercept = std::log(fold.odds());
    const bool grows_pairs = !settings.is_exact &&
                             settings.learning_rate <= kMaxPairedLearningRate &&
                             fold.test.begin >= kMinPairedRows;
    for (std::size_t i = 0; i < (grows_pairs ? 2 : 1); ++i)
      builders_.emplace_back(features, fold, settings,
                             fold.key.child(kRandomStream).child(i));
  }

  // Trains to `round_count` trees, or one more if trees are grown in pairs.
  void train_until(std::size_t round_count, Runner& runner) {
    while (model_.trees.size() < round_count) {
      runner.checkpoint();
      runner.for_each(builders_.size(), 8 * odds_.size(), [&](std::size_t i) {
        const std::size_t round = model_.trees.size() + i;
        builders_[i].grow(fold_.samples[round % fold_.samples.size()], odds_);
      });
      for (TreeBuilder& builder : builders_)
        model_.trees.push_back(builder.apply_tree(odds_));
    }
  }

  [[nodiscard]] double compute_test_loss() const {
    return fold_.compute_test_loss(odds_.data() + fold_.test.begin);
  }

  LogOdds release_model(std::size_t round_count) {
    model_.trees.resize(round_count);
    return std::move(model_);
  }

 private:
  const Fold& fold_;
  Buffer<double> odds_;  // by row of `fold_.bins`
  LogOdds model_;
  std::vector<TreeBuilder> builders_;
};

// Early stopping on the test loss summed over folds, which train in lockstep.
// An average of boosters overfits later than a single booster, so the best
// round count is scaled by kRoundMultiplier.
std::size_t select_round_count(std::vector<Booster>& boosters,
                               const Folds& folds, Runner& runner) {
  std::vector<double> losses(folds.size());
  double best_loss = kInfinity;
  std::size_t selected_round_count = kDefaultRounds;
  for (std::size_t round_count = kEvaluationInterval;
       folds.has_test_rows() &&
       round_count <=
           std::min(kMaxRounds, selected_round_count + kEvaluationInterval);
       round_count += kEvaluationInterval) {
    folds.for_each(runner, [&](std::size_t k) {
      boosters[k].train_until(round_count, runner);
      losses[k] = boosters[k].compute_test_loss();
    });
    const double loss = std::accumulate(losses.begin(), losses.end(), 0.0);
    if (loss >= best_loss * (1 - kMinRelativeImprovement)) continue;
    best_loss = loss;
    selected_round_count = std::max(
        kMinRounds, static_cast<std::size_t>(kRoundMultiplier *
                                             static_cast<double>(round_count)));
  }
  return std::min(selected_round_count, kMaxRounds);
}

}  // namespace

Member fit_member(const BoostSettings& settings, const Folds& folds,
                  Runner& runner) {
  std::vector<Booster> boosters;
  for (const Fold& fold : folds.folds)
    boosters.emplace_back(folds.features, fold, settings);
  const std::size_t round_count =
      settings.round_count ? *settings.round_count
                           : select_round_count(boosters, folds, runner);
  Member member{std::vector<LogOdds>(folds.size()),
                static_cast<double>(round_count)};
  folds.for_each(runner, [&](std::size_t k) {
    boosters[k].train_until(round_count, runner);
    member.by_fold[k] = boosters[k].release_model(round_count);
  });
  return member;
}

}  // namespace rosebud
