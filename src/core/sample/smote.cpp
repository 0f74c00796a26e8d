// Chawla, Bowyer, Hall and Kegelmeyer's SMOTE, and the variants that select
// parents by the classes of their neighbors: Han, Wang and Mao's borderline
// SMOTE, and He, Bai, Garcia and Li's ADASYN.
#include <optional>
#include <string>
#include <utility>

#include "base/errors.h"
#include "sample/interpolation.h"
#include "sample/neighborhood.h"
#include "sample/parents.h"
#include "sample/sizes.h"

namespace rosebud {
namespace {

// A row's priority as a parent, from the number of other-class rows among its
// `voter_count` nearest neighbors.
struct ParentPriority {
  std::size_t voter_count;
  const char* argument;
  double (*compute_priority)(std::size_t other_class_count,
                             std::size_t voter_count);
  const char* requirement;  // describes eligible rows in errors
};

struct SmoteSettings {
  const char* method;
  Proportions proportions;
  std::size_t neighbor_count;
  std::optional<ParentPriority> priority;
};

class PreparedSmote : public PreparedSampler {
 public:
  PreparedSmote(const Table& table, const SmoteSettings& settings,
                Runner& runner)
      : parent_sampler_(table),
        target_counts_(compute_oversampled_counts(parent_sampler_.counts(),
                                                  settings.proportions)),
        interpolation_(table, runner) {
    std::optional<Neighborhood> neighborhood;
    for (std::size_t label = 0; label < table.class_count; ++label) {
      const RowIndices& members = parent_sampler_.members()[label];
      if (target_counts_[label] == members.size()) continue;
      interpolation_.link_neighbors(members, settings.neighbor_count, runner);
      if (!settings.priority) continue;
      if (!neighborhood) neighborhood.emplace(table, runner);
      const ParentPriority& priority = *settings.priority;
      Buffer<double> priorities;
      for (const std::size_t other_class_count :
           neighborhood->count_other_class_neighbors(
               members, make_row_sequence(table.row_count),
               priority.voter_count, runner))
        priorities.push_back(
            priority.compute_priority(other_class_count, priority.voter_count));
      if (!parent_sampler_.set_priorities(label, priorities)) {
        throw InputError(
            std::string(settings.method) +
            " has nothing to work on: none of the " +
            std::to_string(members.size()) + " rows of the class to grow " +
            priority.requirement + " among its " +
            std::to_string(priority.voter_count) +
            " nearest neighbors. Standard SMOTE has no such requirement.");
      }
    }
  }

  Draw draw(Key key, Runner& runner) const override {
    Random random(key.child(kParentStream));
    return interpolation_.interpolate_draw(
        parent_sampler_.resize(target_counts_, random, runner),
        Interpolation::FirstChild::kOriginal, key.child(kValueStream));
  }

  Draw draw_children(RowIndices parents, Key key,
                     Runner& /*runner*/) const override {
    return interpolation_.interpolate_draw(
        {std::move(parents)}, Interpolation::FirstChild::kSynthetic, key);
  }

 private:
  ParentSampler parent_sampler_;
  ClassCounts target_counts_;
  Interpolation interpolation_;
};

void check_smote(const SmoteSettings& settings, const ClassCounts& counts) {
  const ClassCounts target_counts =
      compute_oversampled_counts(counts, settings.proportions);
  const std::size_t k = settings.neighbor_count;
  for (std::size_t label = 0; label < counts.size(); ++label) {
    if (target_counts[label] == counts[label] || counts[label] > k) continue;
    const char* const class_description =
        label == 1 ? " positive rows" : " negative rows";
    throw InputError(std::string(settings.method) +
                     " with `neighbors` = " + std::to_string(k) +
                     " needs at least " + std::to_string(k + 1) +
                     (counts.size() > 2 ? " rows of each class that grows"
                                        : class_description) +
                     ", but was given " + format_class_counts(counts) + ".");
  }
  if (const std::optional<ParentPriority>& priority = settings.priority)
    check_neighbors(counts, priority->voter_count, settings.method,
                    priority->argument);
}

Sampler make_smote_variant(const char* method, const Settings& arguments,
                           std::optional<ParentPriority> priority) {
  const SmoteSettings settings{method, arguments.get<Proportions>("share"),
                               arguments.get_count("neighbors"), priority};
  return {
      [settings](const ClassCounts& counts) { check_smote(settings, counts); },
      [settings](const Table& table, Key /*key*/, Runner& runner) {
        return std::make_unique<PreparedSmote>(table, settings, runner);
      }};
}

}  // namespace

Sampler make_smote(const Settings& arguments) {
  return make_smote_variant("SMOTE", arguments, std::nullopt);
}

Sampler make_borderline(const Settings& arguments) {
  const auto compute_danger_priority = [](std::size_t other_class_count,
                                          std::size_t voter_count) {
    return 2 * other_class_count >= voter_count &&
                   other_class_count < voter_count
               ? 1.0
               : 0.0;
  };
  return make_smote_variant(
      "Borderline SMOTE", arguments,
      ParentPriority{
          arguments.get_count("voters"), "voters", compute_danger_priority,
          "is on the border, with other classes holding half or more, but "
          "not all, of the votes"});
}

Sampler make_adasyn(const Settings& arguments) {
  const auto compute_adasyn_priority = [](std::size_t other_class_count,
                                          std::size_t /*voter_count*/) {
    return static_cast<double>(other_class_count);
  };
  return make_smote_variant(
      "ADASYN", arguments,
      ParentPriority{arguments.get_count("neighbors"), "neighbors",
                     compute_adasyn_priority, "has a row of another class"});
}

}  // namespace rosebud
