#include "evaluate/jobs.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <memory>
#include <utility>

#include "learn/bag_average.h"

namespace rosebud {
namespace {

// The learner's child of a bag's key, distinct from the sampler's streams.
constexpr std::uint64_t kLearnerStream = 100;

// As the `work` of a loop, this keeps its iterations on the calling thread.
constexpr std::size_t kSerial = 0;

// Sampling and fitting access each cell about kWorkPerCell times. Large tables
// are fitted one at a time, with parallelism inside each fit, so that memory
// does not grow with the thread count.
std::size_t estimate_fit_work(const Job& job) {
  constexpr std::size_t kMinLargeCellCount = std::size_t{1} << 24;
  constexpr std::size_t kWorkPerCell = 64;
  const std::size_t cell_count =
      job.table.cell_count() * std::max<std::size_t>(job.draw_count, 1);
  const bool is_large =
      cell_count >= kMinLargeCellCount && !job.learners_sample;
  return is_large || job.requires_main_thread ? kSerial
                                              : kWorkPerCell * cell_count;
}

// If a row's odds are exp(f + offset), and each negative's weight is multiplied
// by exp(offset), the weighted odds are exp(f) at every offset. So a learner
// that takes weights can learn f.
FitResult fit_through_weights(const Learner& learner,
                              const TrainingInput& training, Runner& runner) {
  Table table = training.table;
  const auto get_weight_factor = [&](RowIndex row) {
    return table.labels[row] == 0 ? std::exp(training.table.offsets[row]) : 1;
  };
  Buffer<double> weights(table.row_count);
  for (RowIndex row = 0; row < table.row_count; ++row)
    weights[row] = table.weight(row) * get_weight_factor(row);
  table.weights = weights.data();
  table.offsets = nullptr;
  FitResult fit = learner.fit(
      {table, training.key, training.sampler, make_inner_splits}, runner);
  for (FoldScores& fold : fit.folds) {
    for (std::size_t i = 0; i < fold.row_indices.size(); ++i)
      fold.weights[i] /= get_weight_factor(fold.row_indices[i]);
  }
  return fit;
}

double compute_prevalence(const Table& table) {
  const std::vector<double> totals = table.class_weights();
  return totals[1] / (totals[0] + totals[1]);
}

struct BagResult {
  ClassCounts class_counts;
  std::vector<LearnerResult> learner_results;
};

BagResult run_bag(const Job& job, const Table& sample,
                  const ScoredTables& scored, Key key, Runner& runner) {
  BagResult bag{sample.class_counts(), {}};
  for (const Fitter& fitter : job.fitters) {
    LearnerResult& result = bag.learner_results.emplace_back(
        fitter.fit(sample, scored, key, runner));
    if (!job.validates) result.folds.clear();
    if (!job.learners_sample) runner.advance_progress();
    runner.checkpoint();
  }
  return bag;
}

// Combines one learner's results over a split's bags.
class BagCombiner {
 public:
  explicit BagCombiner(const Fitter& fitter)
      : averages_(kScoredSetCount, BagAverage(fitter.returns_log_odds)) {}

  void add(LearnerResult& bag) {
    for (std::size_t set = 0; set < kScoredSetCount; ++set)
      averages_[set].add(std::move(bag.scores[set]));
    std::move(bag.models.begin(), bag.models.end(),
              std::back_inserter(combined_.models));
    std::move(bag.folds.begin(), bag.folds.end(),
              std::back_inserter(combined_.folds));
  }

  LearnerResult finish() && {
    for (std::size_t set = 0; set < kScoredSetCount; ++set)
      combined_.scores[set] = std::move(averages_[set]).finish();
    return std::move(combined_);
  }

