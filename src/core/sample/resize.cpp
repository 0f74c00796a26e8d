// Samplers that only copy and remove rows. They differ in their target counts.
#include <functional>

#include "sample/parents.h"
#include "sample/sizes.h"

namespace rosebud {
namespace {

using ComputeTargetCounts = std::function<ClassCounts(const ClassCounts&)>;

class PreparedResizer : public PreparedSampler {
 public:
  PreparedResizer(const Table& table,
                  const ComputeTargetCounts& compute_targets)
      : parent_sampler_(table),
        target_counts_(compute_targets(parent_sampler_.counts())) {}

  Draw draw(Key key, Runner& runner) const override {
    Random random(key.child(kParentStream));
    return parent_sampler_.resize(target_counts_, random, runner);
  }

 private:
  ParentSampler parent_sampler_;
  ClassCounts target_counts_;
};

Sampler make_resizer(const ComputeTargetCounts& compute_targets) {
  return {compute_targets, [compute_targets](const Table& table, Key /*key*/,
                                             Runner& /*runner*/) {
            return std::make_unique<PreparedResizer>(table, compute_targets);
          }};
}

}  // namespace

Sampler make_none(const Settings& /*settings*/) {
  return {nullptr, [](const Table& table, Key /*key*/, Runner& /*runner*/) {
            return make_fixed_sampler(table,
                                      make_row_sequence(table.row_count));
          }};
}

Sampler make_over(const Settings& settings) {
  return make_resizer([settings](const ClassCounts& counts) {
    return compute_oversampled_counts(counts,
                                      settings.get<Proportions>("share"));
  });
}

Sampler make_under(const Settings& settings) {
  return make_resizer([settings](const ClassCounts& counts) {
    return compute_undersampled_counts(counts,
                                       settings.get<Proportions>("share"));
  });
}

Sampler make_both(const Settings& settings) {
  return make_resizer([settings](const ClassCounts& counts) {
    return allocate_counts(counts, settings.get<Proportions>("share"),
                           settings.get_optional_count("size"));
  });
}

}  // namespace rosebud
