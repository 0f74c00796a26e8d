// Firth's penalized likelihood, and the pseudo-observations that are equivalent
// to its penalty.
#pragma once

#include <vector>

#include "data/subset.h"
#include "learn/linear/likelihood.h"

namespace rosebud {

// The log-likelihood, plus `strength` times half the log-determinant of the
// information.
class PenalizedLikelihood {
 public:
  struct Point {
    Vector beta;
    Vector gradient;  // includes the penalty's after maximize()
    InformationFactor factor;
    double unpenalized_deviance;
    double deviance;  // with the penalty
  };

  PenalizedLikelihood(const Design& design, const Table& table, double strength,
                      Runner& runner)
      : design_(design), table_(table), strength_(strength), runner_(runner) {}

  [[nodiscard]] Point evaluate_at(Vector beta) const;
  // Iterates until a step's predicted decrease in deviance is below
  // `tolerance`. If `constraint` is not null, its dot product with the
  // coefficients is held constant.
  [[nodiscard]] Point maximize(Point current, double tolerance,
                               const Vector* constraint = nullptr) const;

 private:
  // Adds the penalty's gradient to `point.gradient`. Returns the information
  // including the pseudo-observations, which approximates the penalized
  // likelihood's curvature.
  InformationFactor add_penalty(Point& point) const;

  const Design& design_;
  const Table& table_;
  double strength_;
  Runner& runner_;
};

// `tolerance` is in units of deviance, for weights that average 1 in the
// minority class.
Coefficients fit_firth(const Design& design, const Table& table,
                       double tolerance, Runner& runner);

// A table's rows, followed by two pseudo-observations for each: one per class,
// weighted by half the row's leverage at Firth's estimate. That estimate
// maximizes their unpenalized likelihood. The pseudo-observations are in no
// group.
class AugmentedRows {
 public:
  static constexpr int kNoGroup = -1;

  // With `adds_indicator`, an extra last column identifies the
  // pseudo-observations.
  AugmentedRows(const Design& design, const Table& table, const Vector& beta,
                bool adds_indicator, Runner& runner);

  [[nodiscard]] const Table& table() const { return table_; }

 private:
  Subset triplicated_;
  Buffer<Label> labels_;
  Buffer<double> weights_;
  Buffer<double> frequencies_;
  Buffer<int> groups_;
  Buffer<int> indicators_;
  Table table_;
};

}  // namespace rosebud
