#include "learn/equating.h"

#include <algorithm>
#include <cmath>

#include "base/logistic.h"
#include "base/search.h"
#include "base/sorting.h"

namespace rosebud {

void sort_scores(Buffer<double>& scores) {
  if (std::is_sorted(scores.begin(), scores.end())) return;
  Buffer<RankedRow> order(scores.size());
  ColumnSorter().sort({scores.data()}, scores.size(), order.data());
  const Buffer<double> unsorted = scores;
  for (std::size_t i = 0; i < order.size(); ++i)
    scores[i] = unsorted[order[i].row];
}

void equate_scores(Buffer<double>& scores, Buffer<double> from,
                   Buffer<double> to) {
  if (to.empty()) return;
  sort_scores(from);
  sort_scores(to);
  // Tied scores map to the mean of the quantiles that they span.
  std::vector<double> knots;
  std::vector<double> targets;
  knots.reserve(from.size());
  targets.reserve(from.size());
  double tie_count = 0;
  for (std::size_t i = 0; i < from.size(); ++i) {
    const double target = to[(2 * i + 1) * to.size() / (2 * from.size())];
    if (!std::isfinite(from[i]) || !std::isfinite(target)) continue;
    if (knots.empty() || from[i] / 2 > knots.back() / 2) {
      knots.push_back(from[i]);
      targets.push_back(target);
      tie_count = 0;
    }
    if (++tie_count > 1)
      targets.back() += target / tie_count - targets.back() / tie_count;
  }
  if (knots.empty()) return;

  for (double& score : scores) {
    const std::size_t upper_index = upper_bound_index(knots, score);
    const std::size_t i = std::max<std::size_t>(upper_index, 1) - 1;
    if (upper_index == 0 || upper_index == knots.size()) {
      score = targets[i] + (score - knots[i]);
      continue;
    }
    // Halving first keeps the difference of two huge scores finite.
    const double fraction =
        (score / 2 - knots[i] / 2) / (knots[upper_index] / 2 - knots[i] / 2);
    const double half_increment =
        fraction * (targets[upper_index] / 2 - targets[i] / 2);
    score = std::min(targets[i] + half_increment + half_increment,
                     targets[upper_index]);
  }
}

void equate_splits(std::vector<Buffer<double>>& scores,
                   std::vector<Buffer<double>> reference_scores,
                   std::optional<double> pseudocount) {
  const auto split_count = static_cast<double>(reference_scores.size());
  Buffer<double> mean_quantiles(reference_scores.at(0).size(), 0);
  for (Buffer<double>& quantiles : reference_scores) {
    sort_scores(quantiles);
    add_pseudocount(quantiles, pseudocount);
    for (std::size_t i = 0; i < mean_quantiles.size(); ++i)
      mean_quantiles[i] += quantiles.at(i) / split_count;
  }
  // Infinities of both signs have no mean.
  mean_quantiles.erase(
      std::remove_if(mean_quantiles.begin(), mean_quantiles.end(),
                     [](double quantile) { return std::isnan(quantile); }),
      mean_quantiles.end());
  for (std::size_t split = 0; split < scores.size(); ++split) {
    add_pseudocount(scores[split], pseudocount);
    equate_scores(scores[split], reference_scores.at(split), mean_quantiles);
  }
}

double choose_pseudocount(const Buffer<double>& log_odds) {
  constexpr double kRiskToPseudocountRatio = 500;
  constexpr double kMinPseudocount = 1e-12;
  long double total = 0;
  for (const double value : log_odds) total += to_probability(value);
  const auto mean_risk = static_cast<double>(total / log_odds.size());
  return std::max(std::min(mean_risk, 1 - mean_risk) / kRiskToPseudocountRatio,
                  kMinPseudocount);
}

void add_pseudocount(Buffer<double>& log_odds,
                     std::optional<double> pseudocount) {
  if (!pseudocount) return;
  for (double& value : log_odds) {
    const double risk = to_probability(value);
    value = std::log((risk + *pseudocount) / (1 - risk + *pseudocount));
  }
}

}  // namespace rosebud
