// Finds and applies binary splits. Each column is sorted once. A node is then a
// range of indices, and splitting it stably partitions that range in every
// column.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "base/parallel.h"
#include "base/partition.h"
#include "base/search.h"
#include "base/sorting.h"
#include "learn/tree/impurity.h"
#include "learn/tree/tree.h"

namespace rosebud {

template <typename Counts>
struct BinarySplit {
  double gain = -kInfinity;
  std::size_t column = 0;
  Counts left;
  // On a sorted column: how many observed rows go left, and whether the missing
  // ones join them.
  std::size_t observed_left = 0;
  bool missing_left = false;

  [[nodiscard]] bool is_valid() const { return left.row_count > 0; }
};

template <typename Impurity, typename Counts>
class CartSplitter {
 public:
  using Candidate = BinarySplit<Counts>;

  CartSplitter(const Table& table, const Impurity& criterion,
               std::size_t min_leaf, Runner& runner)
      : table_(table),
        criterion_(criterion),
        min_leaf_(static_cast<std::int64_t>(min_leaf)),
        runner_(runner),
        entries_(table.cell_count()),
        goes_right_(table.row_count),
        candidates_(table.columns.size()) {
    if (table.prevalence) {
      const std::vector<double> totals = table.class_weights();
      positive_factor_ =
          *table.prevalence / (1 - *table.prevalence) * totals[0] / totals[1];
    }
    runner.for_each_with<ColumnSorter>(
        table.columns.size(), 8 * table.cell_count(),
        [&](std::size_t j, ColumnSorter& sorter) { sort_column(j, sorter); });
  }

  // The best split of the node at `begin`. The first column wins a tie.
  Candidate find_best_split(std::size_t begin, Counts node) {
    runner_.for_each_with<Scratch>(
        candidates_.size(), estimate_work(node),
        [&](std::size_t j, Scratch& scratch) {
          Candidate best;
          best.column = j;
          if (is_nominal(j)) {
            scratch.categories.sort_by_rate(table_, j, get_entries(j) + begin,
                                            node);
            scan_categories(scratch.categories, node, best);
          } else {
            scan_sorted(get_entries(j) + begin, node, scratch.boundaries, best);
          }
          candidates_[j] = best;
        });
    return *std::max_element(
        candidates_.begin(), candidates_.end(),
        [](const Candidate& a, const Candidate& b) { return a.gain < b.gain; });
  }

  // Writes the test of `split` to `out`. Values that are absent from the node
  // take the branch with the larger population weight.
  void write_split(const Candidate& split, std::size_t begin, Counts node,
                   Node& out) const {
    const Column& column = table_.columns[split.column];
    const RankedRow* node_entries = get_entries(split.column) + begin;
    const int larger_branch =
        (2 + 1e-12) * compute_population_weight(split.left) >=
                compute_population_weight(node)
            ? 0
            : 1;
    out.column = split.column;
    if (is_nominal(split.column)) {
      CategoryCounts categories;
      categories.sort_by_rate(table_, split.column, node_entries, node);
      out.routes.assign(column.field.level_count + 2, larger_branch);
      Counts cumulative;
      for (const std::size_t category : categories.present) {
        out.routes[category] =
            cumulative.row_count < split.left.row_count ? 0 : 1;
        cumulative = cumulative + categories.counts[category];
      }
      return;
    }
    out.if_missing = count_missing(node_entries, node).row_count == 0
                         ? larger_branch
                     : split.missing_left ? 0
                                          : 1;
    const double low = column[node_entries[split.observed_left - 1].row];
    const double high = column[node_entries[split.observed_left].row];
    out.threshold = compute_midpoint(low, high);
  }

