#include "learn/scorecard/step_function.h"

#include <algorithm>
#include <numeric>

#include "base/values.h"

namespace rosebud {
namespace {

// The weight of an empty category, as a fraction of the non-missing weight.
constexpr double kEmptyCategoryWeight = 1e-9;

// Adjacent bins that form one step. `end` is an exclusive index into the bin
// order.
struct Run {
  BinTotal total;
  std::size_t end;
};

using Runs = std::vector<Run>;

// An empty bin is merged with its neighbour.
Runs pool_adjacent_violators(const std::vector<BinTotal>& totals,
                             const std::vector<std::size_t>& order,
                             int direction) {
  Runs runs;
  for (std::size_t index = 0; index < order.size(); ++index) {
    Run run{totals[order[index]], index + 1};
    while (!runs.empty() &&
           (run.total.weight == 0 || runs.back().total.weight == 0 ||
            direction * (run.total.mean() - runs.back().total.mean()) < 0)) {
      run.total = run.total + runs.back().total;
      runs.pop_back();
    }
    runs.push_back(run);
  }
  return runs;
}

// Optimally merges `runs` into at most `max_steps` steps, by Fisher's dynamic
// programming algorithm.
Runs merge_runs(const Runs& runs, std::size_t max_steps, double step_penalty) {
  struct Solution {
    double gain = -kInfinity;
    std::size_t start = 0;  // of the last step
    BinTotal last_step{};
  };
  max_steps = std::min(max_steps, runs.size());
  // best[end][k] is the optimal division of runs [0, end) into k steps.
  std::vector<std::vector<Solution>> best(runs.size() + 1,
                                          std::vector<Solution>(max_steps + 1));
  best[0][0].gain = 0;
  for (std::size_t end = 1; end <= runs.size(); ++end) {
    BinTotal last_step;
    for (std::size_t start = end; start-- > 0;) {
      last_step = last_step + runs[start].total;
      const double step_gain = last_step.explained_squares() - step_penalty;
      for (std::size_t k = 1; k <= max_steps; ++k) {
        const double gain = best[start][k - 1].gain + step_gain;
        if (gain > best[end][k].gain) best[end][k] = {gain, start, last_step};
      }
    }
  }
  const std::vector<Solution>& full_solutions = best.back();
  std::size_t step_count =
      std::max_element(full_solutions.begin() + 1, full_solutions.end(),
                       [](const Solution& a, const Solution& b) {
                         return a.gain < b.gain;
                       }) -
      full_solutions.begin();
  Runs merged(step_count);
  for (std::size_t end = runs.size(); step_count > 0; --step_count) {
    merged[step_count - 1] = {best[end][step_count].last_step,
                              runs[end - 1].end};
    end = best[end][step_count].start;
  }
  return merged;
}

}  // namespace

StepFunction fit_step_function(std::vector<BinTotal> totals,
                               const StepConstraints& constraints) {
  const BinTotal missing = totals.back();
  const BinTotal observed =
      std::accumulate(totals.begin(), totals.end() - 1, BinTotal());
  const BinTotal overall = observed + missing;
  std::vector<std::size_t> order(totals.size() - 1);
  std::iota(order.begin(), order.end(), 0);
  if (!constraints.is_ordered) {
    // An empty category gets the overall mean, and so joins the nearest step.
    for (const std::size_t bin : order) {
      if (totals[bin].weight == 0)
        totals[bin] = {kEmptyCategoryWeight * observed.weight,
                       kEmptyCategoryWeight * observed.sum};
    }
    std::stable_sort(order.begin(), order.end(), [&](auto a, auto b) {
      return totals[a].mean() < totals[b].mean();
    });
  }

  StepFunction steps{
      order, {}, constraints.step_penalty - observed.explained_squares()};
  std::size_t index = 0;
  for (const Run& run :
       merge_runs(pool_adjacent_violators(totals, order, constraints.direction),
                  constraints.max_steps, constraints.step_penalty)) {
    for (; index < run.end; ++index)
      steps.by_bin[order[index]] = steps.values.size();
    steps.values.push_back(run.total.mean());
    steps.gain += run.total.explained_squares() - constraints.step_penalty;
  }
  const double missing_step_gain =
      observed.explained_squares() + missing.explained_squares() -
      overall.explained_squares() - constraints.step_penalty;
  steps.values.push_back(missing_step_gain > 0 ? missing.mean()
                                               : overall.mean());
  steps.gain += std::max(missing_step_gain, 0.0);
  return steps;
}

}  // namespace rosebud
