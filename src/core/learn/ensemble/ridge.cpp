// L2-regularized logistic regression on normal scores. Newton steps are solved
// by conjugate gradients directly on the bins, so the cost is linear in both
// the row count and the term count.
#include <cmath>
#include <functional>
#include <numeric>

#include "base/cholesky.h"
#include "base/logistic.h"
#include "learn/ensemble/members.h"

namespace rosebud {
namespace {

using Array = Eigen::ArrayXd;

constexpr std::uint64_t kRandomStream = 2;

// Row sampling.
constexpr double kMaxMinorityRows = 10000;
constexpr std::size_t kMaxChildrenPerRow = 4;
constexpr double kMajorityToMinorityRatio = 8;
constexpr double kMinMajorityRows = 4000;

// Penalty factors, relative to that of a standardized score or a category.
constexpr double kMissingPenaltyFactor = 0.25;
constexpr double kRatePenaltyFactor = 10;
constexpr double kMinScoreVariance = 0.01;

// The penalty path starts at kInitialPenaltyScale * sqrt(minority weight).
constexpr double kInitialPenaltyScale = 30;
constexpr double kPenaltyDivisor = 3;
constexpr double kMinRelativeImprovement = 1e-3;
constexpr double kMinPenalty = 0.01;
constexpr double kDefaultPenalty = 10;

// Solver settings. The first two tolerances are in log-likelihood units.
constexpr double kTuningTolerance = 0.3;
constexpr double kFixedPenaltyTolerance = 1e-9;
constexpr double kRelativeResidualTolerance = 1e-2;
constexpr double kMinStepSize = 1e-6;
constexpr double kDiagonalJitter = 1e-12;
constexpr int kMaxIterations = 50;

// Returns each row's weight, averaged over the fold's samples.
WeightedRows average_samples(const Fold& fold, ClassRole role) {
  std::vector<double> weights(fold.test.begin);
  for (const Sample& sample : fold.samples) {
    for (const WeightedRow& weighted_row : sample.weighted_rows[role])
      weights[weighted_row.row] +=
          weighted_row.weight / static_cast<double>(fold.samples.size());
  }
  WeightedRows weighted_rows;
  for (RowIndex row = 0; row < weights.size(); ++row) {
    if (weights[row] > 0) weighted_rows.push_back({row, weights[row]});
  }
  return weighted_rows;
}

// Returns the dot product of `row_values` and the rows' normal scores. Unlike
// sum_by_bin(), it performs no stores.
double compute_score_dot_product(const Feature& feature, const Bin* bins,
                                 const Array& row_values) {
  const double* const scores = feature.scores.data();
  return std::transform_reduce(
      bins, bins + row_values.size(), row_values.data(), 0.0, std::plus<>(),
      [=](Bin bin, double value) { return scores[bin] * value; });
}

class Ridge {
 public:
  Ridge(const Features& features, const Fold& fold)
      : features_(features),
        fold_(fold),
        is_complete_numeric_(features.size()) {
    draw_rows();
    compute_term_scales();
    beta_ = Array::Zero(penalty_factors_.size());
    get_intercept(beta_) = std::log(fold.odds());
    linear_predictors_ = multiply_design(beta_);
  }

  // Warm-starts from the previous solution, and stops once a step's predicted
  // log-likelihood gain is below `tolerance`.
  void solve(double penalty, double tolerance, Runner& runner) {
    const Array penalties = penalty * penalty_factors_;
    Array probabilities(linear_predictors_.size());
    double current_objective =
        compute_objective(beta_, linear_predictors_, penalties, probabilities);
    for (int iteration = 0; iteration < kMaxIterations; ++iteration) {
      const Array negative_gradient =
          multiply_design_transpose(minority_weights_ -
                                    weights_ * probabilities) -
          penalties * beta_;
      const Array newton_direction =
          solve_newton_system(weights_ * probabilities * (1 - probabilities),
                              penalties, negative_gradient, runner);
      const double gain = (newton_direction * negative_gradient).sum() / 2;
      Array step;
      Array predictor_change;
      double trial_objective = kInfinity;
      for (double step_size = 1;
           step_size > kMinStepSize && !(trial_objective <= current_objective);
           step_size /= 2) {
        // A slope that would violate its sign constraint is clamped to 0.
        step = (directions_ * (beta_ + step_size * newton_direction) < 0)
                   .select(-beta_, step_size * newton_direction);
        predictor_change = multiply_design(step);
        trial_objective = compute_objective(
            beta_ + step, linear_predictors_ + predictor_change, penalties,
            probabilities);
      }
      if (!(trial_objective <= current_objective)) return;
      beta_ += step;
      linear_predictors_ += predictor_change;
      current_objective = trial_objective;
      if (gain < tolerance) return;
    }
  }

