#pragma once

#include "base/eigen.h"
#include "base/parallel.h"

namespace rosebud {

using Matrix =
    Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using Vector = Eigen::VectorXd;

inline Eigen::Index to_eigen_index(std::size_t size) {
  return static_cast<Eigen::Index>(size);
}

// The maximum number of `size` x `size` matrices that a thread may buffer.
constexpr std::size_t max_matrices_per_thread(std::size_t size) {
  constexpr std::size_t kMaxSmallSize = 256;
  constexpr std::size_t kMaxSmallMatrices = 32;
  return size > kMaxSmallSize ? 1 : kMaxSmallMatrices;
}

// The factor L with L L' = A, for a positive semidefinite A that may be
// singular. A variable that is linearly dependent on earlier ones gets a zero
// column. Unlike Eigen's pivoting LDLT, this keeps the first of a collinear
// set, as glm() does.
class Cholesky {
 public:
  // Reads only the lower triangle.
  Cholesky(Matrix symmetric, Runner& runner);

  [[nodiscard]] const Matrix& lower() const { return lower_; }
  [[nodiscard]] bool is_redundant(Eigen::Index i) const {
    return lower_(i, i) == 0;
  }

  // Solve A x = b and L' x = b respectively, with x = 0 at redundant variables.
  [[nodiscard]] Vector solve(Vector b) const;
  [[nodiscard]] Vector solve_transposed(Vector b) const;
  // The inverse of A, with zeros for the redundant variables.
  [[nodiscard]] Matrix inverse(Runner& runner) const;

 private:
  Matrix lower_;
};

}  // namespace rosebud
