#include "learn/model.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/errors.h"

namespace rosebud {

const std::vector<double>& Record::field(const std::string& name) const {
  const auto match = fields.find(name);
  require_valid(match != fields.end());
  return match->second;
}

const std::vector<double>& Record::field(const std::string& name,
                                         std::size_t length) const {
  require_valid(field(name).size() == length);
  return field(name);
}

double FieldReader::read_value() {
  require_valid(!at_end());
  return values_[next_++];
}

std::size_t FieldReader::read_index(std::uint64_t bound) {
  const double value = read_value();
  require_valid(value >= 0 && value < static_cast<double>(bound) &&
                value == std::floor(value));
  return static_cast<std::size_t>(value);
}

double FieldReader::read_bounded() {
  constexpr double kMaxMagnitude = 1e30;
  const double value = read_value();
  require_valid(std::abs(value) < kMaxMagnitude);
  return value;
}

std::vector<double> FieldReader::read_bounded(std::size_t count) {
  std::vector<double> values(count);
  std::generate(values.begin(), values.end(), [&] { return read_bounded(); });
  return values;
}

Buffer<double> Model::score(const Table& table, Runner& runner) const {
  Buffer<double> scores(table.row_count);
  const Blocks blocks(table.row_count, kBlockRows);
  runner.for_each(blocks.count(), table.cell_count(), [&](std::size_t b) {
    score_rows(table, blocks[b], scores.data());
  });
  return scores;
}

Buffer<double> Model::score(const Table& table,
                            const std::vector<ColumnOverride>& variants,
                            Runner& runner) const {
  Buffer<double> scores(table.row_count * variants.size());
  const Blocks blocks(table.row_count, kVariantRows);
  runner.for_each(blocks.count(), 16 * scores.size(), [&](std::size_t b) {
    score_variants(table, variants, blocks[b], scores.data());
  });
  return scores;
}

void Model::score_variants(Table table,
                           const std::vector<ColumnOverride>& variants,
                           Range rows, double* out) const {
  for (const ColumnOverride& variant : variants) {
    const Column original =
        std::exchange(table.columns[variant.column_index], variant.column);
    score_rows(table, rows, out);
    table.columns[variant.column_index] = original;
    out += table.row_count;
  }
}

}  // namespace rosebud
