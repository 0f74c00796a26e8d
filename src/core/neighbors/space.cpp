#include "neighbors/space.h"

#include <cstdint>
#include <cstring>
#include <vector>

#include "base/random.h"
#include "data/moments.h"

namespace rosebud {

MetricSpace::MetricSpace(const Table& table, const RowIndices& row_indices,
                         Runner& runner)
    : dimension_(table.columns.size()),
      coordinates_(row_indices.size() * dimension_) {
  std::vector<Column> columns = table.columns;
  numeric_axis_count_ =
      std::stable_partition(
          columns.begin(), columns.end(),
          [](const Column& column) { return column.field.is_numeric(); }) -
      columns.begin();
  std::vector<Moments> moments(numeric_axis_count_);
  runner.for_each(numeric_axis_count_, coordinates_.size(), [&](std::size_t j) {
    moments[j] = compute_moments(columns[j], row_indices);
  });
  constexpr std::size_t kBlockRows = 256;
  const Blocks blocks(row_indices.size(), kBlockRows);
  runner.for_each(blocks.count(), coordinates_.size(), [&](std::size_t b) {
    for (std::size_t j = 0; j < dimension_; ++j) {
      for (std::size_t i = blocks[b].begin; i < blocks[b].end; ++i) {
        coordinates_[i * dimension_ + j] =
            j < numeric_axis_count_
                ? moments[j].standardize(columns[j][row_indices[i]])
                : static_cast<double>(columns[j].category(row_indices[i]));
      }
    }
  });
}

RowIndices MetricSpace::limit_duplicates(const RowIndices& points,
                                         std::size_t max_copies,
                                         Runner& runner) const {
  struct Slot {
    RowIndex point = 0;
    std::uint32_t count = 0;
  };
  std::vector<Slot> slots(2 * points.size());
  RowIndices retained_points;
  for (std::size_t i = 0; i < points.size(); ++i) {
    runner.checkpoint_periodically(i);
    const double* const coordinates = (*this)[points[i]];
    std::uint64_t hash = 0;
    for (std::size_t j = 0; j < dimension_; ++j) {
      std::uint64_t bits = 0;
      std::memcpy(&bits, coordinates + j, sizeof bits);
      hash = (hash ^ (hash >> 29) ^ bits) * 0x9e3779b97f4a7c15U;
    }
    std::size_t s = Key(hash).child(0).value() % slots.size();
    while (slots[s].count > 0 &&
           !std::equal(coordinates, coordinates + dimension_,
                       (*this)[slots[s].point]))
      s = (s + 1) % slots.size();
    slots[s].point = points[i];
    if (slots[s].count++ < max_copies) retained_points.push_back(points[i]);
  }
  return retained_points;
}

}  // namespace rosebud
