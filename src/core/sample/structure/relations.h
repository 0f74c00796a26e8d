// Constraints that every row of a table satisfies. Each kind is proposed on a
// screening sample, then verified on all rows. Non-finite values violate none.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/cholesky.h"
#include "data/finite_range.h"
#include "sample/structure/factors.h"

namespace rosebud {

// A synthetic row, whose numeric values have been written and are mutable.
struct Child {
  const ColumnWriters& out;  // by column index
  RowIndex output_index;
  RowIndex parent;

  double operator[](std::size_t column) const {
    return ValueView{out[column].reals, out[column].integers}[output_index];
  }
  void set(std::size_t column, double value) const {
    out[column].set(output_index, value);
  }
};

// A subset of the synthetic rows of a draw.
struct Children {
  const ColumnWriters& out;
  const RowIndices& parents;
  RowIndices output_indices;

  [[nodiscard]] Child at(RowIndex output_index) const {
    return {out, output_index, parents[output_index]};
  }
};

struct Relation {
  using Check = std::function<void(const Children&, RowIndices& violations)>;

  std::string kind;
  ColumnIndices columns;  // the constrained column first
  Check check;            // lists violating children; unset for "line"
  // A sum's constant and coefficients, or a column's edges.
  std::vector<double> parameters{};
  // If set, computes a child's value in columns[0] from the other columns.
  std::function<void(const Child&)> derive{};
};

using Relations = std::vector<Relation>;

template <typename Predicate>
Relation::Check make_relation_check(Predicate is_violated) {
  return [is_violated](const Children& children, RowIndices& violations) {
    for (const RowIndex output_index : children.output_indices) {
      if (is_violated(children.at(output_index)))
        violations.push_back(output_index);
    }
  };
}

// The negative log of an upper bound on the probability that `draw_count` of
// `total_count` rows all lie in a fixed subset of `subset_size` rows.
inline double compute_surprisal(double draw_count, double subset_size,
                                double total_count) {
  return -std::min(draw_count * std::log(subset_size / total_count),
                   (total_count - subset_size) *
                       std::log1p(-draw_count / (total_count + 1)));
}

// Whether all finite values are integers. Counts and indicators are often
// stored as doubles.
bool is_integer_valued(const Column& column, std::size_t row_count);

// A column of the screening sample, centered and scaled to unit norm.
// Non-finite values become 0.
struct NormalizedColumn {
  explicit NormalizedColumn(const Buffer<double>& sampled_values);

  Vector values;  // empty if the column is constant
  double norm = 0;
  bool is_skewed = false;
};

// A small shuffled subsample, used to reject most candidate relations cheaply.
struct ScreeningSample {
  explicit ScreeningSample(const Table& source);

  // With fewer rows, too many relations hold by chance.
  static constexpr std::size_t kMinRows = 20;

  const Table& table;
  RowIndices row_indices;
  std::vector<Buffer<double>> values;  // by column; empty if categorical
  std::vector<NormalizedColumn> normalized_columns;  // by column
};

// For each column, whether a child copies it from its parent.
using CopiedMask = std::vector<bool>;

inline bool has_free_columns(const CopiedMask& copied) {
  return std::find(copied.begin(), copied.end(), false) != copied.end();
}

// Whether a synthetic value is an observed value, or interpolates two.
enum class SynthesisMode { kObserved, kInterpolated };

// Marks categorical columns, and numeric ones that encode categories: codes,
// low-cardinality columns, and sets of contrasts.
CopiedMask find_copied_columns(const ScreeningSample& screening_sample,
                               SynthesisMode mode, Runner& runner);

// Finds exact sums and multiples. If a synthetic sum would rarely equal an
// observed total, its columns are marked in `copied`.
Relations find_sum_relations(const ScreeningSample& screening_sample,
                             SynthesisMode mode, CopiedMask& copied,
                             Runner& runner);

// Finds inequalities between two columns, and zeros that imply other zeros.
Relations find_order_relations(const ScreeningSample& screening_sample,
                               const CopiedMask& copied, Runner& runner);

// Finds columns that are nearly linear in skewed predictors, excluding the
// totals of `sums`.
Relations find_linear_relations(const ScreeningSample& screening_sample,
                                const CopiedMask& copied, const Relations& sums,
                                Runner& runner);

// Finds factors that bound a numeric column, as when an indicator implies 0.
Relations find_bound_relations(const Table& table,
                               const FactorSample& factor_sample,
                               const ColumnIndices& free_indices,
                               Runner& runner);

// Finds change points in numeric columns, where a class's rate changes sharply.
Relations find_edge_relations(const ScreeningSample& screening_sample,
                              const ColumnIndices& free_indices,
                              Runner& runner);

}  // namespace rosebud
