#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "base/cholesky.h"
#include "base/parallel.h"
#include "base/simd.h"
#include "data/finite_range.h"
#include "data/moments.h"
#include "data/table.h"

namespace rosebud {

// A range of rows of a model matrix.
struct DesignBlock {
  static constexpr std::size_t kMaxRows = 256;

  std::size_t row_count = 0;
  std::size_t dense_term_count = 0;
  std::size_t factor_count = 0;
  Buffer<double> values;
  Buffer<std::uint32_t> terms;

  // The dense terms, padded with rows of zeros.
  [[nodiscard]] simd::Panel dense() const {
    return {values.data(), dense_term_count, simd::padded_length(row_count)};
  }
  // The dummy term of `row`, or Design::kNoTerm, for each factor, in ascending
  // order.
  [[nodiscard]] const std::uint32_t* dummies(std::size_t row) const {
    return terms.data() + row * factor_count;
  }
  // Calls visit(term, value) for a row's dense terms, and then for its dummies.
  template <typename Visit>
  void for_each_term(std::size_t row, Visit visit) const {
    for (std::uint32_t k = 0; k < dense_term_count; ++k)
      visit(k, dense()[k][row]);
    for (std::size_t f = 0; f < factor_count; ++f) {
      if (dummies(row)[f] != 0) visit(dummies(row)[f], 1.0);
    }
  }
};

inline Blocks make_design_blocks(const Table& table) {
  return {table.row_count, DesignBlock::kMaxRows};
}

// The number of observations that `row` represents, and their totals by class
// and overall.
inline double get_frequency(const Table& table, std::size_t row) {
  return table.frequencies != nullptr ? table.frequencies[row] : 1;
}
std::vector<double> count_by_class(const Table& table);
double count_observed(const Table& table);
// The mean weight per observation of the minority class. Dividing a weighted
// log-likelihood by it gives about the information of the unweighted rows.
double mean_minority_weight(const Table& table);

// The terms of a logistic regression. The model matrix is never materialized in
// full: it is generated one block at a time, with sparse dummies.
//
// The dense terms come first: the intercept, each standardized numeric column
// with its missing values at 0, and a missingness indicator for each that needs
// one. The dummies follow. A row has at most one per categorical column, so
// only its index is stored. The factor with the most dummies comes last if it
// has at least kMinLongFactorDummies, and is then called the long factor.
class Design {
 public:
  // Marks a column, indicator or category that has no term. It is the
  // intercept's index, which no other term can have.
  static constexpr std::uint32_t kNoTerm = 0;

  struct ColumnTerms {
    // Infinite values are clamped to these. They are NaN if the column has no
    // finite value, so that infinite values are then treated as missing.
    FiniteRange bounds{kMissing, kMissing};
    Moments moments;
    bool has_missing = false;
    // For a numeric column: its slope, then its missingness indicator. For a
    // categorical one: by Column::category(), with the first category present
    // as the reference.
    std::vector<std::uint32_t> terms;
    std::vector<double> category_weights;  // empty for a numeric column

    // Whether coef() reports terms[i]. A constant column's slope is reported as
    // NA.
    [[nodiscard]] bool is_reported(std::size_t i) const {
      return terms[i] != kNoTerm || (i == 0 && category_weights.empty());
    }
  };

  Design(const Table& table, Runner& runner);
  // Returns this design extended by the last column of `table`, which must be
  // categorical.
  [[nodiscard]] Design with_extra_factor(const Table& table) const;

  [[nodiscard]] std::size_t term_count() const { return term_count_; }
  [[nodiscard]] std::size_t dense_term_count() const {
    return dense_term_count_;
  }
  // Excludes the long factor's terms.
  [[nodiscard]] std::size_t solved_term_count() const {
    return solved_term_count_;
  }
  [[nodiscard]] const std::vector<ColumnTerms>& columns() const {
    return columns_;
  }

  // By term: its maximum value minus its minimum.
  [[nodiscard]] Vector compute_term_ranges() const;

  // Writes `rows` of the model matrix to `block`. `table` must have the
  // design's columns.
  void fill(const Table& table, Range rows, DesignBlock& block) const;

 private:
  void assign_term_indices(const Table& table);

  std::size_t term_count_ = 1;
  std::size_t dense_term_count_ = 1;
  std::size_t solved_term_count_ = 1;
  std::vector<std::size_t> factor_columns_;  // in term order
  std::vector<ColumnTerms> columns_;
};

}  // namespace rosebud
