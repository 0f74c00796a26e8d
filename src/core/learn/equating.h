// Puts the scores of different models on one scale, so that they can be pooled.
#pragma once

#include <optional>
#include <vector>

#include "base/buffer.h"

namespace rosebud {

void sort_scores(Buffer<double>& scores);

// Equipercentile equating. `from` and `to` are scores of comparable rows on two
// scales, and each score maps to the quantile of `to` at its percentile in
// `from`. A score outside the range of `from` keeps its distance from the
// nearer end. The map is monotone.
void equate_scores(Buffer<double>& scores, Buffer<double> from,
                   Buffer<double> to);

// Quantile normalization: equates each split's scores to the splits' mean
// quantiles. `reference_scores` has each split's scores of the same rows.
void equate_splits(std::vector<Buffer<double>>& scores,
                   std::vector<Buffer<double>> reference_scores,
                   std::optional<double> pseudocount);

// Returns a probability that is small relative to the mean risk of `log_odds`.
// Adding it to each class makes the log-odds of a tree's pure leaf finite.
double choose_pseudocount(const Buffer<double>& log_odds);
void add_pseudocount(Buffer<double>& log_odds,
                     std::optional<double> pseudocount);

}  // namespace rosebud
