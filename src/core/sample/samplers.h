// The registry of samplers. The R help pages define what each one does.
#pragma once

#include <string>
#include <vector>

#include "sample/sampler.h"

namespace rosebud {

using MakeSampler = Sampler(const Settings&);

struct SamplerTraits {
  enum Trait : unsigned {
    kRandom = 1,             // two draws can differ
    kIdentity = 2,           // a draw is the unmodified input
    kSynthesizes = 4,        // can synthesize numeric values
    kSearchesNeighbors = 8,  // runs a neighbor search
    kOnlyUndersamples = 16   // never adds rows
  };

  std::string kind;
  MakeSampler* make;
  unsigned traits;
};

const std::vector<SamplerTraits>& get_sampler_registry();
const SamplerTraits& get_sampler_traits(const Settings& settings);

SamplerPtr make_sampler(const Settings& settings);

}  // namespace rosebud
