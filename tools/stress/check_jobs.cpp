#include <algorithm>
#include <array>
#include <set>
#include <vector>

#include "base/errors.h"
#include "checks.h"
#include "evaluate/jobs.h"
#include "learn/learners.h"
#include "learner_settings.h"
#include "sample/samplers.h"

namespace rosebud {
namespace {

void check_split(const Table& table, const Split& split) {
  const auto get_group = [&](RowIndex row) -> std::size_t {
    return table.groups != nullptr ? table.groups[row] : row;
  };
  std::set<std::size_t> training_groups;
  for (const RowIndex row : split.train) training_groups.insert(get_group(row));
  for (const RowIndex row : split.test)
    expect(training_groups.count(get_group(row)) == 0,
           "no group has both training and test rows");
}

// Returns at most two splits from a single generator.
std::vector<Split> make_random_splits(const Table& table, Key key,
                                      Random& rng) {
  if (table.times != nullptr) {
    std::vector<Split> windows = make_time_splits(table, 2, 1, key);
    windows.resize(std::min<std::size_t>(windows.size(), 2));
    for (const Split& window : windows) {
      double max_training_time = -kInfinity;
      for (const RowIndex row : window.train)
        max_training_time = std::max(max_training_time, table.times[row]);
      for (const RowIndex row : window.test)
        expect(table.times[row] > max_training_time + 1,
               "test times exceed the maximum training time plus the gap");
    }
    return windows;
  }
  const std::array generators{
      make_holdout_splits(table, 0.3, rng.uniform_index(2) == 0, key),
      make_cv_splits(table, 2, key), make_bootstrap_splits(table, key)};
  const SplitGenerator& generator =
      generators[rng.uniform_index(generators.size())];
  std::vector<Split> splits{generator(0)};
  if (rng.uniform_index(2) == 0) splits.push_back(generator(1));
  return splits;
}

Job make_random_job(const Table& table, const Settings& sampler_settings,
                    bool learners_sample, Random& rng) {
  const Key key(rng.next_bits());
  const std::vector<Split> splits = make_random_splits(table, key, rng);
  for (const Split& split : splits) check_split(table, split);
  Job job{table,
          [splits](std::size_t index) { return splits[index]; },
          {0, splits.size()},
          make_sampler(sampler_settings),
          {},
          key};
  job.bags = {0, 1 + rng.uniform_index(2)};
  job.learners_sample = learners_sample;
  job.draw_count = learners_sample ? 0 : rng.uniform_index(3);
  job.tests_on_sample = rng.uniform_index(4) == 0;
  job.trains_on_all = rng.uniform_index(5) == 0;
  if (job.trains_on_all) job.splits = make_resubstitution_splits(table);
  job.validates = rng.uniform_index(2) == 0;
  if (rng.uniform_index(2) == 0)
    job.reference_rows = select_reference_rows(table);
  for (const Settings& settings : make_learner_settings(table, rng)) {
    const unsigned traits = get_learner_traits(settings).traits;
    if (((traits & LearnerTraits::kSamplesInternally) != 0) != learners_sample)
      continue;
    job.fitters.push_back(make_fitter(make_learner(settings),
                                      make_sampler(sampler_settings),
                                      rng.uniform_index(2) == 0));
  }
  return job;
}

void check_learner_result(const Table& test, const LearnerResult& serial,
                          const LearnerResult& parallel, Random& rng) {
  // NaN compares unequal to itself, so this also fails on a NaN score.
  expect(serial.scores == parallel.scores,
         "scores are independent of the thread count");
  expect(serial.folds.size() == parallel.folds.size(),
         "the fold count is independent of the thread count");
  for (std::size_t k = 0; k < serial.folds.size(); ++k) {
    const FoldScores& fold = serial.folds[k];
    expect(fold.scores == parallel.folds[k].scores &&
               fold.reference_scores == parallel.folds[k].reference_scores,
           "out-of-fold scores are independent of the thread count");
    expect(fold.scores.size() == fold.row_indices.size() &&
               fold.weights.size() == fold.row_indices.size(),
           "each held-out row has a score and a weight");
    for (const RowIndex index : fold.held_out_indices)
      expect(index < fold.reference_scores.size(),
             "held_out_indices are valid indices into reference_scores");
  }
  check_scores({test.labels, serial.scores[kTestRows].data(), test.row_count,
                test.weights},
               rng);
}

}  // namespace

void check_inner_splits(const Table& table, const Settings& sampler_settings,
                        Random& rng) {
  std::vector<bool> is_tested(table.row_count);
  for (const Split& split :
       make_inner_splits(table, *make_sampler(sampler_settings),
                         2 + rng.uniform_index(5), Key(rng.next_bits()))) {
    check_split(table, split);
    for (const RowIndex row : split.test) {
      expect(!is_tested[row], "the test rows of the inner splits are disjoint");
      is_tested[row] = true;
    }
  }
}

void check_jobs(const Table& table, const Settings& sampler_settings,
                Random& rng) {
  std::vector<Job> jobs;
  for (const bool learners_sample : {false, true}) {
    jobs.push_back(
        make_random_job(table, sampler_settings, learners_sample, rng));
  }
  Runner serial_runner(1);
  Runner parallel_runner(3);
  const auto serial = run_jobs(jobs, serial_runner);
  const auto parallel = run_jobs(jobs, parallel_runner);
  for (std::size_t job_index = 0; job_index < jobs.size(); ++job_index) {
    for (std::size_t split_index = 0; split_index < serial[job_index].size();
         ++split_index) {
      const SplitResult& split_result = serial[job_index][split_index];
      const Subset test(table, split_result.test_rows);
      for (std::size_t learner_index = 0;
           learner_index < split_result.learner_results.size();
           ++learner_index) {
        check_learner_result(
            test.table(), split_result.learner_results[learner_index],
            parallel[job_index][split_index].learner_results[learner_index],
            rng);
      }
    }
  }
}

// Samplers support multiclass labels, whereas learners are binary.
bool check_multiclass_sampling(Table table, const Settings& sampler_settings,
                               Random& rng) {
  table.class_count = 3 + rng.uniform_index(3);
  std::vector<Label> labels(table.row_count);
  for (Label& label : labels)
    label = rng.uniform_index(1 + rng.uniform_index(2 * table.class_count)) %
            table.class_count;
  table.labels = labels.data();
  Runner runner(3);
  const Key key(rng.next_bits());
  try {
    const SamplerPtr sampler = make_sampler(sampler_settings);
    const PreparedSamplerPtr prepared = sampler->prepare(table, key, runner);
    const Subset sample =
        prepared->draw(key, runner).materialize(table, runner);
    for (const std::size_t row_count : sample.table().class_counts())
      expect(row_count > 0, "a sample contains every class");
  } catch (const InputError&) {
    return false;
  }
  return true;
}

}  // namespace rosebud
