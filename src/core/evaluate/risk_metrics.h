// The metrics that interpret scores as probabilities. Each is NaN where it is
// undefined.
#pragma once

#include "base/parallel.h"
#include "data/scored_rows.h"

namespace rosebud {

// Risks are kept this far from 0 and 1, so that their logs are finite.
constexpr double kRiskEpsilon = 1e-15;

double brier_score(const ScoredRows& rows);
double log_loss(const ScoredRows& rows);

// The slope of a logistic regression on the risks' log-odds, and its intercept
// when the slope is fixed at 1.
double calibration_slope(const ScoredRows& rows);
double calibration_intercept(const ScoredRows& rows);

// The observed weight of the positives divided by its expectation under the
// risks.
double observed_to_expected(const ScoredRows& rows);

// Returns the slope of a logistic regression on the scores, which must be
// finite log-odds, with optional `offsets`. It is NaN if the scores are
// constant or separate the classes.
double fit_logistic_slope(const ScoredRows& rows, const double* offsets,
                          Runner& runner);

}  // namespace rosebud
