// An edge is a change point in a numeric column, where a class's rate changes
// much more sharply than a smooth trend would. Noise would move rows across it,
// flattening a peak or filling a gap, so a child stays on its parent's side.
//
// Edges are found by binary segmentation, comparing the windows of rows just
// below and just above each candidate split. See vignette("methods").
#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "base/search.h"
#include "base/sorting.h"
#include "data/normal_cells.h"
#include "sample/parents.h"
#include "sample/structure/relations.h"

namespace rosebud {
namespace {

constexpr std::size_t kMaxScannedRows = 12000;  // divided among the classes

// The log odds ratio across an edge must exceed kMinLogOddsRatio. It must also
// significantly exceed kMinLogOddsSlope per unit of normal score between the
// midpoints of the two windows.
constexpr double kMinLogOddsRatio = 0.7;
constexpr double kMinLogOddsSlope = 4;

// Deviance thresholds for the widest windows of a single column. Once a column
// has one edge, further edges are less likely to be spurious.
constexpr double kMinFirstEdgeDeviance = 19;
constexpr double kMinLaterEdgeDeviance = 12;

// Halving the window width doubles the number of tests: 2 log(2).
constexpr double kHalvingPenalty = 1.4;

// Columns correlated above this are reverted together, since reverting only one
// would break their correlation.
constexpr double kMinCorrelation = 0.5;

constexpr double kCriticalZ = 1.5;
constexpr std::size_t kMinWindowWidth = 6;
// Windows up to kMaxPeakWidth are also compared with ones kWindowRatio times as
// wide.
constexpr std::size_t kMaxPeakWidth = 48;
constexpr std::size_t kWindowRatio = 8;

// Sums of weights and squared weights. Index 1 is the target class, and 0 the
// rest.
struct WeightSums {
  std::array<double, 2> weights{};
  std::array<double, 2> squares{};

  WeightSums operator-(const WeightSums& other) const {
    return {{weights[0] - other.weights[0], weights[1] - other.weights[1]},
            {squares[0] - other.squares[0], squares[1] - other.squares[1]}};
  }
};

// Two adjacent windows, as a 2 x 2 table of Kish's effective sample sizes.
class WindowComparison {
 public:
  WindowComparison(const WeightSums& below, const WeightSums& above) {
    for (const std::size_t k : {0, 1}) {
      const double squares = below.squares[k] + above.squares[k];
      const double scale =
          squares > 0 ? (below.weights[k] + above.weights[k]) / squares : 0;
      below_[k] = scale * below.weights[k];
      above_[k] = scale * above.weights[k];
    }
  }

  // `distance` is between the windows' midpoints, in normal scores.
  [[nodiscard]] bool is_sharp(double distance) const {
    const double a = above_[1] + 0.5;
    const double b = above_[0] + 0.5;
    const double c = below_[1] + 0.5;
    const double d = below_[0] + 0.5;
    const double log_odds_ratio = std::abs(std::log(a * d / (b * c)));
    const double standard_error = std::sqrt(1 / a + 1 / b + 1 / c + 1 / d);
    return log_odds_ratio > kMinLogOddsRatio &&
           log_odds_ratio - kCriticalZ * standard_error >
               kMinLogOddsSlope * distance;
  }

  [[nodiscard]] double deviance() const {
    return 2 * (log_likelihood(below_[0], below_[1]) +
                log_likelihood(above_[0], above_[1]) -
                log_likelihood(below_[0] + above_[0], below_[1] + above_[1]));
  }

 private:
  static double log_likelihood(double a, double b) {
    if (a <= 0 || b <= 0) return 0;
    return a * std::log(a / (a + b)) + b * std::log(b / (a + b));
  }

  std::array<double, 2> below_{};
  std::array<double, 2> above_{};
};

// All rows of a small table, or else a subsample stratified by class.
struct ScanSample {
  explicit ScanSample(const Table& table) {
    Random random{Key()};
    const Buffer<double> normalized_weights = normalize_class_weights(table);
    for (const RowIndices& members : table.class_rows()) {
      const RowIndices sampled_rows =
          subsample_rows(members, kMaxScannedRows / table.class_count, random);
      row_indices.insert(row_indices.end(), sampled_rows.begin(),
                         sampled_rows.end());
    }
    labels = gather_rows(table.labels, row_indices);
    for (const RowIndex row : row_indices) {
      const double count =
          table.frequencies != nullptr ? table.frequencies[row] : 1;
      weights.push_back(normalized_weights.empty() ? 1
                                                   : normalized_weights[row]);
      squares.push_back(weights.back() * weights.back() / count);
    }
  }

