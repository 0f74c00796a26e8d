// A factor bounds a numeric column if the ranges within its levels are
// significantly narrower than under independence. A child then stays within the
// range of its level.
#include <algorithm>
#include <utility>

#include "base/sorting.h"
#include "sample/structure/relations.h"

namespace rosebud {
namespace {

// Critical values for the sum and the maximum of the levels' surprisals.
constexpr double kCriticalZ = 4;
constexpr double kTotalSurprisalMargin = 4;
constexpr double kMaxSurprisalMargin = 13;

// The ranks of a numeric column on the FactorSample rows.
struct Ranking {
  Ranking(Column column, const RowIndices& row_indices)
      : sorted(row_indices.size()) {
    Buffer<double> values(row_indices.size());
    column.gather(row_indices.data(), row_indices.size(), values.data());
    sorted.resize(ColumnSorter().sort({values.data()}, row_indices.size(),
                                      sorted.data()));
    tie_ends.resize(sorted.size());
    for (RowIndex i = 0; i < sorted.size(); ++i)
      tie_ends[sorted[i].rank] = i + 1;
  }

  Buffer<RankedRow> sorted;
  RowIndices tie_ends;  // by rank: the end of its run of ties
};

bool has_narrow_ranges(const Ranking& ranking, const Levels& levels,
                       std::size_t level_count) {
  struct LevelRanks {
    RowIndex count = 0;
    RowIndex first = 0;
    RowIndex last = 0;
  };
  std::vector<LevelRanks> by_level(level_count);
  for (const RankedRow item : ranking.sorted) {
    LevelRanks& ranks = by_level[levels[item.row]];
    if (ranks.count++ == 0) ranks.first = item.rank;
    ranks.last = item.rank;
  }
  // Under independence, each endpoint of each level's range contributes about
  // one standard exponential variate.
  double endpoint_count = 0;
  double total_surprisal = 0;
  double max_surprisal = 0;
  for (const LevelRanks& ranks : by_level) {
    if (ranks.count < 2) continue;
    const double surprisal = compute_surprisal(
        ranks.count - 1, ranking.tie_ends[ranks.last] - ranks.first,
        static_cast<double>(ranking.sorted.size()));
    endpoint_count += 2;
    total_surprisal += surprisal;
    max_surprisal = std::max(max_surprisal, surprisal);
  }
  return total_surprisal > endpoint_count +
                               kCriticalZ * std::sqrt(endpoint_count) +
                               kTotalSurprisalMargin ||
         max_surprisal > kMaxSurprisalMargin + std::log1p(endpoint_count);
}

Relation make_bound_relation(const Table& table, const Factor& factor,
                             std::size_t column_index) {
  const Column column = table.columns[column_index];
  std::vector<FiniteRange> level_ranges(factor.level_count());
  for (std::size_t row = 0; row < table.row_count; ++row)
    level_ranges[factor.by_row()[row]].add(column[row]);
  return {"range",
          {column_index, factor.column_index()},
          make_relation_check(
              [&factor, column_index, level_ranges](const Child& child) {
                return level_ranges[factor.by_row()[child.parent]].excludes(
                    child[column_index]);
              })};
}

}  // namespace

Relations find_bound_relations(const Table& table,
                               const FactorSample& factor_sample,
                               const ColumnIndices& free_indices,
                               Runner& runner) {
  Relations relations;
  if (factor_sample.factors.empty()) return relations;
  runner.map_in_order(
      free_indices.size(),
      factor_sample.row_indices.size() * (8 + factor_sample.factors.size()),
      [&](std::size_t j) {
        Relations column_relations;
        const Ranking ranking(table.columns[free_indices[j]],
                              factor_sample.row_indices);
        const Range nearby_factors =
            factor_sample.get_nearby_factors(free_indices[j]);
        for (std::size_t f = nearby_factors.begin; f < nearby_factors.end;
             ++f) {
          const Factor& factor = factor_sample.factors[f];
          if (factor.is_binned() ||
              !has_narrow_ranges(ranking, factor_sample.levels(f),
                                 factor.level_count()))
            continue;
          runner.checkpoint();
          column_relations.push_back(
              make_bound_relation(table, factor, free_indices[j]));
        }
        return column_relations;
      },
      [&](std::size_t /*j*/, Relations& column_relations) {
        std::move(column_relations.begin(), column_relations.end(),
                  std::back_inserter(relations));
      });
  return relations;
}

}  // namespace rosebud