  [[nodiscard]] LogOdds get_model() const { return to_model(beta_); }

  [[nodiscard]] double compute_test_loss() const {
    Array linear_predictors(to_eigen_index(fold_.test.size()));
    get_model().evaluate(features_, fold_.bins, fold_.test,
                         linear_predictors.data());
    return fold_.compute_test_loss(linear_predictors.exp().eval().data());
  }

 private:
  static double& get_intercept(Array& terms) { return terms[terms.size() - 1]; }

  static LogOdds to_model(const Array& terms) {
    const double* const intercept = terms.data() + terms.size() - 1;
    return {*intercept, {terms.data(), intercept}};
  }

  void draw_rows() {
    Random random(fold_.key.child(kRandomStream));
    RowIndices row_indices;
    std::vector<double> weights;
    const auto add_row = [&](RowIndex row, double weight) {
      row_indices.push_back(row);
      weights.push_back(weight);
    };
    WeightedRows weighted_rows;
    subsample_by_weight(average_samples(fold_, kMinority), kMaxMinorityRows,
                        random, weighted_rows);
    const double majority_size = std::max(
        kMinMajorityRows,
        kMajorityToMinorityRatio * static_cast<double>(weighted_rows.size()));
    for (const WeightedRow& weighted_row : weighted_rows)
      fold_.distribute_weight(weighted_row, kMaxChildrenPerRow, random,
                              add_row);
    const std::size_t minority_count = row_indices.size();
    subsample_by_weight(average_samples(fold_, kMajority), majority_size,
                        random, weighted_rows);
    for (const WeightedRow& weighted_row : weighted_rows)
      add_row(weighted_row.row, weighted_row.weight);
    bins_ = fold_.bins.gather_rows(row_indices);
    weights_ = Array::Map(weights.data(), to_eigen_index(weights.size()));
    minority_weights_ = weights_;
    minority_weights_.tail(
        to_eigen_index(row_indices.size() - minority_count)) = 0;
  }

  // Sets the penalty factors, which are equivalent to standardizing each normal
  // score to unit variance.
  void compute_term_scales() {
    std::vector<double> penalty_factors;
    std::vector<double> mean_squares;
    std::vector<double> directions;
    const Array normalized_weights = weights_ / weights_.sum();
    for (std::size_t f = 0; f < features_.size(); ++f) {
      const Feature& feature = features_[f];
      if (term_count(feature) == 0) continue;
      const BinValues by_bin = sum_by_bin(f, normalized_weights);
      is_complete_numeric_[f] =
          feature.type == Feature::Type::kNumber && by_bin[0] == 0;
      if (feature.type == Feature::Type::kLevel) {
        penalty_factors.insert(penalty_factors.end(), feature.bin_count, 1);
        mean_squares.insert(mean_squares.end(), by_bin.begin(),
                            by_bin.begin() + feature.bin_count);
        continue;
      }
      BinValues scores;
      expand_terms(feature, std::array{1.0, 0.0}.data(), scores);
      double mean = 0;
      double mean_square = 0;
      for (std::size_t b = 0; b < feature.bin_count; ++b) {
        mean += by_bin[b] * scores[b];
        mean_square += by_bin[b] * scores[b] * scores[b];
      }
      directions.resize(penalty_factors.size());
      directions.push_back(feature.direction);
      mean_squares.push_back(mean_square);
      if (feature.is_category_statistic()) {
        penalty_factors.push_back(kRatePenaltyFactor);
        continue;
      }
      penalty_factors.insert(
          penalty_factors.end(),
          {std::max(mean_square - mean * mean, kMinScoreVariance),
           kMissingPenaltyFactor});
      mean_squares.push_back(by_bin[0]);
    }
    directions.resize(penalty_factors.size() + 1);
    directions_ =
        Array::Map(directions.data(), to_eigen_index(directions.size()));
    penalty_factors.push_back(0);
    mean_squares.push_back(1);
    penalty_factors_ = Array::Map(penalty_factors.data(),
                                  to_eigen_index(penalty_factors.size()));
    mean_squares_ =
        Array::Map(mean_squares.data(), to_eigen_index(mean_squares.size()));
  }

  [[nodiscard]] BinValues sum_by_bin(std::size_t feature,
                                     const Array& row_values) const {
    return sum_by_byte(bins_[feature], row_values.data(), bins_.row_count(),
                       features_[feature].bin_count);
  }

