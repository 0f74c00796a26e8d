#pragma once

#include <array>

#include "learn/linear/logit_design.h"

namespace rosebud {

using BlockArray = std::array<double, DesignBlock::kMaxRows>;

// The contributions of a block's rows to the logistic likelihood at `log_odds`.
// The arrays have the same padding as the block.
struct RowTerms {
  RowTerms(const BlockArray& log_odds, const Table& table, Range rows);

  double deviance = 0;
  BlockArray residuals;     // weight * (label - risk)
  BlockArray sqrt_weights;  // sqrt(weight * risk * (1 - risk))
};

}  // namespace rosebud
