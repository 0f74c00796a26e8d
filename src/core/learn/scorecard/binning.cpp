#include "learn/scorecard/binning.h"

#include <set>

#include "base/normal.h"
#include "base/sorting.h"

namespace rosebud {
namespace {

constexpr std::size_t kWindowCount = 40;
constexpr std::size_t kMinDataPerCategory = 5;
constexpr std::size_t kMaxCategories = 60;

// Returns the quantile probability at which `window` starts. Windows are
// narrowest in the tails, where the minority class tends to lie.
double compute_window_probability(std::size_t window) {
  constexpr double kMaxNormalScore = 3;
  const double uniform_probability = static_cast<double>(window) / kWindowCount;
  return (uniform_probability +
          normal_cdf(kMaxNormalScore * (2 * uniform_probability - 1))) /
         2;
}

std::vector<double> sort_finite_values(const Column& column,
                                       std::size_t row_count) {
  Buffer<RankedRow> ranked(row_count);
  ranked.resize(ColumnSorter().sort(column, row_count, ranked.data()));
  std::vector<double> values;
  for (const RankedRow& ranked_row : ranked) {
    if (std::isfinite(column[ranked_row.row]))
      values.push_back(column[ranked_row.row]);
  }
  return values;
}

// Returns the shortest decimal in each quantile window of the sorted `values`.
// A value that fills a whole window, as 0 often does, gets an edge on both
// sides.
std::vector<double> compute_rounded_edges(const std::vector<double>& values) {
  if (values.empty()) return {};
  const auto get_window_start = [&](std::size_t window) {
    const auto last_index = static_cast<double>(values.size() - 1);
    return values[std::lround(compute_window_probability(window) * last_index)];
  };
  std::set<double> edges;
  for (std::size_t window = 0; window < kWindowCount; ++window) {
    const double low = get_window_start(window);
    if (low < get_window_start(window + 1)) {
      edges.insert(find_shortest_decimal(low, get_window_start(window + 1)));
      continue;
    }
    const auto [ties_begin, ties_end] =
        std::equal_range(values.begin(), values.end(), low);
    if (ties_begin != values.begin())
      edges.insert(find_shortest_decimal(ties_begin[-1], low));
    if (ties_end != values.end())
      edges.insert(find_shortest_decimal(low, *ties_end));
  }
  return {edges.begin(), edges.end()};
}

// Bins are numbered by first occurrence, so that the result is independent of
// the level order.
Binning bin_categories(const Table& table, std::size_t j) {
  const Column& column = table.columns[j];
  std::vector<std::size_t> counts(column.field.level_count + 2);
  for (std::size_t row = 0; row < table.row_count; ++row)
    ++counts[column.category(row)];
  counts.front() = counts.back() = 0;
  std::vector<std::size_t> sorted_counts = counts;
  sorted_counts.resize(std::max(sorted_counts.size(), kMaxCategories + 1));
  std::sort(sorted_counts.rbegin(), sorted_counts.rend());
  const std::size_t min_count =
      std::max(kMinDataPerCategory, sorted_counts[kMaxCategories] + 1);
  Binning binning{
      j, 1, {}, std::vector<std::size_t>(column.field.level_count + 1)};
  for (std::size_t row = 0; row < table.row_count; ++row) {
    const std::size_t code = column.category(row);
    if (counts[code] >= min_count && binning.by_code[code] == 0)
      binning.by_code[code] = binning.bin_count++;
  }
  return binning;
}

}  // namespace

Binning Binning::merged(const std::vector<std::size_t>& new_bin_indices) const {
  Binning coarse{
      column,
      *std::max_element(new_bin_indices.begin(), new_bin_indices.end()) + 1};
  for (std::size_t b = 0; b < edges.size(); ++b) {
    if (new_bin_indices[b + 1] != new_bin_indices[b])
      coarse.edges.push_back(edges[b]);
  }
  for (const std::size_t b : by_code)
    coarse.by_code.push_back(new_bin_indices[b]);
  return coarse;
}

Binning make_fine_binning(const Table& table, std::size_t column) {
  const Column& values = table.columns[column];
  if (values.field.kind == ColumnKind::kNominal)
    return bin_categories(table, column);
  std::vector<double> edges =
      compute_rounded_edges(sort_finite_values(values, table.row_count));
  return {column, edges.size() + 1, std::move(edges)};
}

double find_shortest_decimal(double low, double high) {
  if (low < 0 && high >= 0) return 0;
  const int max_exponent = static_cast<int>(
      std::floor(std::log10(std::max(std::abs(low), std::abs(high)))));
  constexpr int kMaxSignificantDigits = 15;
  // Dividing by a power of ten gives exactly the double that the decimal parses
  // to.
  for (int exponent = max_exponent;
       exponent > max_exponent - kMaxSignificantDigits; --exponent) {
    const double power = std::pow(10.0, std::abs(exponent));
    const auto scale = [&](double x) {
      return exponent < 0 ? x / power : x * power;
    };
    const double middle = (low / 2 + high / 2) / scale(1);
    for (const double step : {10.0, 5.0, 1.0}) {
      const double nearest = std::round(middle / step) * step;
      for (const double digits : {nearest, nearest + step}) {
        if (low < scale(digits) && scale(digits) <= high) return scale(digits);
      }
    }
  }
  return high;
}

}  // namespace rosebud
