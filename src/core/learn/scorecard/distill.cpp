#include "learn/scorecard/distill.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <utility>

#include "base/logistic.h"

namespace rosebud {
namespace {

constexpr std::size_t kMaxVariables = 15;
// The penalty per step is kStepPenaltyFraction of the deviance that the target
// explains, and at least kMinStepPenalty. A new variable must also gain more
// than kMinVariableGainInSteps step penalties.
constexpr double kStepPenaltyFraction = 3e-4;
constexpr double kMinStepPenalty = 0.03;
constexpr double kMinVariableGainInSteps = 2;
constexpr int kFinalSweepCount = 5;
// Below this residual, the tangent slope replaces the secant slope.
constexpr double kMinSecantResidual = 1e-4;

// Forward selection with backfitting, which minimizes the Kullback-Leibler
// divergence from the target probabilities.
class Backfitter {
 public:
  Backfitter(const Table& table, const Buffer<double>& target,
             std::size_t max_bins, const Directions& directions, Runner& runner)
      : table_(table),
        target_(target),
        directions_(directions),
        max_bins_(max_bins),
        candidates_(table.columns.size()),
        target_probabilities_(table.row_count),
        residuals_(table.row_count),
        weights_(table.row_count) {
    runner.for_each(candidates_.size(), 16 * table.cell_count(),
                    [&](std::size_t j) {
                      Candidate& candidate = candidates_[j];
                      candidate.fine_binning = make_fine_binning(table, j);
                      for (std::size_t row = 0; row < table.row_count; ++row)
                        candidate.bins.push_back(static_cast<std::uint8_t>(
                            candidate.fine_binning.bin(table, row)));
                    });
    BinTotal probability_total;
    for (std::size_t row = 0; row < table.row_count; ++row) {
      target_probabilities_[row] = to_probability(target[row]);
      probability_total =
          probability_total +
          BinTotal{table.weight(row),
                   table.weight(row) * target_probabilities_[row]};
    }
    for (std::size_t row = 0; row < table.row_count; ++row)
      residuals_[row] = target[row] - to_log_odds(probability_total.mean());
    update_weights();
    double explained_deviance = 0;
    for (std::size_t row = 0; row < table.row_count; ++row)
      explained_deviance += weights_[row] * residuals_[row] * residuals_[row];
    step_penalty_ =
        std::max(kStepPenaltyFraction * explained_deviance, kMinStepPenalty);
  }

  // Adds the unselected column with the highest gain. Returns false if no gain
  // is sufficient.
  bool add_best_column(Runner& runner) {
    std::vector<double> gains(candidates_.size());
    runner.for_each(gains.size(), 4 * table_.cell_count(), [&](std::size_t j) {
      if (!candidates_[j].steps) gains[j] = fit_column_steps(j).gain;
    });
    const auto best = std::max_element(gains.begin(), gains.end());
    if (best == gains.end() || *best <= kMinVariableGainInSteps * step_penalty_)
      return false;
    selected_columns_.push_back(best - gains.begin());
    refit_column(selected_columns_.back());
    return true;
  }

  void run_sweep(Runner& runner) {
    for (const std::size_t j : selected_columns_) {
      runner.checkpoint();
      refit_column(j);
    }
    update_weights();
  }

  [[nodiscard]] std::size_t size() const { return selected_columns_.size(); }

  [[nodiscard]] std::vector<ColumnEffect> get_effects() const {
    std::vector<ColumnEffect> effects;
    for (const std::size_t j : selected_columns_)
      effects.push_back({candidates_[j].fine_binning, *candidates_[j].steps});
    return effects;
  }

 private:
  struct Candidate {
    Binning fine_binning;
    Buffer<std::uint8_t> bins;          // by row
    std::optional<StepFunction> steps;  // set once the column is selected
  };

  // A row's weight is the secant slope between its fitted and target
  // probabilities. Least squares on the residuals then has the likelihood's
  // gradient, as in Newton's method, but cannot overshoot where a fitted
  // probability is far too low.
  void update_weights() {
    for (std::size_t row = 0; row < table_.row_count; ++row) {
      const double residual = residuals_[row];
      const double fitted = to_probability(target_[row] - residual);
      weights_[row] = table_.weight(row) *
                      (std::abs(residual) > kMinSecantResidual
                           ? (target_probabilities_[row] - fitted) / residual
                           : fitted * (1 - fitted));
    }
  }

  // Fits a step function of column `j` to its partial residuals.
  [[nodiscard]] StepFunction fit_column_steps(std::size_t j) const {
    const Candidate& candidate = candidates_[j];
    std::vector<BinTotal> totals(candidate.fine_binning.bin_count + 1);
    for (std::size_t row = 0; row < table_.row_count; ++row) {
      BinTotal& total = totals[candidate.bins[row]];
      total = total + BinTotal{weights_[row], weights_[row] * residuals_[row]};
    }
    for (std::size_t bin = 0; candidate.steps && bin < totals.size(); ++bin)
      totals[bin].sum += totals[bin].weight * candidate.steps->get_value(bin);
    return fit_step_function(
        std::move(totals),
        {max_bins_, step_penalty_, candidate.fine_binning.is_ordered(),
         get_direction(directions_, j)});
  }

  void refit_column(std::size_t j) {
    Candidate& candidate = candidates_[j];
    StepFunction steps = fit_column_steps(j);
    std::vector<double> changes(candidate.fine_binning.bin_count + 1);
    for (std::size_t bin = 0; bin < changes.size(); ++bin)
      changes[bin] = steps.get_value(bin) -
                     (candidate.steps ? candidate.steps->get_value(bin) : 0);
    for (std::size_t row = 0; row < table_.row_count; ++row)
      residuals_[row] -= changes[candidate.bins[row]];
    candidate.steps = std::move(steps);
  }

  const Table& table_;
  const Buffer<double>& target_;
  const Directions& directions_;
  std::size_t max_bins_;
  double step_penalty_ = 0;
  std::vector<Candidate> candidates_;
  std::vector<std::size_t> selected_columns_;
  // By row. A residual is the target log-odds minus the fitted log-odds.
  Buffer<double> target_probabilities_;
  Buffer<double> residuals_;
  Buffer<double> weights_;
};

}  // namespace

std::vector<ColumnEffect> distill_effects(const Table& table,
                                          const Buffer<double>& target,
                                          std::size_t max_bins,
                                          const Directions& directions,
                                          Runner& runner) {
  Backfitter backfitter(table, target, max_bins, directions, runner);
  while (backfitter.size() < kMaxVariables &&
         backfitter.add_best_column(runner))
    backfitter.run_sweep(runner);
  for (int i = 0; i < kFinalSweepCount; ++i) backfitter.run_sweep(runner);
  return backfitter.get_effects();
}

}  // namespace rosebud
