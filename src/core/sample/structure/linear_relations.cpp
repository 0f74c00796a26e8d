// A linear relation among skewed columns is nonlinear in their normal scores,
// so noise on the scores would distort it most in the tails, where rows have
// the highest leverage. A child therefore keeps about its parent's residual.
#include <cmath>
#include <utility>

#include "base/cholesky.h"
#include "base/sorting.h"
#include "data/normal_cells.h"
#include "sample/structure/relations.h"

namespace rosebud {
namespace {

constexpr double kMinChiSquared = 16;      // to add a predictor
constexpr double kMaxResidualRatio = 0.8;  // raw scale over score scale
constexpr double kMaxUnexplainedVariance = 0.5;
constexpr double kToleranceInSd = 0.5;
constexpr std::size_t kMaxSampledValues = 65536;

struct LinearFit {
  ColumnIndices predictors;
  Vector slopes;    // on the normalized scale
  Vector residual;  // of the normalized target
};

void fit_least_squares(LinearFit& fit,
                       const std::vector<NormalizedColumn>& normalized_columns,
                       const Vector& target, Runner& runner) {
  Matrix predictors(fit.predictors.size(), target.size());
  for (Eigen::Index k = 0; k < predictors.rows(); ++k)
    predictors.row(k) = normalized_columns[fit.predictors[k]].values;
  fit.slopes = Cholesky(predictors.lazyProduct(predictors.transpose()), runner)
                   .solve(predictors.lazyProduct(target));
  fit.residual = target - predictors.transpose().lazyProduct(fit.slopes);
}

// Forward selection among the candidates, starting from a skewed pair.
LinearFit select_predictors(
    const std::vector<NormalizedColumn>& normalized_columns, std::size_t y,
    const ColumnIndices& candidates, Runner& runner) {
  constexpr std::size_t kMaxPredictors = 5;
  LinearFit fit{{}, {}, normalized_columns[y].values};
  const double min_gain =
      kMinChiSquared / static_cast<double>(fit.residual.size());
  while (fit.predictors.size() < kMaxPredictors) {
    std::pair<double, std::size_t> best(
        std::sqrt(min_gain) * fit.residual.norm(), y);
    for (const std::size_t x : candidates) {
      if (!fit.predictors.empty() || normalized_columns[x].is_skewed ||
          normalized_columns[y].is_skewed)
        best = std::max(
            best,
            {std::abs(normalized_columns[x].values.dot(fit.residual)), x});
    }
    if (best.second == y) break;
    fit.predictors.push_back(best.second);
    fit_least_squares(fit, normalized_columns, normalized_columns[y].values,
                      runner);
  }
  return fit;
}

NormalizedColumn compute_normal_scores(const Buffer<double>& values) {
  Buffer<RankedRow> sorted(values.size());
  const std::size_t observed_count =
      ColumnSorter().sort({values.data()}, values.size(), sorted.data());
  const Buffer<ScoreCell> cells = compute_cells_by_rank(observed_count);
  Buffer<double> scores(values.size(), kMissing);
  for (std::size_t begin = 0, end = 0; begin < observed_count; begin = end) {
    while (end < observed_count && sorted[end].rank == begin) ++end;
    for (std::size_t i = begin; i < end; ++i)
      scores[sorted[i].row] = cell_to_score(cells[(begin + end) / 2]);
  }
  return NormalizedColumn(scores);
}

// Multiplicative relations are closer to linear on the normal-score scale.
bool fits_better_than_scores(const ScreeningSample& screening_sample,
                             std::size_t y, const LinearFit& fit,
                             Runner& runner) {
  std::vector<NormalizedColumn> scores;
  LinearFit score_fit;
  for (const std::size_t x : fit.predictors) {
    score_fit.predictors.push_back(scores.size());
    scores.push_back(compute_normal_scores(screening_sample.values[x]));
  }
  fit_least_squares(score_fit, scores,
                    compute_normal_scores(screening_sample.values[y]).values,
                    runner);
  return fit.residual.squaredNorm() <
         kMaxResidualRatio * score_fit.residual.squaredNorm();
}

Relation make_linear_relation(
    const Table& table, const std::vector<NormalizedColumn>& normalized_columns,
    std::size_t y, const LinearFit& fit) {
  std::vector<double> slopes;
  for (Eigen::Index k = 0; k < fit.slopes.size(); ++k)
    slopes.push_back(fit.slopes[k] * normalized_columns[y].norm /
                     normalized_columns[fit.predictors[k]].norm);
  // The value at which a child would have its parent's residual.
  const auto predict_value = [&table, y, predictors = fit.predictors,
                              slopes](const Child& child) {
    double value = table.columns[y][child.parent];
    for (std::size_t k = 0; k < predictors.size(); ++k) {
      const double step =
          child[predictors[k]] - table.columns[predictors[k]][child.parent];
      if (std::isfinite(step)) value += slopes[k] * step;
    }
    return value;
  };
  // About the noise that a normally distributed residual would receive.
  const double tolerance = kToleranceInSd * fit.residual.norm() *
                           normalized_columns[y].norm /
                           std::sqrt(static_cast<double>(fit.residual.size()));

  Random random{Key()};
  const RowIndices row_indices =
      subsample_rows(table.row_count, kMaxSampledValues, random);
  Buffer<double> sampled_values(row_indices.size());
  table.columns[y].gather(row_indices.data(), row_indices.size(),
                          sampled_values.data());
  Relation relation{"line", {y}, {}};
  relation.columns.insert(relation.columns.end(), fit.predictors.begin(),
                          fit.predictors.end());
  relation.derive = [=, observed = find_distinct_values(
                            {{sampled_values.data()}, {}},
                            sampled_values.size())](const Child& child) {
    const double value = predict_value(child);
    if (std::abs(child[y] - value) <= tolerance || !std::isfinite(value))
      return;
    const double nearest = find_nearest_value(observed, value);
    if (std::abs(nearest - value) < std::abs(child[y] - value))
      child.set(y, nearest);
  };
  return relation;
}

}  // namespace

Relations find_linear_relations(const ScreeningSample& screening_sample,
                                const CopiedMask& copied, const Relations& sums,
                                Runner& runner) {
  const std::vector<NormalizedColumn>& normalized_columns =
      screening_sample.normalized_columns;
  CopiedMask is_fixed = copied;
  for (const Relation& sum : sums) is_fixed[sum.columns[0]] = true;
  const std::size_t max_distance = max_column_distance(screening_sample.table);
  Relations relations;
  for (std::size_t y = 0; y < normalized_columns.size(); ++y) {
    if (is_fixed[y] || normalized_columns[y].values.size() == 0) continue;
    runner.checkpoint();
    // Candidates are columns whose values are final before column y is derived.
    ColumnIndices candidates;
    for (std::size_t x = y - std::min(y, max_distance);
         x < std::min(normalized_columns.size(), y + max_distance); ++x) {
      if (normalized_columns[x].values.size() > 0 &&
          (copied[x] || (x < y && !is_fixed[x])))
        candidates.push_back(x);
    }
    const LinearFit fit =
        select_predictors(normalized_columns, y, candidates, runner);
    const bool has_free_predictor =
        std::any_of(fit.predictors.begin(), fit.predictors.end(),
                    [&](std::size_t x) { return !copied[x]; });
    if (has_free_predictor &&
        fit.residual.squaredNorm() < kMaxUnexplainedVariance &&
        fits_better_than_scores(screening_sample, y, fit, runner))
      relations.push_back(make_linear_relation(screening_sample.table,
                                               normalized_columns, y, fit));
  }
  return relations;
}

}  // namespace rosebud
