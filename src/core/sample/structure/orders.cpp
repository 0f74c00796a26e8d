// Pairwise relations between numeric columns: inequalities, and a zero in one
// column that implies a zero in the other.
#include <algorithm>
#include <set>
#include <tuple>
#include <utility>

#include "sample/structure/relations.h"

namespace rosebud {
namespace {

constexpr double kMinZeroCount = 5;
constexpr double kMinZeroSurprisal = 12;

// Returns the minimum of high - low over the first `row_count` rows, or nullopt
// if it is negative.
template <typename Values>
std::optional<double> compute_min_difference(const Values& low,
                                             const Values& high,
                                             std::size_t row_count) {
  double min_difference = kInfinity;
  for (std::size_t row = 0; row < row_count; ++row) {
    const double difference = high[row] - low[row];
    if (!(difference < min_difference) || !std::isfinite(low[row]) ||
        !std::isfinite(high[row]))
      continue;
    if (difference < 0) return std::nullopt;
    min_difference = difference;
  }
  return min_difference;
}

bool violates_zero_implication(double antecedent, double consequent) {
  return antecedent == 0 && consequent != 0 && std::isfinite(consequent);
}

class PairRelationFinder {
 public:
  explicit PairRelationFinder(const ScreeningSample& screening_sample)
      : screening_sample_(screening_sample),
        table_(screening_sample.table),
        summaries_(screening_sample.values.size()),
        upper_columns_(screening_sample.values.size()) {
    for (const Buffer<double>& values : screening_sample.values) {
      zero_counts_.push_back(
          static_cast<double>(std::count(values.begin(), values.end(), 0)));
    }
  }

  void propose_order(std::size_t low, std::size_t high) {
    const auto holds_for_rows = [&](std::size_t row_count) {
      return compute_min_difference(screening_sample_.values[low],
                                    screening_sample_.values[high], row_count);
    };
    // Values stay in their column's range, so disjoint ranges need no relation.
    if (!holds_for_rows(ScreeningSample::kMinRows) ||
        get_summary(low).range.high <= get_summary(high).range.low)
      return;
    if (holds_for_rows(screening_sample_.row_indices.size()))
      candidates_.emplace_back(get_summary(high).mean - get_summary(low).mean,
                               low, high);
  }

  // Tests pairs with close means first, so that transitivity implies the
  // others.
  void confirm_orders(Relations& relations, Runner& runner) {
    std::sort(candidates_.begin(), candidates_.end());
    for (const auto& [distance, low, high] : candidates_) {
      runner.checkpoint();
      if (is_implied(low, high) || confirm_order(low, high, relations))
        upper_columns_[low].insert(high);
    }
  }

  void test_zero_implication(std::size_t antecedent, std::size_t consequent,
                             Relations& relations) const {
    if (zero_counts_[antecedent] < kMinZeroCount ||
        zero_counts_[consequent] == 0 ||
        !zero_implies_zero(screening_sample_.values[antecedent],
                           screening_sample_.values[consequent],
                           screening_sample_.row_indices.size()))
      return;
    const auto total =
        static_cast<double>(screening_sample_.row_indices.size());
    if (compute_surprisal(
            std::min(zero_counts_[antecedent], zero_counts_[consequent]),
            zero_counts_[consequent], total) < kMinZeroSurprisal ||
        !zero_implies_zero(table_.columns[antecedent],
                           table_.columns[consequent], table_.row_count))
      return;
    relations.push_back({"zero",
                         {consequent, antecedent},
                         make_relation_check([=](const Child& child) {
                           return violates_zero_implication(child[antecedent],
                                                            child[consequent]);
                         })});
  }

 private:
  struct ColumnSummary {
    FiniteRange range;
    double mean = 0;
    bool is_complete = true;
  };

  template <typename Values>
  static bool zero_implies_zero(const Values& antecedent,
                                const Values& consequent,
                                std::size_t row_count) {
    for (std::size_t row = 0; row < row_count; ++row) {
      if (violates_zero_implication(antecedent[row], consequent[row]))
        return false;
    }
    return true;
  }

  const ColumnSummary& get_summary(std::size_t column_index) {
    std::optional<ColumnSummary>& cached = summaries_[column_index];
    if (cached) return *cached;
    ColumnSummary summary;
    const Column column = table_.columns[column_index];
    const double row_weight =
        0.25 / static_cast<double>(table_.row_count);  // avoids overflow
    for (std::size_t row = 0; row < table_.row_count; ++row) {
      const double value = column[row];
      summary.range.add(value);
      summary.is_complete = summary.is_complete && std::isfinite(value);
      summary.mean += std::isfinite(value) ? row_weight * value : 0;
    }
    return cached.emplace(summary);
  }

  bool is_implied(std::size_t low, std::size_t high) {
    return std::any_of(upper_columns_[low].begin(), upper_columns_[low].end(),
                       [&](std::size_t middle) {
                         return upper_columns_[middle].count(high) > 0 &&
                                get_summary(middle).is_complete;
                       });
  }

  bool confirm_order(std::size_t low, std::size_t high, Relations& relations) {
    const std::optional<double> difference = compute_min_difference(
        table_.columns[low], table_.columns[high], table_.row_count);
    if (!difference || *difference == kInfinity) return false;
    relations.push_back({"order",
                         {low, high},
                         make_relation_check([=, min_difference = *difference](
                                                 const Child& child) {
                           return child[high] - child[low] < min_difference;
                         })});
    return true;
  }

  const ScreeningSample& screening_sample_;
  const Table& table_;
  std::vector<double> zero_counts_;  // in the screening sample
  std::vector<std::optional<ColumnSummary>> summaries_;
  std::vector<std::tuple<double, std::size_t, std::size_t>> candidates_;
  std::vector<std::set<std::size_t>> upper_columns_;
};

}  // namespace

Relations find_order_relations(const ScreeningSample& screening_sample,
                               const CopiedMask& copied, Runner& runner) {
  Relations relations;
  PairRelationFinder finder(screening_sample);
  const std::size_t max_distance = max_column_distance(screening_sample.table);
  for (std::size_t b = 0; b < copied.size(); ++b) {
    for (std::size_t a = b - std::min(b, max_distance); a < b; ++a) {
      if (screening_sample.values[a].empty() ||
          screening_sample.values[b].empty())
        continue;
      if (copied[a] && copied[b]) continue;
      if (a % 8 == 7) runner.checkpoint();
      finder.propose_order(a, b);
      finder.propose_order(b, a);
      if (copied[a] || copied[b]) continue;  // covered by bound relations
      finder.test_zero_implication(a, b, relations);
      finder.test_zero_implication(b, a, relations);
    }
  }
  finder.confirm_orders(relations, runner);
  return relations;
}

}  // namespace rosebud
