#include "learn/ensemble/features.h"

#include <cmath>

#include "base/search.h"

namespace rosebud {
namespace {

using Type = Feature::Type;

// Branchless binary search on a batch of values, so that their loads overlap.
template <std::size_t... I>
void search_bins(const std::array<double, kMaxBins>& edges,
                 std::size_t first_step, const double* values, Bin* out,
                 std::index_sequence<I...> /*all*/) {
  std::array<std::size_t, sizeof...(I)> edge_counts{};
  for (std::size_t step = first_step; step > 0; step /= 2) {
    ((edge_counts[I] +=
      step & (0 - std::size_t{values[I] >= edges[edge_counts[I] + step - 1]})),
     ...);
  }
  ((out[I] = std::isnan(values[I]) ? 0 : static_cast<Bin>(edge_counts[I] + 1)),
   ...);
}

void bin_contrast(const Features& features, const Feature& contrast,
                  const Bin* first_bins, const Bin* second_bins,
                  std::size_t row_count, Bin* out) {
  const double* const first_scores =
      features[contrast.sources[0]].scores.data();
  const double* const second_scores =
      features[contrast.sources[1]].scores.data();
  const auto [first_weight, second_weight] = contrast.weights;
  for (std::size_t i = 0; i < row_count; ++i) {
    const Bin bin =
        Feature::grid_bin(first_weight * first_scores[first_bins[i]] +
                          second_weight * second_scores[second_bins[i]]);
    out[i] = first_bins[i] == 0 || second_bins[i] == 0 ? 0 : bin;
  }
}

void bin_joint(const Feature& joint, const Table& table, Range rows, Bin* out) {
  const std::vector<double>& keys = joint.keys;
  for (const double key : compute_joint_keys(table, joint.sources, rows)) {
    const std::size_t upper_index = upper_bound_index(keys, key);
    const bool has_key = upper_index > 0 && keys[upper_index - 1] == key;
    *out++ = joint.by_category[has_key ? upper_index - 1 : keys.size()];
  }
}

void bin_sum(const Features& features, const Feature& sum, const Table& table,
             Range rows, Bins& bins, std::size_t first_row, Bin* out) {
  Buffer<double> values =
      sum_numeric_sources(features, sum, bins, first_row, rows.size());
  const Column& last_source = table.columns[sum.sources.back()];
  if (last_source.field.kind == ColumnKind::kNominal) {
    for (std::size_t i = 0; i < values.size(); ++i)
      values[i] += sum.tables.back()[last_source.category(rows.begin + i)];
  }
  if (values.empty()) return;
  bin_numeric_values(sum, {&values.front()}, {0, values.size()}, out);
}

}  // namespace

std::vector<double> compute_key_strides(
    const Table& table, const std::vector<std::size_t>& sources) {
  std::vector<double> strides{1};
  for (const std::size_t j : sources)
    strides.push_back(
        strides.back() *
        static_cast<double>(table.columns[j].field.level_count + 2));
  return strides;
}

Buffer<double> compute_joint_keys(const Table& table,
                                  const std::vector<std::size_t>& sources,
                                  Range rows) {
  const std::vector<double> strides = compute_key_strides(table, sources);
  Buffer<double> keys(rows.size(), 0);
  for (std::size_t s = 0; s < sources.size(); ++s) {
    const Column column = table.columns[sources[s]];
    for (std::size_t i = 0; i < keys.size(); ++i)
      keys[i] += strides[s] * static_cast<int>(column.category(rows.begin + i));
  }
  return keys;
}

Buffer<double> sum_numeric_sources(const Features& features, const Feature& sum,
                                   const Bins& bins, std::size_t first_row,
                                   std::size_t row_count) {
  Buffer<double> values(row_count, 0);
  for (std::size_t s = 0; s < sum.sources.size(); ++s) {
    if (features[sum.sources[s]].type != Type::kNumber) continue;
    const Bin* const column = bins[sum.sources[s]] + first_row;
    const double* const by_bin = sum.tables[s].data();
    for (std::size_t i = 0; i < row_count; ++i) values[i] += by_bin[column[i]];
  }
  return values;
}

void bin_numeric_values(const Feature& feature, ValueView column, Range rows,
                        Bin* out) {
  constexpr std::size_t kBatchSize = 8;
  std::array<double, kMaxBins> edges;
  edges.fill(kMissing);  // NaN padding: `value >= edge` is false
  std::copy(feature.edges.begin(), feature.edges.end(), edges.begin());
  std::size_t first_step = 1;
  while (2 * first_step <= feature.edges.size()) first_step *= 2;

  std::array<double, kBatchSize> values;
  std::size_t row = rows.begin;
  for (; row + kBatchSize <= rows.end; row += kBatchSize, out += kBatchSize) {
    for (std::size_t i = 0; i < kBatchSize; ++i) values[i] = column[row + i];
    search_bins(edges, first_step, values.data(), out,
                std::make_index_sequence<kBatchSize>());
  }
  for (; row < rows.end; ++row, ++out) {
    values[0] = column[row];
    search_bins(edges, first_step, values.data(), out,
                std::index_sequence<0>());
  }
}

void bin_feature(const Features& features, std::size_t feature_index,
                 const Table& table, Range rows, Bins& out,
                 std::size_t first_row) {
  const Feature& feature = features[feature_index];
  Bin* const bins = out[feature_index] + first_row;
  const Column column = table.columns[feature.sources[0]];
  if (feature.type == Type::kNumber) {
    bin_numeric_values(feature, column, rows, bins);
  } else if (feature.type == Type::kContrast) {
    bin_contrast(features, feature, out[feature.sources[0]] + first_row,
                 out[feature.sources[1]] + first_row, rows.size(), bins);
  } else if (feature.type == Type::kSum) {
    bin_sum(features, feature, table, rows, out, first_row, bins);
  } else if (feature.is_joint()) {
    bin_joint(feature, table, rows, bins);
  } else {
    for (std::size_t i = 0; i < rows.size(); ++i)
      bins[i] = feature.by_category[column.category(rows.begin + i)];
  }
}

Bins bin_rows(const Features& features, const Table& table, Range rows) {
  Bins bins(rows.size(), features.size());
  for (std::size_t f = 0; f < features.size(); ++f)
    bin_feature(features, f, table, rows, bins, 0);
  return bins;
}

}  // namespace rosebud