  RowIndices row_indices;
  Buffer<Label> labels;
  Buffer<double> weights;
  Buffer<double> squares;
};

// Finds the edges of one column from its sorted ScanSample rows. A candidate
// split is a rank at which a new value starts.
class EdgeFinder {
 public:
  std::vector<double> find(const Table& table, std::size_t column,
                           const ScanSample& scanned, double min_deviance) {
    sort_column(table.columns[column], scanned.row_indices);
    edge_ranks_.clear();
    for (std::size_t label = table.class_count == 2 ? 1 : 0;
         label < table.class_count; ++label) {
      accumulate_weights(scanned, label);
      // Edges found for earlier classes remain segment boundaries.
      RowIndices bounds = edge_ranks_;
      bounds.push_back(static_cast<RowIndex>(sorted_.size()));
      std::size_t begin = 0;
      for (const RowIndex end : bounds)
        split_segment({std::exchange(begin, end), end}, min_deviance);
    }
    std::vector<double> edges;
    for (const RowIndex start : edge_ranks_) {
      const double below = values_[sorted_[start - 1].row];
      const double above = values_[sorted_[start].row];
      edges.push_back(compute_midpoint(below, above));
    }
    return edges;
  }

 private:
  void sort_column(const Column& column, const RowIndices& row_indices) {
    values_.resize(row_indices.size());
    column.gather(row_indices.data(), row_indices.size(), values_.data());
    for (double& value : values_) value = std::isinf(value) ? kMissing : value;
    sorted_.resize(row_indices.size());
    sorted_.resize(
        sorter_.sort({values_.data()}, row_indices.size(), sorted_.data()));
    if (cells_.size() != sorted_.size())
      cells_ = compute_cells_by_rank(sorted_.size());
    tie_ends_.resize(sorted_.size());
    for (RowIndex i = 0; i < sorted_.size(); ++i)
      tie_ends_[sorted_[i].rank] = i + 1;
  }

  void accumulate_weights(const ScanSample& scanned, Label label) {
    prefix_sums_.resize(sorted_.size() + 1);
    prefix_counts_.assign(sorted_.size() + 1, 0);
    for (std::size_t i = 0; i < sorted_.size(); ++i) {
      const RowIndex row = sorted_[i].row;
      const std::size_t k = scanned.labels[row] == label ? 1 : 0;
      prefix_counts_[i + 1] = prefix_counts_[i] + k;
      prefix_sums_[i + 1] = prefix_sums_[i];
      prefix_sums_[i + 1].weights[k] += scanned.weights[row];
      prefix_sums_[i + 1].squares[k] += scanned.squares[row];
    }
  }

  [[nodiscard]] WindowComparison compare_windows(Range window_pair,
                                                 std::size_t split_rank) const {
    return {prefix_sums_[split_rank] - prefix_sums_[window_pair.begin],
            prefix_sums_[window_pair.end] - prefix_sums_[split_rank]};
  }

  // Tied rows are unordered, so a window includes all or none of them.
  [[nodiscard]] Range extend_to_ties(Range ranks) const {
    return {sorted_[ranks.begin].rank, tie_ends_[sorted_[ranks.end - 1].rank]};
  }

  // Screens out most splits by Pearson's statistic, with no division or log.
  [[nodiscard]] bool may_exceed_deviance(Range window_pair,
                                         std::size_t split_rank,
                                         double deviance) const {
    const WeightSums below =
        prefix_sums_[split_rank] - prefix_sums_[window_pair.begin];
    const WeightSums combined =
        prefix_sums_[window_pair.end] - prefix_sums_[window_pair.begin];
    const double cross_difference = below.weights[0] * combined.weights[1] -
                                    below.weights[1] * combined.weights[0];
    const double weight_below = below.weights[0] + below.weights[1];
    const double total = combined.weights[0] + combined.weights[1];
    const double variance =
        combined.squares[0] * combined.weights[1] * combined.weights[1] +
        combined.squares[1] * combined.weights[0] * combined.weights[0];
    return cross_difference * cross_difference * total * total >
           0.5 * deviance * variance * weight_below * (total - weight_below);
  }

  // Returns the sharp window pair in `segment` with the highest penalized
  // deviance, or an empty range if none exceeds `deviance`.
  [[nodiscard]] Range scan_segment(Range segment, double deviance) const {
    Range best{};
    const auto try_windows = [&](std::size_t split_rank, std::size_t below,
                                 std::size_t above, double penalty) {
      const Range window_ranks{
          split_rank - std::min(below, split_rank - segment.begin),
          std::min(split_rank + above, segment.end)};
      const Range window_pair = extend_to_ties(window_ranks);
      if (!may_exceed_deviance(window_pair, split_rank, deviance + penalty))
        return;
      const WindowComparison comparison =
          compare_windows(window_pair, split_rank);
      const double distance =
          cell_to_score(cells_[(split_rank + window_ranks.end) / 2]) -
          cell_to_score(cells_[(window_ranks.begin + split_rank) / 2]);
      if (!comparison.is_sharp(distance) ||
          comparison.deviance() <= deviance + penalty)
        return;
      deviance = comparison.deviance() - penalty;
      best = window_pair;
    };
    const std::size_t max_width = sorted_.size() / 10;
    for_each_split(segment, [&](std::size_t split_rank) {
      double penalty = 0;
      for (std::size_t width = max_width; width >= kMinWindowWidth;
           width /= 2, penalty += kHalvingPenalty) {
        try_windows(split_rank, width, width, penalty);
        if (width > kMaxPeakWidth || kWindowRatio * width > max_width) continue;
        // A narrow peak is detectable only against a wide window.
        try_windows(split_rank, width, kWindowRatio * width, penalty);
        try_windows(split_rank, kWindowRatio * width, width, penalty);
      }
    });
    return best;
  }

