// Conversions of resamples and folds between R objects and core types.
#pragma once

#include "convert.h"
#include "evaluate/splits.h"

namespace rosebud {

// `resamples` is defined in R/resample.R. `table` must outlive the result.
SplitGenerator as_splits(const Rcpp::List& resamples, const Table& table);

FoldScores as_fold(const Rcpp::List& fold, std::size_t row_count);
Rcpp::List wrap_fold(const FoldScores& fold);

Rcpp::NumericVector wrap_counts(const ClassCounts& counts);

}  // namespace rosebud
