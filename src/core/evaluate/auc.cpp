#include "evaluate/auc.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <utility>

#include "base/sorting.h"

namespace rosebud {
namespace {

constexpr double kMinScoreRange = 1e-200;  // avoids division by zero
constexpr std::size_t kRowsPerCheckpoint = 65536;
constexpr std::size_t kMinChunkRows = 131072;

// The positives' distinct scores in ascending order, and the weight at each.
struct Thresholds {
  Buffer<double> scores;
  Buffer<double> positives;

  explicit Thresholds(const ScoredRows& rows) {
    RowIndices positive_indices;
    for (RowIndex i = 0; i < rows.row_count; ++i) {
      if (rows.labels[i] == 1) positive_indices.push_back(i);
    }
    const Buffer<double> values = gather_rows(rows.scores, positive_indices);
    Buffer<RankedRow> sorted(positive_indices.size());
    ColumnSorter().sort({values.data()}, positive_indices.size(),
                        sorted.data());
    for (std::size_t i = 0; i < sorted.size(); ++i) {
      if (sorted[i].rank == i) {
        scores.push_back(values[sorted[i].row]);
        positives.push_back(0);
      }
      positives.back() += rows.weight(positive_indices[sorted[i].row]);
    }
  }
};

// Narrows the search for a score to window_size() thresholds, using equal-width
// bins over their range. The window is small for smoothly distributed scores,
// and covers all thresholds in the worst case.
class SearchIndex {
 public:
  explicit SearchIndex(const Buffer<double>& thresholds)
      : min_score_(thresholds.front()),
        max_bin_(static_cast<double>(thresholds.size() - 1)),
        bins_per_unit_(max_bin_ / std::max(thresholds.back() - min_score_,
                                           kMinScoreRange)),
        starts_(thresholds.size(), 0) {
    for (const double threshold : thresholds) ++starts_[find_bin(threshold)];
    // A score can also fall after the last threshold of an earlier bin.
    window_size_ = std::min<std::size_t>(
        thresholds.size(),
        1 + *std::max_element(starts_.begin(), starts_.end()));
    std::size_t preceding_count = 0;
    for (std::uint32_t& start : starts_) {
      const std::size_t first =
          std::min(std::max<std::size_t>(preceding_count, 1) - 1,
                   thresholds.size() - window_size_);
      preceding_count +=
          std::exchange(start, static_cast<std::uint32_t>(first));
    }
  }

  [[nodiscard]] std::size_t window_size() const { return window_size_; }
  [[nodiscard]] std::size_t window_start(double score) const {
    return starts_[find_bin(score)];
  }

 private:
  // Non-decreasing in `score`. If the range is infinite, every score is in bin
  // 0.
  [[nodiscard]] std::uint32_t find_bin(double score) const {
    return static_cast<std::uint32_t>(std::min(
        std::max(0.0, (score - min_score_) * bins_per_unit_), max_bin_));
  }

