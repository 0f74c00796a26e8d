#include <vector>

#include "convert_jobs.h"
#include "sample/samplers.h"

using namespace rosebud;

namespace {

Rcpp::List wrap_split(const Split& split) {
  return Rcpp::List::create(
      Rcpp::Named("train") = wrap_row_indices(split.train),
      Rcpp::Named("test") = wrap_row_indices(split.test));
}

}  // namespace

// `split_indices` are 1-based.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_make_splits(const Rcpp::List& dataset,
                            const Rcpp::List& resamples,
                            const std::vector<int>& split_indices) {
  const Table table = as_table(dataset);
  const SplitGenerator generate_split = as_splits(resamples, table);
  return wrap_each(split_indices, [&](int index) {
    return wrap_split(generate_split(index - 1));
  });
}

// [[Rcpp::export(rng = false)]]
Rcpp::List core_make_time_splits(const Rcpp::List& dataset, int window_count,
                                 double gap, const Rcpp::NumericVector& key) {
  return wrap_each(
      make_time_splits(as_table(dataset), window_count, gap, as_key(key)),
      wrap_split);
}

// Returns the splits of all repeats. `keys` has one random key for each repeat.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_make_inner_splits(const Rcpp::List& dataset,
                                  const Rcpp::List& sampler, int fold_count,
                                  const Rcpp::List& keys) {
  const Table table = as_table(dataset);
  const SamplerPtr sampler_ptr = make_sampler(as_settings(sampler));
  std::vector<Split> splits;
  for (const Rcpp::NumericVector key : keys) {
    for (Split& split :
         make_inner_splits(table, *sampler_ptr, fold_count, as_key(key)))
      splits.push_back(std::move(split));
  }
  return wrap_each(splits, wrap_split);
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector core_count_independent_units(const Rcpp::List& dataset) {
  return wrap_counts(count_independent_units(as_table(dataset)));
}

// Returns a seed for R's generator: the top 31 bits, which fit an R integer.
// [[Rcpp::export(rng = false)]]
int core_derive_seed(const Rcpp::NumericVector& key) {
  return static_cast<int>(as_key(key).value() >> 33);
}
