#pragma once

#include "learn/linear/likelihood.h"

namespace rosebud {

// The covariance of linear combinations (contrasts) of a design's coefficients.
// A contrast with no variance has NaN entries.
struct Covariance {
  Matrix values;
  Vector degrees_of_freedom;  // by contrast; empty without groups
};

// Each row of `contrasts` weights the design's coefficients. Unless
// `is_robust`, the covariance is the inverse of the information. Otherwise it
// is the sandwich estimate, with a delete-one jackknife for the largest groups.
Covariance compute_covariance(const Design& design, const Table& table,
                              const Coefficients& fitted,
                              const Matrix& contrasts, bool is_robust,
                              Runner& runner);

}  // namespace rosebud
