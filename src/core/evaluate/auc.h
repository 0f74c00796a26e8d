// The metrics that depend only on the order of the scores.
#pragma once

#include "base/parallel.h"
#include "data/scored_rows.h"

namespace rosebud {

struct RankMetrics {
  double auc = kMissing;  // a tied pair counts as 0.5
  double average_precision = kMissing;
};

// Exact. Only the positives are sorted; each negative is located among them by
// binary search.
RankMetrics compute_rank_metrics(const ScoredRows& rows, Runner& runner);

// Writes to `out` the derivative of `metric` with respect to the log of each
// row's weight. These influence values determine the metric's variance. For the
// AUC they are DeLong's placement values, scaled but not yet centered within
// each class.
void compute_rank_influence(const ScoredRows& rows, double RankMetrics::*metric,
                            double* out, Runner& runner);

}  // namespace rosebud
