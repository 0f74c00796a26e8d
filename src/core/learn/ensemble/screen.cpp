#include "learn/ensemble/screen.h"

#include <cmath>

namespace rosebud {
namespace {

constexpr double kTargetStepCount = 12;
constexpr double kL2Penalty = 2;
constexpr double kMaxDeltaStep = 1.5;
constexpr double kMinRowHessian = 1e-12;
constexpr double kMinSlopeHessian = 1e-9;

}  // namespace

Screen::Screen(const Table& table, Label minority_class)
    : table_(table),
      minority_class_(minority_class),
      row_gradients_(table.row_count) {
  const std::vector<double> totals = table.class_weights();
  odds_.assign(table.row_count,
               totals[minority_class] / totals[1 - minority_class]);
  update_gradients();
}

void Screen::update_gradients() {
  total_ = {};
  double weighted_hessian_sum = 0;
  for (std::size_t row = 0; row < table_.row_count; ++row) {
    const double weight = table_.weight(row);
    const double majority_probability = 1 / (1 + odds_[row]);
    const double hessian =
        weight * std::max(majority_probability * (1 - majority_probability),
                          kMinRowHessian);
    row_gradients_[row] = {weight * (table_.labels[row] == minority_class_
                                         ? majority_probability
                                         : majority_probability - 1),
                           hessian};
    total_ += row_gradients_[row];
    weighted_hessian_sum += weight * hessian;
  }
  dispersion_ = weighted_hessian_sum / total_.hessian;
}

std::array<GradientSum, kMaxBins> Screen::build_histogram(
    const Bin* bins) const {
  std::array<GradientSum, kMaxBins> histogram{};
  for (std::size_t row = 0; row < table_.row_count; ++row)
    histogram[bins[row]] += row_gradients_[row];
  return histogram;
}

std::vector<Screen::Step> Screen::make_steps(const Bin* bins) const {
  const std::array<GradientSum, kMaxBins> histogram = build_histogram(bins);
  const double min_step_hessian = total_.hessian / kTargetStepCount;
  std::vector<Step> steps{{1, histogram[0]}, {}};
  for (std::size_t bin = 1; bin < kMaxBins; ++bin) {
    // A high-weight bin, such as an indicator's, is not merged into a preceding
    // low-weight step.
    const double step_hessian = steps.back().total.hessian;
    if (histogram[bin].hessian > 0 && step_hessian > 0 &&
        std::max(step_hessian, histogram[bin].hessian) >= min_step_hessian)
      steps.emplace_back();
    steps.back() = {bin + 1, steps.back().total + histogram[bin]};
  }
  return steps;
}

double Screen::compute_step_gain(const Bin* bins) const {
  const double mean = total_.gradient / total_.hessian;
  double gain = 2;
  for (const Step& step : make_steps(bins)) {
    if (step.total.hessian == 0) continue;
    const double gradient = step.total.gradient - mean * step.total.hessian;
    gain +=
        gradient * gradient / (step.total.hessian + kL2Penalty) / dispersion_ -
        2;
  }
  return gain;
}

double Screen::compute_slope_gain(const Bin* bins) const {
  const std::array<GradientSum, kMaxBins> histogram = build_histogram(bins);
  double mean = 0;
  for (std::size_t bin = 0; bin < kMaxBins; ++bin)
    mean += histogram[bin].hessian / total_.hessian * Feature::grid_score(bin);
  GradientSum slope{0, kMinSlopeHessian};
  for (std::size_t bin = 0; bin < kMaxBins; ++bin) {
    const double score = Feature::grid_score(bin) - mean;
    slope += {score * histogram[bin].gradient,
              score * score * histogram[bin].hessian};
  }
  return slope.gradient * std::abs(slope.gradient) / slope.hessian /
         dispersion_;
}

void Screen::add_feature(const Bin* bins) {
  std::array<double, kMaxBins> odds_multipliers;
  std::size_t bin = 0;
  for (const Step& step : make_steps(bins)) {
    const double multiplier = std::exp(
        std::clamp(step.total.gradient / (step.total.hessian + kL2Penalty),
                   -kMaxDeltaStep, kMaxDeltaStep));
    for (; bin < step.end; ++bin) odds_multipliers[bin] = multiplier;
  }
  for (std::size_t row = 0; row < table_.row_count; ++row)
    odds_[row] *= odds_multipliers[bins[row]];
  update_gradients();
}

}  // namespace rosebud
