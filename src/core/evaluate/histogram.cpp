#include "evaluate/histogram.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "data/finite_range.h"

namespace rosebud {
namespace {

constexpr std::size_t kBlockRows = 1024;

// Calls visit(row, value) for each row.
template <typename Visit>
void visit_values(const ValueView& column, std::size_t row_count, Visit visit) {
  std::array<double, kBlockRows> values{};
  const Blocks blocks(row_count, kBlockRows);
  for (std::size_t b = 0; b < blocks.count(); ++b) {
    const Range block = blocks[b];
    column.read(block.begin, block.size(), values.data());
    for (std::size_t i = 0; i < block.size(); ++i)
      visit(block.begin + i, values[i]);
  }
}

// Returns the sorted finite values of at most kMaxSampleSize rows. Multiples of
// the golden ratio sample the rows evenly, without aliasing against any
// periodic pattern.
std::vector<double> draw_sorted_sample(const ValueView& column,
                                       std::size_t row_count) {
  constexpr std::size_t kMaxSampleSize = 512;
  constexpr double kInverseGoldenRatio = 0.6180339887498949;
  std::vector<double> sample;
  for (std::size_t i = 0; i < std::min(row_count, kMaxSampleSize); ++i) {
    const double phase = static_cast<double>(i) * kInverseGoldenRatio;
    const double index =
        (phase - std::floor(phase)) * static_cast<double>(row_count);
    const double value =
        column[row_count > kMaxSampleSize ? static_cast<std::size_t>(index)
                                          : i];
    if (std::isfinite(value)) sample.push_back(value);
  }
  std::sort(sample.begin(), sample.end());
  return sample;
}

// Applies `round` to give a multiple of the largest power of ten that is at
// most `max_unit`.
template <typename Round>
double round_to_power_of_ten(double value, double max_unit, Round round) {
  const double power = std::floor(std::log10(max_unit));
  const double scale = std::pow(10.0, std::abs(power));
  const double rounded =
      power < 0 ? round(value * scale) / scale : round(value / scale) * scale;
  return std::isfinite(rounded) ? rounded : value;
}

// Returns an edge at the nearer end of the run of values equal to
// sorted[index], or NaN if all values are equal.
double find_edge_near(const std::vector<double>& sorted, std::size_t index) {
  const auto target = sorted.begin() + static_cast<std::ptrdiff_t>(index);
  const auto [first, end] =
      std::equal_range(sorted.begin(), sorted.end(), *target);
  if (first == sorted.begin() && end == sorted.end()) return kMissing;
  const bool uses_run_start =
      end == sorted.end() ||
      (first != sorted.begin() && target - first <= end - target);
  const auto boundary = uses_run_start ? first : end;
  // The edge may skip up to 1% of the values, to allow a rounder number.
  const auto max_offset = static_cast<std::ptrdiff_t>(sorted.size() / 100);
  const double low = boundary[-1];
  const double high =
      boundary[std::min(max_offset, (sorted.end() - boundary) / 2)];
  return round_to_power_of_ten(low / 2 + high / 2, high / 2 - low / 2,
                               [](double x) { return std::round(x); });
}

}  // namespace

std::vector<double> compute_coarse_edges(const ValueView& column,
                                         std::size_t row_count,
                                         std::size_t max_bin_count) {
  const auto [low, high] = compute_finite_range(column, row_count);
  if (low > high) return {kInfinity, kInfinity};
  const std::vector<double> sorted = draw_sorted_sample(column, row_count);
  const double median = sorted.empty() ? low : sorted[sorted.size() / 2];

  const double first_edge = round_to_power_of_ten(
      low, median / 10 - low / 10, [](double x) { return std::floor(x); });
  std::vector<double> edges{std::min(first_edge, low)};
  for (std::size_t k = 1; k < max_bin_count && !sorted.empty(); ++k) {
    const double edge =
        find_edge_near(sorted, k * sorted.size() / max_bin_count);
    if (edge > edges.back()) edges.push_back(edge);
  }
  const double last_edge = round_to_power_of_ten(
      high, high / 10 - median / 10, [](double x) { return std::ceil(x); });
  edges.push_back(std::nextafter(std::max(last_edge, high), kInfinity));
  return edges;
}

std::vector<double> compute_histogram(const Table& table,
                                      const ValueView& column,
                                      const std::vector<double>& edges,
                                      std::size_t set_count, Runner& runner) {
  std::vector<double> totals((edges.size() + 2) * set_count, 0);
  visit_values(column, table.row_count, [&](std::size_t row, double value) {
    runner.checkpoint_periodically(row);
    // With few edges, a branchless linear count is faster than a binary search.
    std::size_t bin = std::isnan(value) ? edges.size() + 1 : 0;
    for (const double edge : edges)
      bin += static_cast<std::size_t>(value >= edge);
    const std::size_t set =
        table.groups == nullptr
            ? 0
            : static_cast<std::size_t>(table.groups[row]) % set_count;
    totals[bin * set_count + set] += table.weight(row);
  });
  return totals;
}

}  // namespace rosebud
