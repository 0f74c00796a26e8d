// A logistic regression on a few terms. It fits the blend's weights, the
// calibration curves and the calibration metrics.
#pragma once

#include <vector>

#include "base/cholesky.h"
#include "data/scored_rows.h"

namespace rosebud {

struct SmallLogit {
  static constexpr int kNoFold = -1;

  // Takes the labels and weights of `rows`, with no offsets, folds, prior or
  // lower bounds. The first term is the intercept; the caller fills in the
  // others.
  SmallLogit(const ScoredRows& rows, Eigen::Index slope_count);

  // By row.
  Eigen::MatrixXd terms;
  Eigen::ArrayXd offsets;
  Eigen::ArrayXd weights;
  Eigen::ArrayXd positives;  // weight * label
  // Empty, or each row's zero-based fold. Each fold then has a random
  // intercept, so that differences in level between folds do not bias the
  // slopes.
  std::vector<int> folds;

  // By term: a normal prior and a lower bound.
  Vector prior_mean;
  Matrix precision;
  Vector lower_bounds;

  // The posterior mode, by Newton's method from the prior's mean.
  [[nodiscard]] Vector fit(Runner& runner) const;
};

}  // namespace rosebud
