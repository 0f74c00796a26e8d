#include "convert_jobs.h"

#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace rosebud {
namespace {

SplitGenerator as_manual_splits(const Rcpp::List& resamples,
                                const Table& table) {
  std::vector<Split> splits;
  for (const Rcpp::List split : Rcpp::List(resamples["splits"])) {
    splits.push_back({as_row_indices(split["train"], table.row_count),
                      as_row_indices(split["test"], table.row_count)});
  }
  return
      [splits = std::move(splits)](std::size_t index) { return splits[index]; };
}

}  // namespace

SplitGenerator as_splits(const Rcpp::List& resamples, const Table& table) {
  const auto kind = Rcpp::as<std::string>(resamples["kind"]);
  if (kind == "manual") return as_manual_splits(resamples, table);
  if (kind == "all") return make_resubstitution_splits(table);
  if (kind == "final")
    return [&table](std::size_t) {
      return Split{make_row_sequence(table.row_count), {}};
    };
  const Key key = as_key(resamples["key"]);
  if (kind == "holdout")
    return make_holdout_splits(table, resamples["test"], resamples["stratify"],
                               key);
  if (kind == "cv")
    return make_cv_splits(table, Rcpp::as<std::size_t>(resamples["folds"]),
                          key);
  if (kind != "boot")
    throw std::logic_error("Unknown `resamples$kind`: " + kind + ".");
  return make_bootstrap_splits(table, key);
}

FoldScores as_fold(const Rcpp::List& fold, std::size_t row_count) {
  return {as_row_indices(fold["test"], row_count),
          as_doubles(fold["weights"]),
          as_doubles(fold["scores"]),
          as_doubles(fold["reference_scores"]),
          as_row_indices(fold["held_out_indices"], row_count),
          fold["is_averaged"]};
}

Rcpp::List wrap_fold(const FoldScores& fold) {
  return Rcpp::List::create(
      Rcpp::Named("test") = wrap_row_indices(fold.row_indices),
      Rcpp::Named("weights") = wrap_doubles(fold.weights),
      Rcpp::Named("scores") = wrap_doubles(fold.scores),
      Rcpp::Named("reference_scores") = wrap_doubles(fold.reference_scores),
      Rcpp::Named("held_out_indices") = wrap_row_indices(fold.held_out_indices),
      Rcpp::Named("is_averaged") = fold.is_averaged);
}

Rcpp::NumericVector wrap_counts(const ClassCounts& counts) {
  return {counts.begin(), counts.end()};
}

}  // namespace rosebud
