// The dense loops that dominate sampling and fitting. Each selects AVX2 at run
// time if the processor supports it.
#pragma once

#include <cstddef>

#include "base/parallel.h"

namespace rosebud::simd {

// The length of every array passed to a kernel must be a multiple of this.
constexpr std::size_t kPaddingMultiple = 16;

constexpr std::size_t padded_length(std::size_t length) {
  return (length + kPaddingMultiple - 1) / kPaddingMultiple * kPaddingMultiple;
}

// `count` contiguous arrays of `length` values each.
struct Panel {
  const double* values;
  std::size_t count;
  std::size_t length;

  const double* operator[](std::size_t index) const {
    return values + index * length;
  }
};

// out[i] = sum over k of weights[k] * panel[k][i].
void combine_linearly(Panel panel, const double* weights, double* out);

// totals[k] += sum over i of panel[k][i] * vector[i].
void add_dot_products(Panel panel, const double* vector, double* totals);

// lower[a * stride + b] += sum over i of panel[a][i] * panel[b][i], for b <= a.
void add_cross_products(Panel panel, double* lower, std::size_t stride,
                        Runner& runner);

// values[i] *= factors[i], in each of `count` contiguous arrays.
void multiply(double* values, std::size_t count, std::size_t length,
              const double* factors);

// A numeric column's contribution to a linear predictor.
struct LinearTerm {
  double center;
  double slope;
  double if_missing;
  // Substitutes for -Inf and Inf. With a NaN bound, the value counts as
  // missing.
  double lower_bound;
  double upper_bound;
};

// Replaces each value by `term` evaluated at it, which is always finite.
void apply_linear_term(const LinearTerm& term, double* values,
                       std::size_t length);

struct PowerSums {
  double count = 0;
  double sum = 0;
  double sum_of_squares = 0;
};

// Adds the powers 0, 1 and 2 of value * scale - shift, over the finite values.
void add_power_sums(const double* values, std::size_t length, double scale,
                    double shift, PowerSums& sums);

}  // namespace rosebud::simd
