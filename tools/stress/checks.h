// Each check throws std::logic_error if an assertion fails. The core throws
// InputError if it rejects a table as invalid input.
#pragma once

#include <ostream>
#include <stdexcept>
#include <string>

#include "base/random.h"
#include "base/settings.h"
#include "data/scored_rows.h"

namespace rosebud {

inline void expect(bool condition, const char* description) {
  if (!condition)
    throw std::logic_error(std::string("Assertion failed: ") + description);
}

void check_kernels(Random& rng);
void check_nested_loops();
void check_pooled_draws();
void check_models(const Table& table, Random& rng);
void check_scores(const ScoredRows& rows, Random& rng);
void check_inner_splits(const Table& table, const Settings& sampler_settings,
                        Random& rng);
void check_jobs(const Table& table, const Settings& sampler_settings,
                Random& rng);
// Returns false if the sampler throws InputError.
bool check_multiclass_sampling(Table table, const Settings& sampler_settings,
                               Random& rng);

// Writes CSV to `out`, for tools/compare-results.R.
void print_seeded_results(std::ostream& out);

}  // namespace rosebud
