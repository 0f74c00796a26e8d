// Menardi and Torelli's smoothed bootstrap.
#include <algorithm>
#include <utility>

#include "base/errors.h"
#include "sample/parents.h"
#include "sample/rose/bandwidth.h"

namespace rosebud {
namespace {

enum Stream { kTieStream, kNoiseStream };

class PreparedRose : public PreparedSampler {
 public:
  PreparedRose(const Table& table, const RoseSettings& settings, Key key,
               Runner& runner)
      : settings_(settings),
        parent_sampler_(table),
        weights_(normalize_class_weights(table)),
        structure_(settings.rank_scale
                       ? Structure(table, SynthesisMode::kObserved, runner)
                       : Structure(table)),
        scale_(settings.rank_scale
                   ? make_rank_scale(structure_, weights_,
                                     key.child(kValueStream).child(kTieStream),
                                     runner)
                   : std::make_unique<NoiseScale>(structure_)),
        smoothing_{*scale_, table.labels, {}, settings.kernel} {
    for (std::size_t label = 0; label < table.class_count; ++label) {
      smoothing_.noise.push_back(compute_class_noise(
          *scale_, parent_sampler_.members()[label], weights_,
          settings.get_smoothing(label, parent_sampler_.counts()), settings,
          runner));
    }
  }

  Draw draw(Key key, Runner& runner) const override {
    Random random(key.child(kParentStream));
    const ClassCounts target_counts = draw_target_counts(random);
    return smoothing_.add_noise(
        parent_sampler_.bootstrap(target_counts, random, runner),
        key.child(kValueStream).child(kNoiseStream));
  }

  // Systematic sampling, since parent selection causes most of a draw's
  // variance.
  Draw draw_pooled(const Table& /*source*/, std::size_t draw_count, Key key,
                   Runner& runner) const override {
    if (draw_count == 0) return draw(key, runner);
    Random random(key.child(kParentStream));
    ClassCounts target_counts = allocate_counts(
        parent_sampler_.counts(), settings_.proportions, settings_.size);
    for (std::size_t& count : target_counts) count *= draw_count;
    return smoothing_.add_noise(
        parent_sampler_.draw_systematic(target_counts, random),
        key.child(kValueStream).child(kNoiseStream));
  }

  Draw draw_children(RowIndices parents, Key key,
                     Runner& /*runner*/) const override {
    return smoothing_.add_noise({std::move(parents)}, key);
  }

 private:
  ClassCounts draw_target_counts(Random& random) const {
    const ClassCounts counts = parent_sampler_.counts();
    ClassCounts target_counts =
        allocate_counts(counts, settings_.proportions, settings_.size);
    if (!settings_.binomial_counts) return target_counts;
    const std::vector<double> proportions =
        compute_proportions(counts, settings_.proportions);
    std::size_t remaining_count = sum_counts(target_counts);
    double remaining_proportion = 1;
    for (std::size_t label = target_counts.size() - 1; label > 0; --label) {
      target_counts[label] = random.binomial(
          remaining_count, proportions[label] / remaining_proportion);
      remaining_count -= target_counts[label];
      remaining_proportion -= proportions[label];
    }
    target_counts[0] = remaining_count;
    return fill_empty_classes(target_counts);
  }

  const RoseSettings& settings_;
  ParentSampler parent_sampler_;
  Buffer<double> weights_;
  Structure structure_;
  std::unique_ptr<NoiseScale> scale_;
  Smoothing smoothing_;
};

}  // namespace

Sampler make_rose(const Settings& arguments) {
  const RoseSettings settings(arguments);
  const auto check = [settings](const ClassCounts& counts) {
    for (std::size_t label = 0; label < counts.size(); ++label) {
      if (counts[label] < 2 && settings.get_smoothing(label, counts) > 0) {
        throw InputError(
            "ROSE needs at least 2 rows of each class to measure its spread, "
            "but was given " +
            format_class_counts(counts) + ".");
      }
    }
  };
  return {check, [settings](const Table& table, Key key, Runner& runner) {
            return std::make_unique<PreparedRose>(table, settings, key, runner);
          }};
}

}  // namespace rosebud
