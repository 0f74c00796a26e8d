#include "learn/linear/firth.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "base/logistic.h"

namespace rosebud {
namespace {

constexpr int kMaxIterations = 200;
constexpr int kMaxStepHalvings = 20;
constexpr double kMaxStepLength = 8;
constexpr double kMinSlopeDecrease = 0.01;
constexpr double kMinPseudoFrequency = 1e-30;  // weights must be positive

// Returns x' * inverse * x for each row x of `block`.
BlockArray compute_quadratic_forms(const DesignBlock& block,
                                   const Information& inverse) {
  const simd::Panel dense = block.dense();
  BlockArray forms{};
  BlockArray products;
  for (std::size_t k = 0; k < dense.count; ++k) {
    simd::combine_linearly(dense, inverse.lower.row(to_eigen_index(k)).data(),
                           products.data());
    for (std::size_t i = 0; i < block.row_count; ++i)
      forms[i] += products[i] * dense[k][i];
  }
  for (std::size_t i = 0; i < block.row_count; ++i) {
    const std::uint32_t* const dummies = block.dummies(i);
    for (std::size_t f = 0; f < block.factor_count; ++f) {
      if (dummies[f] == Design::kNoTerm) continue;
      const auto row = inverse.lower.row(dummies[f]);
      double cross_term = 0;
      for (std::size_t k = 0; k < dense.count; ++k)
        cross_term += row[to_eigen_index(k)] * dense[k][i];
      for (std::size_t g = 0; g < f; ++g)
        cross_term += dummies[g] != Design::kNoTerm ? row[dummies[g]] : 0;
      const Eigen::Index diagonal_index = dummies[f] - row.size();
      forms[i] += 2 * cross_term + (diagonal_index < 0
                                        ? row[dummies[f]]
                                        : inverse.diagonal[diagonal_index]);
    }
  }
  return forms;
}

struct Leverages {
  Buffer<double> by_row;
  Vector adjustment;  // the gradient of half the information's log-determinant
};

Leverages compute_leverages(const Design& design, const Table& table,
                            const Vector& beta, const InformationFactor& factor,
                            Runner& runner) {
  const Information inverse = factor.inverse(runner);
  const Blocks blocks = make_design_blocks(table);
  Leverages result{Buffer<double>(table.row_count), Vector::Zero(beta.size())};
  const auto sum_block = [&](std::size_t b) {
    DesignBlock block;
    design.fill(table, blocks[b], block);
    const BlockArray log_odds = compute_log_odds(block, beta, table, blocks[b]);
    const BlockArray forms = compute_quadratic_forms(block, inverse);
    Vector sums = Vector::Zero(beta.size());
    for (std::size_t i = 0; i < block.row_count; ++i) {
      const std::size_t row = blocks[b].begin + i;
      const double risk = to_probability(log_odds[i]);
      result.by_row[row] = table.weight(row) * risk * (1 - risk) * forms[i];
      const double score_adjustment = result.by_row[row] * (0.5 - risk);
      block.for_each_term(
          i, [&](auto term, double x) { sums[term] += score_adjustment * x; });
    }
    return sums;
  };
  runner.map_in_order(
      blocks.count(), DesignBlock::kMaxRows * (8 + design.solved_term_count()),
      sum_block,
      [&](std::size_t, const Vector& sums) { result.adjustment += sums; });
  return result;
}

RowIndices triplicate_row_indices(std::size_t row_count) {
  RowIndices row_indices(3 * row_count);
  for (std::size_t i = 0; i < row_indices.size(); ++i)
    row_indices[i] = static_cast<RowIndex>(i % row_count);
  return row_indices;
}

}  // namespace

PenalizedLikelihood::Point PenalizedLikelihood::evaluate_at(Vector beta) const {
  LikelihoodEvaluation evaluation =
      evaluate_likelihood(design_, table_, beta, runner_);
  InformationFactor factor(std::move(evaluation.information), runner_);
  const double deviance =
      evaluation.deviance - strength_ * factor.log_determinant();
  return {std::move(beta), std::move(evaluation.gradient), std::move(factor),
          evaluation.deviance, deviance};
}

InformationFactor PenalizedLikelihood::add_penalty(Point& point) const {
  Leverages leverages =
      compute_leverages(design_, table_, point.beta, point.factor, runner_);
  point.gradient += strength_ * leverages.adjustment;
  Buffer<double> weights = std::move(leverages.by_row);
  for (std::size_t row = 0; row < table_.row_count; ++row)
    weights[row] = table_.weight(row) + strength_ * weights[row];
  Table reweighted = table_;
  reweighted.weights = weights.data();
  return {
      evaluate_likelihood(design_, reweighted, point.beta, runner_).information,
      runner_};
}

PenalizedLikelihood::Point PenalizedLikelihood::maximize(
    Point current, double tolerance, const Vector* constraint) const {
  const std::vector<bool> aliased = current.factor.redundant_terms();
  // The penalty's curvature is approximate, so each step is scaled by the
  // length that was optimal for the previous one (the secant rule of Barzilai
  // and Borwein).
  double step_length = 1;
  Vector last_step;
  double last_slope = 0;
  for (int iteration = 0;; ++iteration) {
    std::unique_ptr<InformationFactor> penalized;
    if (strength_ > 0)
      penalized = std::make_unique<InformationFactor>(add_penalty(current));
    const InformationFactor& curvature =
        penalized ? *penalized : current.factor;
    Vector step = curvature.solve(current.gradient);
    if (constraint != nullptr) {
      const Vector constraint_direction = curvature.solve(*constraint);
      step -= constraint_direction *
              (constraint->dot(step) / constraint->dot(constraint_direction));
    }
    if (iteration == kMaxIterations || step.dot(current.gradient) < tolerance)
      return current;
    const double slope_decrease =
        iteration > 0 && penalized
            ? 1 - last_step.dot(current.gradient) / last_slope
            : 1;
    step_length =
        std::clamp(step_length / std::max(slope_decrease, kMinSlopeDecrease),
                   1.0, kMaxStepLength);
    step *= step_length;
    // The Armijo condition, which prevents oscillation.
    const auto has_sufficient_decrease = [&](const Point& candidate) {
      return current.deviance - candidate.deviance >
                 step.dot(current.gradient) / 2 &&
             candidate.factor.redundant_terms() == aliased;
    };
    Point candidate = evaluate_at(current.beta + step);
    for (int i = 0; i < kMaxStepHalvings && !has_sufficient_decrease(candidate);
         ++i) {
      step /= 2;
      step_length /= 2;
      candidate = evaluate_at(current.beta + step);
    }
    if (!has_sufficient_decrease(candidate)) return current;
    last_slope = step.dot(current.gradient);
    last_step = std::move(step);
    current = std::move(candidate);
  }
}

Coefficients fit_firth(const Design& design, const Table& table,
                       double tolerance, Runner& runner) {
  const double strength = mean_minority_weight(table);
  const PenalizedLikelihood likelihood(design, table, strength, runner);
  const PenalizedLikelihood::Point optimum =
      likelihood.maximize(likelihood.evaluate_at(fit_null_model(design, table)),
                          tolerance * strength);
  return {optimum.beta, optimum.factor.redundant_terms(),
          optimum.unpenalized_deviance};
}

AugmentedRows::AugmentedRows(const Design& design, const Table& table,
                             const Vector& beta, bool adds_indicator,
                             Runner& runner)
    : triplicated_(table, triplicate_row_indices(table.row_count)),
      table_(triplicated_.table()) {
  const InformationFactor factor(
      evaluate_likelihood(design, table, beta, runner).information, runner);
  const Buffer<double> leverages =
      compute_leverages(design, table, beta, factor, runner).by_row;
  for (std::size_t row = 0; row < table.row_count; ++row) {
    labels_.push_back(table.labels[row]);
    weights_.push_back(table.weight(row));
    frequencies_.push_back(get_frequency(table, row));
  }
  const double strength = mean_minority_weight(table);
  for (Label label = 0; label < 2; ++label) {
    for (const double leverage : leverages) {
      labels_.push_back(label);
      frequencies_.push_back(std::max(leverage / 2, kMinPseudoFrequency));
      weights_.push_back(strength * frequencies_.back());
    }
  }
  table_.labels = labels_.data();
  table_.weights = weights_.data();
  table_.frequencies = frequencies_.data();
  if (table.groups != nullptr) {
    groups_.assign(table.groups, table.groups + table.row_count);
    groups_.resize(table_.row_count, kNoGroup);
    table_.groups = groups_.data();
  }
  if (adds_indicator) {
    indicators_.assign(table.row_count, 1);
    indicators_.resize(table_.row_count, 2);
    table_.columns.push_back(
        {{nullptr, indicators_.data()}, {ColumnKind::kNominal, 2}});
  }
}

}  // namespace rosebud