 private:
  std::vector<BagAverage> averages_;
  LearnerResult combined_;
};

PreparedSamplerPtr prepare_sampler(const Job& job, const Table& train,
                                   std::size_t index, Runner& runner) {
  job.sampler->check(train.class_counts());
  for (const Fitter& fitter : job.fitters) fitter.check(train);
  if (job.learners_sample)
    return make_fixed_sampler(train, make_row_sequence(train.row_count));
  const Key key = job.key.child(index).child(0);
  return job.sampler->prepare(train, key, runner);
}

SplitResult run_split(const Job& job, std::size_t index,
                      const PreparedSampler* shared_sampler, Runner& runner) {
  Split split = job.splits(index);
  const Key key = job.key.child(index);
  const Subset subset(job.table, split.train);
  const Table& train = subset.table();
  const PreparedSamplerPtr prepared =
      shared_sampler == nullptr ? prepare_sampler(job, train, index, runner)
                                : nullptr;
  const PreparedSampler* const sampler =
      shared_sampler == nullptr ? prepared.get() : shared_sampler;

  const bool tests_on_sample = job.tests_on_sample;
  const Draw test_draw = tests_on_sample
                             ? sampler->draw(key.child(0), runner)
                             : make_copy_draw(job.table, std::move(split.test));
  const Subset test =
      test_draw.materialize(tests_on_sample ? train : job.table, runner);
  const Subset reference(job.table, job.reference_rows);
  const Subset split_reference(
      train, job.validates ? select_reference_rows(train) : RowIndices());
  const ScoredTables scored{&test.table(), &reference.table(),
                            &split_reference.table()};

  SplitResult result{tests_on_sample
                         ? gather_rows(split.train.data(), test_draw.parents)
                         : test_draw.parents,
                     train.row_count,
                     compute_prevalence(train),
                     {},
                     {}};
  std::vector<BagCombiner> combiners(job.fitters.begin(), job.fitters.end());
  runner.map_in_order(
      job.bags.size(), estimate_fit_work(job),
      [&](std::size_t b) {
        const Key bag_key = key.child(job.bags.begin + b);
        const Subset sample =
            sampler->draw_pooled(train, job.draw_count, bag_key, runner)
                .materialize(train, runner);
        Table sample_table = sample.table();
        sample_table.prevalence = train.prevalence.value_or(result.prevalence);
        return run_bag(job, sample_table, scored, bag_key, runner);
      },
      [&](std::size_t /*b*/, BagResult& bag) {
        result.sample_class_counts.push_back(bag.class_counts);
        for (std::size_t i = 0; i < combiners.size(); ++i)
          combiners[i].add(bag.learner_results[i]);
      });
  for (BagCombiner& combiner : combiners)
    result.learner_results.push_back(std::move(combiner).finish());
  return result;
}

std::vector<SplitResult> run_job(const Job& job, Runner& runner) {
  const PreparedSamplerPtr shared_sampler =
      job.trains_on_all ? prepare_sampler(job, job.table, 0, runner) : nullptr;
  std::vector<SplitResult> results(job.split_range.size());
  runner.for_each(results.size(), results.size() * estimate_fit_work(job),
                  [&](std::size_t i) {
                    results[i] = run_split(job, job.split_range.begin + i,
                                           shared_sampler.get(), runner);
                  });
  return results;
}

FitResult fit_sample(const Learner& learner, const Sampler& sampler,
                     const Table& sample, Key key, Runner& runner) {
  const TrainingInput training{sample, key.child(kLearnerStream), sampler,
                               make_inner_splits};
  return sample.offsets == nullptr || learner.fits_offsets()
             ? learner.fit(training, runner)
             : fit_through_weights(learner, training, runner);
}

}  // namespace

FitResult fit_learner(const Learner& learner, const Sampler& sampler,
                      Table table, Key key, Runner& runner) {
  sampler.check(table.class_counts());
  learner.check(table);
  if (!table.prevalence) table.prevalence = compute_prevalence(table);
  return fit_sample(learner, sampler, table, key, runner);
}

Fitter make_fitter(LearnerPtr learner, SamplerPtr sampler, bool keeps_model) {
  const std::shared_ptr<const Learner> shared_learner = std::move(learner);
  const auto fit =
      [shared_learner, shared_sampler = std::shared_ptr(std::move(sampler)),
       keeps_model](const Table& sample, const ScoredTables& scored, Key key,
                    Runner& runner) {
        FitResult fitted =
            fit_sample(*shared_learner, *shared_sampler, sample, key, runner);
        LearnerResult result{{}, {}, std::move(fitted.folds)};
        for (std::size_t set = 0; set < kScoredSetCount; ++set)
          result.scores[set] = fitted.model->score(*scored[set], runner);
        if (keeps_model) result.models.emplace_back(fitted.model->save());
        return result;
      };
  return {fit, [shared_learner](const Table& table) {
            shared_learner->check(table);
          }};
}

std::vector<std::vector<SplitResult>> run_jobs(const std::vector<Job>& jobs,
                                               Runner& runner) {
  std::size_t min_work = kMaxRows;
  for (const Job& job : jobs)
    min_work = std::min(min_work, estimate_fit_work(job));
  std::vector<std::vector<SplitResult>> results(jobs.size());
  runner.for_each(
      results.size(), results.size() * min_work,
      [&](std::size_t i) { results[i] = run_job(jobs[i], runner); });
  return results;
}

}  // namespace rosebud
