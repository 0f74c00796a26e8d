#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <utility>

#include "base/cholesky.h"
#include "data/table.h"

namespace rosebud {

// Moments of a column's finite values. With fewer than two, `sd` is 0.
struct Moments {
  std::size_t count = 0;
  double mean = 0;
  double sd = 0;
  double weight = 0;  // total weight of the finite values

  // In standard deviations from the mean; 0 for a value that is not finite.
  [[nodiscard]] double standardize(double value) const {
    // Halving first keeps the difference of two huge values finite.
    return std::isfinite(value) && sd > 0 ? (value / 2 - mean / 2) / sd * 2 : 0;
  }
};

// Writes the values of `count` rows to an array.
using Gather = std::function<void(const RowIndex*, std::size_t, double*)>;

// Correct at any magnitude, even if the squares overflow or underflow.
// `weights` is indexed by table row, or empty.
Moments compute_moments(const Gather& gather, const RowIndices& row_indices,
                        const Buffer<double>& weights = {});
Moments compute_moments(const Column& column, const RowIndices& row_indices,
                        const Buffer<double>& weights = {});

// Writes one column's values for `count` rows.
using ReadColumn =
    std::function<void(std::size_t column, const RowIndex* row_indices,
                       std::size_t count, double* out)>;

inline ReadColumn make_column_reader(std::vector<Column> columns) {
  return [columns = std::move(columns)](
             std::size_t j, const RowIndex* row_indices, std::size_t count,
             double* out) { columns[j].gather(row_indices, count, out); };
}

// The moments and correlations of several columns, on a subset of rows.
struct ColumnMoments {
  // `row_weights` is indexed by table row, or empty, and must outlive this
  // object.
  ColumnMoments(ReadColumn reader, std::size_t dimension,
                RowIndices sampled_rows, const Buffer<double>& row_weights,
                Runner& runner);

  [[nodiscard]] std::size_t column_count() const { return moments.size(); }

  // Reads `range` of column j, centered and scaled so that the full column has
  // unit norm, which makes dot products correlations. Missing values are
  // imputed with the mean, which keeps the correlation matrix positive
  // semidefinite.
  void read_normalized(std::size_t j, Range range, double* out) const;
  // Fills only the lower triangle.
  [[nodiscard]] Matrix compute_correlations(Runner& runner) const;

  ReadColumn read;
  RowIndices row_indices;
  const Buffer<double>& weights;
  std::vector<Moments> moments;
};

}  // namespace rosebud
