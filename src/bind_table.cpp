#include <algorithm>
#include <vector>

#include "base/subsampling.h"
#include "convert.h"
#include "data/duplicates.h"
#include "data/subset.h"

using namespace rosebud;

// [[Rcpp::export(rng = false)]]
std::vector<double> core_sum_class_weights(const Rcpp::List& dataset) {
  return as_table(dataset).class_weights();
}

// Returns the rows that may be duplicates, based on the column at the 1-based
// `column_index`.
// [[Rcpp::export(rng = false)]]
Rcpp::IntegerVector core_find_duplicate_candidates(const Rcpp::List& dataset,
                                                   int column_index) {
  const Table table = as_table(dataset);
  return wrap_row_indices(find_duplicate_candidates(
      table.columns.at(column_index - 1), table.row_count));
}

// Subsamples the ascending `row_indices` to at most `max_counts[k]` rows of
// class k.
// [[Rcpp::export(rng = false)]]
Rcpp::IntegerVector core_subsample_classes(
    const Rcpp::List& dataset, const Rcpp::IntegerVector& row_indices,
    const std::vector<std::size_t>& max_counts) {
  const Table table = as_table(dataset);
  const RowIndices candidate_rows =
      as_row_indices(row_indices, table.row_count);
  const ClassRows rows_by_class =
      Subset(table, candidate_rows).table().class_rows();
  Random random{Key()};
  const RowIndices negatives =
      subsample_rows(rows_by_class[0], max_counts.at(0), random);
  const RowIndices positives =
      subsample_rows(rows_by_class[1], max_counts.at(1), random);
  RowIndices retained_indices(negatives.size() + positives.size());
  std::merge(negatives.begin(), negatives.end(), positives.begin(),
             positives.end(), retained_indices.begin());
  return wrap_row_indices(gather_rows(candidate_rows.data(), retained_indices));
}
