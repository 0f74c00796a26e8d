#include "learn/ensemble/fold.h"

#include <cmath>

#include "learn/ensemble/cross_fit.h"

namespace rosebud {
namespace {

enum Stream { kPrepare, kDraws, kChildren, kRates, kMembers };

// A draw can require a neighbour search, so trees reuse a few samples.
constexpr std::size_t kSampleCount = 8;
constexpr std::size_t kMaxChildrenPerRow = 8;
constexpr std::size_t kMaxChildRows = 50000;
constexpr int kRecalibrationPassCount = 2;

// `fold_row_indices` maps each row of the sampler's input to a row of `fold`.
Sample gather_sample(const Draw& draw, const RowIndices& fold_row_indices,
                     const Fold& fold) {
  Sample sample;
  std::array<double, 2> weight_sums{};
  for (std::size_t i = 0; i < draw.parents.size(); ++i) {
    const RowIndex row = fold_row_indices[draw.parents[i]];
    const ClassRole role = row < fold.minority_count ? kMinority : kMajority;
    const double weight = draw.weights.empty() ? 1 : draw.weights[i];
    WeightedRows& weighted_rows = sample.weighted_rows[role];
    if (weighted_rows.empty() || weighted_rows.back().row != row)
      weighted_rows.push_back({row, 0});
    weighted_rows.back().weight += weight;
    weight_sums[role] += weight;
    ++sample.draw_counts[role];
  }
  for (const ClassRole role : {kMajority, kMinority}) {
    for (WeightedRow& weighted_row : sample.weighted_rows[role])
      weighted_row.weight *= fold.class_weights[role] / weight_sums[role];
  }
  return sample;
}

// A synthetic child has its parent's categories, so it copies the parent's
// categorical and cross-fitted bins.
void bin_children(const Features& features, const Table& children, Fold& fold) {
  for (std::size_t f = 0; f < features.size(); ++f) {
    if (features[f].type == Feature::Type::kLevel ||
        is_cross_fitted(features, f)) {
      Bin* const bins = fold.bins[f];
      for (RowIndex row = 0; row < fold.minority_count; ++row)
        std::fill_n(bins + fold.child_row(row, 0), fold.children_per_row,
                    bins[row]);
      continue;
    }
    bin_feature(features, f, children, {0, children.row_count}, fold.bins,
                fold.test.end);
  }
}

}  // namespace

double Fold::compute_test_loss(const double* odds) const {
  double odds_multiplier = 1;
  for (int pass = 0; pass < kRecalibrationPassCount; ++pass) {
    double observed = 0;
    double expected = 0;
    for (std::size_t row = test.begin; row < test.end; ++row) {
      const double adjusted_odds = odds_multiplier * odds[row - test.begin];
      observed += weights[row] * class_roles[row];
      expected += weights[row] * (1 - 1 / (1 + adjusted_odds));
    }
    if (observed == 0 || expected == 0) return 0;
    odds_multiplier *= observed / expected;
  }
  double loss = 0;
  for (std::size_t row = test.begin; row < test.end; ++row) {
    const double adjusted_odds = odds_multiplier * odds[row - test.begin];
    loss += weights[row] * std::log1p(class_roles[row] == kMinority
                                          ? 1 / adjusted_odds
                                          : adjusted_odds);
  }
  return loss;
}

Fold make_fold(const Pool& pool, const BinnedData& binned, const Split& split,
               const Sampler& sampler, Key key, Runner& runner) {
  const Table& table = pool.table();
  const Subset train(table, split.train);
  Fold fold;
  fold.key = key.child(kMembers);
  fold.minority_count = train.table().class_counts()[pool.minority_class];
  fold.test = {split.train.size(), split.train.size() + split.test.size()};
  fold.row_indices.resize(split.train.size());
  RowIndices fold_row_indices(split.train.size());
  RowIndices minority_rows;
  std::array<RowIndex, 2> next_row{static_cast<RowIndex>(fold.minority_count),
                                   0};
  for (RowIndex i = 0; i < fold_row_indices.size(); ++i) {
    const RowIndex row = split.train[i];
    const ClassRole role =
        table.labels[row] == pool.minority_class ? kMinority : kMajority;
    fold_row_indices[i] = next_row[role]++;
    fold.row_indices[fold_row_indices[i]] = row;
    fold.class_weights[role] += table.weight(row);
    if (role == kMinority) minority_rows.push_back(i);
  }
  fold.row_indices.insert(fold.row_indices.end(), split.test.begin(),
                          split.test.end());
  for (const RowIndex row : fold.row_indices) {
    fold.class_roles.push_back(
        table.labels[row] == pool.minority_class ? kMinority : kMajority);
    fold.weights.push_back(table.weight(row));
  }

  const PreparedSamplerPtr prepared_sampler =
      sampler.prepare(train.table(), key.child(kPrepare), runner);
  const std::size_t sample_count = sampler.is_random() ? kSampleCount : 1;
  for (std::size_t i = 0; i < sample_count; ++i) {
    runner.checkpoint();
    const Draw draw =
        prepared_sampler->draw(key.child(kDraws).child(i), runner);
    fold.samples.push_back(gather_sample(draw, fold_row_indices, fold));
  }

  fold.children_per_row = std::clamp<std::size_t>(
      kMaxChildRows / fold.minority_count, 1, kMaxChildrenPerRow);
  RowIndices parents;
  for (const RowIndex row : minority_rows)
    parents.insert(parents.end(), fold.children_per_row, row);
  const Draw children = prepared_sampler->draw_children(
      std::move(parents), key.child(kChildren), runner);
  if (!children.write_numeric) fold.children_per_row = 0;
  fold.bins = binned.bins.gather_rows(
      fold.row_indices, fold.minority_count * fold.children_per_row);
  const Subset fold_subset(table, fold.row_indices);
  const CrossFitter fitter(fold_subset.table(), pool.minority_class,
                           fold.test.begin, key.child(kRates));
  runner.for_each(
      binned.features.size(), 4 * table.cell_count(),
      [&](std::size_t f) { fitter.rebin(binned.features, f, fold.bins); });
  if (fold.children_per_row > 0) {
    bin_children(binned.features,
                 children.materialize(train.table(), runner).table(), fold);
  }
  return fold;
}

}  // namespace rosebud
