#pragma once

#include <cstdint>
#include <vector>

#include "learn/linear/information.h"
#include "learn/linear/row_terms.h"

namespace rosebud {

// Returns the product of the rows of `block` with `beta`.
BlockArray compute_linear_predictor(const DesignBlock& block,
                                    const Vector& beta);
// Returns the linear predictor plus any offsets of `rows` in `table`.
BlockArray compute_log_odds(const DesignBlock& block, const Vector& beta,
                            const Table& table, Range rows);

// A fit, by term of the design.
struct Coefficients {
  Vector values;
  std::vector<bool> aliased;  // collinear with earlier terms, and fixed at 0
  double deviance = 0;        // without any penalty
  // The terms, other than the intercept, whose estimates diverge.
  std::vector<std::uint32_t> separated{};
};

// Returns the coefficients of the intercept-only model, which are approximate
// if there are offsets.
Vector fit_null_model(const Design& design, const Table& table);

// The deviance, score and information at one coefficient vector.
struct LikelihoodEvaluation {
  double deviance = 0;
  Vector gradient;
  Information information;
};

LikelihoodEvaluation evaluate_likelihood(const Design& design,
                                         const Table& table, const Vector& beta,
                                         Runner& runner);

}  // namespace rosebud
