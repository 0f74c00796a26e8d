#pragma once

#include <map>

#include "learn/ensemble/log_odds.h"

namespace rosebud {

// For display. The key is the member type: 0 is ridge, 1 forest and 2 boosting.
struct EnsembleSummary {
  std::map<std::size_t, double> weights;
  std::map<std::size_t, double> sizes;  // penalty, tree count or round count
};

ModelPtr make_ensemble_model(BinnedData binned, LogOdds log_odds,
                             const EnsembleSummary& summary);

// Adds the feature's bin index to `out` as a derived value, and returns that
// value's index.
std::size_t describe_feature(const Features& features,
                             std::size_t feature_index, Description& out);

}  // namespace rosebud
