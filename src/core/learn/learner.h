// A learner turns training rows into a model. It is immutable, so threads can
// share it.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "data/split.h"
#include "learn/model.h"
#include "learn/oof_scores.h"
#include "sample/sampler.h"

namespace rosebud {

struct TrainingInput {
  // A sample, or the unsampled rows for a learner that samples internally. It
  // contains both classes, and may be a view through row indices.
  const Table& table;
  Key key;
  // The user's sampler, for a learner that samples internally.
  const Sampler& sampler;
  // make_inner_splits() of evaluate/splits.h, for a learner that tunes
  // internally.
  std::function<std::vector<Split>(const Table&, const Sampler&,
                                   std::size_t fold_count, Key)>
      make_inner_splits;
};

struct FitResult {
  ModelPtr model;
  std::vector<FoldScores> folds{};  // from internal tuning, if any
};

class Learner {
 public:
  virtual ~Learner() = default;

  // Throws an InputError if `table` exceeds a size limit. Called before
  // sampling.
  virtual void check(const Table& /*table*/) const {}

  // Whether fit() reads Table::offsets. If not, the caller converts them to
  // weights. In both cases the model's scores exclude the offsets.
  [[nodiscard]] virtual bool fits_offsets() const { return false; }

  [[nodiscard]] virtual FitResult fit(const TrainingInput& training,
                                      Runner& runner) const = 0;
};

using LearnerPtr = std::unique_ptr<const Learner>;

}  // namespace rosebud
