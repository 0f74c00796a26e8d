#include "learn/shapley/copula.h"

#include <array>
#include <cmath>

#include "base/cholesky.h"
#include "base/normal.h"
#include "base/random.h"
#include "base/simd.h"
#include "base/sorting.h"
#include "base/subsampling.h"

namespace rosebud {
namespace {

// The dimension of the space of zero-mean noise vectors.
constexpr std::size_t kMaxDirections = kSyntheticRowCount - 1;

Strata compute_strata(const ValueView& column,
                      const Buffer<RankedRow>& sorted) {
  std::size_t distinct_count = 1;
  for (std::size_t i = 1; i < sorted.size(); ++i)
    distinct_count += sorted[i].rank != sorted[i - 1].rank ? 1 : 0;
  const std::size_t stratum_size = sorted.size() / kSyntheticRowCount;
  Strata strata;
  for (std::size_t s = 0; s < kSyntheticRowCount; ++s) {
    const RankedRow* const stratum = &sorted[s * stratum_size];
    strata.median_rows.push_back(stratum[(stratum_size - 1) / 2].row);
    double mean = 0;
    for (std::size_t i = 0; i < stratum_size; ++i)
      mean += column[stratum[i].row] / static_cast<double>(stratum_size);
    const bool has_distinct_values =
        stratum[0].rank != stratum[stratum_size - 1].rank;
    strata.means.push_back(distinct_count > kSyntheticRowCount &&
                                   has_distinct_values && std::isfinite(mean)
                               ? mean
                               : kMissing);
  }
  return strata;
}

// Returns centred normal scores by row. Ties get the score of their midrank,
// from `midrank_scores`, which is indexed by twice the zero-based midrank.
Vector compute_normal_scores(const Buffer<RankedRow>& sorted,
                             const std::vector<double>& midrank_scores) {
  Vector scores(to_eigen_index(sorted.size()));
  for (std::size_t first = 0, end = 0; first < sorted.size(); first = end) {
    while (end < sorted.size() && sorted[end].rank == sorted[first].rank) ++end;
    for (std::size_t i = first; i < end; ++i)
      scores[sorted[i].row] = midrank_scores[first + end - 1];
  }
  return scores.array() - scores.mean();
}

// Returns an orthonormal matrix: one constant row, then `count` random rows.
Matrix draw_orthonormal_noise(std::size_t count, Random& random) {
  Matrix noise = Matrix::Ones(to_eigen_index(1 + count), kSyntheticRowCount);
  noise.row(0).normalize();
  Eigen::RowVectorXd projection(kSyntheticRowCount);
  for (std::size_t k = 1; k <= count; ++k) {
    auto row = noise.row(to_eigen_index(k));
    random.fill_normal(row.data(), kSyntheticRowCount);
    const simd::Panel previous_rows{noise.data(), k, kSyntheticRowCount};
    std::vector<double> dot_products(k);
    simd::add_dot_products(previous_rows, row.data(), dot_products.data());
    simd::combine_linearly(previous_rows, dot_products.data(),
                           projection.data());
    row = (row - projection).normalized();
  }
  return noise;
}

// Returns a square matrix with the same Gram matrix of rows as `scores`.
Matrix compute_gram_factor(const Matrix& scores, Runner& runner) {
  const auto count = static_cast<std::size_t>(scores.rows());
  Matrix gram = Matrix::Zero(scores.rows(), scores.rows());
  simd::add_cross_products(
      {scores.data(), count, static_cast<std::size_t>(scores.cols())},
      gram.data(), count, runner);
  return Cholesky(std::move(gram), runner).lower();
}

}  // namespace

// Orthonormal noise reproduces the scores' covariance exactly for up to
// kMaxDirections columns. With more columns, it reproduces that of a row
// subsample.
std::vector<Strata> assign_strata(const std::vector<ValueView>& columns,
                                  std::size_t row_count, Runner& runner) {
  Random random{Key()};
  const bool is_exact = columns.size() <= kMaxDirections;
  const RowIndices sampled_rows =
      subsample_rows(row_count, is_exact ? row_count : kMaxDirections, random);
  std::vector<double> midrank_scores(2 * row_count - 1);
  for (std::size_t i = 0; i < row_count; ++i) {
    const double score = normal_quantile(static_cast<double>(i + 1) /
                                         static_cast<double>(2 * row_count));
    midrank_scores[i] = score;
    midrank_scores[midrank_scores.size() - 1 - i] = -score;
  }

  std::vector<Strata> strata(columns.size());
  Matrix covariance_factor(to_eigen_index(columns.size()),
                           to_eigen_index(sampled_rows.size()));
  runner.for_each_with<ColumnSorter>(
      columns.size(), columns.size() * row_count,
      [&](std::size_t j, ColumnSorter& sorter) {
        Buffer<RankedRow> sorted(row_count);
        sorter.sort(columns[j], row_count, sorted.data());
        strata[j] = compute_strata(columns[j], sorted);
        const Vector scores = compute_normal_scores(sorted, midrank_scores);
        ValueView{scores.data()}.gather(
            sampled_rows.data(), sampled_rows.size(),
            covariance_factor.row(to_eigen_index(j)).data());
      });
  if (is_exact)
    covariance_factor = compute_gram_factor(covariance_factor, runner);

  const auto direction_count =
      static_cast<std::size_t>(covariance_factor.cols());
  const Matrix noise = draw_orthonormal_noise(direction_count, random);
  runner.for_each_with<ColumnSorter>(
      columns.size(), covariance_factor.size(),
      [&](std::size_t j, ColumnSorter& sorter) {
        std::array<double, kSyntheticRowCount> scores;
        simd::combine_linearly({noise.data() + kSyntheticRowCount,
                                direction_count, kSyntheticRowCount},
                               covariance_factor.row(to_eigen_index(j)).data(),
                               scores.data());
        std::array<RankedRow, kSyntheticRowCount> order;
        sorter.sort({scores.data()}, kSyntheticRowCount, order.data());
        const Strata ascending = strata[j];
        for (std::size_t s = 0; s < kSyntheticRowCount; ++s) {
          strata[j].median_rows[order[s].row] = ascending.median_rows[s];
          strata[j].means[order[s].row] = ascending.means[s];
        }
      });
  return strata;
}

}  // namespace rosebud