  // Moves the rows of branch 0 to the front of the node's range.
  void partition(const Candidate& split, const Node& test, std::size_t begin,
                 Counts node) {
    const auto row_count = static_cast<std::size_t>(node.row_count);
    for (std::size_t i = 0; i < row_count; ++i) {
      const RankedRow entry = get_entries(test.column)[begin + i];
      // The index in a sorted column determines the branch without a table
      // lookup.
      const bool is_sorted =
          test.routes.empty() && get_rank(entry) != kMissingRank;
      goes_right_[entry.row] = static_cast<std::uint8_t>(
          is_sorted ? static_cast<int>(i >= split.observed_left)
                    : test.branch(table_, entry.row));
    }
    runner_.for_each_with<Buffer<RankedRow>>(
        table_.columns.size(), estimate_work(node),
        [&](std::size_t j, Buffer<RankedRow>& scratch) {
          const std::size_t offset = j * table_.row_count + begin;
          partition_items(
              entries_, {offset, offset + row_count},
              [goes_right = goes_right_.data()](RankedRow entry) {
                return goes_right[entry.row];
              },
              scratch);
        });
  }

 private:
  [[nodiscard]] double compute_population_weight(Counts counts) const {
    return static_cast<double>(counts.negatives()) +
           positive_factor_ * static_cast<double>(counts.positives);
  }

  // An entry's rank is doubled and holds the row's label in its lowest bit, so
  // that a scan reads one array.
  static Counts get_counts(const Table& table, RankedRow entry) {
    return Counts::from_row(table, entry.row, entry.rank & 1);
  }
  static std::uint32_t get_rank(RankedRow entry) { return entry.rank >> 1; }

  // A node's categories, sorted by positive rate. The optimal subset is a
  // prefix of that order.
  struct CategoryCounts {
    std::vector<Counts> counts;
    std::vector<std::size_t> present;

    void sort_by_rate(const Table& table, std::size_t j,
                      const RankedRow* node_entries, Counts node) {
      const Column column = table.columns[j];
      for (const std::size_t category : present) counts[category] = {};
      present.clear();
      counts.resize(std::max(counts.size(), column.field.level_count + 2));
      for (std::int64_t i = 0; i < node.row_count; ++i) {
        const std::size_t category = column.category(node_entries[i].row);
        if (counts[category].row_count == 0) present.push_back(category);
        counts[category] =
            counts[category] + get_counts(table, node_entries[i]);
      }
      // Ties stay in order of appearance, so the result is independent of the
      // order of the levels.
      std::stable_sort(present.begin(), present.end(),
                       [&](std::size_t a, std::size_t b) {
                         return has_lower_positive_rate(counts[a], counts[b]);
                       });
    }
  };

  struct Scratch {
    CategoryCounts categories;
    std::vector<Counts> boundaries;
  };

  [[nodiscard]] bool is_nominal(std::size_t j) const {
    return table_.columns[j].field.kind == ColumnKind::kNominal;
  }
  [[nodiscard]] const RankedRow* get_entries(std::size_t j) const {
    return &entries_[j * table_.row_count];
  }
  [[nodiscard]] std::size_t estimate_work(Counts node) const {
    return static_cast<std::size_t>(node.row_count) * table_.columns.size();
  }

  void sort_column(std::size_t j, ColumnSorter& sorter) {
    RankedRow* column_entries = &entries_[j * table_.row_count];
    if (is_nominal(j)) {
      for (RowIndex row = 0; row < table_.row_count; ++row)
        column_entries[row] = {row, 0};
    } else {
      sorter.sort(table_.columns[j], table_.row_count, column_entries);
    }
    for (std::size_t i = 0; i < table_.row_count; ++i) {
      column_entries[i].rank =
          column_entries[i].rank << 1 | table_.labels[column_entries[i].row];
    }
  }

  [[nodiscard]] Counts count_missing(const RankedRow* node_entries,
                                     Counts node) const {
    Counts missing;
    for (std::int64_t i = node.row_count - 1;
         i >= 0 && get_rank(node_entries[i]) == kMissingRank; --i) {
      missing = missing + get_counts(table_, node_entries[i]);
    }
    return missing;
  }

