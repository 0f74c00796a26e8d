// The single loop that samples, fits and scores.
#pragma once

#include <any>
#include <array>
#include <cstddef>
#include <functional>
#include <vector>

#include "evaluate/splits.h"
#include "learn/learner.h"

namespace rosebud {

// The rows that a fit scores. Any of them may be empty.
enum ScoredSet : std::size_t {
  kTestRows,
  kSharedReference,  // the job's, which are the same in every split
  kSplitReference,   // select_reference_rows() of the split's training part
  kScoredSetCount
};
using ScoredTables = std::array<const Table*, kScoredSetCount>;

// One learner's result on a bag, or on all of a split's bags.
struct LearnerResult {
  std::array<Buffer<double>, kScoredSetCount> scores;
  std::vector<std::any> models;  // by bag. A built-in learner's is a Record
  std::vector<FoldScores> folds;
};

// Fits a learner to a bag's sample, and scores the tables.
struct Fitter {
  std::function<LearnerResult(const Table& sample, const ScoredTables&, Key,
                              Runner&)>
      fit;
  // Throws if a training set exceeds a size limit. Called before sampling.
  std::function<void(const Table&)> check = [](const Table&) {};
  bool returns_log_odds = true;  // if so, bags are averaged as probabilities
};

// Fits once to all rows of `table`, with no splits or scores. `sampler` is for
// a learner that samples internally.
FitResult fit_learner(const Learner& learner, const Sampler& sampler,
                      Table table, Key key, Runner& runner);

// Wraps a built-in learner. `sampler` is for one that samples internally.
Fitter make_fitter(LearnerPtr learner, SamplerPtr sampler, bool keeps_model);

// One sampler, and learners that share its samples.
struct Job {
  Table table;
  SplitGenerator splits;
  Range split_range;  // of the splits to run
  SamplerPtr sampler;
  std::vector<Fitter> fitters;
  // Bag b of split s has the key key.child(s).child(b), whatever the sampler.
  Key key;
  Range bags{0, 1};
  std::size_t draw_count = 0;    // for PreparedSampler::draw_pooled()
  bool learners_sample = false;  // internally, from the unsampled rows
  bool tests_on_sample = false;  // test on the first bag's sample instead
  // Whether every split trains on the full table. The splits then share the
  // PreparedSampler of split 0.
  bool trains_on_all = false;
  // Whether the sampler or a fitter may be called only on the calling thread.
  bool requires_main_thread = false;
  RowIndices reference_rows{};
  // Whether to score kSplitReference, and keep any folds.
  bool validates = false;
};

struct SplitResult {
  RowIndices test_rows;                // for a sample, the parent rows
  std::size_t training_row_count = 0;  // before sampling
  double prevalence = 0;               // weighted, before sampling
  std::vector<ClassCounts> sample_class_counts;  // by bag
  std::vector<LearnerResult> learner_results;    // by learner
};

// Returns the result of each split of each job. The runner's progress advances
// by one step per fit; a learner that samples internally reports that step in
// fractions.
std::vector<std::vector<SplitResult>> run_jobs(const std::vector<Job>& jobs,
                                               Runner& runner);

}  // namespace rosebud
