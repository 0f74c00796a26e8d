#pragma once

#include <vector>

#include "learn/ensemble/members.h"
#include "learn/oof_scores.h"

namespace rosebud {

// Returns the folds' scores of their test rows and of the reference rows.
// `blends` has one model for each fold, and `test_log_odds` their predictions
// for the test rows, in fold order. `pool_bins` are the pool's rows, binned.
std::vector<FoldScores> score_folds(const Table& source, const Pool& pool,
                                    const Bins& pool_bins, const Folds& folds,
                                    const std::vector<LogOdds>& blends,
                                    const double* test_log_odds,
                                    Runner& runner);

}  // namespace rosebud
