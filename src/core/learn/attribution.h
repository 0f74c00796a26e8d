// Shapley values of a model's raw score, before its link. An absent player
// takes the values of a reference row, and the results are averaged over the
// reference rows (interventional SHAP: Lundberg and others, 2020).
#pragma once

#include <functional>

#include "base/parallel.h"
#include "learn/description.h"
#include "learn/shapley/baseline.h"

namespace rosebud {

// Writes player j's value for row i to out[j * row_count + i]. Returns the base
// value: a row's Shapley values plus the base value equal its raw score.
using Attributor = std::function<double(const Table&, double* out, Runner&)>;

// Precomputes everything that is independent of the rows, at about the cost of
// attributing 12 rows. The described model must outlive the result; `baseline`
// need not.
Attributor prepare_attribution(Description model, const Baseline& baseline);

}  // namespace rosebud
