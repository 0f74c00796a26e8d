#include "learn/ensemble/fold_scores.h"

#include <algorithm>

#include "learn/ensemble/cross_fit.h"

namespace rosebud {
namespace {

std::vector<std::size_t> find_cross_fitted(const Features& features) {
  std::vector<std::size_t> feature_indices;
  for (std::size_t f = 0; f < features.size(); ++f)
    if (is_cross_fitted(features, f)) feature_indices.push_back(f);
  return feature_indices;
}

// Bins `rows` of `source`, which ascend. A stored category statistic includes
// the labels of the pool's rows, so those rows get cross-fitted ones, as new
// rows would.
Bins bin_as_new_rows(const Features& features, const Table& source,
                     const Pool& pool, const Bins& pool_bins,
                     const RowIndices& rows, Runner& runner) {
  Bins bins =
      bin_rows(features, Subset(source, rows).table(), {0, rows.size()});
  const std::vector<std::size_t> feature_indices = find_cross_fitted(features);
  if (feature_indices.empty()) return bins;
  Bins cross_fitted = pool_bins;
  const Table& table = pool.table();
  const CrossFitter fitter(table, pool.minority_class, table.row_count, Key());
  runner.for_each(
      feature_indices.size(), 4 * table.cell_count(), [&](std::size_t index) {
        const std::size_t f = feature_indices[index];
        fitter.rebin(features, f, cross_fitted);
        auto match = pool.row_indices.begin();
        for (std::size_t i = 0; i < rows.size(); ++i) {
          match = std::lower_bound(match, pool.row_indices.end(), rows[i]);
          if (match != pool.row_indices.end() && *match == rows[i])
            bins[f][i] = cross_fitted[f][match - pool.row_indices.begin()];
        }
      });
  return bins;
}

// A fold's model was tuned on category statistics from its own training rows,
// but in the averaged model it gets those of all the rows, and scores them
// higher. So its test rows are scored again, with statistics that omit only the
// row itself and a few others.
void rescore_test_rows(const Pool& pool, const Features& features,
                       const Fold& fold, const LogOdds& blend, double* scores) {
  const std::vector<std::size_t> feature_indices = find_cross_fitted(features);
  if (feature_indices.empty()) return;
  const Subset rows(pool.table(), fold.row_indices);
  const CrossFitter fitter = CrossFitter::for_test_rows(
      rows.table(), pool.minority_class, fold.test.begin);
  Bins bins = fold.bins;
  for (const std::size_t f : feature_indices) fitter.rebin(features, f, bins);
  blend.evaluate(features, bins, fold.test, scores);
}

}  // namespace

std::vector<FoldScores> score_folds(const Table& source, const Pool& pool,
                                    const Bins& pool_bins, const Folds& folds,
                                    const std::vector<LogOdds>& blends,
                                    const double* test_log_odds,
                                    Runner& runner) {
  std::vector<FoldScores> fold_scores;
  for (const Fold& fold : folds.folds) {
    if (fold.test.begin == pool.row_indices.size())
      continue;  // the refit has no test rows
    FoldScores& result = fold_scores.emplace_back();
    result.is_averaged = fold.is_retained;
    for (std::size_t row = fold.test.begin; row < fold.test.end; ++row) {
      result.row_indices.push_back(pool.row_indices[fold.row_indices[row]]);
      result.weights.push_back(fold.weights[row]);
      result.scores.push_back(*test_log_odds++);
    }
  }

  const RowIndices reference_rows = select_reference_rows(source);
  const Range reference_range{0, reference_rows.size()};
  const Bins bins = bin_as_new_rows(folds.features, source, pool, pool_bins,
                                    reference_rows, runner);
  folds.for_each(runner, [&](std::size_t k) {
    if (k >= fold_scores.size()) return;
    const Fold& fold = folds.folds[k];
    if (fold.is_retained) {
      rescore_test_rows(pool, folds.features, fold, blends[k],
                        fold_scores[k].scores.data());
    }
    const RowIndices training_rows(
        fold.row_indices.begin(),
        fold.row_indices.begin() +
            static_cast<std::ptrdiff_t>(fold.test.begin));
    fold_scores[k].held_out_indices = find_held_out_indices(
        source, reference_rows, pool.row_indices,
        gather_rows(pool.row_indices.data(), training_rows));
    Buffer<double>& scores = fold_scores[k].reference_scores;
    scores.resize(reference_rows.size());
    blends[k].evaluate(folds.features, bins, reference_range, scores.data());
  });
  return fold_scores;
}

}  // namespace rosebud
