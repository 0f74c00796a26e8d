// Conversions between R objects and core types. Only the main thread may call
// these functions.
#pragma once

#include <Rcpp/Lightest>
#include <cstddef>

#include "base/random.h"
#include "base/settings.h"
#include "data/scored_rows.h"
#include "learn/learner.h"

namespace rosebud {

// Returns `list[[name]]`, or NULL if it is absent or `list` is not a list.
SEXP get_element(SEXP list, const char* name);

// Returns a view of `dataset` (R/data-dataset.R), which must outlive the view.
Table as_table(const Rcpp::List& dataset);

// Copies `table`, a subset or sample of the dataset `source`, to a dataset with
// the same column classes.
Rcpp::List wrap_table(const Table& table, const Rcpp::List& source);

// Returns a view of list(labels, scores, weights), which must outlive the view.
ScoredRows as_scored_rows(const Rcpp::List& scored);

// Throws the InputError for a corrupt saved result unless `is_valid` is true.
void require_valid_result(bool is_valid);

// `path` is a root key followed by child indices.
Key as_key(const Rcpp::NumericVector& path);

// Encodes `key` as the root of a new path, with independent random streams.
Rcpp::NumericVector wrap_key(Key key);

// `control` is list(threads, report). The runner stops on an R interrupt.
Runner as_runner(const Rcpp::List& control);

// `spec` is a sampler or learner that its R constructor has validated.
Settings as_settings(const Rcpp::List& spec);

// Convert between R's 1-based indices and the core's 0-based indices.
RowIndices as_row_indices(const Rcpp::IntegerVector& row_indices,
                          std::size_t row_count);
Rcpp::IntegerVector wrap_row_indices(const RowIndices& row_indices);
Rcpp::IntegerVector wrap_indices(const std::vector<std::size_t>& indices);

Buffer<double> as_doubles(const Rcpp::NumericVector& values);
Rcpp::NumericVector wrap_doubles(const Buffer<double>& values);
Rcpp::List wrap_fields(const Fields& fields);

// Returns a list of `wrap(item)` for each of `items`.
template <typename Items, typename Wrap>
Rcpp::List wrap_each(Items&& items, Wrap wrap) {
  Rcpp::List wrapped(items.size());
  for (R_xlen_t i = 0; i < wrapped.size(); ++i) wrapped[i] = wrap(items[i]);
  return wrapped;
}

// Malformed input yields an empty `family`, which load_model() rejects.
Record as_record(const Rcpp::List& saved_record);
Rcpp::List wrap_record(const Record& record);

// Allocates an uninitialized R vector. If a large allocation fails, the C++
// stack unwinds before R's error propagates.
SEXP allocate(SEXPTYPE type, std::size_t length);

// Allocates an uninitialized column with the type and class of `prototype`.
SEXP allocate_like(SEXP prototype, std::size_t row_count);
ColumnWriter make_column_writer(SEXP column);

}  // namespace rosebud
