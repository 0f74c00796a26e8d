// A model gives each row its log-odds of being positive. It is immutable, so
// threads can share it.
#pragma once

#include <cmath>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "base/logistic.h"
#include "base/parallel.h"
#include "learn/description.h"

namespace rosebud {

// A serialized model. Users save these inside rules, so a change to a family's
// fields needs a new format version and a migration.
struct Record {
  std::string family;
  Fields fields;

  // Throws unless the field `name` exists and, in the second form, has `length`
  // elements.
  [[nodiscard]] const std::vector<double>& field(const std::string& name) const;
  [[nodiscard]] const std::vector<double>& field(const std::string& name,
                                                 std::size_t length) const;
};

// Reads a field's values sequentially, and throws on an invalid one.
class FieldReader {
 public:
  FieldReader(const Record& record, const std::string& name)
      : values_(record.field(name)) {}

  [[nodiscard]] bool at_end() const { return next_ == values_.size(); }
  double read_value();
  std::size_t read_index(std::uint64_t bound);  // an integer in [0, bound)
  // Requires a magnitude small enough that sums of products cannot overflow.
  double read_bounded();
  std::vector<double> read_bounded(std::size_t count);

 private:
  const std::vector<double>& values_;
  std::size_t next_ = 0;
};

// Under separation, many rows would get a probability that rounds to exactly 1
// and lose their order. So beyond kLinearLimit, log-odds grow logarithmically.
inline double soft_clip(double log_odds) {
  constexpr double kLinearLimit = 20;
  if (std::abs(log_odds) <= kLinearLimit) return log_odds;
  return std::copysign(
      kLinearLimit + std::log1p(std::abs(log_odds) - kLinearLimit), log_odds);
}

// Replacement values for one column, which define a variant of a table.
struct ColumnOverride {
  std::size_t column_index;
  Column column;
};

// Every `table` argument must have the same fields as the training table.
class Model {
 public:
  virtual ~Model() = default;

  Buffer<double> score(const Table& table, Runner& runner) const;
  // Returns the scores of each variant of `table`, concatenated.
  Buffer<double> score(const Table& table,
                       const std::vector<ColumnOverride>& variants,
                       Runner& runner) const;
  [[nodiscard]] virtual Record save() const = 0;
  [[nodiscard]] virtual Description describe(const Table& table) const = 0;

 protected:
  static constexpr std::size_t kBlockRows = 2048;
  static constexpr std::size_t kVariantRows = 512;

 private:
  // Writes out[row] for each row in `rows`.
  virtual void score_rows(const Table& table, Range rows,
                          double* out) const = 0;
  // Writes out[v * table.row_count + row] for variant v. A model whose cost
  // grows with the column count overrides this to reuse the work on unchanged
  // columns.
  virtual void score_variants(Table table,
                              const std::vector<ColumnOverride>& variants,
                              Range rows, double* out) const;
};

using ModelPtr = std::unique_ptr<const Model>;

}  // namespace rosebud
