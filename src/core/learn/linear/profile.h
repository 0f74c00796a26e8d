#pragma once

#include <vector>

#include "learn/linear/firth.h"

namespace rosebud {

// A coefficient's value, the signed square root of the increase in deviance
// when the other coefficients are refitted at that value, and that root's
// derivative.
struct ProfilePoint {
  double value;
  double signed_root;
  double slope;
};

// Returns the profile likelihood of the dot product of `contrast` with the
// design's coefficients, whose likelihood is maximal at `optimum`. The points
// are unordered, and extend to a signed root of about 4 on each side. One has
// the value 0, unless the estimate is nearly 0. The result is empty unless the
// likelihood decreases on both sides.
std::vector<ProfilePoint> compute_profile(
    const PenalizedLikelihood& likelihood,
    const PenalizedLikelihood::Point& optimum, const Vector& contrast);

// Returns the approximate time for one profile, in nanoseconds.
double estimate_profile_cost(const Design& design, const Table& table);

}  // namespace rosebud
