#pragma once

#include "sample/rose/smoothing.h"

namespace rosebud {

// Computes ROSE's noise for the class with rows `members`. `weights` is indexed
// by row, or empty. `scale` and `weights` must outlive the result.
ClassNoise compute_class_noise(const NoiseScale& scale,
                               const RowIndices& members,
                               const Buffer<double>& weights, double smoothing,
                               const RoseSettings& settings, Runner& runner);

}  // namespace rosebud