  double min_score_;
  double max_bin_;
  double bins_per_unit_;
  Buffer<std::uint32_t> starts_;
  std::size_t window_size_ = 0;
};

// Calls visit(row, bucket): bucket 2k is the interval just below threshold k,
// and bucket 2k + 1 equals it. A batch of branchless binary searches is
// interleaved so that their cache misses overlap.
template <typename Visit>
void visit_buckets(const double* thresholds, const SearchIndex& search_index,
                   const double* scores, Range rows, Runner& runner,
                   Visit visit) {
  constexpr std::size_t kBatchSize = 64;
  std::array<std::size_t, kBatchSize> last;  // last threshold <= score, or 0
  for (std::size_t begin = rows.begin; begin < rows.end; begin += kBatchSize) {
    if ((begin - rows.begin) % kRowsPerCheckpoint ==
        kRowsPerCheckpoint - kBatchSize)
      runner.checkpoint();
    const std::size_t count = std::min(kBatchSize, rows.end - begin);
    const double* const score = scores + begin;
    for (std::size_t i = 0; i < count; ++i)
      last[i] = search_index.window_start(score[i]);
    for (std::size_t window_size = search_index.window_size(); window_size > 1;
         window_size -= window_size / 2) {
      const std::size_t half = window_size / 2;
      for (std::size_t i = 0; i < count; ++i) {
        last[i] += half * static_cast<std::size_t>(thresholds[last[i] + half] <=
                                                   score[i]);
      }
    }
    for (std::size_t i = 0; i < count; ++i) {
      const double nearest = thresholds[last[i]];
      visit(begin + i, 2 * last[i] +
                           static_cast<std::size_t>(score[i] >= nearest) +
                           static_cast<std::size_t>(score[i] > nearest));
    }
  }
}

// Returns the sum of get_weight(row) in each bucket.
template <typename GetWeight>
Buffer<double> sum_by_bucket(const ScoredRows& rows,
                             const Thresholds& thresholds,
                             const SearchIndex& search_index, Runner& runner,
                             GetWeight get_weight) {
  using Sums = Buffer<decltype(get_weight(0))>;
  Buffer<double> total(2 * thresholds.scores.size() + 1, 0);
  const Blocks chunks(rows.row_count,
                      std::max<std::size_t>(kMinChunkRows, 8 * total.size()));
  runner.map_in_order(
      chunks.count(), chunks[0].size(),
      [&](std::size_t p) {
        Sums buckets(total.size(), 0);
        visit_buckets(thresholds.scores.data(), search_index, rows.scores,
                      chunks[p], runner,
                      [get_weight, sums = buckets.data()](std::size_t row,
                                                          std::size_t bucket) {
                        sums[bucket] += get_weight(row);
                      });
        return buckets;
      },
      [&](std::size_t /*p*/, const Sums& buckets) {
        std::transform(total.begin(), total.end(), buckets.begin(),
                       total.begin(), std::plus<>());
      });
  return total;
}

// Returns the negatives' weight in each bucket. Without weights, 32-bit counts
// halve the cache footprint.
Buffer<double> sum_negative_weights(const ScoredRows& rows,
                                    const Thresholds& thresholds,
                                    const SearchIndex& search_index,
                                    Runner& runner) {
  if (rows.weights == nullptr) {
    return sum_by_bucket(rows, thresholds, search_index, runner,
                         [rows](std::size_t row) {
                           return std::uint32_t{1} - rows.labels[row];
                         });
  }
  return sum_by_bucket(rows, thresholds, search_index, runner,
                       [rows](std::size_t row) {
                         return rows.weights[row] * (1 - rows.labels[row]);
                       });
}

// The weight of each class at or above a threshold.
struct CumulativeWeights {
  double positives = 0;
  double negatives = 0;
};

// Calls visit(k, cumulative) for each threshold k in descending order, and
// returns the class totals.
template <typename Visit>
CumulativeWeights visit_descending(const Thresholds& thresholds,
                                   const Buffer<double>& buckets, Visit visit) {
  CumulativeWeights cumulative;
  for (std::size_t k = thresholds.scores.size(); k-- > 0;) {
    cumulative.positives += thresholds.positives[k];
    cumulative.negatives += buckets[2 * k + 2] + buckets[2 * k + 1];
    visit(k, cumulative);
  }
  cumulative.negatives += buckets[0];
  return cumulative;
}

// By label: a metric's derivative with respect to the weight in each bucket.
using BucketInfluence = std::array<Buffer<double>, 2>;

void compute_auc_influence(const Thresholds& thresholds,
                           const Buffer<double>& buckets,
                           BucketInfluence& influence) {
  const CumulativeWeights totals = visit_descending(
      thresholds, buckets, [&](std::size_t k, CumulativeWeights cumulative) {
        influence[1][2 * k + 1] = buckets[2 * k + 1] / 2 - cumulative.negatives;
        influence[0][2 * k + 1] =
            cumulative.positives - thresholds.positives[k] / 2;
        influence[0][2 * k] = cumulative.positives;
      });
  for (Buffer<double>& by_bucket : influence) {
    for (double& value : by_bucket)
      value /= totals.positives * totals.negatives;
  }
}

// A row affects the precision at every threshold at or below its score.
void compute_precision_influence(const Thresholds& thresholds,
                                 const Buffer<double>& buckets,
                                 BucketInfluence& influence) {
  std::vector<CumulativeWeights> cumulative_weights(thresholds.scores.size());
  const CumulativeWeights totals = visit_descending(
      thresholds, buckets, [&](std::size_t k, CumulativeWeights cumulative) {
        cumulative_weights[k] = cumulative;
      });
  double average = 0;
  for (std::size_t k = 0; k < cumulative_weights.size(); ++k) {
    average +=
        thresholds.positives[k] / totals.positives *
        cumulative_weights[k].positives /
        (cumulative_weights[k].positives + cumulative_weights[k].negatives);
  }
  double gain = 0;
  double loss = 0;
  for (std::size_t k = 0; k < cumulative_weights.size(); ++k) {
    const double predicted_positives =
        cumulative_weights[k].positives + cumulative_weights[k].negatives;
    const double precision =
        cumulative_weights[k].positives / predicted_positives;
    gain += thresholds.positives[k] * (1 - precision) / predicted_positives;
    loss += thresholds.positives[k] * precision / predicted_positives;
    influence[1][2 * k + 1] = (precision - average + gain) / totals.positives;
    influence[0][2 * k + 1] = influence[0][2 * k + 2] =
        -loss / totals.positives;
  }
}

}  // namespace

RankMetrics compute_rank_metrics(const ScoredRows& rows, Runner& runner) {
  const Thresholds thresholds(rows);
  if (thresholds.scores.empty()) return {};
  const Buffer<double> buckets = sum_negative_weights(
      rows, thresholds, SearchIndex(thresholds.scores), runner);
  double discordant_weight = 0;
  double precision_sum = 0;
  const CumulativeWeights totals = visit_descending(
      thresholds, buckets, [&](std::size_t k, CumulativeWeights cumulative) {
        discordant_weight += thresholds.positives[k] *
                             (cumulative.negatives - buckets[2 * k + 1] / 2);
        precision_sum += thresholds.positives[k] * cumulative.positives /
                         (cumulative.positives + cumulative.negatives);
      });
  const double pair_weight = totals.positives * totals.negatives;
  if (pair_weight == 0) return {};
  return {std::max(0.0, pair_weight - discordant_weight) / pair_weight,
          std::min(1.0, precision_sum / totals.positives)};
}

void compute_rank_influence(const ScoredRows& rows, double RankMetrics::*metric,
                            double* out, Runner& runner) {
  const Thresholds thresholds(rows);
  if (thresholds.scores.empty()) {
    std::fill_n(out, rows.row_count, kMissing);
    return;
  }
  const SearchIndex search_index(thresholds.scores);
  const Buffer<double> buckets =
      sum_negative_weights(rows, thresholds, search_index, runner);
  BucketInfluence influence;
  influence.fill(Buffer<double>(buckets.size(), 0));
  (metric == &RankMetrics::auc
       ? compute_auc_influence
       : compute_precision_influence)(thresholds, buckets, influence);
  visit_buckets(
      thresholds.scores.data(), search_index, rows.scores, {0, rows.row_count},
      runner, [&](std::size_t row, std::size_t bucket) {
        out[row] = rows.weight(row) * influence[rows.labels[row]][bucket];
      });
}

}  // namespace rosebud
