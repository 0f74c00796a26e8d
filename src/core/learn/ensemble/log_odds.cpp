#include "learn/ensemble/log_odds.h"

#include <utility>

namespace rosebud {
namespace {

using Type = Feature::Type;

// Small enough that a chunk's bins stay in cache across trees.
constexpr std::size_t kChunkRows = 2 * Bins::kTileSize;
using Leaves = std::array<Leaf, kChunkRows>;

// Batching features or trees amortizes the load and store of each row's sum.
constexpr std::size_t kBatchSize = 4;

void add_terms(const Features& features, const std::vector<double>& terms,
               const Bins& bins, Range rows, double* out) {
  std::array<BinValues, kBatchSize> effects;
  std::array<const Bin*, kBatchSize> columns{};
  std::size_t pending_count = 0;
  for (std::size_t f = 0, term_offset = 0; term_offset < terms.size(); ++f) {
    if (term_count(features[f]) == 0) continue;
    expand_terms(features[f], &terms[term_offset], effects[pending_count]);
    term_offset += term_count(features[f]);
    columns[pending_count] = bins[f] + rows.begin;
    if (++pending_count < kBatchSize) continue;
    pending_count = 0;
    const auto [a, b, c, d] = columns;
    for (std::size_t i = 0; i < rows.size(); ++i)
      out[i] += (effects[0][a[i]] + effects[1][b[i]]) +
                (effects[2][c[i]] + effects[3][d[i]]);
  }
  for (std::size_t k = 0; k < pending_count; ++k) {
    for (std::size_t i = 0; i < rows.size(); ++i)
      out[i] += effects[k][columns[k][i]];
  }
}

template <std::size_t... I>
void add_trees(const FlatTree* trees, const Bins& bins, Range rows, double* out,
               std::index_sequence<I...> /*all*/) {
  std::array<Leaves, sizeof...(I)> leaves;
  (trees[I].find_leaves(bins, rows, leaves[I].data()), ...);
  const std::array values{trees[I].values.data()...};
  for (std::size_t i = 0; i < rows.size(); ++i)
    out[i] += (values[I][leaves[I][i]] + ...);
}

}  // namespace

std::size_t term_count(const Feature& feature) {
  if (feature.type == Type::kLevel) return feature.bin_count;
  if (feature.type == Type::kNumber) return 2;
  return feature.is_category_statistic() ? 1 : 0;
}

void expand_terms(const Feature& feature, const double* terms, BinValues& out) {
  if (feature.type == Type::kLevel) {
    std::copy_n(terms, feature.bin_count, out.begin());
  } else if (feature.type == Type::kNumber) {
    out[0] = terms[1];
    for (std::size_t b = 1; b < feature.bin_count; ++b)
      out[b] = terms[0] * feature.scores[b];
  } else if (feature.is_category_statistic()) {
    for (std::size_t b = 0; b < kMaxBins; ++b)
      out[b] = terms[0] * Feature::grid_score(b);
  }
}

void collect_terms(const Feature& feature, const BinValues& totals,
                   double* out) {
  double slope = 0;
  if (feature.type == Type::kLevel) {
    std::copy_n(totals.begin(), feature.bin_count, out);
  } else if (feature.type == Type::kNumber) {
    for (std::size_t b = 1; b < feature.bin_count; ++b)
      slope += totals[b] * feature.scores[b];
    out[0] = slope;
    out[1] = totals[0];
  } else if (feature.is_category_statistic()) {
    for (std::size_t b = 0; b < kMaxBins; ++b)
      slope += totals[b] * Feature::grid_score(b);
    out[0] = slope;
  }
}

void LogOdds::evaluate(const Features& features, const Bins& bins, Range rows,
                       double* out) const {
  std::fill_n(out, rows.size(), intercept);
  add_terms(features, terms, bins, rows, out);
  for (std::size_t row_offset = 0; row_offset < rows.size();
       row_offset += kChunkRows) {
    const Range chunk{rows.begin + row_offset,
                      std::min(rows.end, rows.begin + row_offset + kChunkRows)};
    std::size_t t = 0;
    for (; t + kBatchSize <= trees.size(); t += kBatchSize) {
      add_trees(&trees[t], bins, chunk, out + row_offset,
                std::make_index_sequence<kBatchSize>());
    }
    for (; t < trees.size(); ++t)
      add_trees(&trees[t], bins, chunk, out + row_offset,
                std::index_sequence<0>());
  }
}

void LogOdds::add(LogOdds other, double factor) {
  intercept += factor * other.intercept;
  terms.resize(std::max(terms.size(), other.terms.size()));
  for (std::size_t k = 0; k < other.terms.size(); ++k)
    terms[k] += factor * other.terms[k];
  for (FlatTree& tree : other.trees) {
    for (double& value : tree.values) value *= factor;
    trees.push_back(std::move(tree));
  }
}

}  // namespace rosebud
