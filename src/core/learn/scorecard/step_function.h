// Penalized least-squares fit of a step function to binned values.
#pragma once

#include <cstddef>
#include <vector>

namespace rosebud {

// The total weight and the weighted sum of the values in a bin.
struct BinTotal {
  double weight = 0;
  double sum = 0;

  [[nodiscard]] double mean() const { return weight > 0 ? sum / weight : 0; }
  // The reduction in the sum of squares from predicting mean() instead of 0.
  [[nodiscard]] double explained_squares() const { return sum * mean(); }
  BinTotal operator+(BinTotal other) const {
    return {weight + other.weight, sum + other.sum};
  }
};

struct StepConstraints {
  std::size_t max_steps;
  double step_penalty;  // per step after the first, in squared error
  bool is_ordered;      // if false, any bins may form a step
  int direction;        // 1 for increasing, -1 for decreasing, or 0
};

struct StepFunction {
  std::vector<std::size_t> by_bin;  // step index of each non-missing bin
  std::vector<double> values;       // by step, then the value for missing data
  double gain = 0;  // over a constant fit, net of step penalties

  [[nodiscard]] double get_value(std::size_t bin) const {
    return bin < by_bin.size() ? values[by_bin[bin]] : values.back();
  }
};

// The last element of `totals` is for missing values. They get the overall
// mean, unless a separate step gains more than `step_penalty`.
StepFunction fit_step_function(std::vector<BinTotal> totals,
                               const StepConstraints& constraints);

}  // namespace rosebud
