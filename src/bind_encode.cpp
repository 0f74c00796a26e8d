// Encodes data frame columns as dataset columns, for fitting and prediction.
#include <algorithm>
#include <cmath>
#include <string_view>

#include "convert.h"

using namespace rosebud;

namespace {

// Up to this label count, a linear search of the levels is faster than hashing.
constexpr R_xlen_t kMaxLinearSearchLabels = 100;

bool is_unclassed(SEXP column, int type) {
  return TYPEOF(column) == type && Rf_isObject(column) == 0;
}

bool is_unordered_factor(SEXP column) {
  return Rf_isFactor(column) != 0 &&
         Rf_xlength(Rf_getAttrib(column, R_ClassSymbol)) == 1;
}

// Returns the 1-based index of each label in `levels`: 0 for an unseen label,
// and NA for a missing one.
Rcpp::IntegerVector match_labels(SEXP labels, SEXP levels) {
  const R_xlen_t label_count = Rf_xlength(labels);
  if (label_count <= kMaxLinearSearchLabels) {
    // R interns strings, so equal addresses imply equal labels.
    const SEXP* const begin = STRING_PTR_RO(levels);
    const SEXP* const end = begin + Rf_xlength(levels);
    Rcpp::IntegerVector codes(label_count);
    R_xlen_t i = 0;
    for (; i < label_count; ++i) {
      const SEXP* const level = std::find(begin, end, STRING_ELT(labels, i));
      if (level == end) break;
      codes[i] = static_cast<int>(level - begin) + 1;
    }
    if (i == label_count) return codes;
  }
  // Rf_match() also matches labels that differ only in their encoding.
  Rcpp::IntegerVector codes =
      Rcpp::unwindProtect([=] { return Rf_match(levels, labels, 0); });
  const SEXP* const strings = STRING_PTR_RO(labels);
  for (R_xlen_t i = 0; i < label_count; ++i)
    if (strings[i] == NA_STRING) codes[i] = NA_INTEGER;
  return codes;
}

SEXP encode_factor(SEXP column, SEXP levels) {
  SEXP labels = Rf_getAttrib(column, R_LevelsSymbol);
  if (R_compute_identical(labels, levels, 0) == TRUE) return column;
  const R_xlen_t row_count = Rf_xlength(column);
  const R_xlen_t label_count = Rf_xlength(labels);
  const int* const source_codes = INTEGER_RO(column);
  const auto has_label = [=](int code) {
    return code >= 1 && code <= label_count;
  };
  if (row_count < label_count) {
    Rcpp::CharacterVector strings(row_count, NA_STRING);
    for (R_xlen_t row = 0; row < row_count; ++row)
      if (has_label(source_codes[row]))
        strings[row] = STRING_ELT(labels, source_codes[row] - 1);
    return match_labels(strings, levels);
  }
  const Rcpp::IntegerVector label_codes = match_labels(labels, levels);
  const int* const code_lookup = label_codes.begin();
  Rcpp::IntegerVector codes = allocate(INTSXP, row_count);
  std::transform(source_codes, source_codes + row_count, codes.begin(),
                 [=](int code) {
                   return has_label(code) ? code_lookup[code - 1] : NA_INTEGER;
                 });
  return codes;
}

SEXP encode_logical(SEXP column) {
  const int* const values = LOGICAL_RO(column);
  Rcpp::IntegerVector codes = allocate(INTSXP, Rf_xlength(column));
  std::transform(values, values + codes.size(), codes.begin(), [](int value) {
    return value == NA_LOGICAL ? NA_INTEGER : value != 0 ? 2 : 1;
  });
  return codes;
}

// Encodes categories as indices into `levels`. Numeric columns are unchanged.
SEXP encode_column(SEXP column, SEXP levels) {
  if (TYPEOF(levels) != STRSXP) return column;
  if (Rf_isFactor(column) != 0) return encode_factor(column, levels);
  if (TYPEOF(column) == STRSXP) return match_labels(column, levels);
  return TYPEOF(column) == LGLSXP ? encode_logical(column) : column;
}

const char* get_kind(SEXP encoded, std::string_view type) {
  if (type == "ordered") return "ordinal";
  if (type == "category" || type == "logical" || type == "text")
    return "nominal";
  return type == "date" || TYPEOF(encoded) == INTSXP ? "whole" : "real";
}

// Whether `column` already has the type of `field`, and needs no conversion.
bool has_field_type(SEXP column, SEXP field, std::string_view type) {
  if (Rf_isArray(column) != 0 || Rf_isNull(get_element(field, "units")) == 0 ||
      Rf_isNull(get_element(field, "storage")) == 0)
    return false;
  if (type == "category")
    return is_unclassed(column, STRSXP) || is_unordered_factor(column);
  if (type == "number")
    return is_unclassed(column, REALSXP) || is_unclassed(column, INTSXP);
  return type == "logical" && is_unclassed(column, LGLSXP);
}

// Whether no value is missing, and no category is unseen.
bool is_complete(SEXP encoded, bool is_categorical) {
  const R_xlen_t row_count = Rf_xlength(encoded);
  if (TYPEOF(encoded) == REALSXP) {
    return std::none_of(REAL_RO(encoded), REAL_RO(encoded) + row_count,
                        [](double value) { return std::isnan(value); });
  }
  const int* const values = INTEGER_RO(encoded);
  return std::none_of(values, values + row_count, [=](int value) {
    return value == NA_INTEGER || (is_categorical && value == 0);
  });
}

}  // namespace

// Returns the `columns`, `kinds` and `level_counts` of a dataset. Converting a
// column in R takes about 20 microseconds, however short it is. So if
// `skips_unconverted` is true, `columns` is the raw user input, and a column
// that needs R's conversions, label normalization or messages gets an empty
// kind.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_encode_columns(const Rcpp::List& columns,
                               const Rcpp::List& schema,
                               bool skips_unconverted) {
  Rcpp::List encoded(Rf_shallow_duplicate(columns));
  Rcpp::CharacterVector kinds(schema.size());
  Rcpp::IntegerVector level_counts(schema.size());
  for (R_xlen_t j = 0; j < schema.size(); ++j) {
    SEXP field = schema[j];
    SEXP levels = get_element(field, "levels");
    const std::string_view type = CHAR(Rf_asChar(get_element(field, "type")));
    if (skips_unconverted && !has_field_type(columns.at(j), field, type))
      continue;
    const Rcpp::RObject column = encode_column(columns.at(j), levels);
    if (skips_unconverted && !is_complete(column, Rf_isNull(levels) == 0))
      continue;
    encoded[j] = column;
    kinds[j] = get_kind(column, type);
    level_counts[j] = type == "text" ? Rf_nlevels(column) : Rf_length(levels);
  }
  return Rcpp::List::create(Rcpp::Named("columns") = encoded,
                            Rcpp::Named("kinds") = kinds,
                            Rcpp::Named("level_counts") = level_counts);
}
