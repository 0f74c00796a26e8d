// Additive factor effects: a ridge regression of each numeric column on the
// class and on the factors that explain a significant part of its variance.
#pragma once

#include <cstddef>
#include <vector>

#include "data/moments.h"
#include "sample/structure/structure.h"

namespace rosebud {

class FactorEffects {
 public:
  FactorEffects() = default;
  // `read` reads the free columns of `structure`, on any scale. `weights` is
  // indexed by row, or empty. `structure` must outlive this object.
  FactorEffects(const Structure& structure, const ReadColumn& read,
                const Buffer<double>& weights, Runner& runner);

  [[nodiscard]] bool has_effects(std::size_t column) const {
    return column < fits_.size() && !fits_[column].terms.empty();
  }
  // The within-class standard deviation, before and after removing the effects.
  // Requires has_effects(column).
  [[nodiscard]] double total_sd(std::size_t column) const {
    return fits_[column].total_sd;
  }
  [[nodiscard]] double residual_sd(std::size_t column) const {
    return fits_[column].residual_sd;
  }

  // Adds `multiplier` times each row's total effect to `out`.
  void add(std::size_t column, const RowIndex* row_indices, std::size_t count,
           double multiplier, double* out) const;

  struct Term {
    const Factor* factor;
    std::vector<double> by_level;
  };
  struct Fit {
    std::vector<Term> terms;
    double total_sd = 0;
    double residual_sd = 0;
  };

 private:
  std::vector<Fit> fits_;  // by free column
};

}  // namespace rosebud
