#include "learn/ensemble/stack.h"

#include "learn/small_logit.h"

namespace rosebud {
namespace {

// Precisions of the normal priors on a member's slope and blend weight.
constexpr double kSlopePrecision = 2;
constexpr double kWeightPrecision = 30;
// With positive lower bounds, uninformative scores predict approximately the
// prevalence but never reverse the ranking.
constexpr double kMinSlope = 0.02;
constexpr double kMinWeight = 1e-3;

// Sets up a logistic regression of the test rows' labels. `prior_mean`,
// `precision` and `lower_bound` apply to its slopes.
SmallLogit make_test_regression(const Folds& folds, const Vector& prior_mean,
                                double precision, double lower_bound) {
  Buffer<Label> labels;
  Buffer<double> weights;
  std::vector<int> fold_indices;
  for (std::size_t k = 0; k < folds.size(); ++k) {
    const Fold& fold = folds.folds[k];
    for (std::size_t row = fold.test.begin; row < fold.test.end; ++row) {
      labels.push_back(fold.class_roles[row]);
      weights.push_back(fold.weights[row]);
      if (folds.are_heterogeneous) fold_indices.push_back(static_cast<int>(k));
    }
  }
  SmallLogit model({labels.data(), nullptr, labels.size(), weights.data()},
                   prior_mean.size());
  model.folds = std::move(fold_indices);
  model.prior_mean.tail(prior_mean.size()) = prior_mean;
  model.precision.diagonal().tail(prior_mean.size()).setConstant(precision);
  model.lower_bounds.tail(prior_mean.size()).setConstant(lower_bound);
  return model;
}

}  // namespace

Buffer<double> Stack::blend(
    const std::vector<Buffer<double>>& member_log_odds) const {
  Buffer<double> sums(member_log_odds[0].size(), intercept);
  for (std::size_t m = 0; m < slopes.size(); ++m) {
    for (std::size_t i = 0; i < sums.size(); ++i)
      sums[i] += slopes[m] * member_log_odds[m][i];
  }
  return sums;
}

Stack fit_stack(const std::vector<Buffer<double>>& member_log_odds,
                const Folds& folds, const std::vector<double>& prior_weights,
                Runner& runner) {
  if (!folds.has_test_rows()) return {0, prior_weights, prior_weights};
  const auto member_count = static_cast<Eigen::Index>(prior_weights.size());
  SmallLogit joint_model = make_test_regression(
      folds, Vector::Map(prior_weights.data(), member_count), kWeightPrecision,
      kMinWeight);

  // Calibrate each member separately first, so that the weights are
  // comparable.
  Vector slopes(member_count);
  Vector intercepts(member_count);
  runner.for_each(
      prior_weights.size(), 64 * member_log_odds[0].size(),
      [&](std::size_t member_index) {
        const auto m = static_cast<Eigen::Index>(member_index);
        SmallLogit member_model = make_test_regression(
            folds, Vector::Ones(1), kSlopePrecision, kMinSlope);
        member_model.terms.col(1) = Vector::Map(
            member_log_odds[member_index].data(), member_model.terms.rows());
        const Vector coefficients = member_model.fit(runner);
        intercepts[m] = coefficients[0];
        slopes[m] = coefficients[1];
        joint_model.terms.col(1 + m) = member_model.terms * coefficients;
      });
  if (member_count == 1) return {intercepts[0], {slopes[0]}, {1}};

  const Vector joint_coefficients = joint_model.fit(runner);
  const Vector member_weights = joint_coefficients.tail(member_count);
  Stack stack{joint_coefficients[0] + member_weights.dot(intercepts), {}, {}};
  for (Eigen::Index m = 0; m < member_count; ++m) {
    stack.slopes.push_back(member_weights[m] * slopes[m]);
    stack.weights.push_back(member_weights[m] / member_weights.sum());
  }
  return stack;
}

}  // namespace rosebud
