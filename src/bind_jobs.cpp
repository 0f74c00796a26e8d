#include <any>
#include <deque>
#include <string>
#include <utility>
#include <vector>

#include "convert_jobs.h"
#include "evaluate/jobs.h"
#include "learn/learners.h"
#include "sample/samplers.h"

using namespace rosebud;

namespace {

Rcpp::RObject wrap_model(const std::any& model) {
  const auto* const record = std::any_cast<Record>(&model);
  return record != nullptr ? Rcpp::RObject(wrap_record(*record))
                           : std::any_cast<Rcpp::RObject>(model);
}

Rcpp::List wrap_learner_result(const LearnerResult& result) {
  return Rcpp::List::create(
      Rcpp::Named("scores") = wrap_doubles(result.scores[kTestRows]),
      Rcpp::Named("reference_scores") =
          wrap_doubles(result.scores[kSharedReference]),
      Rcpp::Named("fit_scores") = wrap_doubles(result.scores[kSplitReference]),
      Rcpp::Named("models") = wrap_each(result.models, wrap_model),
      Rcpp::Named("folds") = wrap_each(result.folds, wrap_fold));
}

// Moves from `source`, so that at most one result is in memory twice.
Rcpp::List wrap_split_result(SplitResult& source) {
  const SplitResult result = std::move(source);
  return Rcpp::List::create(
      Rcpp::Named("test_rows") = wrap_row_indices(result.test_rows),
      Rcpp::Named("training_counts") =
          static_cast<int>(result.training_row_count),
      Rcpp::Named("prevalences") = result.prevalence,
      Rcpp::Named("sample_counts") =
          wrap_each(result.sample_class_counts, wrap_counts),
      Rcpp::Named("learners") =
          wrap_each(result.learner_results, wrap_learner_result));
}

// Converts the return value of a fit callback from R/resample-run.R.
LearnerResult as_learner_result(const Rcpp::List& output, bool keeps_model) {
  LearnerResult result;
  const Rcpp::List scores = output["scores"];
  for (std::size_t set_index = 0; set_index < kScoredSetCount; ++set_index)
    result.scores[set_index] =
        as_doubles(scores[static_cast<R_xlen_t>(set_index)]);
  if (keeps_model) result.models.emplace_back(Rcpp::RObject(output["model"]));
  for (const Rcpp::List fold : Rcpp::List(output["folds"]))
    result.folds.push_back(as_fold(fold, kMaxRows));
  return result;
}

// `callback` is list(fit, gives_log_odds), and `dataset` is the job's dataset.
Fitter as_fitter(const Rcpp::List& callback, const Rcpp::List& dataset,
                 bool keeps_model) {
  Fitter fitter{[=, fit = Rcpp::Function(callback["fit"])](
                    const Table& sample, const ScoredTables& scored_tables,
                    Key key, Runner&) {
    const auto wrap_dataset = [&](const Table* table) {
      return wrap_table(*table, dataset);
    };
    const Rcpp::List datasets = wrap_each(scored_tables, wrap_dataset);
    return as_learner_result(
        fit(wrap_dataset(&sample), datasets, wrap_key(key)), keeps_model);
  }};
  fitter.returns_log_odds = callback["gives_log_odds"];
  return fitter;
}

// Converts 1-based inclusive `bounds` to a 0-based half-open range.
Range as_range(const Rcpp::NumericVector& bounds) {
  return {static_cast<std::size_t>(bounds[0]) - 1,
          static_cast<std::size_t>(bounds[1])};
}

Job as_job(const Rcpp::List& batch, const Rcpp::List& resamples,
           const Rcpp::List& options, const Table& table) {
  const Settings sampler = as_settings(batch["sampler"]);
  Job job{table,
          as_splits(resamples, table),
          as_range(batch["split_range"]),
          make_sampler(sampler),
          {},
          as_key(batch["key"])};
  job.bags = as_range(batch["bag_range"]);
  job.draw_count = Rcpp::as<std::size_t>(batch["draws"]);
  job.learners_sample = batch["samples_itself"];
  job.requires_main_thread = batch["calls_r"];
  job.tests_on_sample = resamples["scores_sample"];
  job.trains_on_all = Rcpp::as<std::string>(resamples["kind"]) == "all";
  job.reference_rows =
      as_row_indices(resamples["reference_rows"], table.row_count);
  job.validates = Rcpp::as<bool>(options["validate"]) || job.learners_sample;
  const bool keeps_model = options["keep_models"];
  for (const Rcpp::List learner : Rcpp::List(batch["learners"])) {
    job.fitters.push_back(
        learner.inherits("rosebud_learner")
            ? make_fitter(make_learner(as_settings(learner)),
                          make_sampler(sampler), keeps_model)
            : as_fitter(learner, batch["dataset"], keeps_model));
  }
  return job;
}

}  // namespace

// Returns the result of each split of each batch from R/resample-batches.R.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_run_jobs(const Rcpp::List& batches, const Rcpp::List& resamples,
                         const Rcpp::List& options, const Rcpp::List& control) {
  std::deque<Table> tables;  // stable addresses, which the jobs reference
  std::vector<Job> jobs;
  for (const Rcpp::List batch : batches) {
    const Table& table = tables.emplace_back(as_table(batch["dataset"]));
    jobs.push_back(as_job(batch, resamples, options, table));
  }
  Runner runner = as_runner(control);
  return wrap_each(run_jobs(jobs, runner),
                   [](std::vector<SplitResult>& results) {
                     return wrap_each(results, wrap_split_result);
                   });
}

// Returns the model's `record`, and the `folds` of any internal tuning.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_fit_model(const Rcpp::List& dataset, const Rcpp::List& learner,
                          const Rcpp::List& sampler,
                          const Rcpp::NumericVector& key,
                          const Rcpp::List& control) {
  Runner runner = as_runner(control);
  const FitResult fit = fit_learner(*make_learner(as_settings(learner)),
                                    *make_sampler(as_settings(sampler)),
                                    as_table(dataset), as_key(key), runner);
  return Rcpp::List::create(
      Rcpp::Named("record") = wrap_record(fit.model->save()),
      Rcpp::Named("folds") = wrap_each(fit.folds, wrap_fold));
}
