#pragma once

#include <algorithm>
#include <cmath>

namespace rosebud {

inline double normal_cdf(double score) {
  return std::erfc(-score / std::sqrt(2.0)) / 2;
}

// Requires 0 < `probability` < 1.
inline double normal_quantile(double probability) {
  // Abramowitz and Stegun's formula 26.2.23, which is within 0.0005, and then
  // two steps of Halley's method.
  constexpr double kSqrtTwoPi = 2.5066282746310002;
  const double tail_probability = std::min(probability, 1 - probability);
  const double t = std::sqrt(-2 * std::log(tail_probability));
  double score = (2.515517 + t * (0.802853 + t * 0.010328)) /
                     (1 + t * (1.432788 + t * (0.189269 + t * 0.001308))) -
                 t;
  for (int step = 0; step < 2; ++step) {
    const double newton_step = (normal_cdf(score) - tail_probability) *
                               kSqrtTwoPi * std::exp(score * score / 2);
    score -= newton_step / (1 + score * newton_step / 2);
  }
  return probability > 0.5 ? -score : score;
}

}  // namespace rosebud
