// A sequence of samplers: each is prepared on the output of the previous one.
#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

#include "sample/samplers.h"
#include "sample/sizes.h"

namespace rosebud {
namespace {

struct ChainStep {
  Sampler sampler;
  unsigned traits;
};

// The sample after a prefix of the steps, with its parents in the input table.
struct Stage {
  Stage(std::shared_ptr<const Stage> previous_stage, Subset sample)
      : previous(std::move(previous_stage)), subset(std::move(sample)) {}

  std::shared_ptr<const Stage> previous;  // `subset` may point into it
  Subset subset;
  RowIndices parents;
  Flags is_synthetic;  // empty if all rows are copies
};

using StagePtr = std::shared_ptr<const Stage>;

StagePtr apply_draw(const StagePtr& previous_stage, const Draw& draw,
                    Runner& runner) {
  const auto stage = std::make_shared<Stage>(
      previous_stage, draw.materialize(previous_stage->subset.table(), runner));
  stage->parents = gather_rows(previous_stage->parents.data(), draw.parents);
  if (draw.write_numeric || !previous_stage->is_synthetic.empty()) {
    stage->is_synthetic = draw.get_synthetic_flags();
    for (std::size_t i = 0;
         i < draw.parents.size() && !previous_stage->is_synthetic.empty(); ++i)
      stage->is_synthetic[i] |= previous_stage->is_synthetic[draw.parents[i]];
  }
  return stage;
}

Draw to_draw(const StagePtr& stage) {
  const Table& table = stage->subset.table();
  Draw draw{stage->parents};
  if (table.weights != nullptr)
    draw.weights.assign(table.weights, table.weights + table.row_count);
  if (stage->is_synthetic.empty()) return draw;
  draw.mark_synthetic = [stage](const RowIndices& /*parents*/) {
    return stage->is_synthetic;
  };
  draw.write_numeric = [stage](const RowIndices& /*parents*/,
                               const ColumnWriters& out, Runner& runner) {
    copy_numeric_columns(stage->subset.table(), out, runner);
  };
  return draw;
}

class PreparedChain : public PreparedSampler {
 public:
  // The deterministic steps before the first random one run once, here.
  PreparedChain(Table table, const std::vector<ChainStep>& steps, Key key,
                Runner& runner)
      : table_(std::move(table)), steps_(steps) {
    table_.protected_class = get_protected_class(table_);
    const auto input_stage = std::make_shared<Stage>(
        nullptr, Subset(table_, make_row_sequence(table_.row_count)));
    input_stage->parents = make_row_sequence(table_.row_count);
    for (initial_stage_ = input_stage; first_random_index_ < steps.size();
         ++first_random_index_) {
      first_random_sampler_ = steps[first_random_index_].sampler.prepare(
          initial_stage_->subset.table(), key, runner);
      if ((steps[first_random_index_].traits & SamplerTraits::kRandom) != 0)
        break;
      initial_stage_ = apply_draw(
          initial_stage_, first_random_sampler_->draw(key, runner), runner);
    }
  }

  Draw draw(Key key, Runner& runner) const override {
    if (first_random_index_ == steps_.size()) return to_draw(initial_stage_);
    StagePtr stage = apply_draw(
        initial_stage_, first_random_sampler_->draw(key, runner), runner);
    for (std::size_t i = first_random_index_ + 1; i < steps_.size(); ++i) {
      const Key step_key = key.child(kChainStream).child(i);
      const PreparedSamplerPtr prepared =
          steps_[i].sampler.prepare(stage->subset.table(), step_key, runner);
      stage = apply_draw(stage, prepared->draw(step_key, runner), runner);
    }
    return to_draw(stage);
  }

  // Delegates to the first step that synthesizes values.
  Draw draw_children(RowIndices parents, Key key,
                     Runner& runner) const override {
    const auto synthesizer =
        std::find_if(steps_.begin(), steps_.end(), [](const ChainStep& step) {
          return (step.traits & SamplerTraits::kSynthesizes) != 0;
        });
    if (synthesizer == steps_.end()) return {std::move(parents)};
    const std::shared_ptr<const PreparedSampler> prepared =
        synthesizer->sampler.prepare(table_, key.child(kChainStream), runner);
    Draw draw = prepared->draw_children(std::move(parents), key, runner);
    if (draw.write_numeric) {
      draw.write_numeric = [prepared, write = std::move(draw.write_numeric)](
                               const RowIndices& parent_indices,
                               const ColumnWriters& out, Runner& inner_runner) {
        write(parent_indices, out, inner_runner);
      };
    }
    return draw;
  }

 private:
  Table table_;
  const std::vector<ChainStep>& steps_;
  StagePtr initial_stage_;
  std::size_t first_random_index_ = 0;
  PreparedSamplerPtr first_random_sampler_;
};

}  // namespace

Sampler make_chain(const Settings& settings) {
  std::vector<ChainStep> steps;
  for (const Settings& step : settings.get<Settings::List>("samplers"))
    steps.push_back({*make_sampler(step), get_sampler_traits(step).traits});
  // `counts` is an upper bound for each step, up to the first that can add
  // rows.
  const auto check = [steps](const ClassCounts& counts) {
    for (const ChainStep& step : steps) {
      step.sampler.check(counts);
      if ((step.traits & SamplerTraits::kOnlyUndersamples) == 0) return;
    }
  };
  Sampler chain(check, [steps](const Table& table, Key key, Runner& runner) {
    return std::make_unique<PreparedChain>(table, steps, key, runner);
  });
  for (const ChainStep& step : steps)
    if (step.sampler.is_random()) chain.mark_random();
  return chain;
}

}  // namespace rosebud
