#include <algorithm>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "base/errors.h"
#include "convert.h"
#include "learn/calibration.h"
#include "learn/equating.h"

using namespace rosebud;

// `folds` holds the 0-based fold index of each row, or is empty.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_fit_calibration(const Rcpp::List& oof_scores,
                                const std::vector<int>& folds,
                                const std::string& scale, double repeats,
                                const Rcpp::List& control) {
  static const std::map<std::string, ScoreScale> scales{
      {"linear", ScoreScale::kLinear},
      {"log_odds", ScoreScale::kLogOdds},
      {"ranks", ScoreScale::kRanks}};
  Runner runner = as_runner(control);
  const Calibration calibration = fit_calibration(
      as_scored_rows(oof_scores), folds.empty() ? nullptr : folds.data(),
      scales.at(scale), repeats, runner);
  return Rcpp::List::create(Rcpp::Named("knots") = calibration.knots,
                            Rcpp::Named("log_odds") = calibration.log_odds);
}

// [[Rcpp::export(rng = false)]]
double core_fit_intercept_shift(const Rcpp::List& scored_rows,
                                const Rcpp::List& control) {
  Runner runner = as_runner(control);
  return fit_intercept_shift(as_scored_rows(scored_rows), runner);
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector core_apply_calibration(const std::vector<double>& knots,
                                           const std::vector<double>& log_odds,
                                           const Rcpp::NumericVector& scores) {
  const Calibration calibration{knots, log_odds};
  require_valid(calibration.is_valid());
  Rcpp::NumericVector calibrated = allocate(REALSXP, scores.size());
  std::transform(scores.begin(), scores.end(), calibrated.begin(),
                 std::cref(calibration));
  return calibrated;
}
