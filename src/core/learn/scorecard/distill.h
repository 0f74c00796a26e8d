// Approximates a model's log-odds by step functions of a few columns. The
// target has no label noise, so bin selection does not overfit, and only the
// bin count needs a penalty.
#pragma once

#include <vector>

#include "base/parallel.h"
#include "learn/directions.h"
#include "learn/scorecard/binning.h"
#include "learn/scorecard/step_function.h"

namespace rosebud {

// A column's step function over its fine bins, up to a constant.
struct ColumnEffect {
  Binning fine_binning;
  StepFunction steps;
};

// Returns the effects in selection order. The weights of `table` must be in
// units of mean_minority_weight().
std::vector<ColumnEffect> distill_effects(const Table& table,
                                          const Buffer<double>& target,
                                          std::size_t max_bins,
                                          const Directions& directions,
                                          Runner& runner);

}  // namespace rosebud
