#include "learn/ensemble/histogram.h"

#include <utility>

#include "base/dispatch.h"

namespace rosebud {
namespace {

using GradientPack = simd::Pack<simd::Narrow>;

template <std::size_t N>
using Columns = std::array<const Bin*, N>;

// Adds each row's gradients to cell get_cell(I, bin) of histogram I.
template <typename GetCell, std::size_t... I>
void accumulate_gradients(const HistogramInput& input,
                          Columns<sizeof...(I)> columns, GetCell get_cell,
                          Histogram* out,
                          std::index_sequence<I...> /*indices*/) {
  for (const GradientRow *gradient_row = input.begin, *end = input.end;
       gradient_row != end; ++gradient_row) {
    const GradientPack sums(&gradient_row->sums.gradient);
    const auto add = [&](GradientSum& total) {
      GradientPack sum(&total.gradient);
      sum.lanes += sums.lanes;
      sum.store(&total.gradient);
    };
    const RowIndex row = gradient_row->row;
    (add(out[I].cells[get_cell(I, columns[I][row])]), ...);
  }
}

// Returns each column's range of occupied bins, excluding bin 0.
template <std::size_t... I>
std::array<Range, sizeof...(I)> find_bin_range(
    const HistogramInput& input, Columns<sizeof...(I)> columns,
    std::index_sequence<I...> /*indices*/) {
  std::array<std::uint32_t, sizeof...(I)> min_preceding_bins{};
  min_preceding_bins.fill(kMaxBins);
  std::array<std::uint32_t, sizeof...(I)> max_bins{};
  for (const GradientRow *gradient_row = input.begin, *end = input.end;
       gradient_row != end; ++gradient_row) {
    const std::array bins{std::uint32_t{columns[I][gradient_row->row]}...};
    ((min_preceding_bins[I] = std::min(min_preceding_bins[I], bins[I] - 1)),
     ...);
    ((max_bins[I] = std::max(max_bins[I], bins[I])), ...);
  }
  return {Range{std::min(min_preceding_bins[I], max_bins[I]) + 1,
                max_bins[I] + 1}...};
}

// As above, from a histogram with one cell per bin.
Range find_bin_range(const Histogram& by_bin, std::size_t bin_count) {
  Range bin_range{1, bin_count};
  while (bin_range.size() > 0 && by_bin.cells[bin_range.begin].hessian == 0)
    ++bin_range.begin;
  while (bin_range.size() > 0 && by_bin.cells[bin_range.end - 1].hessian == 0)
    --bin_range.end;
  return bin_range;
}

// Merges per-bin cells into grid cells. This works in place because a cell
// index never exceeds its bin index.
void merge_bins(Range bin_range, Histogram& histogram) {
  const Grid grid = histogram.grid;
  std::size_t bin = bin_range.begin;
  for (std::size_t cell = 1; cell <= grid.last_cell(); ++cell) {
    GradientSum sum;
    for (; bin < bin_range.end && grid.get_cell(bin) == cell; ++bin)
      sum += std::exchange(histogram.cells[bin], {});
    histogram.cells[cell] = sum;
  }
}

// A large node is accumulated by bin in one pass. For a small node, an extra
// pass to set the grid first is cheaper than visiting every bin.
template <std::size_t... I>
void fill_batch(const HistogramInput& input,
                const std::uint32_t* feature_indices, Random& random,
                Histogram* out, std::index_sequence<I...> indices) {
  const std::array columns{input.bins[feature_indices[I]]...};
  const std::array features{&input.features[feature_indices[I]]...};
  const auto set_grid = [&](std::size_t i, Range bin_range) {
    const bool is_categorical = features[i]->type == Feature::Type::kLevel;
    out[i].grid = {bin_range, is_categorical ? kMaxBins : input.threshold_count,
                   random.uniform()};
  };
  const std::size_t row_count = input.end - input.begin;
  if (row_count * sizeof...(I) < 2 * (features[I]->bin_count + ...)) {
    const auto bin_ranges = find_bin_range(input, columns, indices);
    (set_grid(I, bin_ranges[I]), ...);
    const auto get_grid_cell = [grids = std::array{out[I].grid...}](
                                   std::size_t i, Bin bin) {
      return grids[i].get_cell(bin);
    };
    accumulate_gradients(input, columns, get_grid_cell, out, indices);
    return;
  }
  accumulate_gradients(
      input, columns, [](std::size_t, Bin bin) { return bin; }, out, indices);
  for (const std::size_t i : {I...}) {
    const Range bin_range = find_bin_range(out[i], features[i]->bin_count);
    set_grid(i, bin_range);
    merge_bins(bin_range, out[i]);
  }
}

}  // namespace

Grid::Grid(Range bin_range, double threshold_count, double phase) {
  if (bin_range.size() == 0) return;
  const auto boundary_count = static_cast<double>(bin_range.size() - 1);
  if (boundary_count > threshold_count)
    scale_ = static_cast<std::size_t>(kFixedPointOne * threshold_count /
                                      boundary_count) +
             1;
  offset_ = kFixedPointOne + static_cast<std::size_t>(phase * kFixedPointOne) -
            bin_range.begin * scale_;
  last_cell_ = get_cell(bin_range.end - 1);
}

void fill_histograms(const HistogramInput& input,
                     const std::uint32_t* feature_indices,
                     std::size_t feature_count, Random& random,
                     Histogram* out) {
  const auto fill_indices = [&](auto indices) {
    fill_batch(input, feature_indices, random, out, indices);
  };
  if (feature_count == 1) fill_indices(std::make_index_sequence<1>());
  if (feature_count == 2) fill_indices(std::make_index_sequence<2>());
  if (feature_count == 3) fill_indices(std::make_index_sequence<3>());
  if (feature_count == 4) fill_indices(std::make_index_sequence<4>());
}

}  // namespace rosebud
