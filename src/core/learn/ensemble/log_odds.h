// The model form of every ensemble member and of the blend: log-odds as a sum
// of linear terms and trees over binned features.
#pragma once

#include <array>
#include <vector>

#include "learn/ensemble/features.h"
#include "learn/ensemble/flat_tree.h"

namespace rosebud {

// Returns the number of linear terms. A kNumber has a slope on its normal score
// and a missing-value effect, a kLevel has one effect per bin, and a rate or
// count has a slope. Other types have none, because their sources already have
// terms.
std::size_t term_count(const Feature& feature);

// Computes each bin's effect from the coefficients in `terms`.
void expand_terms(const Feature& feature, const double* terms, BinValues& out);
// The transpose of expand_terms(): maps totals by bin to totals by term.
void collect_terms(const Feature& feature, const BinValues& totals,
                   double* out);

struct LogOdds {
  double intercept = 0;
  std::vector<double> terms{};  // in feature order, or empty
  std::vector<FlatTree> trees{};

  // Writes out[0], ..., out[rows.size() - 1].
  void evaluate(const Features& features, const Bins& bins, Range rows,
                double* out) const;
  // Adds `factor` times `other`.
  void add(LogOdds other, double factor);
};

}  // namespace rosebud