  // Visits the candidate splits in `ranks`, except those between two values of
  // the same class, which cannot be optimal.
  template <typename Visit>
  void for_each_split(Range ranks, Visit visit) const {
    for (std::size_t last = ranks.begin, split_rank = tie_ends_[last];
         split_rank < ranks.end;
         last = std::exchange(split_rank, tie_ends_[split_rank])) {
      const std::size_t member_count =
          prefix_counts_[tie_ends_[split_rank]] - prefix_counts_[last];
      if (member_count > 0 && member_count < tie_ends_[split_rank] - last)
        visit(split_rank);
    }
  }

  void split_segment(Range segment, double deviance) {
    if (segment.size() < 2) return;
    const Range window_pair = scan_segment(segment, deviance);
    if (window_pair.size() == 0) return;
    std::pair<double, std::size_t> best(-kInfinity, 0);
    for_each_split(window_pair, [&](std::size_t split_rank) {
      best = std::max(
          best,
          {compare_windows(window_pair, split_rank).deviance(), split_rank});
    });
    const auto start = static_cast<RowIndex>(best.second);
    edge_ranks_.insert(
        std::upper_bound(edge_ranks_.begin(), edge_ranks_.end(), start), start);
    split_segment({segment.begin, start}, kMinLaterEdgeDeviance);
    split_segment({start, segment.end}, kMinLaterEdgeDeviance);
  }

  ColumnSorter sorter_;
  Buffer<double> values_;  // by scanned row
  // By rank.
  Buffer<RankedRow> sorted_;
  Buffer<ScoreCell> cells_;
  RowIndices tie_ends_;                  // end of the ties starting at the rank
  std::vector<WeightSums> prefix_sums_;  // over all lower ranks
  RowCounts prefix_counts_;              // target-class rows at lower ranks
  RowIndices edge_ranks_;                // ascending
};

// Returns `column_index`, followed by the free columns correlated with it.
ColumnIndices find_correlated_columns(const ScreeningSample& screening_sample,
                                      const ColumnIndices& free_indices,
                                      std::size_t column_index) {
  const Vector& target_values =
      screening_sample.normalized_columns[column_index].values;
  ColumnIndices columns{column_index};
  for (const std::size_t other : free_indices) {
    const Vector& values = screening_sample.normalized_columns[other].values;
    if (other != column_index && target_values.size() > 0 &&
        values.size() > 0 &&
        std::abs(target_values.dot(values)) > kMinCorrelation)
      columns.push_back(other);
  }
  return columns;
}

Relation make_edge_relation(const Table& table, const ColumnIndices& columns,
                            const std::vector<double>& edges) {
  const std::size_t column_index = columns[0];
  const auto crosses_edge = [column = table.columns[column_index], column_index,
                             edges](const Child& child) {
    const auto find_interval = [&](double value) {
      return std::upper_bound(edges.begin(), edges.end(), value);
    };
    return find_interval(child[column_index]) !=
           find_interval(column[child.parent]);
  };
  Relation relation{"edge", columns, nullptr, edges};
  relation.check = make_relation_check(crosses_edge);
  return relation;
}

}  // namespace

Relations find_edge_relations(const ScreeningSample& screening_sample,
                              const ColumnIndices& free_indices,
                              Runner& runner) {
  const Table& table = screening_sample.table;
  if (free_indices.empty()) return {};
  const ScanSample scanned(table);
  // Bonferroni correction for testing every column and class.
  const double min_deviance =
      kMinFirstEdgeDeviance +
      2 * std::log(static_cast<double>(free_indices.size() *
                                       (table.class_count - 1)));
  std::vector<std::vector<double>> edges(free_indices.size());
  runner.for_each_with<EdgeFinder>(
      free_indices.size(),
      16 * free_indices.size() * scanned.row_indices.size(),
      [&](std::size_t j, EdgeFinder& finder) {
        edges[j] = finder.find(table, free_indices[j], scanned, min_deviance);
      });
  Relations relations;
  for (std::size_t j = 0; j < free_indices.size(); ++j) {
    if (!edges[j].empty())
      relations.push_back(make_edge_relation(
          table,
          find_correlated_columns(screening_sample, free_indices,
                                  free_indices[j]),
          edges[j]));
  }
  return relations;
}

}  // namespace rosebud