  // These two compute X b and X' v, for the design matrix X.
  [[nodiscard]] Array multiply_design(const Array& terms) const {
    Array linear_predictors(weights_.size());
    to_model(terms).evaluate(features_, bins_, {0, bins_.row_count()},
                             linear_predictors.data());
    return linear_predictors;
  }

  [[nodiscard]] Array multiply_design_transpose(const Array& row_values) const {
    Array totals(penalty_factors_.size());
    double* out = totals.data();
    for (std::size_t f = 0; f < features_.size(); ++f) {
      const Feature& feature = features_[f];
      if (term_count(feature) == 0) continue;
      if (is_complete_numeric_[f]) {
        out[0] = compute_score_dot_product(feature, bins_[f], row_values);
        out[1] = 0;
      } else {
        collect_terms(feature, sum_by_bin(f, row_values), out);
      }
      out += term_count(feature);
    }
    get_intercept(totals) = row_values.sum();
    return totals;
  }

  // Returns the penalized log loss, and writes `probabilities`.
  double compute_objective(const Array& beta, const Array& linear_predictors,
                           const Array& penalties, Array& probabilities) const {
    return log_loss(linear_predictors.data(), weights_.data(),
                    minority_weights_.data(), linear_predictors.size(),
                    probabilities.data()) +
           (penalties * beta.square()).sum() / 2;
  }

  // Truncated, preconditioned conjugate gradients. The next Newton iteration
  // corrects the remaining error.
  Array solve_newton_system(const Array& hessians, const Array& penalties,
                            Array residual, Runner& runner) const {
    // A slope with an active sign constraint is held fixed.
    const Array diagonal =
        (beta_ == 0 && directions_ * residual < 0)
            .select(kInfinity, hessians.sum() * mean_squares_ + penalties +
                                   kDiagonalJitter);
    Array step = Array::Zero(residual.size());
    Array direction = residual / diagonal;
    double residual_norm = (residual * direction).sum();
    const double target_norm = kRelativeResidualTolerance * residual_norm;
    for (int i = 0; i < kMaxIterations && residual_norm > target_norm; ++i) {
      runner.checkpoint();
      const Array product =
          multiply_design_transpose(hessians * multiply_design(direction)) +
          penalties * direction;
      const double curvature = (direction * product).sum();
      if (!(curvature > 0)) break;
      step += residual_norm / curvature * direction;
      residual -= residual_norm / curvature * product;
      const double previous_norm =
          std::exchange(residual_norm, (residual.square() / diagonal).sum());
      direction =
          residual / diagonal + residual_norm / previous_norm * direction;
    }
    return step;
  }

  const Features& features_;
  const Fold& fold_;
  // By feature: whether it is numeric with no missing values.
  std::vector<bool> is_complete_numeric_;
  Bins bins_;
  Array weights_;
  Array minority_weights_;  // 0 for majority rows
  // By term, with the intercept last.
  Array penalty_factors_;
  Array directions_;    // required sign, or 0
  Array mean_squares_;  // of the design matrix column
  Array beta_;
  Array linear_predictors_;
};

}  // namespace

// Decreases the penalty geometrically, in all folds together, until the summed
// test loss stops improving.
Member fit_member(const RidgeSettings& settings, const Folds& folds,
                  Runner& runner) {
  std::vector<std::optional<Ridge>> ridges(folds.size());
  std::vector<double> losses(folds.size());
  const bool is_tuning = !settings.penalty && folds.has_test_rows();
  double penalty = is_tuning
                       ? kInitialPenaltyScale *
                             std::sqrt(folds.folds[0].class_weights[kMinority])
                       : settings.penalty.value_or(kDefaultPenalty);
  Member best{};
  double best_loss = kInfinity;
  do {
    Member candidate{std::vector<LogOdds>(folds.size()), penalty};
    folds.for_each(runner, [&](std::size_t k) {
      if (!ridges[k]) ridges[k].emplace(folds.features, folds.folds[k]);
      ridges[k]->solve(penalty,
                       is_tuning ? kTuningTolerance : kFixedPenaltyTolerance,
                       runner);
      losses[k] = ridges[k]->compute_test_loss();
      candidate.by_fold[k] = ridges[k]->get_model();
    });
    const double loss = std::accumulate(losses.begin(), losses.end(), 0.0);
    if (loss > best_loss * (1 - kMinRelativeImprovement)) break;
    best_loss = loss;
    best = std::move(candidate);
    penalty /= kPenaltyDivisor;
  } while (is_tuning && penalty > kMinPenalty);
  return best;
}

}  // namespace rosebud
