#include "convert.h"

#include <algorithm>
#include <cstring>
#include <functional>
#include <map>
#include <numeric>
#include <stdexcept>
#include <string>
#include <vector>

#include "base/errors.h"

namespace rosebud {
namespace {

constexpr std::size_t kMaxUnprotectedLength = 1024;

ColumnKind as_kind(const char* name) {
  static const std::map<std::string, ColumnKind> kinds{
      {"real", ColumnKind::kReal},
      {"whole", ColumnKind::kInteger},
      {"nominal", ColumnKind::kNominal},
      {"ordinal", ColumnKind::kOrdinal}};
  return kinds.at(name);
}

// Returns the data of the per-row vector `list[[name]]`, or null if it is
// absent.
template <typename Accessor>
auto get_row_data(const Rcpp::List& list, const char* name,
                  std::size_t row_count, Accessor accessor)
    -> decltype(accessor(R_NilValue)) {
  SEXP values = get_element(list, name);
  if (Rf_isNull(values) != 0) return nullptr;
  if (static_cast<std::size_t>(Rf_xlength(values)) != row_count) {
    throw std::logic_error("`" + std::string(name) + "` must have length " +
                           std::to_string(row_count) + ", not " +
                           std::to_string(Rf_xlength(values)) + ".");
  }
  return accessor(values);
}

Settings::Value as_setting(SEXP value) {
  if (Rf_isNull(value) != 0) return Settings::Numbers();
  if (Rf_isString(value) != 0) return Rcpp::as<std::string>(value);
  if (Rf_isFunction(value) != 0) {
    return [function = Rcpp::Function(value)](const Settings::Numbers& values,
                                              std::size_t row_count) {
      return Rcpp::as<Settings::Numbers>(
          function(values, static_cast<double>(row_count)));
    };
  }
  if (TYPEOF(value) != VECSXP) return Rcpp::as<Settings::Numbers>(value);
  Settings::List nested_specs;
  for (const Rcpp::List spec : Rcpp::List(value))
    nested_specs.push_back(as_settings(spec));
  return nested_specs;
}

}  // namespace

SEXP get_element(SEXP list, const char* name) {
  if (TYPEOF(list) != VECSXP) return R_NilValue;
  SEXP names = Rf_getAttrib(list, R_NamesSymbol);
  for (R_xlen_t i = 0; i < Rf_xlength(names); ++i) {
    if (std::strcmp(CHAR(STRING_ELT(names, i)), name) == 0)
      return VECTOR_ELT(list, i);
  }
  return R_NilValue;
}

Table as_table(const Rcpp::List& dataset) {
  const Rcpp::List columns = dataset["columns"];
  const Rcpp::CharacterVector kinds = dataset["kinds"];
  const Rcpp::IntegerVector level_counts = dataset["level_counts"];
  const Rcpp::LogicalVector is_code = dataset["is_code"];
  const auto row_count = Rcpp::as<std::size_t>(dataset["row_count"]);
  Table table{{},
              get_row_data(dataset, "labels", row_count, RAW),
              row_count,
              Rcpp::as<std::size_t>(dataset["class_count"]),
              get_row_data(dataset, "weights", row_count, REAL_RO),
              get_row_data(dataset, "groups", row_count, INTEGER_RO),
              get_row_data(dataset, "times", row_count, REAL_RO),
              get_row_data(dataset, "counts", row_count, REAL_RO),
              get_row_data(dataset, "offsets", row_count, REAL_RO)};
  if (dataset.containsElementNamed("prevalence"))
    table.prevalence = Rcpp::as<double>(dataset["prevalence"]);
  for (R_xlen_t j = 0; j < columns.size(); ++j) {
    SEXP values = columns[j];
    if (static_cast<std::size_t>(Rf_xlength(values)) != row_count) {
      throw InputError("Column " + std::to_string(j + 1) +
                       " of the data must have length " +
                       std::to_string(row_count) + ", not " +
                       std::to_string(Rf_xlength(values)) + ".");
    }
    table.columns.push_back(
        {TYPEOF(values) == REALSXP ? ValueView{REAL_RO(values)}
                                   : ValueView{nullptr, INTEGER_RO(values)},
         {as_kind(kinds[j]), static_cast<std::size_t>(level_counts[j]),
          is_code[j] != 0}});
  }
  return table;
}

Rcpp::List wrap_table(const Table& table, const Rcpp::List& source) {
  Rcpp::List wrapped(Rf_shallow_duplicate(source));
  Rcpp::List columns(Rf_shallow_duplicate(source["columns"]));
  for (R_xlen_t j = 0; j < columns.size(); ++j) {
    columns[j] = allocate_like(columns[j], table.row_count);
    const ColumnWriter writer = make_column_writer(columns[j]);
    for (std::size_t row = 0; row < table.row_count; ++row)
      writer.set(row, table.columns[j][row]);
  }
  wrapped["columns"] = columns;
  wrapped["row_count"] = static_cast<int>(table.row_count);
  if (table.prevalence) wrapped["prevalence"] = *table.prevalence;
  const auto copy_field = [&](const char* name, const auto* values) {
    if (values == nullptr && !wrapped.containsElementNamed(name)) return;
    wrapped[name] = values != nullptr
                        ? Rcpp::wrap(values, values + table.row_count)
                        : R_NilValue;
  };
  copy_field("labels", table.labels);
  copy_field("weights", table.weights);
  copy_field("groups", table.groups);
  copy_field("times", table.times);
  copy_field("counts", table.frequencies);
  copy_field("offsets", table.offsets);
  copy_field("source_rows", static_cast<const int*>(nullptr));
  // Adding a field reallocates the list, which drops its class.
  wrapped.attr("class") = source.attr("class");
  return wrapped;
}

void require_valid_result(bool is_valid) {
  if (!is_valid)
    throw InputError("The result is damaged: its rows are not valid.");
}

ScoredRows as_scored_rows(const Rcpp::List& scored) {
  const auto row_count = static_cast<std::size_t>(Rf_xlength(scored["scores"]));
  const Label* const labels = get_row_data(scored, "labels", row_count, RAW);
  // Labels are used as indices, and may come from a saved result.
  require_valid_result(
      labels == nullptr ||
      std::accumulate(labels, labels + row_count, 0, std::bit_or<>()) <= 1);
  return {labels, get_row_data(scored, "scores", row_count, REAL_RO), row_count,
          get_row_data(scored, "weights", row_count, REAL_RO)};
}

Settings as_settings(const Rcpp::List& spec) {
  Settings settings;
  const auto names = Rcpp::as<std::vector<std::string>>(spec.names());
  for (R_xlen_t i = 0; i < spec.size(); ++i)
    settings.set(names.at(i), as_setting(spec[i]));
  return settings;
}

Key as_key(const Rcpp::NumericVector& path) {
  Key key;
  for (const double index : path)
    key = key.child(static_cast<std::uint64_t>(index));
  return key;
}

Rcpp::NumericVector wrap_key(Key key) {
  return {static_cast<double>(key.value() >> 32),
          static_cast<double>(key.value() & 0xffffffffU)};
}

Runner as_runner(const Rcpp::List& control) {
  const Rcpp::Function report = control["report"];
  return Runner(Rcpp::as<std::size_t>(control["threads"]),
                [report](double completed) {
                  Rcpp::unwindProtect([] {
                    R_CheckUserInterrupt();
                    return R_NilValue;
                  });
                  report(completed);
                });
}

RowIndices as_row_indices(const Rcpp::IntegerVector& row_indices,
                          std::size_t row_count) {
  RowIndices converted(row_indices.size());
  std::transform(
      row_indices.begin(), row_indices.end(), converted.begin(), [=](int row) {
        if (row < 1 || static_cast<std::size_t>(row) > row_count) {
          throw InputError("A row index must be between 1 and " +
                           std::to_string(row_count) + ", not " +
                           (row == NA_INTEGER ? "NA" : std::to_string(row)) +
                           ".");
        }
        return static_cast<RowIndex>(row - 1);
      });
  return converted;
}

Rcpp::IntegerVector wrap_row_indices(const RowIndices& row_indices) {
  Rcpp::IntegerVector converted = allocate(INTSXP, row_indices.size());
  std::transform(row_indices.begin(), row_indices.end(), converted.begin(),
                 [](RowIndex row) { return static_cast<int>(row + 1); });
  return converted;
}

Rcpp::IntegerVector wrap_indices(const std::vector<std::size_t>& indices) {
  return wrap_row_indices(RowIndices(indices.begin(), indices.end()));
}

Buffer<double> as_doubles(const Rcpp::NumericVector& values) {
  return {values.begin(), values.end()};
}

Rcpp::NumericVector wrap_doubles(const Buffer<double>& values) {
  Rcpp::NumericVector converted = allocate(REALSXP, values.size());
  std::copy(values.begin(), values.end(), converted.begin());
  return converted;
}

Rcpp::List wrap_fields(const Fields& fields) {
  Rcpp::List wrapped;
  for (const auto& [name, values] : fields) wrapped[name] = values;
  return wrapped;
}

Rcpp::List wrap_record(const Record& record) {
  return Rcpp::List::create(Rcpp::Named("family") = record.family,
                            Rcpp::Named("fields") = wrap_fields(record.fields));
}

Record as_record(const Rcpp::List& saved_record) try {
  Record record{Rcpp::as<std::string>(saved_record["family"]), {}};
  const Rcpp::List fields = saved_record["fields"];
  const auto names = Rcpp::as<std::vector<std::string>>(fields.names());
  for (R_xlen_t i = 0; i < fields.size(); ++i) {
    record.fields[names.at(i)] = Rcpp::as<std::vector<double>>(fields[i]);
  }
  return record;
} catch (const std::exception&) {
  return {};
}

SEXP allocate(SEXPTYPE type, std::size_t length) {
  const auto allocate_vector = [=] {
    return Rf_allocVector(type, static_cast<R_xlen_t>(length));
  };
  // For a short vector, unwindProtect() costs more than the allocation.
  if (length <= kMaxUnprotectedLength) return allocate_vector();
  SEXP vector = Rcpp::unwindProtect(allocate_vector);
  if (type == REALSXP) advise_huge_pages(REAL(vector), length * sizeof(double));
  if (type == INTSXP) advise_huge_pages(INTEGER(vector), length * sizeof(int));
  if (type == RAWSXP) advise_huge_pages(RAW(vector), length);
  return vector;
}

SEXP allocate_like(SEXP prototype, std::size_t row_count) {
  const Rcpp::RObject column = allocate(TYPEOF(prototype), row_count);
  Rf_copyMostAttrib(prototype, column);
  return column;
}

ColumnWriter make_column_writer(SEXP column) {
  if (TYPEOF(column) == REALSXP) return {REAL(column), nullptr};
  return {nullptr, INTEGER(column)};
}

}  // namespace rosebud
