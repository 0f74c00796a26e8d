// Reads a response of any basic type without the hashing that unique() and
// match() would need. Strings must share one encoding.
#include <algorithm>
#include <cmath>
#include <vector>

#include "convert.h"

using namespace rosebud;

namespace {

bool is_missing(int value) { return value == kMissingInteger; }
bool is_missing(double value) { return std::isnan(value); }
bool is_missing(SEXP value) { return value == NA_STRING; }

template <typename Visitor>
SEXP visit_values(SEXP values, Visitor visitor) {
  const R_xlen_t value_count = Rf_xlength(values);
  if (TYPEOF(values) == REALSXP) return visitor(REAL_RO(values), value_count);
  if (TYPEOF(values) == STRSXP)
    return visitor(STRING_PTR_RO(values), value_count);
  return visitor(INTEGER_RO(values), value_count);
}

}  // namespace

// Returns the 1-based index of the first occurrence (`firsts`) and the
// frequency (`counts`) of the first two distinct non-missing values.
// [[Rcpp::export(rng = false)]]
SEXP core_count_labels(SEXP values) {
  return visit_values(values, [](const auto* begin, R_xlen_t value_count) {
    const auto* end = begin + value_count;
    std::vector<double> first_indices;
    std::vector<double> counts;
    const auto* first_match =
        std::find_if(begin, end, [](auto value) { return !is_missing(value); });
    while (first_match != end && first_indices.size() < 2) {
      const auto label = *first_match;
      R_xlen_t match_count = 0;
      for (const auto* value = first_match; value != end; ++value)
        match_count += *value == label;
      first_indices.push_back(static_cast<double>(first_match - begin + 1));
      counts.push_back(static_cast<double>(match_count));
      first_match = std::find_if(first_match, end, [=](auto value) {
        return !is_missing(value) && value != label;
      });
    }
    return Rcpp::List::create(Rcpp::Named("firsts") = first_indices,
                              Rcpp::Named("counts") = counts);
  });
}

// Returns a raw vector that is 1 where a value equals the value at the 1-based
// `label_index`, and 0 elsewhere.
// [[Rcpp::export(rng = false)]]
SEXP core_binarize_labels(SEXP values, double label_index) {
  return visit_values(values, [=](const auto* begin, R_xlen_t value_count) {
    const Rcpp::RObject indicators = allocate(RAWSXP, value_count);
    const auto label = begin[static_cast<R_xlen_t>(label_index) - 1];
    std::transform(begin, begin + value_count, RAW(indicators),
                   [=](auto value) { return value == label; });
    return indicators;
  });
}
