#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "base/logistic.h"
#include "checks.h"
#include "evaluate/metrics.h"
#include "learn/calibration.h"
#include "learn/equating.h"
#include "learn/small_logit.h"

namespace rosebud {
namespace {

void check_metrics(const ScoredRows& scored, Runner& runner) {
  Buffer<double> risks(scored.row_count);
  std::transform(scored.scores, scored.scores + scored.row_count, risks.begin(),
                 to_probability);
  const ScoredRows scored_risks{scored.labels, risks.data(), scored.row_count,
                                scored.weights};
  const std::vector unit_range_metrics{
      &find_metric("auc"), &find_metric("pr_auc"), &find_metric("f")};
  for (const double value :
       compute_metrics(scored_risks, unit_range_metrics, runner))
    expect(!(value < 0 || value > 1 + 1e-12),
           "auc, pr_auc and f are in [0, 1]");
  for (const Metric& metric : get_metric_registry())
    compute_metrics(scored_risks, {&metric}, runner);
  Buffer<double> influence(scored.row_count);
  for (const auto metric : {&RankMetrics::auc, &RankMetrics::average_precision})
    compute_rank_influence(scored, metric, influence.data(), runner);
}

void check_equating(const ScoredRows& scored, Random& rng) {
  Buffer<double> scores(scored.scores, scored.scores + scored.row_count);
  const auto sample_scores = [&] {
    Buffer<double> sampled_scores(1 + rng.uniform_index(40));
    for (double& score : sampled_scores)
      score = scored.scores[rng.uniform_index(scored.row_count)];
    return sampled_scores;
  };
  const Buffer<double> source_scores = sample_scores();
  std::sort(scores.begin(), scores.end());
  equate_scores(scores, source_scores, sample_scores());
  for (std::size_t i = 1; i < scores.size(); ++i)
    expect(scores[i - 1] <= scores[i], "equate_scores() is non-decreasing");
}

void check_small_logit(ScoredRows scored, const std::vector<int>& folds,
                       Runner& runner) {
  Buffer<double> finite_scores(scored.scores, scored.scores + scored.row_count);
  for (double& score : finite_scores) score = std::clamp(score, -100.0, 100.0);
  scored.scores = finite_scores.data();
  expect(std::isfinite(fit_intercept_shift(scored, runner)),
         "the intercept shift is finite");
  SmallLogit model(scored, 1);
  std::copy(finite_scores.begin(), finite_scores.end(),
            model.terms.col(1).data());
  model.folds = folds;
  model.precision(1, 1) = 1;
  model.lower_bounds[1] = 0;
  const Vector coefficients = model.fit(runner);
  expect(coefficients.allFinite() && coefficients[1] >= 0,
         "SmallLogit coefficients are finite and satisfy lower_bounds");
}

}  // namespace

void check_scores(const ScoredRows& scored, Random& rng) {
  Runner runner(3);
  check_metrics(scored, runner);
  const auto positive_count =
      std::count(scored.labels, scored.labels + scored.row_count, 1);
  if (positive_count == 0 ||
      static_cast<std::size_t>(positive_count) == scored.row_count)
    return;

  std::vector<int> folds(rng.uniform_index(2) * scored.row_count);
  for (int& fold : folds) fold = static_cast<int>(rng.uniform_index(4));
  constexpr std::array kScales{ScoreScale::kLinear, ScoreScale::kLogOdds,
                               ScoreScale::kRanks};
  expect(fit_calibration(scored, folds.empty() ? nullptr : folds.data(),
                         kScales[rng.uniform_index(kScales.size())], 1, runner)
             .is_valid(),
         "the calibration map is finite and strictly increasing");
  check_equating(scored, rng);
  check_small_logit(scored, folds, runner);
}

}  // namespace rosebud
