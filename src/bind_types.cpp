// Validates the field types that R/utils-types.R defines.
#include <string>
#include <string_view>

#include "convert.h"

using namespace rosebud;

namespace {

bool has_type(SEXP value, const std::string& type) {
  const bool is_numeric = TYPEOF(value) == REALSXP || TYPEOF(value) == INTSXP;
  if (type == "any") return true;
  if (type == "numeric") return is_numeric;
  if (type == "number") return is_numeric && Rf_xlength(value) == 1;
  if (type == "string")
    return TYPEOF(value) == STRSXP && Rf_xlength(value) == 1;
  if (type == "flag") {
    return TYPEOF(value) == LGLSXP && Rf_xlength(value) == 1 &&
           LOGICAL_ELT(value, 0) != NA_LOGICAL;
  }
  return type == Rf_type2char(TYPEOF(value)) ||
         Rf_inherits(value, type.c_str()) != 0;
}

}  // namespace

// Returns the name of the first field that lacks its declared type, or "".
// [[Rcpp::export(rng = false)]]
std::string core_find_invalid_field(SEXP object,
                                    const Rcpp::CharacterVector& types) {
  SEXP names = Rf_getAttrib(types, R_NamesSymbol);
  for (R_xlen_t i = 0; i < Rf_xlength(names); ++i) {
    const char* const name = CHAR(STRING_ELT(names, i));
    std::string_view type = CHAR(STRING_ELT(types, i));
    SEXP value = get_element(object, name);
    if (type.back() == '?') {
      if (Rf_isNull(value) != 0) continue;
      type.remove_suffix(1);
    }
    if (!has_type(value, std::string(type))) return name;
  }
  return "";
}
