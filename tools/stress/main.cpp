// Runs the core without R, for the sanitizers and for other platforms.
//
//   stress N [FIRST]   runs every sampler, learner and split generator on N
//                      random tables with seeds from FIRST, on 1 and 3 threads
//   stress results     prints seeded results, to compare between platforms
#include <algorithm>
#include <iostream>
#include <string>
#include <vector>

#include "base/errors.h"
#include "checks.h"
#include "learn/learners.h"
#include "learner_settings.h"
#include "random_table.h"
#include "sample/samplers.h"
#include "sampler_settings.h"

using namespace rosebud;

namespace {

template <typename Traits>
void expect_registry_covered(const std::vector<Traits>& registry,
                             const std::vector<Settings>& tested_settings) {
  for (const Traits& traits : registry) {
    const auto has_same_kind = [&](const Settings& settings) {
      return settings.equals("kind", traits.kind.c_str());
    };
    expect(traits.make == nullptr ||
               std::any_of(tested_settings.begin(), tested_settings.end(),
                           has_same_kind),
           "every registered sampler and learner has test settings");
  }
}

struct AcceptedCounts {
  std::size_t binary = 0;
  std::size_t multiclass = 0;
};

void check_table(std::size_t seed, AcceptedCounts& accepted) {
  Random rng{Key(seed)};
  check_kernels(rng);
  // Most tables are small. Some are wide, and a few are long enough for the
  // parallel and binned paths inside one fit.
  const bool is_long = seed % 100 == 0;
  const std::size_t max_row_count = rng.uniform_index(8) == 0 ? 3000 : 120;
  const std::size_t row_count =
      is_long ? 75000 : 2 + rng.uniform_index(max_row_count);
  const std::size_t column_count =
      is_long ? 3 : 1 + rng.uniform_index(row_count < 60 ? 80 : 6);
  const RandomTable data(row_count, column_count, rng);
  const std::vector<Settings> samplers =
      make_sampler_settings(0.2 + 0.5 * rng.uniform());
  const Settings& sampler = samplers[seed % 100 % samplers.size()];
  if (check_multiclass_sampling(data.table, sampler, rng))
    ++accepted.multiclass;
  try {
    if (!is_long) check_models(data.table, rng);
    check_inner_splits(data.table, sampler, rng);
    check_jobs(data.table, sampler, rng);
    ++accepted.binary;
  } catch (const InputError&) {
  } catch (const std::logic_error& error) {
    throw std::logic_error("Table with seed " + std::to_string(seed) + ": " +
                           error.what());
  }
}

void check_tables(std::size_t table_count, std::size_t first_seed) {
  expect_registry_covered(get_sampler_registry(), make_sampler_settings(0.5));
  expect_registry_covered(get_learner_registry(), make_learner_settings());
  check_nested_loops();
  check_pooled_draws();
  AcceptedCounts accepted;
  for (std::size_t i = 0; i < table_count; ++i)
    check_table(first_seed + i, accepted);
  expect(2 * accepted.binary > table_count,
         "more than half of the binary tables are accepted");
  expect(3 * accepted.multiclass > table_count,
         "more than a third of the multiclass tables are accepted");
  std::cout << table_count << " tables, " << table_count - accepted.binary
            << " rejected as invalid input, no failures\n";
}

}  // namespace

int main(int argc, char** argv) try {
  const std::string argument = argc > 1 ? argv[1] : "100";
  if (argument == "results") {
    print_seeded_results(std::cout);
  } else {
    check_tables(std::stoul(argument), argc > 2 ? std::stoul(argv[2]) : 0);
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
