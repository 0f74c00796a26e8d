#include "data/column_ranker.h"

#include <algorithm>
#include <cmath>

#include "base/order_keys.h"

namespace rosebud {
namespace {

// `cells` temporarily stores each row's bin index, so that must fit a
// ScoreCell.
constexpr unsigned kBinBits = 16;
constexpr std::size_t kMinRowsForBinning = 4 * kKnotCount;

void shuffle_ties(Buffer<RankedRow>& items, Random& random) {
  for (std::size_t begin = 0, end = 0; begin < items.size(); begin = end) {
    for (++end; end < items.size() && items[end].rank == items[begin].rank;)
      ++end;
    random.shuffle(&items[begin], end - begin, end - begin - 1);
  }
}

}  // namespace

Buffer<double> ColumnRanker::rank(const ValueView& column,
                                  const Buffer<ScoreCell>& complete_cells,
                                  Random random, ScoreCell* cells) {
  const std::size_t row_count = complete_cells.size();
  fill_bins(column, row_count, cells);
  const Buffer<ScoreCell> partial_cells =
      compute_cells_by_rank(finite_count_ < row_count ? finite_count_ : 0);
  const Buffer<ScoreCell>& cells_by_rank =
      finite_count_ < row_count ? partial_cells : complete_cells;
  score_narrow_bins(column, row_count, cells_by_rank.data(), cells);
  sorter_.sort_observed(column, sorted_.data(), sorted_.size());
  shuffle_ties(sorted_, random);
  return score_sorted_rows(column, cells_by_rank, cells);
}

void ColumnRanker::fill_bins(const ValueView& column, std::size_t row_count,
                             ScoreCell* cells) {
  KeyRange range;
  std::uint32_t finite_count = 0;
  for (std::size_t row = 0; row < row_count; ++row) {
    const double value = column[row];
    if (!std::isfinite(value)) continue;
    range.add(value);
    ++finite_count;
  }
  finite_count_ = finite_count;
  if (finite_count < kMinRowsForBinning) {
    bins_.assign(1, {finite_count, 0});
    std::fill_n(cells, row_count, 0);
    return;
  }
  bins_.assign(std::size_t{1} << kBinBits, {});
  const OrderKeys to_bin(range, kBinBits);
  for (RowIndex row = 0; row < row_count; ++row) {
    const double value = column[row];
    if (!std::isfinite(value)) continue;
    const std::uint32_t bin = to_bin(value);
    cells[row] = static_cast<ScoreCell>(bin);
    bins_[bin] = {bins_[bin].count + 1, row};
  }
}

// Scores the rows of bins no wider than a knot, and collects the other finite
// rows in `sorted_`.
void ColumnRanker::score_narrow_bins(const ValueView& column,
                                     std::size_t row_count,
                                     const ScoreCell* cells_by_rank,
                                     ScoreCell* cells) {
  bin_cells_.assign(bins_.size(), kMissingCell);
  std::size_t first_rank = 0;
  std::size_t sort_count = finite_count_;
  for (std::size_t b = 0; bins_.size() > 1 && b < bins_.size();
       first_rank += bins_[b++].count) {
    const std::size_t count = bins_[b].count;
    if (count == 0 || cells_by_rank[first_rank + count - 1] >
                          cells_by_rank[first_rank] + kCellsPerKnot)
      continue;
    bin_cells_[b] = cells_by_rank[first_rank + count / 2];
    sort_count -= count;
  }

  sorted_.resize(sort_count);
  RankedRow* next = sorted_.data();
  const ScoreCell* const bin_cells = bin_cells_.data();
  const bool all_finite = finite_count_ == row_count;
  for (RowIndex row = 0; row < row_count; ++row) {
    const bool is_finite = all_finite || std::isfinite(column[row]);
    cells[row] = is_finite ? bin_cells[cells[row]] : kMissingCell;
    if (is_finite && cells[row] == kMissingCell) *next++ = {row, 0};
  }
}

Buffer<double> ColumnRanker::score_sorted_rows(
    const ValueView& column, const Buffer<ScoreCell>& cells_by_rank,
    ScoreCell* cells) const {
  Buffer<double> quantiles(std::min(finite_count_, kKnotCount));
  const std::uint32_t* const knot_probabilities =
      get_cell_probabilities() + kCellsPerKnot / 2;
  const auto get_rank = [&](std::size_t quantile) {
    return finite_count_ < kKnotCount
               ? quantile
               : quantile_rank(knot_probabilities[quantile * kCellsPerKnot],
                               finite_count_);
  };
  const RankedRow* sorted = sorted_.data();
  std::size_t first_rank = 0;
  std::size_t quantile = 0;
  for (std::size_t b = 0; b < bins_.size(); ++b) {
    const Bin bin = bins_[b];
    const bool is_sorted = bin_cells_[b] == kMissingCell;
    for (; quantile < quantiles.size() &&
           get_rank(quantile) < first_rank + bin.count;
         ++quantile) {
      quantiles[quantile] =
          column[is_sorted ? sorted[get_rank(quantile) - first_rank].row
                           : bin.representative_row];
    }
    for (std::size_t i = 0; is_sorted && i < bin.count; ++i) {
      cells[(sorted++)->row] = cells_by_rank[first_rank + i];
    }
    first_rank += bin.count;
  }
  return quantiles;
}

}  // namespace rosebud
