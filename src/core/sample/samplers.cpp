#include "sample/samplers.h"

#include <stdexcept>

namespace rosebud {

MakeSampler make_none, make_over, make_under, make_both, make_rose, make_lee,
    make_smote, make_borderline, make_adasyn, make_tomek, make_enn, make_ncl,
    make_oss, make_nearmiss, make_chain;

const std::vector<SamplerTraits>& get_sampler_registry() {
  using Traits = SamplerTraits;
  constexpr unsigned kSmoteFamily =
      Traits::kRandom | Traits::kSynthesizes | Traits::kSearchesNeighbors;
  constexpr unsigned kCleaning =
      Traits::kSearchesNeighbors | Traits::kOnlyUndersamples;
  static const std::vector<SamplerTraits> registry{
      {"none", make_none, Traits::kIdentity | Traits::kOnlyUndersamples},
      {"over", make_over, Traits::kRandom},
      {"under", make_under, Traits::kRandom | Traits::kOnlyUndersamples},
      {"both", make_both, Traits::kRandom},
      {"rose", make_rose, Traits::kRandom | Traits::kSynthesizes},
      {"lee", make_lee, Traits::kRandom | Traits::kSynthesizes},
      {"smote", make_smote, kSmoteFamily},
      {"borderline", make_borderline, kSmoteFamily},
      {"adasyn", make_adasyn, kSmoteFamily},
      {"tomek", make_tomek, kCleaning},
      {"enn", make_enn, kCleaning},
      {"ncl", make_ncl, kCleaning},
      {"oss", make_oss, kCleaning | Traits::kRandom},
      {"nearmiss", make_nearmiss, kCleaning},
      {"chain", make_chain, 0},  // inherits the traits of its steps
  };
  return registry;
}

const SamplerTraits& get_sampler_traits(const Settings& settings) {
  for (const SamplerTraits& sampler_traits : get_sampler_registry()) {
    if (settings.equals("kind", sampler_traits.kind.c_str()))
      return sampler_traits;
  }
  throw std::logic_error("`kind` does not name a registered sampler.");
}

SamplerPtr make_sampler(const Settings& settings) {
  const SamplerTraits& sampler_traits = get_sampler_traits(settings);
  auto sampler = std::make_unique<Sampler>(sampler_traits.make(settings));
  if ((sampler_traits.traits & SamplerTraits::kRandom) != 0)
    sampler->mark_random();
  return sampler;
}

}  // namespace rosebud
