#include "learn/linear/irls.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <utility>

#include "base/errors.h"
#include "data/subset.h"
#include "learn/linear/firth.h"

namespace rosebud {
namespace {

constexpr int kMaxIterations = 60;
constexpr double kTolerance = 1e-8;  // glm()'s
// On very many rows, the relative tolerance could exceed a small category's
// whole deviance.
constexpr double kMaxConvergedGain = 1e-3;
constexpr double kMaxGainToDevianceRatio = 100;
constexpr int kMaxFlatSteps = 4;
constexpr int kMaxStepHalvings = 20;
constexpr double kSeparationStepLength = 3;
constexpr std::size_t kMaxSystemSize = 5000;
constexpr double kFirthTolerance = 1e-12;
// The rest are in log-odds. A larger pilot coefficient indicates separation.
constexpr double kMaxPilotCoefficient = 8;
constexpr double kMaxConvergedRowChange = 0.5;
constexpr double kMaxFinalStep = 0.1;
// A term is separated if its effect, or its last step, exceeds these.
constexpr double kMinSeparatedEffect = 15;
constexpr double kMinSeparatedStep = 0.05;

double compute_null_deviance(const std::vector<double>& totals) {
  const double total_weight = totals[0] + totals[1];
  return -2 * (totals[0] * std::log(totals[0] / total_weight) +
               totals[1] * std::log(totals[1] / total_weight));
}

using FitTall = Coefficients(const Design&, const Table&, Runner&);
FitTall fit_unpenalized;

struct InitialPoint {
  Vector beta;
  LikelihoodEvaluation evaluation;
};

InitialPoint make_initial_point(const Design& design, const Table& table,
                                const Vector& beta, Runner& runner) {
  return {beta, evaluate_likelihood(design, table, beta, runner)};
}

InitialPoint make_null_initial_point(const Design& design, const Table& table,
                                     Runner& runner) {
  return make_initial_point(design, table, fit_null_model(design, table),
                            runner);
}

// A pilot fit to a subsample of a large table is about two iterations from
// convergence. It is used only if it has full rank, shows no separation, and
// has a lower deviance than the null model.
InitialPoint choose_initial_point(const Design& design, const Table& table,
                                  Runner& runner) {
  constexpr std::size_t kStride = 17;
  const auto has_enough_rows = [&](const Table& data, std::size_t multiple) {
    const ClassCounts counts = data.class_counts();
    return std::min(counts[0], counts[1]) >=
           multiple * (10 + 4 * design.term_count());
  };
  if (!has_enough_rows(table, kStride))
    return make_null_initial_point(design, table, runner);
  RowIndices row_indices = make_row_sequence(table.row_count / kStride);
  for (RowIndex& row : row_indices) row *= kStride;
  const Subset subsample(table, row_indices);
  if (!has_enough_rows(subsample.table(), 1))
    return make_null_initial_point(design, table, runner);
  const Coefficients fit = fit_unpenalized(design, subsample.table(), runner);
  const Vector& beta = fit.values;
  if (std::count(fit.aliased.begin(), fit.aliased.end(), true) > 0 ||
      beta.tail(beta.size() - 1).lpNorm<Eigen::Infinity>() >
          kMaxPilotCoefficient)
    return make_null_initial_point(design, table, runner);
  InitialPoint pilot = make_initial_point(design, table, beta, runner);
  if (pilot.evaluation.deviance < compute_null_deviance(table.class_weights()))
    return pilot;
  return make_null_initial_point(design, table, runner);
}

// Returns the maximum change that `step` makes to a row's log-odds, as a
// multiple of absolute_limit + relative_limit * |log-odds|.
double compute_max_change(const Design& design, const Table& table,
                          const Vector& beta, const Vector& step,
                          double absolute_limit, double relative_limit) {
  const Blocks blocks = make_design_blocks(table);
  DesignBlock block;
  double max_change = 0;
  for (std::size_t b = 0; b < blocks.count(); ++b) {
    design.fill(table, blocks[b], block);
    const BlockArray log_odds = compute_log_odds(block, beta, table, blocks[b]);
    const BlockArray changes = compute_linear_predictor(block, step);
    for (std::size_t i = 0; i < block.row_count; ++i) {
      max_change = std::max(
          max_change,
          std::abs(changes[i]) /
              (absolute_limit + relative_limit * std::abs(log_odds[i])));
    }
  }
  return max_change;
}

// Whether `step` changes any row's log-odds by more than
// kMaxConvergedRowChange.
bool changes_any_row(const Design& design, const Table& table,
                     const Vector& beta, const Vector& step) {
  return step.cwiseAbs().dot(design.compute_term_ranges()) >
             kMaxConvergedRowChange &&
         compute_max_change(design, table, beta, step, kMaxConvergedRowChange,
                            0) > 1;
}

// Returns the terms whose effect over their range exceeds `min_effect` in
// log-odds.
std::vector<std::uint32_t> find_terms_above(const Design& design,
                                            const Vector& beta,
                                            double min_effect) {
  const Vector effects =
      beta.cwiseAbs().cwiseProduct(design.compute_term_ranges());
  std::vector<std::uint32_t> terms;
  for (std::uint32_t k = 1; k < design.term_count(); ++k) {
    if (effects[k] > min_effect) terms.push_back(k);
  }
  return terms;
}

// Halves `step`, at most `max_halvings` times, until the deviance is below
// `max_deviance`.
LikelihoodEvaluation backtrack_step(const Design& design, const Table& table,
                                    const Vector& beta, Vector& step,
                                    double max_deviance, int max_halvings,
                                    Runner& runner) {
  LikelihoodEvaluation candidate =
      evaluate_likelihood(design, table, beta + step, runner);
  for (int i = 0; i < max_halvings && !(candidate.deviance < max_deviance);
       ++i) {
    step /= 2;
    candidate = evaluate_likelihood(design, table, beta + step, runner);
  }
  return candidate;
}

// Returns a multiplier for the Newton step.
double choose_step_length(const Design& design, const Table& table,
                          const Vector& beta, const Vector& step,
                          bool is_diverging, bool is_damped) {
  constexpr double kAbsoluteChangeLimit = 3;
  constexpr double kRelativeChangeLimit = 0.5;
  const double length = is_diverging ? kSeparationStepLength : 1;
  if (!is_damped) return length;
  return length /
         std::max(1.0, compute_max_change(design, table, beta, length * step,
                                          kAbsoluteChangeLimit,
                                          kRelativeChangeLimit));
}

// Near a maximum, the Newton steps tend to 0. Under separation only their gains
// do, and each step moves the nearest separated rows by one unit of log-odds.
// While the gains decay at exactly that rate, longer steps are tried.
//
// A full step can give a few rows such extreme log-odds that their information
// underflows, while the total deviance still decreases. The result is then
// nullopt, unless `is_damped`, which limits each step at the cost of an extra
// pass over the rows.
std::optional<Coefficients> run_newton(const Design& design, const Table& table,
                                       InitialPoint start, bool is_damped,
                                       Runner& runner) {
  const std::vector<double> totals = table.class_weights();
  // Scaling the tolerance makes it invariant to the unit of the weights.
  const double mean_weight = (totals[0] + totals[1]) / count_observed(table);
  auto [beta, current] = std::move(start);
  std::vector<bool> aliased(design.term_count());
  std::vector<std::uint32_t> separated;
  double divergence_gain = 0;  // the next step's expected gain under separation
  for (int iteration = 0, flat_step_count = 0;
       iteration < kMaxIterations && flat_step_count < kMaxFlatSteps;
       ++iteration) {
    const InformationFactor factor(std::move(current.information), runner);
    // No initial point is separated, so its factor has the true rank.
    if (iteration == 0) aliased = factor.redundant_terms();
    Vector step = factor.solve(current.gradient);
    const double gain = step.dot(current.gradient);
    const bool lost_rank = factor.redundant_terms() != aliased;
    if (!is_damped &&
        (lost_rank || gain > kMaxGainToDevianceRatio * current.deviance))
      return std::nullopt;
    const bool is_flat =
        gain < std::min(kTolerance * (current.deviance + 0.1 * mean_weight),
                        kMaxConvergedGain * mean_weight);
    if (is_flat && !changes_any_row(design, table, beta, step)) {
      // A short final step refines a converged fit. A long one would follow a
      // flat direction with no line search.
      if (step.cwiseAbs().maxCoeff() < kMaxFinalStep) {
        beta += step;
        current.deviance -= gain;
      }
      // The information of separated rows can be lost to rounding before
      // convergence.
      if (!lost_rank) separated.clear();
      break;
    }
    separated = lost_rank ? find_terms_above(design, beta, kMinSeparatedEffect)
                          : find_terms_above(design, step, kMinSeparatedStep);
    flat_step_count += static_cast<int>(is_flat);
    const bool is_diverging =
        !is_flat && std::abs(gain - divergence_gain) < gain / 20;
    const double length =
        choose_step_length(design, table, beta, step, is_diverging, is_damped);
    divergence_gain = gain * std::exp(-length);
    step *= length;
    LikelihoodEvaluation candidate =
        backtrack_step(design, table, beta, step, current.deviance,
                       is_flat ? 0 : kMaxStepHalvings, runner);
    if (!(candidate.deviance < current.deviance)) break;
    beta += step;
    current = std::move(candidate);
  }
  return Coefficients{beta, aliased, current.deviance, separated};
}

Coefficients fit_from_point(const Design& design, const Table& table,
                            InitialPoint start, Runner& runner) {
  std::optional<Coefficients> fit =
      run_newton(design, table, std::move(start), false, runner);
  if (!fit)
    fit = run_newton(design, table,
                     make_null_initial_point(design, table, runner), true,
                     runner);
  return std::move(fit).value();
}

Coefficients fit_unpenalized(const Design& design, const Table& table,
                             Runner& runner) {
  return fit_from_point(design, table,
                        choose_initial_point(design, table, runner), runner);
}

Coefficients fit_firth_to_convergence(const Design& design, const Table& table,
                                      Runner& runner) {
  return fit_firth(design, table, kFirthTolerance, runner);
}

// Returns the full model matrix, row-major and zero-padded, with the intercept
// column set to 0.
Matrix build_model_matrix(const Design& design, const Table& table) {
  Matrix matrix =
      Matrix::Zero(to_eigen_index(table.row_count),
                   to_eigen_index(simd::padded_length(design.term_count())));
  const Blocks blocks = make_design_blocks(table);
  DesignBlock block;
  for (std::size_t b = 0; b < blocks.count(); ++b) {
    design.fill(table, blocks[b], block);
    for (std::size_t i = 0; i < block.row_count; ++i) {
      auto row = matrix.row(to_eigen_index(blocks[b].begin + i));
      block.for_each_term(i,
                          [&](auto term, double value) { row[term] = value; });
    }
  }
  matrix.col(0).setZero();
  return matrix;
}

// With X X' = L L', the rows of L are those of X in an orthonormal basis of its
// row space. The model is fitted in that basis, and its coefficients are
// transformed back.
Coefficients fit_wide(const Design& design, const Table& table,
                      FitTall& fit_tall, Runner& runner) {
  const Matrix x = build_model_matrix(design, table);
  const simd::Panel panel{x.data(), table.row_count,
                          simd::padded_length(design.term_count())};
  Matrix products = Matrix::Zero(x.rows(), x.rows());
  simd::add_cross_products(panel, products.data(), table.row_count, runner);
  const Cholesky factor(std::move(products), runner);
  const Matrix by_column = factor.lower().transpose();
  Table rotated = table;
  rotated.columns.clear();
  for (Eigen::Index k = 0; k < x.rows(); ++k) {
    rotated.columns.push_back({{by_column.row(k).data()}, {}});
  }
  const Design rotated_design(rotated, runner);
  const Coefficients fit = fit_tall(rotated_design, rotated, runner);
  const Vector& fitted = fit.values;

  double intercept = fitted[0];
  Vector slopes = Vector::Zero(x.rows());
  for (std::size_t k = 0; k < table.row_count; ++k) {
    const Design::ColumnTerms& column = rotated_design.columns()[k];
    if (column.terms[0] == Design::kNoTerm) continue;
    slopes[to_eigen_index(k)] = fitted[column.terms[0]] / column.moments.sd;
    intercept -= slopes[to_eigen_index(k)] * column.moments.mean;
  }
  Vector values(x.cols());
  simd::combine_linearly(panel, factor.solve_transposed(slopes).data(),
                         values.data());
  values[0] = intercept;
  return {values.head(to_eigen_index(design.term_count())),
          std::vector<bool>(design.term_count()), fit.deviance};
}

}  // namespace

void check_logistic_size(const Table& table) {
  std::size_t max_term_count = 1;
  for (const Column& column : table.columns)
    max_term_count += column.field.level_count + 2;
  if (std::min(max_term_count, table.row_count) <= kMaxSystemSize) return;
  Runner serial_runner(1);
  const std::size_t term_count =
      Design(table, serial_runner).solved_term_count();
  if (term_count <= kMaxSystemSize) return;
  throw InputError("The logit would have " + std::to_string(term_count) +
                   " coefficients for " + std::to_string(table.row_count) +
                   " rows, not counting those of its longest factor. One of "
                   "the two must be at most 5,000. The \"ridge\" learner has "
                   "no such limit.");
}

Coefficients fit_logistic_from(const Design& design, const Table& table,
                               const Vector& start, Runner& runner) {
  return fit_from_point(
      design, table, make_initial_point(design, table, start, runner), runner);
}

Coefficients fit_logistic(const Design& design, const Table& table,
                          bool uses_firth, Runner& runner) {
  FitTall& fit_tall = uses_firth ? fit_firth_to_convergence : fit_unpenalized;
  const bool is_wide =
      design.solved_term_count() > table.row_count &&
      (design.solved_term_count() > kMaxSystemSize ||
       static_cast<double>(design.solved_term_count()) > count_observed(table));
  return is_wide ? fit_wide(design, table, fit_tall, runner)
                 : fit_tall(design, table, runner);
}

}  // namespace rosebud
