// Exposes the traits in the sampler and learner registries to R.
#include <map>
#include <string>
#include <vector>

#include "convert.h"
#include "learn/learners.h"
#include "sample/samplers.h"

using namespace rosebud;

namespace {

// Returns, for each kind, a logical vector named by trait.
template <typename Entry>
Rcpp::List wrap_traits(const std::vector<Entry>& entries,
                       const std::map<std::string, unsigned>& traits) {
  Rcpp::List wrapped;
  for (const Entry& entry : entries) {
    std::map<std::string, bool> flags;
    for (const auto& [name, trait] : traits)
      flags[name] = (entry.traits & trait) != 0;
    flags["builtin"] = entry.make != nullptr;
    wrapped[entry.kind] = flags;
  }
  return wrapped;
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::List core_list_traits() {
  return Rcpp::List::create(
      Rcpp::Named("sampler") =
          wrap_traits(get_sampler_registry(),
                      {{"random", SamplerTraits::kRandom},
                       {"identity", SamplerTraits::kIdentity},
                       {"makes_values", SamplerTraits::kSynthesizes},
                       {"searches", SamplerTraits::kSearchesNeighbors}}),
      Rcpp::Named("learner") =
          wrap_traits(get_learner_registry(),
                      {{"random", LearnerTraits::kRandom},
                       {"gives_risks", LearnerTraits::kReturnsRisks},
                       {"bags_itself", LearnerTraits::kBagsInternally},
                       {"samples_itself", LearnerTraits::kSamplesInternally},
                       {"linear", LearnerTraits::kLinear},
                       {"linear_in_scores", LearnerTraits::kLinearInScores},
                       {"ensemble", LearnerTraits::kEnsemble},
                       {"single_tree", LearnerTraits::kSingleTree}}));
}
