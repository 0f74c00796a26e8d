// Monotone constraints, as R/spec-monotone.R passes them.
#pragma once

#include <cstddef>

#include "base/settings.h"

namespace rosebud {

// By column: 1 for non-decreasing risk, -1 for non-increasing, 0 for
// unconstrained. Empty if there are no constraints.
using Directions = Settings::Numbers;

inline Directions read_directions(const Settings& settings) {
  return settings.has("directions") ? settings.get<Directions>("directions")
                                    : Directions();
}

inline int get_direction(const Directions& directions, std::size_t column) {
  return column < directions.size() ? static_cast<int>(directions[column]) : 0;
}

}  // namespace rosebud
