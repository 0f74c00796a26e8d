#pragma once

#include <cstddef>

#include "data/table.h"

namespace rosebud {

// Binary labels with scores. Scores may be infinite, but not NaN.
struct ScoredRows {
  const Label* labels;
  const double* scores;
  std::size_t row_count;
  const double* weights = nullptr;

  [[nodiscard]] double weight(std::size_t row) const {
    return weights != nullptr ? weights[row] : 1;
  }
};

}  // namespace rosebud
