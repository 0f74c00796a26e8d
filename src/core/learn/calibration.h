// Maps a learner's scores to probabilities. See vignette("methods") for the
// derivation.
#pragma once

#include <vector>

#include "base/parallel.h"
#include "data/scored_rows.h"

namespace rosebud {

// An increasing piecewise linear function from scores to log-odds. It
// extrapolates linearly beyond its first and last knots.
struct Calibration {
  std::vector<double> knots;
  std::vector<double> log_odds;

  [[nodiscard]] double operator()(double score) const;
  // Whether there are at least two knots, and `knots` and `log_odds` are finite
  // and strictly increasing.
  [[nodiscard]] bool is_valid() const;
};

// The assumed relation between the scores and the true log-odds.
enum class ScoreScale {
  kLinear,   // the true log-odds are linear in the scores
  kLogOdds,  // log-odds, possibly overconfident or shifted
  kRanks     // only the order is informative
};

// `held_out` must contain both classes, with each row appearing `repeats`
// times. If `folds` is not null, the slopes are adjusted for a random intercept
// per fold. The mean calibrated probability equals the prevalence.
Calibration fit_calibration(const ScoredRows& held_out, const int* folds,
                            ScoreScale scale, double repeats, Runner& runner);

// Returns the constant to add to the log-odds in `rows` so that their mean
// probability equals the prevalence, or NaN if a class is absent.
double fit_intercept_shift(const ScoredRows& rows, Runner& runner);

}  // namespace rosebud
