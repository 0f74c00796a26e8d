#pragma once

#include <vector>

#include "base/random.h"
#include "base/settings.h"
#include "data/table.h"

namespace rosebud {

// Returns at least one configuration of each registered learner.
inline std::vector<Settings> make_learner_settings() {
  using Numbers = Settings::Numbers;
  const auto make_cart_settings = [](const char* split, const char* cost,
                                     double max_leaves, double min_leaf,
                                     double cp) {
    return Settings{{"kind", "cart"},
                    {"split", split},
                    {"cost", cost},
                    {"leaves", Numbers{max_leaves}},
                    {"min_split", Numbers{2 * min_leaf}},
                    {"min_leaf", Numbers{min_leaf}},
                    {"max_depth", Numbers{12}},
                    {"cp", Numbers{cp}}};
  };
  return {
      {{"kind", "logit"}, {"covariance", Numbers{1}}, {"firth", Numbers{0}}},
      {{"kind", "logit"}, {"covariance", Numbers{1}}, {"firth", Numbers{1}}},
      {{"kind", "logit"}, {"covariance", Numbers{1}}, {"firth", Numbers{}}},
      make_cart_settings("gini", "error", 8, 7, 0.01),
      make_cart_settings("deviance", "impurity", kInfinity, 5, 0.01),
      make_cart_settings("hellinger", "impurity", kInfinity, 1, 0),
      {{"kind", "c45"},
       {"min_cases", Numbers{2}},
       {"prune", Numbers{1}},
       {"confidence", Numbers{0.25}},
       {"prior_positives", Numbers{10}}},
      {{"kind", "ridge"}, {"penalty", Numbers{}}, {"folds", Numbers{3}}},
      {{"kind", "forest"},
       {"trees", Numbers{6}},
       {"leaves", Numbers{256}},
       {"columns", Numbers{}},
       {"folds", Numbers{3}}},
      {{"kind", "boost"},
       {"rounds", Numbers{5}},
       {"rate", Numbers{1}},
       {"leaves", Numbers{256}},
       {"columns", Numbers{1}},
       {"exact", Numbers{1}},
       {"folds", Numbers{1}}},
      {{"kind", "boost"},
       {"rounds", Numbers{3}},
       {"rate", Numbers{0.1}},
       {"leaves", Numbers{}},
       {"columns", Numbers{}},
       {"exact", Numbers{0}},
       {"folds", Numbers{2}}},
      {{"kind", "scorecard"},
       {"bins", Numbers{4}},
       {"points", Numbers{600}},
       {"odds", Numbers{50}},
       {"doubling", Numbers{20}}},
      {{"kind", "blend"}, {"folds", Numbers{2}}}};
}

// Returns the configurations to run on `table`, a third of them with monotone
// constraints. The blend and the scorecard have no settings that reduce their
// run time, so they are usually skipped as the cell count grows, as is Firth's
// method as the term count grows.
inline std::vector<Settings> make_learner_settings(const Table& table,
                                                   Random& rng) {
  const bool allows_slow_learners =
      table.cell_count() < 150 ||
      (table.cell_count() < 3000 && rng.uniform_index(8) == 0);
  Settings::Numbers directions;
  std::size_t term_count = 0;
  for (const Column& column : table.columns) {
    term_count += 1 + column.field.level_count;
    const auto direction = static_cast<double>(rng.uniform_index(3)) - 1;
    directions.push_back(column.field.kind == ColumnKind::kNominal ? 0
                                                                   : direction);
  }
  const bool allows_firth =
      term_count < 30 || (term_count < 100 && rng.uniform_index(8) == 0);
  std::vector<Settings> selected_settings;
  for (Settings& settings : make_learner_settings()) {
    const bool is_slow = settings.equals("kind", "blend") ||
                         settings.equals("kind", "scorecard");
    const bool is_firth =
        settings.has("firth") && settings.get_optional_number("firth") != 0;
    if ((is_slow && !allows_slow_learners) || (is_firth && !allows_firth))
      continue;
    if (rng.uniform_index(3) == 0) settings.set("directions", directions);
    selected_settings.push_back(settings);
  }
  return selected_settings;
}

}  // namespace rosebud
