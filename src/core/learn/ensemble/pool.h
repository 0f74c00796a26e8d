#pragma once

#include "base/subsampling.h"
#include "data/subset.h"

namespace rosebud {

// The training rows of an ensemble. A large class is subsampled by weight, so
// that the cost scales with the minority count. Weights are normalized to a
// mean of 1 per class, so that class totals affect only the intercept.
struct Pool {
  Pool(const Table& source, Key key);

  [[nodiscard]] const Table& table() const { return subset.table(); }

  Label minority_class;    // not necessarily the positive class
  RowIndices row_indices;  // into `source`, ascending
  Subset subset;
  // The minority log-odds in the population minus those in the pool.
  double log_odds_shift = 0;

 private:
  Pool(const Table& source, const WeightedRows& weighted_rows);
};

}  // namespace rosebud
