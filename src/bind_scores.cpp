#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "base/logistic.h"
#include "convert_jobs.h"
#include "learn/bag_average.h"
#include "learn/equating.h"

using namespace rosebud;

namespace {

// The number of log-odds that one parallel job converts to probabilities.
constexpr std::size_t kChunkSize = 16384;

std::vector<Buffer<double>> as_score_sets(const Rcpp::List& sets) {
  std::vector<Buffer<double>> converted;
  for (const Rcpp::NumericVector scores : sets)
    converted.push_back(as_doubles(scores));
  return converted;
}

// Converts a split of `table` that has `scores` and `reference_scores`.
FoldScores as_split_fold(const Rcpp::List& split, const Table& table,
                         const RowIndices& reference_rows) {
  RowIndices test_rows = as_row_indices(split["test"], table.row_count);
  Buffer<double> weights = gather_rows(table.weights, test_rows);
  return {
      std::move(test_rows), std::move(weights), as_doubles(split["scores"]),
      as_doubles(split["reference_scores"]),
      find_held_out_indices(table, reference_rows, reference_rows,
                            as_row_indices(split["train"], table.row_count))};
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::IntegerVector core_select_reference_rows(const Rcpp::List& dataset) {
  return wrap_row_indices(select_reference_rows(as_table(dataset)));
}

// Each element of `folds` is a fold of a learner's internal tuning, or a scored
// split.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_pool_folds(const Rcpp::List& dataset, const Rcpp::List& folds,
                           const Rcpp::NumericVector& final_scores,
                           bool needs_pseudocount) {
  const Table table = as_table(dataset);
  RowIndices reference_rows;
  std::vector<FoldScores> fold_scores;
  for (const Rcpp::List fold : folds) {
    const bool is_split = fold.containsElementNamed("train");
    if (is_split && reference_rows.empty())
      reference_rows = select_reference_rows(table);
    fold_scores.push_back(is_split ? as_split_fold(fold, table, reference_rows)
                                   : as_fold(fold, table.row_count));
  }
  const OofScores pooled =
      pool_folds(table, std::move(fold_scores), as_doubles(final_scores),
                 needs_pseudocount);
  using Rcpp::Named;
  Rcpp::RObject pseudocount;
  if (pooled.pseudocount) pseudocount = Rcpp::wrap(*pooled.pseudocount);
  return Rcpp::List::create(
      Named("row_indices") = wrap_row_indices(pooled.row_indices),
      Named("weights") = wrap_doubles(pooled.weights),
      Named("folds") =
          Rcpp::IntegerVector(pooled.folds.begin(), pooled.folds.end()),
      Named("scores") = wrap_doubles(pooled.scores),
      Named("population_scores") = wrap_doubles(pooled.population_scores),
      Named("repeats") = pooled.repeats,
      Named("fit_count") = static_cast<int>(pooled.fit_count),
      Named("is_forward") = pooled.is_forward,
      Named("pseudocount") = pseudocount);
}

// `pseudocount` has length 0 or 1.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_equate_splits(const Rcpp::List& scores,
                              const Rcpp::List& reference_scores,
                              const std::vector<double>& pseudocount) {
  std::vector<Buffer<double>> equated = as_score_sets(scores);
  equate_splits(
      equated, as_score_sets(reference_scores),
      pseudocount.empty() ? std::nullopt : std::optional(pseudocount[0]));
  return wrap_each(equated, wrap_doubles);
}

// [[Rcpp::export(rng = false)]]
double core_choose_pseudocount(const Rcpp::NumericVector& log_odds) {
  return choose_pseudocount(as_doubles(log_odds));
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector core_add_pseudocount(const Rcpp::NumericVector& log_odds,
                                         double pseudocount) {
  Buffer<double> smoothed = as_doubles(log_odds);
  add_pseudocount(smoothed, pseudocount);
  return wrap_doubles(smoothed);
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector core_average_bags(const Rcpp::List& bag_scores,
                                      bool is_log_odds) {
  BagAverage average(is_log_odds);
  for (const Rcpp::NumericVector scores : bag_scores)
    average.add(as_doubles(scores));
  return wrap_doubles(std::move(average).finish());
}

// Equivalent to lapply(log_odds, stats::plogis), and several times faster.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_compute_risks(const Rcpp::List& log_odds,
                              const Rcpp::List& control) {
  struct Chunk {
    const double* input;
    double* output;
    Range range;
  };
  std::vector<Chunk> chunks;
  std::size_t value_count = 0;
  Rcpp::List risks(log_odds.size());
  SHALLOW_DUPLICATE_ATTRIB(risks, log_odds);
  for (R_xlen_t i = 0; i < risks.size(); ++i) {
    SEXP values = log_odds[i];
    const Blocks blocks(Rf_xlength(values), kChunkSize);
    risks[i] = allocate(REALSXP, Rf_xlength(values));
    SHALLOW_DUPLICATE_ATTRIB(risks[i], values);
    for (std::size_t block_index = 0; block_index < blocks.count();
         ++block_index)
      chunks.push_back({REAL_RO(values), REAL(risks[i]), blocks[block_index]});
    value_count += Rf_xlength(values);
  }
  as_runner(control).for_each(
      chunks.size(), value_count, [&](std::size_t chunk_index) {
        const auto [input, output, range] = chunks[chunk_index];
        std::transform(input + range.begin, input + range.end,
                       output + range.begin, to_probability);
      });
  return risks;
}
