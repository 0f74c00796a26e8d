// Column-major views of the data. The core reads the caller's own integer and
// double vectors in place, and never writes to them.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/values.h"

namespace rosebud {

// With two classes, 0 is a negative and 1 a positive.
using Label = std::uint8_t;

// A kInteger column (integers or dates) stays integer-valued, and within the
// range of int, when sampled. Categories are coded from 1 to `level_count`; a
// nominal 0 is a category that was absent from the training data.
enum class ColumnKind { kReal, kInteger, kNominal, kOrdinal };

struct Field {
  ColumnKind kind = ColumnKind::kReal;
  std::size_t level_count = 0;
  // A numeric column that the formula uses as a categorical code, so that close
  // values do not imply similar rows.
  bool is_code = false;

  [[nodiscard]] bool is_numeric() const {
    return kind == ColumnKind::kReal || kind == ColumnKind::kInteger;
  }
};

struct Column : ValueView {
  Field field;

  // For a categorical column: the row's code, or level_count + 1 if missing.
  [[nodiscard]] std::size_t category(std::size_t row) const {
    if (reals != nullptr) {
      const double code = (*this)[row];
      return std::isnan(code) ? field.level_count + 1
                              : static_cast<std::size_t>(code);
    }
    const int code = integers[index != nullptr ? index[row] : row];
    return code == kMissingInteger ? field.level_count + 1 : code;
  }
};

// The output buffer for one numeric column. Exactly one pointer is set.
struct ColumnWriter {
  double* reals = nullptr;
  int* integers = nullptr;

  // `value` must be valid for the column's ColumnKind.
  void set(std::size_t row, double value) const {
    if (reals != nullptr) {
      reals[row] = value;
    } else {
      integers[row] =
          std::isnan(value) ? kMissingInteger : static_cast<int>(value);
    }
  }
  [[nodiscard]] ColumnWriter offset_by(std::size_t row) const {
    if (reals != nullptr) return {reals + row, nullptr};
    return {nullptr, integers + row};
  }
};

using ColumnWriters = std::vector<ColumnWriter>;

// Indexed by label.
using ClassCounts = std::vector<std::size_t>;
using ClassRows = std::vector<RowIndices>;

// Such as "16 negative and 4 positive rows", for messages.
std::string format_class_counts(const ClassCounts& counts);

struct Table {
  std::vector<Column> columns;
  const Label* labels = nullptr;  // null for prediction data
  std::size_t row_count = 0;
  std::size_t class_count = 2;
  // Each of the next three is null, or has one value per row.
  const double* weights = nullptr;  // case weights, above 0
  const int* groups = nullptr;      // 0-based; never divided by a split
  const double* times = nullptr;    // test rows follow training rows
  // For aggregated data too large to expand: the number of identical
  // observations that each row represents. `weights` includes this factor.
  const double* frequencies = nullptr;
  const double* offsets = nullptr;  // fixed term of each row's log-odds
  // Multiclass only: the minority class before sampling changed the counts.
  std::optional<Label> protected_class{};
  // For sampled data: the proportion of positives in the source population.
  std::optional<double> prevalence{};

  [[nodiscard]] std::size_t cell_count() const {
    return row_count * columns.size();
  }
  [[nodiscard]] double weight(std::size_t row) const {
    return weights != nullptr ? weights[row] : 1;
  }
  // The maximum group index plus 1. Requires `groups` and row_count > 0.
  [[nodiscard]] std::size_t group_count() const;
  [[nodiscard]] ClassCounts class_counts() const;
  [[nodiscard]] std::vector<double> class_weights() const;
  [[nodiscard]] ClassRows class_rows() const;
  [[nodiscard]] std::vector<Column> numeric_columns() const;
};

}  // namespace rosebud
