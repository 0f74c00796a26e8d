#pragma once

#include <vector>

#include "base/settings.h"
#include "sample/sizes.h"

namespace rosebud {

enum class Kernel { kGaussian, kEpanechnikov };

struct RoseSettings {
  explicit RoseSettings(const Settings& settings)
      : proportions(settings.get<Proportions>("share")),
        size(settings.get_optional_count("size")),
        smoothing{settings.get<Settings::Numbers>("smoothing").front(),
                  settings.get<Settings::Numbers>("smoothing").back()},
        rank_scale(settings.equals("scale", "rank")),
        full_bandwidth(settings.equals("bandwidth", "full")),
        kernel(settings.equals("kernel", "gaussian") ? Kernel::kGaussian
                                                     : Kernel::kEpanechnikov),
        binomial_counts(settings.equals("counts", "binomial")) {
    if (const auto* rule = settings.find<Settings::Function>("bandwidth"))
      bandwidth_rule = *rule;
  }

  [[nodiscard]] double get_smoothing(std::size_t label,
                                     const ClassCounts& counts) const {
    return smoothing[label == get_majority_class(counts) ? 0 : 1];
  }

  Proportions proportions;
  OutputSize size;
  std::vector<double> smoothing;  // majority class, then other classes
  bool rank_scale;
  bool full_bandwidth;
  // Maps one class's complete rows, preceded by a row of column indices, to its
  // noise covariance matrix. If set, it replaces the normal reference rule.
  Settings::Function bandwidth_rule;
  Kernel kernel;
  bool binomial_counts;
};

}  // namespace rosebud
