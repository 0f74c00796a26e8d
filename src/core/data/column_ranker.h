#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "base/random.h"
#include "base/sorting.h"
#include "data/normal_cells.h"

namespace rosebud {

// A column with at least kKnotCount finite values stores one quantile per knot
// (kCellsPerKnot consecutive cells) instead of all its values. In the tails,
// where minority rows concentrate, a knot is narrower than one rank.
constexpr std::size_t kKnotCount = 16384;
constexpr std::size_t kCellsPerKnot = kCellCount / kKnotCount;

// Computes the normal scores and quantiles of equal-length columns.
//
// A long column is not fully sorted. Its rows are binned by value, and all rows
// of a bin no wider than a knot get the same score. Only the other rows, in the
// tails and in large groups of ties, are sorted.
class ColumnRanker {
 public:
  // Writes each row's cell, with ties broken at random and kMissingCell for a
  // value that is not finite, and returns the quantiles. `complete_cells` is
  // compute_cells_by_rank() of the column's length.
  Buffer<double> rank(const ValueView& column,
                      const Buffer<ScoreCell>& complete_cells, Random random,
                      ScoreCell* cells);

 private:
  // Rows of consecutive ranks.
  struct Bin {
    std::uint32_t count = 0;
    RowIndex representative_row = 0;
  };

  void fill_bins(const ValueView& column, std::size_t row_count,
                 ScoreCell* cells);
  void score_narrow_bins(const ValueView& column, std::size_t row_count,
                         const ScoreCell* cells_by_rank, ScoreCell* cells);
  Buffer<double> score_sorted_rows(const ValueView& column,
                                   const Buffer<ScoreCell>& cells_by_rank,
                                   ScoreCell* cells) const;

  std::vector<Bin> bins_;
  std::vector<ScoreCell>
      bin_cells_;  // by bin; kMissingCell if its rows are sorted
  std::size_t finite_count_ = 0;
  Buffer<RankedRow> sorted_;
  ColumnSorter sorter_;
};

}  // namespace rosebud
