#include "sample/structure/effects.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace rosebud {
namespace {

constexpr double kCriticalZ = 3;
constexpr double kChiSquaredMargin = 4;
constexpr double kInterceptRidge = 1e-9;
constexpr double kFactorRidge = 1;
// Backfitting stops once a pass leaves this fraction of the variance.
constexpr double kMaxVarianceRatio = 0.995;

// Sums get_value(i) by level. Four interleaved accumulators per level avoid a
// serial dependency in runs of the same level.
template <typename GetValue>
std::vector<double> sum_by_level(const Levels& levels, std::size_t count,
                                 GetValue get_value) {
  std::vector<double> sums(4 * count);
  double* const out = sums.data();
  std::size_t i = 0;
  for (; i + 4 <= levels.size(); i += 4) {
    out[levels[i]] += get_value(i);
    out[count + levels[i + 1]] += get_value(i + 1);
    out[2 * count + levels[i + 2]] += get_value(i + 2);
    out[3 * count + levels[i + 3]] += get_value(i + 3);
  }
  for (; i < levels.size(); ++i) out[levels[i]] += get_value(i);
  for (i = 0; i < count; ++i)
    out[i] += out[count + i] + out[2 * count + i] + out[3 * count + i];
  sums.resize(count);
  return sums;
}

// A factor's levels on the FactorSample rows, and each level's total weight.
struct Grouping {
  Grouping(const Levels& row_levels, std::size_t count,
           const Buffer<double>& row_weights)
      : levels(row_levels),
        weights(sum_by_level(row_levels, count,
                             [&](std::size_t i) { return row_weights[i]; })) {}

  const Levels& levels;
  std::vector<double> weights;
};

// One column's regression, fitted by backfitting one factor at a time.
class Backfit {
 public:
  Backfit(Buffer<double> values, const Buffer<double>& weights)
      : weighted_residuals_(std::move(values)), weights_(weights) {
    for (std::size_t i = 0; i < weighted_residuals_.size(); ++i) {
      if (!std::isfinite(weighted_residuals_[i])) {
        weighted_residuals_[i] = weights_[i] = 0;
        is_complete_ = false;
      }
      total_weight_ += weights_[i];
      sum_of_squares_ +=
          weights_[i] * weighted_residuals_[i] * weighted_residuals_[i];
      weighted_residuals_[i] *= weights_[i];
    }
  }

  // Returns `full_grouping` without the rows in which this column is not
  // finite.
  [[nodiscard]] Grouping restrict_to_observed(
      const Grouping& full_grouping) const {
    return is_complete_ ? full_grouping
                        : Grouping(full_grouping.levels,
                                   full_grouping.weights.size(), weights_);
  }

  // Sums the residuals by level.
  void sum_residuals(const Grouping& grouping) {
    const double* const weighted_residuals = weighted_residuals_.data();
    level_sums_ =
        sum_by_level(grouping.levels, grouping.weights.size(),
                     [=](std::size_t i) { return weighted_residuals[i]; });
  }

  // Tests the last sum_residuals(). Under the null hypothesis, the explained
  // sum of squares is the variance times a chi-squared variate.
  [[nodiscard]] bool is_significant(const Grouping& grouping) const {
    double gain = 0;
    double degrees_of_freedom = -1;
    for (std::size_t level = 0; level < level_sums_.size(); ++level) {
      if (grouping.weights[level] == 0) continue;
      gain += level_sums_[level] * level_sums_[level] / grouping.weights[level];
      ++degrees_of_freedom;
    }
    return degrees_of_freedom > 0 &&
           gain > variance() * (degrees_of_freedom +
                                kCriticalZ * std::sqrt(2 * degrees_of_freedom) +
                                kChiSquaredMargin);
  }

  // Updates `effects` from the last sum_residuals(), with a penalty equivalent
  // to `ridge` rows per level.
  void update_effects(const Grouping& grouping, double ridge,
                      std::vector<double>& effects) {
    effects.resize(level_sums_.size());
    for (std::size_t level = 0; level < level_sums_.size(); ++level) {
      const double step = (level_sums_[level] - ridge * effects[level]) /
                          (grouping.weights[level] + ridge);
      sum_of_squares_ -=
          step * (2 * level_sums_[level] - step * grouping.weights[level]);
      effects[level] += level_sums_[level] = step;
    }
    for (std::size_t i = 0; i < weighted_residuals_.size(); ++i)
      weighted_residuals_[i] -= weights_[i] * level_sums_[grouping.levels[i]];
  }

