#include "learn/oof_scores.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <utility>

#include "base/subsampling.h"
#include "learn/equating.h"

namespace rosebud {
namespace {

// Whether the fold trained on each of the reference rows that it scored.
std::vector<bool> mark_trained(const FoldScores& fold) {
  std::vector<bool> is_trained(fold.reference_scores.size(), true);
  for (const RowIndex index : fold.held_out_indices)
    if (index < is_trained.size()) is_trained[index] = false;
  return is_trained;
}

// Each reference row's mean score over the folds that trained on it, which is
// comparable with one fold's score of it. NaN if there are none.
Buffer<double> average_trained_scores(const std::vector<FoldScores>& folds) {
  const std::size_t row_count = folds.front().reference_scores.size();
  // The extra precision keeps the mean of equal scores equal to them.
  std::vector<long double> totals(row_count);
  std::vector<long double> counts(row_count);
  for (const FoldScores& fold : folds) {
    const std::vector<bool> is_trained = mark_trained(fold);
    for (std::size_t i = 0; i < row_count; ++i) {
      if (!is_trained.at(i)) continue;
      totals[i] += fold.reference_scores[i];
      ++counts[i];
    }
  }
  Buffer<double> means(row_count);
  for (std::size_t i = 0; i < row_count; ++i)
    means[i] = static_cast<double>(totals[i] / counts[i]);
  return means;
}

// Moves a fold's `scores` to the final model's scale, through the reference
// rows that both trained on.
void equate_fold(Buffer<double>& scores, const FoldScores& fold,
                 const Buffer<double>& final_scores) {
  const std::vector<bool> is_trained = mark_trained(fold);
  Buffer<double> from;
  Buffer<double> to;
  for (std::size_t i = 0; i < is_trained.size(); ++i) {
    if (!is_trained[i]) continue;
    from.push_back(fold.reference_scores[i]);
    to.push_back(final_scores.at(i));
  }
  equate_scores(scores, std::move(from), std::move(to));
}

// Evenly spaced quantiles, with enough scores beyond each for it to be stable.
Buffer<double> compute_stable_quantiles(Buffer<double> scores) {
  constexpr std::size_t kScoresPerInterval = 20;
  if (scores.empty()) return scores;
  sort_scores(scores);
  const std::size_t interval_count =
      std::max<std::size_t>(scores.size() / kScoresPerInterval, 2);
  Buffer<double> quantiles;
  for (std::size_t i = 1; i < interval_count; ++i) {
    const double probability =
        static_cast<double>(i) / static_cast<double>(interval_count);
    const double rank =
        std::ceil(static_cast<double>(scores.size()) * probability);
    quantiles.push_back(scores[static_cast<std::size_t>(rank) - 1]);
  }
  return quantiles;
}

// Returns the final model's scores of the reference rows, corrected for
// in-sample optimism. The fold with no test rows measures it, by holding out
// rows of every period.
Buffer<double> remove_optimism(Buffer<double> final_scores,
                               const std::vector<FoldScores>& folds) {
  const auto fold = std::find_if(
      folds.begin(), folds.end(),
      [](const FoldScores& other) { return other.row_indices.empty(); });
  if (fold == folds.end() || final_scores.empty()) return final_scores;
  Buffer<double> held_out =
      gather_rows(fold->reference_scores.data(), fold->held_out_indices);
  equate_fold(held_out, *fold, final_scores);
  Buffer<double> in_sample =
      gather_rows(final_scores.data(), fold->held_out_indices);
  equate_scores(final_scores, compute_stable_quantiles(std::move(in_sample)),
                compute_stable_quantiles(std::move(held_out)));
  return final_scores;
}

// Equates the majority class's scores in the tested periods to `all_periods`.
void move_to_population(OofScores& pooled, const Table& table,
                        Buffer<double> all_periods) {
  const Label majority = table.labels[select_reference_rows(table).front()];
  Buffer<double> tested_periods;
  for (std::size_t i = 0; i < pooled.scores.size(); ++i) {
    if (table.labels[pooled.row_indices[i]] == majority)
      tested_periods.push_back(pooled.scores[i]);
  }
  equate_scores(pooled.population_scores, std::move(tested_periods),
                std::move(all_periods));
}

bool skips_earliest_rows(const Table& table, const RowIndices& row_indices) {
  if (table.times == nullptr) return false;
  double first_tested = std::numeric_limits<double>::infinity();
  for (const RowIndex row : row_indices)
    first_tested = std::min(first_tested, table.times[row]);
  return *std::min_element(table.times, table.times + table.row_count) <
         first_tested;
}

std::array<double, 2> compute_priors(const Table& table) {
  const std::vector<double> totals = table.class_weights();
  const double sum = totals[0] + totals[1];
  return {totals[0] / sum, totals[1] / sum};
}

// Scales the negatives' weights so that the rows have the table's class priors.
void restore_priors(OofScores& pooled, const Table& table) {
  const Buffer<Label> labels = gather_rows(table.labels, pooled.row_indices);
  pooled.weights.resize(labels.size(), 1);
  const Table tested{
      {}, labels.data(), labels.size(), 2, pooled.weights.data()};
  const double prevalence = compute_priors(table)[1];
  const std::array<double, 2> priors = compute_priors(tested);
  const double scale = (1 - prevalence) / prevalence * priors[1] / priors[0];
  for (std::size_t i = 0; i < labels.size(); ++i)
    if (labels[i] == 0) pooled.weights[i] *= scale;
}

double count_repeats(const Table& table, const RowIndices& row_indices) {
  std::vector<bool> is_tested(table.row_count);
  for (const RowIndex row : row_indices) is_tested[row] = true;
  return static_cast<double>(row_indices.size()) /
         static_cast<double>(
             std::count(is_tested.begin(), is_tested.end(), true));
}

template <typename T>
void append(Buffer<T>& values, const Buffer<T>& suffix) {
  values.insert(values.end(), suffix.begin(), suffix.end());
}

}  // namespace

RowIndices select_reference_rows(const Table& table) {
  constexpr std::size_t kMaxReferenceRows = 2048;
  constexpr std::size_t kMaxTemporalReferenceRows = 8192;
  // With times, the decision thresholds are also estimated from these rows.
  const std::size_t max_count =
      table.times != nullptr ? kMaxTemporalReferenceRows : kMaxReferenceRows;
  const ClassRows classes = table.class_rows();
  const auto majority =
      std::max_element(classes.begin(), classes.end(),
                       [](const RowIndices& a, const RowIndices& b) {
                         return a.size() < b.size();
                       });
  Random random{Key()};
  return subsample_rows(*majority, max_count, random);
}

RowIndices find_held_out_indices(const Table& table,
                                 const RowIndices& reference_rows,
                                 const RowIndices& eligible_rows,
                                 const RowIndices& training_rows) {
  std::vector<bool> is_held_out(table.row_count);
  for (const RowIndex row : eligible_rows) is_held_out[row] = true;
  for (const RowIndex row : training_rows) is_held_out[row] = false;
  RowIndices indices;
  for (RowIndex i = 0; i < reference_rows.size(); ++i)
    if (is_held_out[reference_rows[i]]) indices.push_back(i);
  return indices;
}

OofScores pool_folds(const Table& table, std::vector<FoldScores> folds,
                     Buffer<double> final_scores, bool needs_pseudocount) {
  OofScores pooled;
  if (needs_pseudocount) {
    Buffer<double> all_scores;
    for (const FoldScores& fold : folds) append(all_scores, fold.scores);
    pooled.pseudocount = choose_pseudocount(all_scores);
  }
  add_pseudocount(final_scores, pooled.pseudocount);
  if (folds.at(0).is_averaged) final_scores = average_trained_scores(folds);
  for (std::size_t k = 0; k < folds.size(); ++k) {
    FoldScores& fold = folds[k];
    add_pseudocount(fold.scores, pooled.pseudocount);
    add_pseudocount(fold.reference_scores, pooled.pseudocount);
    equate_fold(fold.scores, fold, final_scores);
    append(pooled.row_indices, fold.row_indices);
    append(pooled.weights, fold.weights);
    append(pooled.scores, fold.scores);
    pooled.folds.resize(pooled.scores.size(), static_cast<int>(k));
    if (!fold.row_indices.empty()) ++pooled.fit_count;
  }
  restore_priors(pooled, table);
  pooled.repeats = count_repeats(table, pooled.row_indices);
  pooled.population_scores = pooled.scores;
  pooled.is_forward = skips_earliest_rows(table, pooled.row_indices);
  if (pooled.is_forward) {
    move_to_population(pooled, table,
                       remove_optimism(std::move(final_scores), folds));
  }
  return pooled;
}

}  // namespace rosebud
