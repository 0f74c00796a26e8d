#pragma once

#include <cmath>
#include <cstddef>

namespace rosebud {

inline double to_probability(double log_odds) {
  return 1 / (1 + std::exp(-log_odds));
}

// Infinite at 0 and 1.
inline double to_log_odds(double probability) {
  return std::log(probability / (1 - probability));
}

// Returns the weighted log loss of `count` rows and writes their probabilities
// to `risks`. positives[i] is the part of weights[i] with a positive label.
double log_loss(const double* log_odds, const double* weights,
                const double* positives, std::size_t count, double* risks);

}  // namespace rosebud
