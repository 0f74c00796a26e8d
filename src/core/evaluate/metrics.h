// The registry of metrics. One that is undefined for its input is NaN.
#pragma once

#include <string>
#include <variant>
#include <vector>

#include "evaluate/auc.h"

namespace rosebud {

// Entries are sums of row weights.
struct ConfusionMatrix {
  double true_positives = 0;
  double false_positives = 0;
  double positives = 0;
  double negatives = 0;
};

struct Metric {
  // How the scores are interpreted: as ranks, probabilities, or predicted
  // classes. A predicted class is 0 or 1, or a fraction for a row that is tied
  // at the threshold.
  using FromRanks = double RankMetrics::*;
  using FromRisks = double (*)(const ScoredRows&);
  using FromConfusion = double (*)(const ConfusionMatrix&);
  enum class Optimum { kMaximum, kMinimum, kTarget };

  std::string name;
  std::variant<FromRanks, FromRisks, FromConfusion> compute;
  Optimum optimum;
  std::string undefined_when;
  double target = kMissing;  // the ideal value, for Optimum::kTarget
};

const std::vector<Metric>& get_metric_registry();
const Metric& find_metric(const std::string& name);

std::vector<double> compute_metrics(const ScoredRows& rows,
                                    const std::vector<const Metric*>& metrics,
                                    Runner& runner);

}  // namespace rosebud