  // Missing values sort last, so the first scan tries them on the right,
  // including as the only rows there. The second scan puts them on the left.
  void scan_sorted(const RankedRow* node_entries, Counts node,
                   std::vector<Counts>& boundaries, Candidate& best) const {
    scan_thresholds(node_entries, {}, node, boundaries, best);
    const Counts missing = count_missing(node_entries, node);
    if (missing.row_count > 0)
      scan_thresholds(node_entries, missing, node, boundaries, best);
  }

  // Whether the rows up to this entry can go left.
  [[nodiscard]] bool can_split_after(const RankedRow* entry,
                                     Counts left) const {
    return left.row_count >= min_leaf_ &&
           get_rank(entry[0]) != get_rank(entry[1]);
  }

  // The gain is convex in the left side's class counts. So between the
  // boundaries `from` and `to` it is bounded by its values at those two and at
  // the two corners where only one class has moved, and most blocks can be
  // skipped.
  [[nodiscard]] bool can_attain_gain(double gain, Counts from, Counts to,
                                     Counts node) const {
    constexpr double kRelativeTolerance = 1e-9;
    const Counts positives = (to - from).positives_only();
    const double min_gain = gain - kRelativeTolerance * std::abs(gain);
    const auto is_below_min = [&](Counts left) {
      return criterion_.gain(left, node) < min_gain;
    };
    return !(is_below_min(from + positives) && is_below_min(to - positives) &&
             is_below_min(from) && is_below_min(to));
  }

  void scan_thresholds(const RankedRow* node_entries, Counts start, Counts node,
                       std::vector<Counts>& boundaries, Candidate& best) const {
    constexpr std::int64_t kBlockSize = 32;
    const std::int64_t max_left_count = node.row_count - min_leaf_;
    double gain_lower_bound = best.gain;
    boundaries.assign(1, start);
    for (const RankedRow* entry = node_entries;
         boundaries.back().row_count + kBlockSize <= max_left_count;
         entry += kBlockSize) {
      Counts block_counts;
      for (std::int64_t i = 0; i < kBlockSize; ++i)
        block_counts = block_counts + get_counts(table_, entry[i]);
      const Counts boundary =
          boundaries.emplace_back(boundaries.back() + block_counts);
      if (can_split_after(entry + kBlockSize - 1, boundary))
        gain_lower_bound =
            std::max(gain_lower_bound, criterion_.gain(boundary, node));
    }

    double best_gain = best.gain;
    Counts best_left;
    for (std::size_t m = 0; m < boundaries.size(); ++m) {
      Counts left = boundaries[m];
      if (m + 1 < boundaries.size() &&
          !can_attain_gain(gain_lower_bound, left, boundaries[m + 1], node))
        continue;
      const std::int64_t end =
          std::min(left.row_count + kBlockSize, max_left_count);
      for (const RankedRow* entry = node_entries + m * kBlockSize;
           left.row_count < end; ++entry) {
        left = left + get_counts(table_, *entry);
        const double gain = criterion_.gain(left, node);
        if (gain > best_gain && can_split_after(entry, left)) {
          best_gain = gain;
          best_left = left;
        }
      }
    }
    if (best_left.row_count == 0) return;
    best = {best_gain, best.column, best_left,
            static_cast<std::size_t>(best_left.row_count - start.row_count),
            start.row_count > 0};
  }

  void scan_categories(const CategoryCounts& categories, Counts node,
                       Candidate& best) const {
    Counts left;
    for (const std::size_t category : categories.present) {
      left = left + categories.counts[category];
      if (std::min(left.row_count, node.row_count - left.row_count) < min_leaf_)
        continue;
      const double gain = criterion_.gain(left, node);
      if (gain > best.gain) best = {gain, best.column, left};
    }
  }

  const Table& table_;
  const Impurity& criterion_;
  std::int64_t min_leaf_;
  Runner& runner_;
  Buffer<RankedRow> entries_;
  Buffer<std::uint8_t> goes_right_;
  std::vector<Candidate> candidates_;
  double positive_factor_ = 1;  // undoes a sampler's change to the odds
};

}  // namespace rosebud
