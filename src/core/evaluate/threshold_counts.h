#pragma once

#include "data/scored_rows.h"

namespace rosebud {

// Each distinct score in descending order, with the weight of all rows at or
// above it and of the positives among them.
struct ThresholdCounts {
  Buffer<double> scores;
  Buffer<double> predicted_positives;
  Buffer<double> true_positives;  // all 0 for rows without labels
};

ThresholdCounts count_by_threshold(const ScoredRows& rows);

}  // namespace rosebud
