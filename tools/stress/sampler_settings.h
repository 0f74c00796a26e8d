#pragma once

#include <utility>
#include <vector>

#include "base/settings.h"

namespace rosebud {

// Returns at least one configuration of each registered sampler, with
// `proportion` as its "share" setting.
inline std::vector<Settings> make_sampler_settings(double proportion) {
  using Numbers = Settings::Numbers;
  const auto make_defaults = [=](const char* kind) {
    return Settings{{"kind", kind},           {"share", Numbers{proportion}},
                    {"size", Numbers{}},      {"neighbors", Numbers{2}},
                    {"copies", Numbers{3}},   {"noise", Numbers{0.5}},
                    {"scale", "rank"},        {"smoothing", Numbers{1}},
                    {"bandwidth", "full"},    {"kernel", "gaussian"},
                    {"counts", "exact"},      {"voters", Numbers{4}},
                    {"repeated", Numbers{1}}, {"version", Numbers{1}}};
  };
  Settings raw_scale_rose = make_defaults("rose");
  raw_scale_rose.set("scale", "raw");
  Settings classic_rose = raw_scale_rose;
  classic_rose.set("bandwidth", "diagonal");
  classic_rose.set("kernel", "epanechnikov");
  classic_rose.set("counts", "binomial");
  const auto make_variant = [&](const char* kind, const char* name,
                                Settings::Value value) {
    Settings settings = make_defaults(kind);
    settings.set(name, std::move(value));
    return settings;
  };
  using Steps = Settings::List;
  return {make_defaults("rose"),
          raw_scale_rose,
          classic_rose,
          make_defaults("none"),
          make_defaults("over"),
          make_defaults("under"),
          make_defaults("both"),
          make_defaults("lee"),
          make_defaults("smote"),
          make_defaults("ncl"),
          make_defaults("borderline"),
          make_defaults("adasyn"),
          make_defaults("tomek"),
          make_defaults("enn"),
          make_defaults("oss"),
          make_defaults("nearmiss"),
          make_variant("nearmiss", "version", Numbers{2}),
          make_variant("nearmiss", "version", Numbers{3}),
          make_variant("chain", "samplers",
                       Steps{make_defaults("smote"), make_defaults("tomek")}),
          make_variant("chain", "samplers",
                       Steps{make_defaults("under"), make_defaults("over")}),
          make_variant("chain", "samplers",
                       Steps{make_defaults("tomek"), make_defaults("under"),
                             make_defaults("rose")})};
}

}  // namespace rosebud
