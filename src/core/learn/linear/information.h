// The information matrix of a logistic regression.
//
// The dummies of one column are mutually exclusive, so their block is diagonal.
// For a design's long (high-cardinality) factor only that diagonal is stored,
// and it is eliminated first. The cost is then linear in its level count, not
// cubic.
#pragma once

#include <utility>
#include <vector>

#include "base/cholesky.h"

namespace rosebud {

struct Information {
  // A row for each term, and a column for each but the long factor's. Only the
  // lower triangle is filled.
  Matrix lower;
  Vector diagonal;  // of the long factor
};

class InformationFactor {
 public:
  using Entries = std::vector<std::pair<Eigen::Index, double>>;

  InformationFactor(Information information, Runner& runner);

  // By term: whether it is linearly dependent on the earlier terms.
  [[nodiscard]] std::vector<bool> redundant_terms() const;
  // These skip the redundant terms.
  [[nodiscard]] Vector solve(const Vector& b) const;
  [[nodiscard]] double log_determinant() const;
  // Returns the entries of the inverse for pairs of terms that can occur in the
  // same row. The top square block is filled on both sides of its diagonal.
  [[nodiscard]] Information inverse(Runner& runner) const;

 private:
  Vector inverse_diagonal_;  // 0 for a redundant term
  // For each term of the long factor: its nonzero entries with the other terms.
  // They are sparse, since a small category co-occurs with few levels of
  // another factor.
  std::vector<Entries> cross_entries_;
  Cholesky schur_factor_;  // of the Schur complement
};

}  // namespace rosebud
