#include "learn/small_logit.h"

#include <algorithm>
#include <utility>

#include "base/logistic.h"
#include "base/values.h"

namespace rosebud {
namespace {

// The prior precision of the fold intercepts, in log-odds. Unpenalized
// intercepts would leave the slope unidentified for a score that is constant in
// each fold.
constexpr double kFoldPrecision = 1;

constexpr int kMaxIterations = 100;
constexpr int kMaxStepHalvings = 60;
constexpr double kStepTolerance = 1e-5;

constexpr std::size_t kBlockRows = 2048;

// The loss, its negative gradient and its Hessian, in blocks: by term, by fold,
// and by fold and term.
struct Derivatives {
  double loss;
  Vector gradient;
  Matrix hessian;
  Vector fold_gradients;
  Vector fold_hessians;
  Matrix cross_hessian;

  void add(const Derivatives& other) {
    loss += other.loss;
    gradient += other.gradient;
    hessian += other.hessian;
    fold_gradients += other.fold_gradients;
    fold_hessians += other.fold_hessians;
    cross_hessian += other.cross_hessian;
  }
};

// `parameters` holds the coefficients, followed by the fold intercepts.
Derivatives compute_block_derivatives(const SmallLogit& model,
                                      const Vector& parameters, Range rows) {
  const Eigen::Index first = to_eigen_index(rows.begin);
  const Eigen::Index row_count = to_eigen_index(rows.size());
  const auto x = model.terms.middleRows(first, row_count);
  const auto weights = model.weights.segment(first, row_count);
  const auto positives = model.positives.segment(first, row_count);
  const Eigen::Index term_count = x.cols();
  const Eigen::Index fold_count = parameters.size() - term_count;
  const auto for_each_row_with_fold = [&](auto visit) {
    for (Eigen::Index i = 0; fold_count > 0 && i < row_count; ++i) {
      const int fold = model.folds[first + i];
      if (fold != SmallLogit::kNoFold) visit(i, fold);
    }
  };

  Eigen::ArrayXd log_odds = (x * parameters.head(term_count)).array() +
                            model.offsets.segment(first, row_count);
  for_each_row_with_fold(
      [&](auto i, int fold) { log_odds[i] += parameters[term_count + fold]; });
  Eigen::ArrayXd risks(row_count);
  const double loss = log_loss(log_odds.data(), weights.data(),
                               positives.data(), rows.size(), risks.data());
  const Vector residuals = positives - weights * risks;
  const Vector variances = weights * risks * (1 - risks);
  const Eigen::MatrixXd weighted = variances.asDiagonal() * x;
  Derivatives sums{loss,
                   x.transpose() * residuals,
                   x.transpose().lazyProduct(weighted),
                   Vector::Zero(fold_count),
                   Vector::Zero(fold_count),
                   Matrix::Zero(fold_count, term_count)};
  for_each_row_with_fold([&](auto i, int fold) {
    sums.fold_gradients[fold] += residuals[i];
    sums.fold_hessians[fold] += variances[i];
    sums.cross_hessian.row(fold) += weighted.row(i);
  });
  return sums;
}

// Sums the contributions of the rows and the priors.
Derivatives compute_derivatives(const SmallLogit& model,
                                const Vector& parameters, Runner& runner) {
  const Eigen::Index term_count = model.terms.cols();
  const Vector fold_intercepts =
      parameters.tail(parameters.size() - term_count);
  const Vector prior_deviation = parameters.head(term_count) - model.prior_mean;
  const Vector prior_gradient = model.precision.lazyProduct(prior_deviation);
  Derivatives total{(prior_deviation.dot(prior_gradient) +
                     kFoldPrecision * fold_intercepts.squaredNorm()) /
                        2,
                    -prior_gradient,
                    model.precision,
                    -kFoldPrecision * fold_intercepts,
                    Vector::Constant(fold_intercepts.size(), kFoldPrecision),
                    Matrix::Zero(fold_intercepts.size(), term_count)};
  const Blocks blocks(model.terms.rows(), kBlockRows);
  runner.map_in_order(
      blocks.count(), kBlockRows * term_count,
      [&](std::size_t b) {
        return compute_block_derivatives(model, parameters, blocks[b]);
      },
      [&](std::size_t, const Derivatives& block_sums) {
        total.add(block_sums);
      });
  return total;
}

// The folds' block of the Hessian is diagonal, and is eliminated first. A
// coefficient whose lower bound is active is held fixed.
Vector compute_newton_step(const SmallLogit& model, const Vector& parameters,
                           const Derivatives& current, Runner& runner) {
  const Eigen::Index term_count = model.terms.cols();
  const Eigen::Index fold_count = parameters.size() - term_count;
  const Matrix eliminated =
      current.fold_hessians.cwiseInverse().asDiagonal() * current.cross_hessian;
  const Vector gradient = current.gradient - eliminated.transpose().lazyProduct(
                                                 current.fold_gradients);
  Matrix hessian = current.hessian -
                   eliminated.transpose().lazyProduct(current.cross_hessian);

  for (Eigen::Index j = 0; j < term_count; ++j) {
    if (parameters[j] > model.lower_bounds[j] || gradient[j] > 0) continue;
    hessian.row(j).setZero();
    hessian.col(j).setZero();
  }
  Vector step(parameters.size());
  step.head(term_count) = Cholesky(std::move(hessian), runner).solve(gradient);
  step.tail(fold_count) =
      current.fold_gradients.cwiseQuotient(current.fold_hessians) -
      eliminated.lazyProduct(step.head(term_count));
  return step;
}

}  // namespace

SmallLogit::SmallLogit(const ScoredRows& rows, Eigen::Index slope_count)
    : terms(Eigen::MatrixXd::Ones(static_cast<Eigen::Index>(rows.row_count),
                                  1 + slope_count)),
      offsets(Eigen::ArrayXd::Zero(terms.rows())),
      weights(terms.rows()),
      positives(terms.rows()),
      prior_mean(Vector::Zero(1 + slope_count)),
      precision(Matrix::Zero(1 + slope_count, 1 + slope_count)),
      lower_bounds(Vector::Constant(1 + slope_count, -kInfinity)) {
  for (Eigen::Index i = 0; i < terms.rows(); ++i) {
    weights[i] = rows.weight(i);
    positives[i] = weights[i] * rows.labels[i];
  }
}

Vector SmallLogit::fit(Runner& runner) const {
  const Eigen::Index term_count = terms.cols();
  const int fold_count =
      folds.empty() ? 0 : 1 + *std::max_element(folds.begin(), folds.end());
  Vector parameters = Vector::Zero(term_count + fold_count);
  parameters.head(term_count) = prior_mean.cwiseMax(lower_bounds);
  const Eigen::ArrayXd log_odds =
      (terms * parameters.head(term_count)).array() + offsets;
  parameters[0] = to_log_odds(positives.sum() / weights.sum()) -
                  (weights * log_odds).sum() / weights.sum();

  Derivatives current = compute_derivatives(*this, parameters, runner);
  for (int iteration = 0; iteration < kMaxIterations; ++iteration) {
    Vector step = compute_newton_step(*this, parameters, current, runner);
    for (int halving_count = 0;; ++halving_count, step /= 2) {
      if (halving_count == kMaxStepHalvings) return parameters.head(term_count);
      Vector next_parameters = parameters + step;
      next_parameters.head(term_count) =
          next_parameters.head(term_count).cwiseMax(lower_bounds);
      // Convergence is quadratic, so the remaining error is of the order of the
      // squared step.
      if (step.lpNorm<Eigen::Infinity>() < kStepTolerance)
        return next_parameters.head(term_count);
      Derivatives candidate =
          compute_derivatives(*this, next_parameters, runner);
      if (!(candidate.loss < current.loss)) continue;
      parameters = std::move(next_parameters);
      current = std::move(candidate);
      break;
    }
  }
  return parameters.head(term_count);
}

}  // namespace rosebud
