#include <algorithm>
#include <array>
#include <iterator>
#include <vector>

#include "base/errors.h"
#include "checks.h"
#include "evaluate/splits.h"
#include "learn/attribution.h"
#include "learn/learners.h"
#include "learn/shapley/baseline.h"
#include "learn/shapley/copula.h"
#include "learner_settings.h"
#include "sample/samplers.h"

namespace rosebud {
namespace {

// Calls every operation that the R bindings apply to `model`.
void exercise_model(const Model& model, const Table& table, Random& rng,
                    Runner& runner) {
  model.score(table, runner);
  const std::size_t replaced_column = rng.uniform_index(table.columns.size());
  model.score(table, {{replaced_column, table.columns[replaced_column]}},
              runner);
  const Description description = model.describe(table);
  const Subset explained_rows(
      table, make_row_sequence(std::min<std::size_t>(table.row_count, 3)));
  const Subset reference_rows(table,
                              {0, static_cast<RowIndex>(table.row_count - 1)});
  Baseline baseline{
      reference_rows.table(), {}, rng.uniform_index(2) == 0 ? 100 : kInfinity};
  for (std::size_t j = 0; j < table.columns.size(); ++j)
    baseline.players.push_back(rng.uniform_index(j + 1));
  if (rng.uniform_index(2) == 0)
    baseline.term_means =
        compute_term_means(description, explained_rows.table(), runner);
  if (rng.uniform_index(2) == 0) baseline.max_trees = 2;
  std::vector<double> contributions(explained_rows.table().cell_count());
  prepare_attribution(description, baseline)(explained_rows.table(),
                                             contributions.data(), runner);
}

Record corrupt_record(Record record, Random& rng) {
  constexpr std::array kCorruptValues{-1.0, 0.0, 1.0, 2.0, 3.0, 1e18, kMissing};
  const auto field_index =
      static_cast<int>(rng.uniform_index(record.fields.size()));
  std::vector<double>& field =
      std::next(record.fields.begin(), field_index)->second;
  if (field.empty() || rng.uniform_index(8) == 0) {
    field.resize(rng.uniform_index(field.size() + 2));
  } else {
    const std::size_t value_index = rng.uniform_index(field.size());
    field[value_index] =
        kCorruptValues[rng.uniform_index(kCorruptValues.size())];
  }
  return record;
}

}  // namespace

// A saved model must round-trip. A corrupt record must either throw InputError
// or load as a model that is memory-safe to use.
void check_models(const Table& table, Random& rng) {
  Runner runner(2);
  const SamplerPtr identity_sampler = make_sampler({{"kind", "none"}});
  identity_sampler->check(table.class_counts());
  RowIndices bootstrap_indices(2 * kSyntheticRowCount);
  for (RowIndex& row : bootstrap_indices)
    row = rng.uniform_index(table.row_count);
  const Subset bootstrap_sample(table, bootstrap_indices);
  assign_strata({bootstrap_sample.table().columns.begin(),
                 bootstrap_sample.table().columns.end()},
                bootstrap_indices.size(), runner);
  for (const Settings& settings : make_learner_settings(table, rng)) {
    const TrainingInput training{table, Key(), *identity_sampler,
                                 make_inner_splits};
    const ModelPtr model = make_learner(settings)->fit(training, runner).model;
    const Record saved = model->save();
    ModelPtr loaded;
    try {
      loaded = load_model(saved, table);
    } catch (const InputError&) {
      expect(false, "load_model() accepts a saved model");
    }
    expect(loaded->score(table, runner) == model->score(table, runner),
           "a loaded model's scores equal the original's");
    exercise_model(*loaded, table, rng, runner);
    for (int attempt = 0; attempt < 10; ++attempt) {
      try {
        exercise_model(*load_model(corrupt_record(saved, rng), table), table,
                       rng, runner);
      } catch (const InputError&) {
      }
    }
  }
}

}  // namespace rosebud
