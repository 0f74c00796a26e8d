// The ridge, forest and boosting learners and their blend. Each member is
// fitted once per inner fold, and the model averages those fits. The same fits
// thus yield both the model and the held-out scores for tuning and calibration.
#include <variant>

#include "learn/ensemble/ensemble_model.h"
#include "learn/ensemble/fold_scores.h"
#include "learn/ensemble/members.h"
#include "learn/ensemble/stack.h"
#include "learn/learner.h"

namespace rosebud {
namespace {

enum Stream { kSubsampling, kSplits, kFolds };

// Prior means of the blend weights. Boosting has the remainder.
constexpr double kRidgePriorWeight = 0.2;
constexpr double kForestPriorWeight = 0.35;

constexpr std::size_t kMinFoldsWithoutRefit = 3;

constexpr double kStumpLearningRate = 0.3;
constexpr std::size_t kStumpLeafCount = 2;

// The alternative's index is the member type in EnsembleSummary.
using MemberSettings =
    std::variant<RidgeSettings, ForestSettings, BoostSettings>;

std::vector<Fold> make_folds(const TrainingInput& training, const Pool& pool,
                             const BinnedData& binned, std::size_t fold_count,
                             Runner& runner) {
  const Table& table = pool.table();
  std::vector<Split> splits = training.make_inner_splits(
      table, training.sampler, fold_count, training.key.child(kSplits));
  // Time-ordered folds never train on the latest rows, and with few folds each
  // fit omits too many rows. In both cases the model is a refit on all rows.
  const bool needs_refit =
      table.times != nullptr ||
      splits.size() < std::max<std::size_t>(fold_count, kMinFoldsWithoutRefit);
  if (needs_refit) splits.push_back({make_row_sequence(table.row_count), {}});
  std::vector<Fold> folds(splits.size());
  runner.for_each(folds.size(), 16 * table.cell_count(), [&](std::size_t k) {
    folds[k] = make_fold(pool, binned, splits[k], training.sampler,
                         training.key.child(kFolds).child(k), runner);
    folds[k].is_retained = !needs_refit || k + 1 == folds.size();
  });
  return folds;
}

// Returns a member's log-odds for the test rows, concatenated in fold order.
Buffer<double> score_test_rows(const Member& member, const Folds& folds,
                               Runner& runner) {
  std::vector<std::size_t> fold_offsets{0};
  for (const Fold& fold : folds.folds)
    fold_offsets.push_back(fold_offsets.back() + fold.test.size());
  Buffer<double> log_odds(fold_offsets.back());
  folds.for_each(runner, [&](std::size_t k) {
    const Fold& fold = folds.folds[k];
    member.by_fold[k].evaluate(folds.features, fold.bins, fold.test,
                               log_odds.data() + fold_offsets[k]);
  });
  return log_odds;
}

class Ensemble : public Learner {
 public:
  Ensemble(const Settings& settings, std::vector<MemberSettings> members,
           std::vector<double> prior_weights, bool is_additive)
      : fold_count_(settings.get_count("folds")),
        directions_(read_directions(settings)),
        member_settings_(std::move(members)),
        prior_weights_(std::move(prior_weights)),
        is_additive_(is_additive) {}

  FitResult fit(const TrainingInput& training, Runner& runner) const override {
    const Pool pool(training.table, training.key.child(kSubsampling));
    BinnedData binned = learn_features(pool.table(), pool.minority_class,
                                       is_additive_, directions_, runner);
    const Folds folds{
        binned.features,
        pool.table().groups != nullptr || pool.table().times != nullptr,
        make_folds(training, pool, binned, fold_count_, runner)};
    const double progress_step =
        1 / static_cast<double>(1 + member_settings_.size());
    runner.advance_progress(progress_step);
    // Members are fitted concurrently, because ridge and boosting have only one
    // job per fold.
    std::vector<Member> members(member_settings_.size());
    std::vector<Buffer<double>> test_log_odds(members.size());
    runner.for_each(
        members.size(), 64 * pool.table().cell_count(), [&](std::size_t m) {
          members[m] = std::visit(
              [&](const auto& settings) {
                return fit_member(settings, folds, runner);
              },
              member_settings_[m]);
          test_log_odds[m] = score_test_rows(members[m], folds, runner);
          runner.advance_progress(progress_step);
        });
    Stack stack = fit_stack(test_log_odds, folds, prior_weights_, runner);
    // Converts minority-class log-odds in the pool to positive-class log-odds
    // in the population.
    const double sign = pool.minority_class == 1 ? 1 : -1;
    stack.intercept = sign * (stack.intercept + pool.log_odds_shift);
    for (double& slope : stack.slopes) slope *= sign;

    std::vector<LogOdds> blends(folds.size(), LogOdds{stack.intercept});
    EnsembleSummary summary;
    for (std::size_t m = 0; m < members.size(); ++m) {
      for (std::size_t k = 0; k < folds.size(); ++k)
        blends[k].add(std::move(members[m].by_fold[k]), stack.slopes[m]);
      summary.weights[member_settings_[m].index()] = stack.weights[m];
      summary.sizes[member_settings_[m].index()] = members[m].complexity;
    }
    std::vector<FoldScores> fold_scores =
        score_folds(training.table, pool, binned.bins, folds, blends,
                    stack.blend(test_log_odds).data(), runner);

    LogOdds average;
    for (std::size_t k = 0; k < folds.size(); ++k) {
      if (folds.folds[k].is_retained)
        average.add(std::move(blends[k]),
                    1 / static_cast<double>(folds.retained_count()));
    }
    return {make_ensemble_model(std::move(binned), std::move(average), summary),
            std::move(fold_scores)};
  }

 private:
  std::size_t fold_count_;
  Directions directions_;
  std::vector<MemberSettings> member_settings_;
  std::vector<double> prior_weights_;
  bool is_additive_;  // no interactions between columns
};

LearnerPtr make_single_member_ensemble(const Settings& settings,
                                       const MemberSettings& member) {
  return std::make_unique<Ensemble>(
      settings, std::vector{member}, std::vector{1.0},
      std::holds_alternative<RidgeSettings>(member));
}

}  // namespace

LearnerPtr make_ridge(const Settings& settings) {
  return make_single_member_ensemble(
      settings, RidgeSettings{settings.get_optional_number("penalty")});
}

LearnerPtr make_forest(const Settings& settings) {
  return make_single_member_ensemble(
      settings,
      ForestSettings{settings.get_count("trees"), settings.get_count("leaves"),
                     settings.get_optional_number("columns")});
}

LearnerPtr make_boost(const Settings& settings) {
  return make_single_member_ensemble(
      settings, BoostSettings{settings.get_optional_count("rounds"),
                              settings.get_number("rate"),
                              settings.get_optional_count("leaves"),
                              settings.get_optional_number("columns"),
                              settings.get_flag("exact")});
}

LearnerPtr make_blend(const Settings& settings) {
  return std::make_unique<Ensemble>(
      settings,
      std::vector<MemberSettings>{RidgeSettings(), ForestSettings(),
                                  BoostSettings()},
      std::vector{kRidgePriorWeight, kForestPriorWeight,
                  1 - kRidgePriorWeight - kForestPriorWeight},
      false);
}

// Blends ridge and boosted stumps. This is the scorecard's teacher model.
LearnerPtr make_additive(const Settings& settings) {
  return std::make_unique<Ensemble>(
      settings,
      std::vector<MemberSettings>{
          RidgeSettings(),
          BoostSettings{std::nullopt, kStumpLearningRate, kStumpLeafCount}},
      std::vector{0.5, 0.5}, true);
}

}  // namespace rosebud
