#include "learn/tree/c45_split.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace rosebud::c45 {
namespace {

// The rounding tolerance for comparing sums of fractional weights.
constexpr double kEpsilon = 1e-6;
// A test qualifies if its gain is at most this far below the average.
constexpr double kGainTolerance = 1e-3;
constexpr double kMaxRequiredSideWeight = 25;

double sum_weights(Weights weights) { return weights[0] + weights[1]; }
void add_weights(Weights& sum, Weights addend) {
  sum = {sum[0] + addend[0], sum[1] + addend[1]};
}
double w_log_w(double weight) {
  return weight < kEpsilon ? 0 : weight * std::log2(weight);
}

// Returns the class entropy times the total weight, in bits.
double compute_information(Weights weights) {
  return w_log_w(sum_weights(weights)) - w_log_w(weights[0]) -
         w_log_w(weights[1]);
}

// Computes a test's gain and gain ratio. Cases with a missing value add no
// gain, and count as an extra branch in the split information.
SplitTest score_split(const std::vector<Weights>& branches, double total_weight,
                      double penalty) {
  Weights observed{};
  double branch_bits = 0;
  double split_bits = w_log_w(total_weight);
  for (const Weights& branch : branches) {
    add_weights(observed, branch);
    branch_bits += compute_information(branch);
    split_bits -= w_log_w(sum_weights(branch));
  }
  split_bits -= w_log_w(total_weight - sum_weights(observed));
  const double bits = compute_information(observed) - branch_bits - penalty;
  return {0, bits / total_weight,
          split_bits > kEpsilon ? bits / split_bits : 0};
}

std::optional<SplitTest> find_categorical_test(const Table& table,
                                               const Column& column,
                                               const Cases& cases,
                                               double total_weight,
                                               double min_cases) {
  std::vector<Weights> branches(column.field.level_count + 2);
  for (const auto [row, weight] : cases)
    branches[column.category(row)][table.labels[row]] += weight;
  branches.pop_back();  // the missing values
  branches.erase(std::remove(branches.begin(), branches.end(), Weights{}),
                 branches.end());
  const auto large_branch_count =
      std::count_if(branches.begin(), branches.end(), [&](Weights branch) {
        return sum_weights(branch) >= min_cases - kEpsilon;
      });
  if (large_branch_count < 2) return std::nullopt;
  return score_split(branches, total_weight, 0);
}

// Fetching the cases ahead of the scan lets their cache misses overlap.
void gather_weights(const Table& table, const Buffer<RankedRow>& order,
                    const Cases& cases, std::vector<Weights>& out,
                    Runner& runner) {
  out.assign(order.size(), {});
  for (std::size_t i = 0; i < order.size(); ++i) {
    runner.checkpoint_periodically(i);
    const auto [row, weight] = cases[order[i].row];
    out[i][table.labels[row]] = weight;
  }
}

// `sorted_weights` has the weights of the cases in `order`.
std::optional<SplitTest> find_threshold_test(
    const Buffer<RankedRow>& order, const std::vector<Weights>& sorted_weights,
    double total_weight, double min_cases, Runner& runner) {
  Weights observed{};
  for (const Weights& case_weights : sorted_weights)
    add_weights(observed, case_weights);
  // Each side needs 10% of the mean class weight, capped at
  // kMaxRequiredSideWeight, and at least `min_cases`.
  const double min_side_weight =
      std::max(min_cases,
               std::min(kMaxRequiredSideWeight, sum_weights(observed) / 20)) -
      kEpsilon;
  const auto get_right_weights = [&](Weights left) {
    return Weights{observed[0] - left[0], observed[1] - left[1]};
  };

  struct Candidate {
    Weights left{};
    std::size_t left_count = 0;
  };
  Candidate best;
  double best_bits = compute_information(observed);
  const auto update_best = [&](const Candidate& candidate) {
    const double bits = compute_information(candidate.left) +
                        compute_information(get_right_weights(candidate.left));
    if (candidate.left_count == 0 || bits >= best_bits - kEpsilon) return;
    best_bits = bits;
    best = candidate;
  };
  // The best threshold is never inside a run of one class (Fayyad and Irani),
  // so a candidate is evaluated only once the next one shows that it is at a
  // class boundary.
  Candidate previous{{-1, -1}};
  Candidate pending = previous;
  Weights left{};
  double threshold_count = 0;
  for (std::size_t left_count = 1; left_count < order.size(); ++left_count) {
    runner.checkpoint_periodically(left_count);
    add_weights(left, sorted_weights[left_count - 1]);
    if (order[left_count - 1].rank == order[left_count].rank) continue;
    if (sum_weights(left) < min_side_weight ||
        sum_weights(get_right_weights(left)) < min_side_weight)
      continue;
    ++threshold_count;
    if (left[0] != previous.left[0] && left[1] != previous.left[1])
      update_best(pending);
    previous = std::exchange(pending, {left, left_count});
  }
  update_best(pending);
  if (best.left_count == 0) return std::nullopt;
  // Release 8 subtracts the bits needed to encode the threshold.
  SplitTest test = score_split({best.left, get_right_weights(best.left)},
                               total_weight, std::log2(threshold_count));
  if (test.gain <= kEpsilon) return std::nullopt;
  test.left_count = best.left_count;
  return test;
}

// A column with at least 0.3 levels per row has an inflated gain, so it is
// excluded from the average gain.
bool has_many_values(const Column& column, std::size_t row_count) {
  return column.field.kind == ColumnKind::kNominal &&
         10 * column.field.level_count >= 3 * row_count;
}

}  // namespace

std::optional<SplitTest> choose_split_test(const Table& table,
                                           const NodeCases& node_cases,
                                           Weights weights, double min_cases,
                                           Runner& runner) {
  const double total_weight = sum_weights(weights);
  if (total_weight < 2 * min_cases - kEpsilon ||
      std::min(weights[0], weights[1]) < kEpsilon) {
    return std::nullopt;
  }
  std::vector<std::optional<SplitTest>> tests(table.columns.size());
  runner.for_each_with<std::vector<Weights>>(
      tests.size(), 4 * tests.size() * node_cases.cases.size(),
      [&](std::size_t j, std::vector<Weights>& sorted_weights) {
        const Column& column = table.columns[j];
        if (column.field.kind == ColumnKind::kNominal) {
          tests[j] = find_categorical_test(table, column, node_cases.cases,
                                           total_weight, min_cases);
        } else {
          gather_weights(table, node_cases.orders[j], node_cases.cases,
                         sorted_weights, runner);
          tests[j] = find_threshold_test(node_cases.orders[j], sorted_weights,
                                         total_weight, min_cases, runner);
        }
        if (tests[j]) tests[j]->column = j;
      });

  const auto is_many_valued = [&](const Column& column) {
    return has_many_values(column, table.row_count);
  };
  const bool all_many_valued =
      std::all_of(table.columns.begin(), table.columns.end(), is_many_valued);
  double total_gain = 0;
  double test_count = 0;
  for (const std::optional<SplitTest>& test : tests) {
    if (!test ||
        (!all_many_valued && is_many_valued(table.columns[test->column])))
      continue;
    total_gain += test->gain;
    ++test_count;
  }
  if (test_count == 0) return std::nullopt;

  std::optional<SplitTest> best;
  for (const std::optional<SplitTest>& test : tests) {
    if (test && test->gain >= total_gain / test_count - kGainTolerance &&
        test->ratio > (best ? best->ratio : 0) + kEpsilon) {
      best = test;
    }
  }
  return best;
}

}  // namespace rosebud::c45
