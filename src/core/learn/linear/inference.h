// The fields that a logit's record stores for inference, as it stores no rows.
// R/fit-inference.R reads these fields. Coefficients are on the columns' own
// scales, and in the order in which the model describes them.
//
//   covariance      by coefficient and coefficient; NaN for an aliased one
//   degrees         of freedom, by coefficient, if the rows came in groups
//   profile_terms   for each point of a profile likelihood: its coefficient,
//   profile_values  from 1, and the three numbers of a ProfilePoint
//   profile_roots
//   profile_slopes
#pragma once

#include "learn/linear/likelihood.h"
#include "learn/model.h"

namespace rosebud {

// A fit, and the rows whose unpenalized likelihood it maximizes: the observed
// rows, with Firth's pseudo-observations if it is penalized.
struct LogitFit {
  const Design& design;
  const Table& table;
  const Coefficients& coefficients;
};

enum class Penalty {
  kNone,
  kFirth,
  kFlac  // Puhr and others' FLAC: pseudo-observations get an intercept
};

// Returns no fields if the design has more than 500 terms, or `observed` has no
// more observations than terms.
Fields compute_inference_fields(const LogitFit& fit, Penalty penalty,
                                const Table& observed, Runner& runner);

}  // namespace rosebud
