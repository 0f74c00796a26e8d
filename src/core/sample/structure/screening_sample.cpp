// The screening sample, and detection of numeric columns that encode
// categories.
#include <algorithm>
#include <array>
#include <utility>

#include "sample/structure/relations.h"

namespace rosebud {
namespace {

constexpr std::size_t kMinSampleSize = 256;
constexpr std::size_t kMaxSampleSize = 512;
// A column that starts with more distinct values than this is not a code.
constexpr std::size_t kMaxDistinctPrefix = 50;
constexpr std::size_t kMinInformativeRows = 10;
// A coarse column of n values has over n^2 / 20 tied pairs and under n / 40
// singletons.
constexpr std::size_t kCoarseTieFactor = 20;
constexpr std::size_t kCoarseSingletonFactor = 40;
// Above either limit, a column counts as skewed.
constexpr double kMaxSkewness = 0.8;
constexpr double kMaxKurtosis = 4.5;

// Dummies have two values; sum and Helmert contrasts have three.
bool is_at_most_ternary(const Column& column, std::size_t row_count) {
  std::array<double, 3> distinct_values{kMissing, kMissing, kMissing};
  std::size_t count = 0;
  for (std::size_t row = 0; row < row_count; ++row) {
    const double value = column[row];
    if (std::count(distinct_values.begin(), distinct_values.end(), value) > 0)
      continue;
    if (!std::isfinite(value)) continue;
    if (count == distinct_values.size()) return false;
    distinct_values[count++] = value;
  }
  return true;
}

// Returns the index of each value's first occurrence; empty if there are too
// many distinct values for a code.
RowIndices find_first_occurrences(const Buffer<double>& values) {
  constexpr std::size_t kMaxDistinctValues = 100;
  std::vector<std::pair<double, RowIndex>> distinct_values;
  RowIndices first_indices = make_row_sequence(values.size());
  for (RowIndex i = 0; i < values.size(); ++i) {
    if (std::isnan(values[i])) continue;
    const std::pair<double, RowIndex> key(values[i], 0);
    const auto position =
        std::lower_bound(distinct_values.begin(), distinct_values.end(), key);
    if (position != distinct_values.end() && position->first == values[i]) {
      first_indices[i] = position->second;
    } else if (distinct_values.size() == kMaxDistinctValues ||
               (i == kMaxDistinctPrefix && distinct_values.size() == i)) {
      return {};
    } else {
      distinct_values.insert(position, {values[i], i});
    }
  }
  return first_indices;
}

// Whether low-cardinality column `a` determines `b`, as the first of a set of
// polynomial contrasts determines the rest. Both are first-occurrence indices.
bool has_functional_dependency(const RowIndices& a, const RowIndices& b) {
  std::size_t informative_count = 0;
  for (RowIndex i = 1; i < a.size(); ++i) {
    if (b[a[i]] != b[i]) return false;
    if (a[i] != i && b[i] != b[i - 1] && a[i - 1] != i - 1) ++informative_count;
  }
  return informative_count >= kMinInformativeRows;
}

// Whether a numeric column has few distinct values and frequent ties.
bool is_coarse(const Buffer<double>& values, const RowIndices& first_indices) {
  RowCounts counts(first_indices.size(), 0);
  std::size_t tied_pair_count = 0;
  std::size_t observed_count = 0;
  for (std::size_t i = 0; i < first_indices.size(); ++i) {
    if (std::isnan(values[i])) continue;
    tied_pair_count += counts[first_indices[i]]++;
    ++observed_count;
  }
  const std::size_t singleton_count =
      std::count(counts.begin(), counts.end(), 1);
  return kCoarseTieFactor * tied_pair_count > observed_count * observed_count &&
         kCoarseSingletonFactor * singleton_count < observed_count;
}

}  // namespace

bool is_integer_valued(const Column& column, std::size_t row_count) {
  if (column.field.kind == ColumnKind::kInteger) return true;
  for (std::size_t row = 0; row < row_count; ++row) {
    if (std::floor(column[row]) < column[row]) return false;
  }
  return true;
}

NormalizedColumn::NormalizedColumn(const Buffer<double>& sampled_values) {
  const Eigen::Map<const Eigen::ArrayXd> input(
      sampled_values.data(), static_cast<Eigen::Index>(sampled_values.size()));
  const auto count = static_cast<double>(input.isFinite().count());
  const double mean = input.isFinite().select(input, 0).sum() / count;
  const Vector centered = input.isFinite().select(input - mean, 0);
  norm = centered.norm();
  if (!std::isnormal(norm)) return;
  values = centered / norm;
  const double skewness = values.array().cube().sum() * std::sqrt(count);
  const double kurtosis = values.array().square().square().sum() * count;
  is_skewed = std::abs(skewness) > kMaxSkewness || kurtosis > kMaxKurtosis;
}

ScreeningSample::ScreeningSample(const Table& source)
    : table(source), values(source.columns.size()) {
  // A fixed key, so that the relations depend only on the table.
  Random random{Key()};
  row_indices =
      subsample_rows(table.row_count,
                     std::clamp<std::size_t>(4 * values.size(), kMinSampleSize,
                                             kMaxSampleSize),
                     random);
  const std::size_t count = row_indices.size();
  random.shuffle(row_indices.data(), count, count);
  for (std::size_t j = 0; j < values.size(); ++j) {
    if (!table.columns[j].field.is_numeric()) continue;
    values[j].resize(count);
    table.columns[j].gather(row_indices.data(), count, values[j].data());
  }
  normalized_columns =
      std::vector<NormalizedColumn>(values.begin(), values.end());
}

CopiedMask find_copied_columns(const ScreeningSample& screening_sample,
                               SynthesisMode mode, Runner& runner) {
  const Table& table = screening_sample.table;
  const std::size_t max_distance = max_column_distance(table);
  CopiedMask copied(table.columns.size());
  std::vector<RowIndices> first_indices(copied.size());
  for (std::size_t b = 0; b < copied.size(); ++b) {
    runner.checkpoint();
    const Column& column = table.columns[b];
    copied[b] = !column.field.is_numeric() || column.field.is_code ||
                is_at_most_ternary(column, table.row_count);
    if (!copied[b])
      first_indices[b] = find_first_occurrences(screening_sample.values[b]);
    if (first_indices[b].empty()) continue;
    for (std::size_t a = b - std::min(b, max_distance); a < b; ++a) {
      if (first_indices[a].empty()) continue;
      if (has_functional_dependency(first_indices[a], first_indices[b]) ||
          has_functional_dependency(first_indices[b], first_indices[a]))
        copied[a] = copied[b] = true;
    }
  }
  if (mode == SynthesisMode::kInterpolated) return copied;
  // Noise changes a coarse column in discrete steps, which obscures how other
  // columns depend on it. It is copied, provided that a free column remains.
  CopiedMask with_coarse = copied;
  for (std::size_t j = 0; j < copied.size(); ++j)
    with_coarse[j] =
        copied[j] || is_coarse(screening_sample.values[j], first_indices[j]);
  return has_free_columns(with_coarse) ? with_coarse : copied;
}

}  // namespace rosebud
