#pragma once

#include <vector>

#include "learn/ensemble/features.h"
#include "learn/ensemble/flat_tree.h"

namespace rosebud {

// Adjusts the leaf values so that `tree` is monotone in each constrained
// feature, for any values of the other features. Violating leaves are pooled by
// `weights`, which must be positive.
void make_monotone(const Features& features, const std::vector<double>& weights,
                   FlatTree& tree);

}  // namespace rosebud
