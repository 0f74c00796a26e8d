#pragma once

#include "learn/linear/likelihood.h"

namespace rosebud {

// Throws an InputError if fitting `table` would need too large a linear system.
void check_logistic_size(const Table& table);

// Maximizes the likelihood by iteratively reweighted least squares. Under
// separation it stops at large finite values and reports the separated terms.
// With more terms than rows it returns the minimum-norm solution. With
// `uses_firth` the likelihood is penalized by the Jeffreys prior, so its
// maximum is finite.
Coefficients fit_logistic(const Design& design, const Table& table,
                          bool uses_firth, Runner& runner);

// As fit_logistic(), warm-started from `start`. Requires more rows than terms,
// and applies no penalty.
Coefficients fit_logistic_from(const Design& design, const Table& table,
                               const Vector& start, Runner& runner);

}  // namespace rosebud
