// Stacking: fits the weights of ensemble members to their held-out log-odds.
#pragma once

#include <vector>

#include "learn/ensemble/members.h"

namespace rosebud {

// The blended log-odds are intercept + sum(slopes[m] * log-odds of member m).
struct Stack {
  double intercept = 0;
  std::vector<double> slopes;   // never negative
  std::vector<double> weights;  // relative member weights, summing to 1

  [[nodiscard]] Buffer<double> blend(
      const std::vector<Buffer<double>>& member_log_odds) const;
};

// `member_log_odds` has each member's predictions for the folds' test rows. The
// weights are shrunk towards `prior_weights`, which are returned unchanged if
// there are no test rows.
Stack fit_stack(const std::vector<Buffer<double>>& member_log_odds,
                const Folds& folds, const std::vector<double>& prior_weights,
                Runner& runner);

}  // namespace rosebud
