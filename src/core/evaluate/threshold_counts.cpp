#include "evaluate/threshold_counts.h"

#include "base/sorting.h"

namespace rosebud {

ThresholdCounts count_by_threshold(const ScoredRows& rows) {
  Buffer<RankedRow> order(rows.row_count);
  ColumnSorter().sort({rows.scores}, rows.row_count, order.data());
  ThresholdCounts counts;
  double predicted_positives = 0;
  double true_positives = 0;
  for (std::size_t i = rows.row_count; i-- > 0;) {
    const RowIndex row = order[i].row;
    predicted_positives += rows.weight(row);
    if (rows.labels != nullptr)
      true_positives += rows.weight(row) * rows.labels[row];
    if (order[i].rank != i) continue;
    counts.scores.push_back(rows.scores[row]);
    counts.predicted_positives.push_back(predicted_positives);
    counts.true_positives.push_back(true_positives);
  }
  return counts;
}

}  // namespace rosebud
