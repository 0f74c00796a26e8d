#include "learn/linear/logit_design.h"

#include <algorithm>
#include <cmath>

namespace rosebud {
namespace {

constexpr std::size_t kMinLongFactorDummies = 100;
// A smaller standard deviation would make the slope overflow a double.
constexpr double kMinSd = 1e-290;

std::vector<double> sum_category_weights(const Table& table,
                                         const Column& column) {
  std::vector<double> weights(column.field.level_count + 2);
  for (std::size_t row = 0; row < table.row_count; ++row)
    weights[column.category(row)] += table.weight(row);
  return weights;
}

void summarize_numeric_column(const Column& column,
                              const RowIndices& row_indices,
                              const Buffer<double>& frequencies,
                              Design::ColumnTerms& out) {
  FiniteRange observed_range;
  bool has_infinite = false;
  // compute_moments() requests consecutive runs of rows.
  const auto read = [&](const RowIndex* run, std::size_t count,
                        double* values) {
    column.read(*run, count, values);
    FiniteRange range = observed_range;
    for (std::size_t i = 0; i < count; ++i) {
      if (range.low <= values[i] && values[i] <= range.high) continue;
      if (std::isinf(values[i])) {
        has_infinite = true;
        values[i] = values[i] < 0 ? out.bounds.low : out.bounds.high;
      } else {
        range.add(values[i]);  // ignores NaN
      }
    }
    observed_range = range;
  };
  out.moments = compute_moments(read, row_indices, frequencies);
  if (observed_range.low <= observed_range.high) out.bounds = observed_range;
  if (has_infinite)
    out.moments = compute_moments(read, row_indices, frequencies);
  out.has_missing = out.moments.count < row_indices.size();
}

}  // namespace

std::vector<double> count_by_class(const Table& table) {
  Table frequency_weighted = table;
  frequency_weighted.weights = table.frequencies;
  return frequency_weighted.class_weights();
}

double count_observed(const Table& table) {
  const std::vector<double> counts = count_by_class(table);
  return counts[0] + counts[1];
}

double mean_minority_weight(const Table& table) {
  const std::vector<double> counts = count_by_class(table);
  const std::size_t minority = counts[1] <= counts[0] ? 1 : 0;
  return table.class_weights()[minority] / counts[minority];
}

Design::Design(const Table& table, Runner& runner)
    : columns_(table.columns.size()) {
  const RowIndices row_indices = make_row_sequence(table.row_count);
  const Buffer<double> frequencies =
      gather_rows(table.frequencies, row_indices);
  runner.for_each(columns_.size(), table.cell_count(), [&](std::size_t j) {
    const Column& column = table.columns[j];
    if (column.field.is_numeric()) {
      summarize_numeric_column(column, row_indices, frequencies, columns_[j]);
    } else {
      columns_[j].category_weights = sum_category_weights(table, column);
    }
  });
  assign_term_indices(table);
}

Design Design::with_extra_factor(const Table& table) const {
  Design extended = *this;
  extended.columns_.emplace_back().category_weights =
      sum_category_weights(table, table.columns.back());
  extended.assign_term_indices(table);
  return extended;
}

Vector Design::compute_term_ranges() const {
  Vector ranges = Vector::Ones(static_cast<Eigen::Index>(term_count_));
  for (const ColumnTerms& column : columns_) {
    if (!column.category_weights.empty() || column.terms[0] == kNoTerm)
      continue;
    ranges[column.terms[0]] = column.moments.standardize(column.bounds.high) -
                              column.moments.standardize(column.bounds.low);
  }
  return ranges;
}

void Design::assign_term_indices(const Table& table) {
  term_count_ = 1;
  factor_columns_.clear();
  const auto allocate_term_if = [&](bool is_needed) {
    return is_needed ? static_cast<std::uint32_t>(term_count_++) : kNoTerm;
  };
  for (std::size_t j = 0; j < columns_.size(); ++j) {
    if (!table.columns[j].field.is_numeric()) continue;
    columns_[j].terms = {allocate_term_if(columns_[j].moments.sd > kMinSd),
                         allocate_term_if(columns_[j].has_missing)};
  }
  dense_term_count_ = term_count_;
  for (std::size_t j = 0; j < columns_.size(); ++j) {
    if (!table.columns[j].field.is_numeric()) factor_columns_.push_back(j);
  }
  const auto count_dummies = [&](std::size_t j) {
    const std::vector<double>& weights = columns_[j].category_weights;
    return weights.size() - std::count(weights.begin(), weights.end(), 0.0) - 1;
  };
  const auto longest =
      std::max_element(factor_columns_.begin(), factor_columns_.end(),
                       [&](std::size_t a, std::size_t b) {
                         return count_dummies(a) < count_dummies(b);
                       });
  const bool has_long_factor = !factor_columns_.empty() &&
                               count_dummies(*longest) >= kMinLongFactorDummies;
  if (has_long_factor) std::rotate(longest, longest + 1, factor_columns_.end());
  for (const std::size_t j : factor_columns_) {
    bool has_reference = false;
    columns_[j].terms.clear();
    for (const double weight : columns_[j].category_weights) {
      columns_[j].terms.push_back(
          allocate_term_if(weight > 0 && has_reference));
      has_reference = has_reference || weight > 0;
    }
  }
  solved_term_count_ =
      term_count_ -
      (has_long_factor ? count_dummies(factor_columns_.back()) : 0);
}

void Design::fill(const Table& table, Range rows, DesignBlock& block) const {
  const std::size_t count = block.row_count = rows.size();
  const std::size_t length = simd::padded_length(count);
  block.dense_term_count = dense_term_count_;
  block.factor_count = factor_columns_.size();
  block.values.resize(dense_term_count_ * length);
  block.terms.resize(factor_columns_.size() * count);
  std::fill_n(std::fill_n(block.values.data(), count, 1), length - count, 0);
  for (std::size_t f = 0; f < factor_columns_.size(); ++f) {
    const Column column = table.columns[factor_columns_[f]];
    const std::uint32_t* const terms =
        columns_[factor_columns_[f]].terms.data();
    for (std::size_t i = 0; i < count; ++i)
      block.terms[i * block.factor_count + f] =
          terms[column.category(rows.begin + i)];
  }
  for (std::size_t j = 0; j < columns_.size(); ++j) {
    if (!table.columns[j].field.is_numeric()) continue;
    const ColumnTerms& column_terms = columns_[j];
    const auto fill_term = [&](std::size_t term, double slope,
                               double if_missing) {
      double* const out = &block.values[term * length];
      table.columns[j].read(rows.begin, count, out);
      std::fill(out + count, out + length, column_terms.moments.mean);
      simd::apply_linear_term(
          {column_terms.moments.mean, slope, if_missing,
           column_terms.bounds.low, column_terms.bounds.high},
          out, length);
    };
    if (column_terms.terms[0] != kNoTerm)
      fill_term(column_terms.terms[0], 1 / column_terms.moments.sd, 0);
    if (column_terms.terms[1] != kNoTerm)
      fill_term(column_terms.terms[1], 0, 1);
  }
}

}  // namespace rosebud
