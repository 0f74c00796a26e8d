#include "learn/learners.h"

#include <algorithm>
#include <stdexcept>

#include "base/errors.h"

namespace rosebud {

MakeLearner make_logit, make_cart, make_c45, make_ridge, make_forest,
    make_boost, make_blend, make_scorecard;
LoadModel load_logit, load_tree, load_ensemble, load_scorecard;

const std::vector<LearnerTraits>& get_learner_registry() {
  using Traits = LearnerTraits;
  constexpr unsigned kEnsemble = Traits::kReturnsRisks | Traits::kRandom |
                                 Traits::kSamplesInternally | Traits::kEnsemble;
  static const std::vector<LearnerTraits> registry{
      {"logit", make_logit, "logit", load_logit,
       Traits::kReturnsRisks | Traits::kLinear},
      {"cart", make_cart, "tree", load_tree,
       Traits::kReturnsRisks | Traits::kSingleTree},
      {"c45", make_c45, "tree", load_tree,
       Traits::kReturnsRisks | Traits::kSingleTree},
      {"ridge", make_ridge, "ensemble", load_ensemble,
       kEnsemble | Traits::kLinearInScores},
      {"forest", make_forest, "ensemble", load_ensemble, kEnsemble},
      {"boost", make_boost, "ensemble", load_ensemble, kEnsemble},
      {"blend", make_blend, "ensemble", load_ensemble, kEnsemble},
      {"scorecard", make_scorecard, "scorecard", load_scorecard,
       Traits::kReturnsRisks | Traits::kRandom | Traits::kSamplesInternally},
      {"select", nullptr, "", nullptr,
       Traits::kReturnsRisks | Traits::kBagsInternally | Traits::kRandom |
           Traits::kSamplesInternally},
      {"custom", nullptr, "", nullptr, Traits::kRandom},
  };
  return registry;
}

const LearnerTraits& get_learner_traits(const Settings& settings) {
  for (const LearnerTraits& traits : get_learner_registry()) {
    if (settings.equals("kind", traits.kind.c_str())) return traits;
  }
  throw std::logic_error("The `kind` setting is not a registered learner.");
}

LearnerPtr make_learner(const Settings& settings) {
  MakeLearner* const make = get_learner_traits(settings).make;
  if (make == nullptr)
    throw std::logic_error("This learner `kind` has no C++ implementation.");
  return make(settings);
}

ModelPtr load_model(const Record& record, const Table& table) {
  const std::vector<LearnerTraits>& registry = get_learner_registry();
  const auto match =
      std::find_if(registry.begin(), registry.end(), [&](const auto& learner) {
        return learner.load != nullptr && learner.family == record.family;
      });
  require_valid(match != registry.end());
  return match->load(record, table);
}

}  // namespace rosebud
