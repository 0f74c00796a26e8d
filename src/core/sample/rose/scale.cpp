#include "sample/rose/scale.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

#include "data/column_ranker.h"
#include "sample/structure/effects.h"

namespace rosebud {
namespace {

constexpr double kMaxResidualSdRatio = 0.85;
constexpr double kMaxStratumIndex = 255;

// A column is ranked within strata of rows. Most columns have one stratum.
struct Strata {
  Buffer<std::uint8_t> by_row;            // empty for a single stratum
  std::vector<Buffer<double>> quantiles;  // by stratum
};

// If factors explain much of a column's variance, its scores within levels are
// non-normal and heteroscedastic. Such a column is reranked within strata of
// rows with similar effects.
bool needs_strata(const FactorEffects& effects, std::size_t j) {
  return effects.has_effects(j) &&
         effects.residual_sd(j) < kMaxResidualSdRatio * effects.total_sd(j);
}

Buffer<std::uint8_t> assign_strata(const FactorEffects& effects, std::size_t j,
                                   const RowIndices& row_indices) {
  Buffer<double> fitted(row_indices.size(), 0);
  effects.add(j, row_indices.data(), row_indices.size(), 1, fitted.data());
  const FiniteRange range =
      compute_finite_range({fitted.data()}, row_indices.size());
  const double width = std::max(effects.residual_sd(j) / 2,
                                (range.high - range.low) / kMaxStratumIndex);
  Buffer<std::uint8_t> strata(row_indices.size());
  for (const RowIndex row : row_indices)
    strata[row] = static_cast<std::uint8_t>((fitted[row] - range.low) / width);
  return strata;
}

class RankScale final : public NoiseScale {
 public:
  RankScale(const Structure& structure, const Buffer<double>& weights, Key key,
            Runner& runner)
      : NoiseScale(structure),
        row_count_(structure.table().row_count),
        cells_(row_count_ * columns().size()),
        strata_(columns().size()) {
    const Buffer<ScoreCell> complete_cells = compute_cells_by_rank(row_count_);
    runner.for_each_with<ColumnRanker>(
        columns().size(), 8 * cells_.size(),
        [&](std::size_t j, ColumnRanker& ranker) {
          strata_[j].quantiles.push_back(
              ranker.rank(columns()[j], complete_cells, Random(key.child(j)),
                          &cells_[j * row_count_]));
        });
    effects_ = FactorEffects(structure, reader(), weights, runner);
    ColumnIndices stratified_columns;
    for (std::size_t j = 0; j < strata_.size(); ++j) {
      if (needs_strata(effects_, j)) stratified_columns.push_back(j);
    }
    if (stratified_columns.empty()) return;
    runner.for_each_with<ColumnRanker>(
        stratified_columns.size(), 8 * row_count_ * stratified_columns.size(),
        [&](std::size_t i, ColumnRanker& ranker) {
          rank_in_strata(stratified_columns[i],
                         key.child(stratified_columns[i]), ranker, runner);
        });
    effects_ = {};
    effects_ = FactorEffects(structure, reader(), weights, runner);
  }

  // Reads the normal scores minus the factor effects, once those are fitted.
  [[nodiscard]] ReadColumn reader() const override {
    return [this](std::size_t j, const RowIndex* row_indices, std::size_t count,
                  double* out) {
      const ScoreCell* const cells = &cells_[j * row_count_];
      for (std::size_t i = 0; i < count; ++i) {
        const ScoreCell cell = cells[row_indices[i]];
        out[i] = cell == kMissingCell ? kMissing : cell_to_score(cell);
      }
      effects_.add(j, row_indices, count, -1, out);
    };
  }

  void write(std::size_t column, ColumnNoise noise, SyntheticRows children,
             ColumnWriter out) const override {
    const ScoreCell* const cells = &cells_[column * row_count_];
    const Strata& strata = strata_[column];
    const bool is_stratified = !strata.by_row.empty();
    const double* quantiles = strata.quantiles[0].data();
    std::size_t count = strata.quantiles[0].size();
    const std::uint32_t* const probabilities = get_cell_probabilities();
    // Only the residual shrinks, so restore what `parent_scale` removes from
    // the effects.
    effects_.add(column, children.parents, children.count,
                 (1 - noise.parent_scale) / noise.noise_scale, children.noise);
    // The ColumnNoise formula, in units of cells.
    const double noise_scale = noise.noise_scale * kCellsPerUnit;
    const double shift = (noise.parent_scale * cell_to_score(0) + noise.shift -
                          kMinNormalScore) *
                         kCellsPerUnit;
    for (std::size_t i = 0; i < children.count; ++i) {
      const ScoreCell parent = cells[children.parents[i]];
      if (parent == kMissingCell) {
        out.set(children.output_indices[i],
                columns()[column][children.parents[i]]);
        continue;
      }
      if (is_stratified) {
        const Buffer<double>& stratum_quantiles =
            strata.quantiles[strata.by_row[children.parents[i]]];
        quantiles = stratum_quantiles.data();
        count = stratum_quantiles.size();
      }
      const auto unclamped_cell =
          static_cast<int>(noise.parent_scale * parent +
                           noise_scale * children.noise[i] + shift);
      const std::size_t cell =
          std::clamp<int>(unclamped_cell, 0, kCellCount - 1);
      out.set(children.output_indices[i],
              quantiles[count == kKnotCount
                            ? cell / kCellsPerKnot
                            : quantile_rank(probabilities[cell], count)]);
    }
  }

 private:
  void rank_in_strata(std::size_t j, Key key, ColumnRanker& ranker,
                      Runner& runner) {
    Strata& strata = strata_[j] = {
        assign_strata(effects_, j, make_row_sequence(row_count_)), {}};
    const std::size_t count =
        1 + *std::max_element(strata.by_row.begin(), strata.by_row.end());
    for (const RowIndices& row_indices :
         group_rows_by_level(strata.by_row, count)) {
      runner.checkpoint();
      Buffer<double> values(row_indices.size());
      Buffer<ScoreCell> cells(row_indices.size());
      columns()[j].gather(row_indices.data(), row_indices.size(),
                          values.data());
      strata.quantiles.push_back(ranker.rank(
          {values.data()}, compute_cells_by_rank(row_indices.size()),
          Random(key.child(strata.quantiles.size())), cells.data()));
      for (std::size_t i = 0; i < row_indices.size(); ++i)
        cells_[j * row_count_ + row_indices[i]] = cells[i];
    }
  }

  std::size_t row_count_;
  Buffer<ScoreCell> cells_;
  std::vector<Strata> strata_;
  FactorEffects effects_;
};

}  // namespace

void NoiseScale::write(std::size_t column, ColumnNoise noise,
                       SyntheticRows children, ColumnWriter out) const {
  constexpr double kMaxInteger = std::numeric_limits<int>::max();
  const Column source = columns_[column];
  const bool is_integer = source.field.kind == ColumnKind::kInteger;
  for (std::size_t i = 0; i < children.count; ++i) {
    const double parent = source[children.parents[i]];
    double value = noise.parent_scale * parent +
                   noise.noise_scale * children.noise[i] + noise.shift;
    if (!std::isfinite(value)) {
      value = parent;
    } else if (is_integer) {
      value = std::clamp(std::rint(value), -kMaxInteger, kMaxInteger);
    }
    out.set(children.output_indices[i], value);
  }
}

std::unique_ptr<NoiseScale> make_rank_scale(const Structure& structure,
                                            const Buffer<double>& weights,
                                            Key key, Runner& runner) {
  return std::make_unique<RankScale>(structure, weights, key, runner);
}

}  // namespace rosebud
