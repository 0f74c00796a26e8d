#include "data/table.h"

#include <algorithm>
#include <iterator>

namespace rosebud {
namespace {

// Compilers vectorize a fixed-length loop with a one-byte counter.
std::size_t count_label(const Label* labels, std::size_t row_count,
                        Label label) {
  constexpr std::size_t kBlockSize = 128;
  std::size_t total = 0;
  for (; row_count >= kBlockSize;
       row_count -= kBlockSize, labels += kBlockSize) {
    std::uint8_t count = 0;
    for (std::size_t i = 0; i < kBlockSize; ++i)
      count += labels[i] == label ? 1 : 0;
    total += count;
  }
  return total + std::count(labels, labels + row_count, label);
}

}  // namespace

std::string format_class_counts(const ClassCounts& counts) {
  if (counts.size() > 2) {
    std::string text = "classes of " + std::to_string(counts[0]);
    for (std::size_t label = 1; label < counts.size(); ++label)
      text += (label + 1 < counts.size() ? ", " : " and ") +
              std::to_string(counts[label]);
    return text + " rows";
  }
  return std::to_string(counts[0]) + " negative and " +
         std::to_string(counts[1]) + " positive rows";
}

std::size_t Table::group_count() const {
  return 1 + static_cast<std::size_t>(
                 *std::max_element(groups, groups + row_count));
}

ClassCounts Table::class_counts() const {
  ClassCounts counts(class_count);
  counts[0] = row_count;
  for (std::size_t label = 1; label < class_count; ++label) {
    counts[label] = count_label(labels, row_count, static_cast<Label>(label));
    counts[0] -= counts[label];
  }
  return counts;
}

std::vector<double> Table::class_weights() const {
  if (weights == nullptr) {
    const ClassCounts counts = class_counts();
    return {counts.begin(), counts.end()};
  }
  std::vector<double> totals(class_count);
  for (std::size_t row = 0; row < row_count; ++row)
    totals[labels[row]] += weights[row];
  return totals;
}

ClassRows Table::class_rows() const {
  const ClassCounts counts = class_counts();
  ClassRows members(class_count);
  for (std::size_t label = 0; label < class_count; ++label) {
    // Branchless filter: write every row, and advance only if its label
    // matches.
    members[label].resize(counts[label] + 1);
    RowIndex* next = members[label].data();
    const Label* const row_labels = labels;
    for (RowIndex row = 0, end = static_cast<RowIndex>(row_count); row < end;
         ++row) {
      *next = row;
      next += row_labels[row] == label ? 1 : 0;
    }
    members[label].pop_back();
  }
  return members;
}

std::vector<Column> Table::numeric_columns() const {
  std::vector<Column> numeric;
  std::copy_if(columns.begin(), columns.end(), std::back_inserter(numeric),
               [](const Column& column) { return column.field.is_numeric(); });
  return numeric;
}

}  // namespace rosebud