  [[nodiscard]] double variance() const {
    return std::max(sum_of_squares_, 0.0) / total_weight_;
  }

 private:
  Buffer<double> weighted_residuals_;
  Buffer<double> weights_;
  std::vector<double> level_sums_;
  double total_weight_ = 0;
  double sum_of_squares_ = 0;
  bool is_complete_ = true;
};

// `groupings` has one element per factor, followed by one for the classes.
FactorEffects::Fit fit_terms(Backfit fit, const FactorSample& factor_sample,
                             Range nearby_factors,
                             const std::vector<Grouping>& groupings,
                             Runner& runner) {
  // A weak factor may become significant only after a strong one is fitted.
  constexpr int kScreeningPasses = 2;
  constexpr int kMaxPasses = 10;
  FactorEffects::Fit result;
  const Grouping classes = fit.restrict_to_observed(groupings.back());
  std::vector<Grouping> factors;
  for (std::size_t f = nearby_factors.begin; f < nearby_factors.end; ++f)
    factors.push_back(fit.restrict_to_observed(groupings[f]));
  std::vector<double> intercepts;
  std::vector<std::vector<double>> effects(nearby_factors.size());
  for (int pass = 0; pass < kMaxPasses; ++pass) {
    runner.checkpoint();
    fit.sum_residuals(classes);
    fit.update_effects(classes, kInterceptRidge, intercepts);
    const double previous_variance = fit.variance();
    if (pass == 0) result.total_sd = std::sqrt(previous_variance);
    for (std::size_t f = 0; f < factors.size(); ++f) {
      if (effects[f].empty() && pass >= kScreeningPasses) continue;
      fit.sum_residuals(factors[f]);
      if (!effects[f].empty() || fit.is_significant(factors[f]))
        fit.update_effects(factors[f], kFactorRidge, effects[f]);
    }
    if (!(fit.variance() < kMaxVarianceRatio * previous_variance)) break;
  }
  result.residual_sd = std::sqrt(fit.variance());
  for (std::size_t f = nearby_factors.begin; f < nearby_factors.end; ++f) {
    std::vector<double>& level_effects = effects[f - nearby_factors.begin];
    if (!level_effects.empty())
      result.terms.push_back(
          {&factor_sample.factors[f], std::move(level_effects)});
  }
  return result;
}

}  // namespace

FactorEffects::FactorEffects(const Structure& structure, const ReadColumn& read,
                             const Buffer<double>& weights, Runner& runner) {
  const FactorSample& factor_sample = structure.factor_sample();
  if (factor_sample.factors.empty()) return;
  const Table& table = structure.table();
  const Buffer<Label> sampled_labels =
      gather_rows(table.labels, factor_sample.row_indices);
  const Levels labels(sampled_labels.begin(), sampled_labels.end());
  const Buffer<double> row_weights =
      weights.empty() ? Buffer<double>(labels.size(), 1)
                      : gather_rows(weights.data(), factor_sample.row_indices);
  std::vector<Grouping> groupings;
  for (std::size_t f = 0; f < factor_sample.factors.size(); ++f) {
    groupings.emplace_back(factor_sample.levels(f),
                           factor_sample.factors[f].level_count(), row_weights);
  }
  groupings.emplace_back(labels, table.class_count, row_weights);
  fits_.resize(structure.free_indices().size());
  runner.for_each(
      fits_.size(), fits_.size() * factor_sample.factors.size() * labels.size(),
      [&](std::size_t j) {
        Buffer<double> values(labels.size());
        read(j, factor_sample.row_indices.data(), values.size(), values.data());
        fits_[j] = fit_terms(
            {std::move(values), row_weights}, factor_sample,
            factor_sample.get_nearby_factors(structure.free_indices()[j]),
            groupings, runner);
      });
}

void FactorEffects::add(std::size_t column, const RowIndex* row_indices,
                        std::size_t count, double multiplier,
                        double* out) const {
  if (!has_effects(column)) return;
  for (const Term& term : fits_[column].terms) {
    for (std::size_t i = 0; i < count; ++i)
      out[i] +=
          multiplier * term.by_level[term.factor->by_row()[row_indices[i]]];
  }
}

}  // namespace rosebud
