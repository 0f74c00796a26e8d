#include "base/cholesky.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/simd.h"

namespace rosebud {
namespace {

constexpr Eigen::Index kPanelWidth = 64;
// A variable is redundant if its residual variance, given the earlier
// variables, is at most this fraction of its variance.
constexpr double kRedundancyTolerance = 1e-11;

}  // namespace

// Blocked factorization, one panel of columns at a time. The trailing submatrix
// is stored negated, so that its update is an addition of cross products.
Cholesky::Cholesky(Matrix symmetric, Runner& runner)
    : lower_(std::move(symmetric)) {
  const Eigen::Index size = lower_.rows();
  const Vector variances = lower_.diagonal();
  lower_.triangularView<Eigen::StrictlyUpper>().setZero();
  lower_.triangularView<Eigen::Lower>() *= -1;
  for (Eigen::Index first = 0; first < size; first += kPanelWidth) {
    const Eigen::Index width = std::min(kPanelWidth, size - first);
    const Eigen::Index trailing_count = size - first - width;
    Eigen::MatrixXd panel =
        lower_.block(first, first, width + trailing_count, width);
    for (Eigen::Index j = 0; j < width; ++j) {
      auto column = panel.col(j).tail(width + trailing_count - j);
      column.noalias() += panel.bottomLeftCorner(column.size(), j) *
                          panel.row(j).head(j).transpose();
      const double residual_variance = -column[0];
      if (residual_variance > kRedundancyTolerance * variances[first + j]) {
        column /= -std::sqrt(residual_variance);
      } else {
        column.setZero();
      }
    }
    lower_.block(first, first, width + trailing_count, width) = panel;
    if (trailing_count == 0) break;
    runner.checkpoint();
    const Matrix trailing_rows = panel.bottomRows(trailing_count);
    simd::add_cross_products(
        {trailing_rows.data(), static_cast<std::size_t>(trailing_count),
         kPanelWidth},
        &lower_(first + width, first + width), size, runner);
  }
}

Vector Cholesky::solve(Vector b) const {
  for (Eigen::Index i = 0; i < b.size(); ++i) {
    const double residual = b[i] - lower_.row(i).head(i).dot(b.head(i));
    b[i] = is_redundant(i) ? 0 : residual / lower_(i, i);
  }
  return solve_transposed(std::move(b));
}

Vector Cholesky::solve_transposed(Vector b) const {
  for (Eigen::Index i = b.size() - 1; i >= 0; --i) {
    b[i] = is_redundant(i) ? 0 : b[i] / lower_(i, i);
    b.head(i) -= b[i] * lower_.row(i).head(i).transpose();
  }
  return b;
}

// Computes M' M, where M is the inverse of L, found by forward substitution.
Matrix Cholesky::inverse(Runner& runner) const {
  const auto size = static_cast<std::size_t>(lower_.rows());
  const std::size_t length = simd::padded_length(size);
  Matrix inverse_factor =
      Matrix::Zero(to_eigen_index(length), to_eigen_index(length));
  for (Eigen::Index i = 0; i < lower_.rows(); ++i) {
    if (i >= kPanelWidth) runner.checkpoint();
    if (is_redundant(i)) continue;
    simd::combine_linearly(
        {inverse_factor.data(), static_cast<std::size_t>(i), length},
        lower_.row(i).data(), inverse_factor.row(i).data());
    inverse_factor(i, i) = -1;
    inverse_factor.row(i) /= -lower_(i, i);
  }
  inverse_factor.transposeInPlace();
  Matrix products = Matrix::Zero(lower_.rows(), lower_.rows());
  simd::add_cross_products({inverse_factor.data(), size, length},
                           products.data(), size, runner);
  return products.selfadjointView<Eigen::Lower>();
}

}  // namespace rosebud
