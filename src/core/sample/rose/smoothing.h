// Adds kernel noise to copies of parent rows, for ROSE and Lee's method.
#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "sample/rose/scale.h"
#include "sample/rose/settings.h"
#include "sample/sampler.h"

namespace rosebud {

// Correlates noise across columns: each column's noise is a weighted sum of the
// same independent sources. With source_count 0, the columns are independent.
struct Mixing {
  std::size_t source_count = 0;
  // Writes a column's leading weights and returns their count; the rest are 0.
  std::function<std::size_t(std::size_t column, double* weights)> weights;
};

struct ClassNoise {
  std::vector<ColumnNoise> columns;
  Mixing mixing;
};

struct Smoothing {
  const NoiseScale& scale;
  const Label* labels;
  std::vector<ClassNoise> noise;  // by label
  Kernel kernel;

  // Returns `draw` with noise added to its free columns, subject to
  // scale.structure().
  [[nodiscard]] Draw add_noise(Draw draw, Key key) const;
};

}  // namespace rosebud
