// The registry of learners. The R help pages define what each one does.
#pragma once

#include <string>
#include <vector>

#include "learn/learner.h"

namespace rosebud {

using MakeLearner = LearnerPtr(const Settings&);
// Throws if the record is not a valid model for the table's fields.
using LoadModel = ModelPtr(const Record&, const Table&);

struct LearnerTraits {
  enum Trait : unsigned {
    kRandom = 1,          // two fits to the same rows can differ
    kReturnsRisks = 2,    // scores are probabilities at its training prevalence
    kBagsInternally = 4,  // is fitted once, and bags its own models
    kSamplesInternally = 8,  // receives the sampler instead of a sample
    kLinear = 16,            // has coefficients, and receives a model matrix
    kSingleTree = 32,        // has nodes, and few distinct scores
    kEnsemble = 64,          // has members, and an importance for each column
    kLinearInScores = 128    // as kLinear, with slopes on normal scores
  };

  std::string kind;
  MakeLearner* make;   // null if R fits it
  std::string family;  // Record::family of its models
  LoadModel* load;
  unsigned traits;
};

const std::vector<LearnerTraits>& get_learner_registry();
const LearnerTraits& get_learner_traits(const Settings& settings);

LearnerPtr make_learner(const Settings& settings);
ModelPtr load_model(const Record& record, const Table& table);

}  // namespace rosebud
