// Exact linear relations. A column that is linearly dependent on earlier ones
// in the screening sample is a candidate. A row that violates the candidate is
// added to the sample for the next round.
#include <algorithm>
#include <utility>

#include "base/cholesky.h"
#include "sample/structure/relations.h"

namespace rosebud {
namespace {

constexpr double kSumTolerance = 1e-6;          // relative to the total's SD
constexpr double kCoefficientTolerance = 1e-7;  // relative

// total = constant + the sum of coefficients[k] * addends[k].
struct Sum {
  std::size_t total;
  ColumnIndices addends{};
  std::vector<double> coefficients{};
  double constant = 0;
  double tolerance = 0;  // maximum absolute error

  template <typename Value>
  [[nodiscard]] double evaluate(const Value& value) const {
    double sum = constant;
    for (std::size_t k = 0; k < addends.size(); ++k)
      sum += coefficients[k] * value(addends[k]);
    return sum;
  }
  // 0 if any value is not finite.
  template <typename Value>
  [[nodiscard]] double compute_error(const Value& value) const {
    const double difference = std::abs(evaluate(value) - value(total));
    return std::isfinite(difference) ? difference : 0;
  }
};

double round_if_near(double value, double tolerance) {
  return std::abs(value - std::rint(value)) <= tolerance ? std::rint(value)
                                                         : value;
}

// Returns the rows that are finite in all of `column_indices`, from which the
// columns with most missing values are removed until enough rows remain.
RowIndices find_complete_rows(const Table& table, const RowIndices& row_indices,
                              ColumnIndices& column_indices) {
  while (column_indices.size() > 1) {
    std::vector<std::size_t> missing_counts(column_indices.size());
    RowIndices complete;
    for (const RowIndex row : row_indices) {
      bool is_finite = true;
      for (std::size_t j = 0; j < column_indices.size(); ++j) {
        if (std::isfinite(table.columns[column_indices[j]][row])) continue;
        is_finite = false;
        ++missing_counts[j];
      }
      if (is_finite) complete.push_back(row);
    }
    if (complete.size() >=
        column_indices.size() + ScreeningSample::kMinRows / 2)
      return complete;
    column_indices.erase(
        column_indices.begin() +
        (std::max_element(missing_counts.begin(), missing_counts.end()) -
         missing_counts.begin()));
  }
  return {};
}

std::vector<Sum> propose_sums(const Table& table,
                              const RowIndices& screening_rows,
                              ColumnIndices column_indices, Runner& runner) {
  const RowIndices row_indices =
      find_complete_rows(table, screening_rows, column_indices);
  if (row_indices.empty()) return {};
  const auto width = static_cast<Eigen::Index>(column_indices.size());
  Matrix values(width, row_indices.size());
  for (Eigen::Index j = 0; j < width; ++j)
    table.columns[column_indices[j]].gather(row_indices.data(),
                                            row_indices.size(), &values(j, 0));
  const Vector means = values.rowwise().mean();
  values.colwise() -= means;
  Matrix products = Matrix::Zero(width, width);
  products.triangularView<Eigen::Lower>() =
      values.lazyProduct(values.transpose());
  const Vector norms = products.diagonal().cwiseSqrt();
  const Cholesky factor(std::move(products), runner);

  std::vector<Sum> sums;
  for (Eigen::Index j = 0; j < width; ++j) {
    if (!factor.is_redundant(j) || !std::isnormal(norms[j])) continue;
    const Vector slopes =
        factor.solve_transposed(factor.lower().row(j).transpose());
    Sum sum{column_indices[j]};
    sum.tolerance = kSumTolerance * norms[j] /
                    std::sqrt(static_cast<double>(row_indices.size()));
    sum.constant = means[j];
    // In the table's order, as the user would write them.
    RowIndices earlier_indices = make_row_sequence(j);
    std::sort(earlier_indices.begin(), earlier_indices.end(),
              [&](RowIndex a, RowIndex b) {
                return column_indices[a] < column_indices[b];
              });
    for (const RowIndex k : earlier_indices) {
      if (!(std::abs(slopes[k]) * norms[k] > kCoefficientTolerance * norms[j]))
        continue;
      sum.addends.push_back(column_indices[k]);
      sum.coefficients.push_back(round_if_near(
          slopes[k], kCoefficientTolerance * std::abs(slopes[k])));
      sum.constant -= sum.coefficients.back() * means[k];
    }
    sum.constant = round_if_near(sum.constant, sum.tolerance);
    if (!sum.addends.empty()) sums.push_back(std::move(sum));
  }
  return sums;
}

// Returns the first row that violates `sum`. If there is none, reduces
// sum.tolerance to twice the largest error.
std::optional<RowIndex> find_counterexample(const Table& table, Sum& sum,
                                            Runner& runner) {
  double max_error = 0;
  for (RowIndex row = 0; row < table.row_count; ++row) {
    runner.checkpoint_periodically(row);
    max_error = std::max(max_error, sum.compute_error([&](std::size_t j) {
      return table.columns[j][row];
    }));
    if (max_error > sum.tolerance) return row;
  }
  sum.tolerance = 2 * max_error;
  return std::nullopt;
}

// Appends the sums among `column_indices` whose totals are not yet resolved.
void search_sums(const ScreeningSample& screening_sample,
                 const ColumnIndices& column_indices, CopiedMask& is_resolved,
                 std::vector<Sum>& confirmed_sums, Runner& runner) {
  constexpr int kMaxRounds = 8;
  RowIndices row_indices = screening_sample.row_indices;
  for (int round = 0; round < kMaxRounds; ++round) {
    const std::size_t previous_count = row_indices.size();
    for (Sum& sum : propose_sums(screening_sample.table, row_indices,
                                 column_indices, runner)) {
      if (is_resolved[sum.total]) continue;
      if (const std::optional<RowIndex> row =
              find_counterexample(screening_sample.table, sum, runner)) {
        row_indices.push_back(*row);
      } else {
        is_resolved[sum.total] = true;
        confirmed_sums.push_back(std::move(sum));
      }
    }
    if (row_indices.size() == previous_count) break;
  }
}

std::vector<Sum> search_windows(const ScreeningSample& screening_sample,
                                const CopiedMask& copied, Runner& runner) {
  ColumnIndices numeric_indices;
  for (std::size_t j = 0; j < copied.size(); ++j) {
    if (!screening_sample.values[j].empty()) numeric_indices.push_back(j);
  }
  // More columns than rows would always be dependent.
  const std::size_t width =
      std::min(screening_sample.row_indices.size() / 2,
               max_column_distance(screening_sample.table));
  CopiedMask is_resolved = copied;
  std::vector<Sum> confirmed_sums;
  for (std::size_t begin = 0, end = 0; end < numeric_indices.size();
       begin += width / 2) {
    runner.checkpoint();
    end = std::min(begin + width, numeric_indices.size());
    ColumnIndices column_indices(numeric_indices.data() + begin,
                                 numeric_indices.data() + end);
    // A total is the last of its columns, and must be free to change.
    const auto first_free =
        std::stable_partition(column_indices.begin(), column_indices.end(),
                              [&](std::size_t j) { return copied[j]; });
    if (first_free != column_indices.end())
      search_sums(screening_sample, column_indices, is_resolved, confirmed_sums,
                  runner);
  }
  return confirmed_sums;
}

// A child's total is computed from its addends and moved to the nearest allowed
// value. If that exceeds the tolerance, the check reports a violation.
Relation make_sum_relation(const Table& table, const Sum& sum,
                           std::vector<double> observed) {
  const Column total = table.columns[sum.total];
  const auto is_violated = [sum](const Child& child) {
    return sum.compute_error([&](std::size_t j) { return child[j]; }) >
           sum.tolerance;
  };
  Relation relation{"sum", {sum.total}, nullptr, {sum.constant}};
  relation.check = make_relation_check(is_violated);
  relation.columns.insert(relation.columns.end(), sum.addends.begin(),
                          sum.addends.end());
  relation.parameters.insert(relation.parameters.end(),
                             sum.coefficients.begin(), sum.coefficients.end());
  relation.derive = [sum, is_violated, observed = std::move(observed),
                     range = compute_finite_range(total, table.row_count),
                     is_integer = is_integer_valued(total, table.row_count)](
                        const Child& child) {
    if (!is_violated(child)) return;
    const double exact = sum.evaluate([&](std::size_t j) { return child[j]; });
    child.set(sum.total, !observed.empty()
                             ? find_nearest_value(observed, exact)
                             : std::clamp(is_integer ? std::rint(exact) : exact,
                                          range.low, range.high));
  };
  return relation;
}

}  // namespace

Relations find_sum_relations(const ScreeningSample& screening_sample,
                             SynthesisMode mode, CopiedMask& copied,
                             Runner& runner) {
  const Table& table = screening_sample.table;
  const std::vector<Sum> sums =
      search_windows(screening_sample, copied, runner);
  std::vector<std::vector<double>> observed(sums.size());
  CopiedMask copied_with_sparse = copied;
  for (std::size_t s = 0; s < sums.size() && mode == SynthesisMode::kObserved;
       ++s) {
    runner.checkpoint();
    observed[s] =
        find_distinct_values(table.columns[sums[s].total], table.row_count);
    if (sums[s].addends.size() == 1 ||
        observed[s].size() <= table.row_count / 4)
      continue;
    observed[s] = {};
    copied_with_sparse[sums[s].total] = true;
    for (const std::size_t addend : sums[s].addends)
      copied_with_sparse[addend] = true;
  }
  // If no free column would remain, the totals take unobserved values instead.
  if (has_free_columns(copied_with_sparse)) copied = copied_with_sparse;
  Relations relations;
  for (std::size_t s = 0; s < sums.size(); ++s)
    relations.push_back(
        make_sum_relation(table, sums[s], std::move(observed[s])));
  return relations;
}

}  // namespace rosebud
