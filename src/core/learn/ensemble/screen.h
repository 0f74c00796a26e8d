// Tests candidate features against the residuals of the existing features.
#pragma once

#include "learn/ensemble/features.h"
#include "learn/ensemble/flat_tree.h"

namespace rosebud {

// A coarse additive model of the minority log-odds, with a few steps per
// feature. Candidates are evaluated by a score test on its residuals.
// Candidates that use labels are cross-fitted, so no row's value depends on its
// label.
class Screen {
 public:
  Screen(const Table& table, Label minority_class);

  // Returns the chi-squared statistic of a step function over `bins`, minus
  // twice its degrees of freedom. Under the null hypothesis it is rarely
  // positive.
  [[nodiscard]] double compute_step_gain(const Bin* bins) const;
  // Returns the chi-squared statistic of a linear trend over `bins`, negated if
  // the trend is decreasing.
  [[nodiscard]] double compute_slope_gain(const Bin* bins) const;
  // Adds the step function over `bins` to the model.
  void add_feature(const Bin* bins);

 private:
  // A range of consecutive bins. Bin 0 is always a separate step.
  struct Step {
    std::size_t end;
    GradientSum total;
  };

  [[nodiscard]] std::array<GradientSum, kMaxBins> build_histogram(
      const Bin* bins) const;
  [[nodiscard]] std::vector<Step> make_steps(const Bin* bins) const;
  void update_gradients();

  const Table& table_;
  Label minority_class_;
  Buffer<double> odds_;
  std::vector<GradientSum> row_gradients_;
  GradientSum total_;
  double dispersion_ = 1;  // chi-squared inflation due to unequal weights
};

}  // namespace rosebud
