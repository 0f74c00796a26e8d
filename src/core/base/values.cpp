#include "base/values.h"

#include <algorithm>
#include <numeric>

namespace rosebud {

void ValueView::gather(const RowIndex* row_indices, std::size_t count,
                       double* out) const {
  const ValueView view = *this;  // a copy, so that `out` cannot alias it
  if (view.reals == nullptr) {
    for (std::size_t i = 0; i < count; ++i) out[i] = view[row_indices[i]];
  } else if (view.index == nullptr) {
    for (std::size_t i = 0; i < count; ++i) out[i] = view.reals[row_indices[i]];
  } else {
    for (std::size_t i = 0; i < count; ++i)
      out[i] = view.reals[view.index[row_indices[i]]];
  }
}

void ValueView::read(std::size_t first, std::size_t count, double* out) const {
  const ValueView stored{reals, integers};
  if (index != nullptr) {
    stored.gather(index + first, count, out);
  } else if (reals != nullptr) {
    std::copy_n(reals + first, count, out);
  } else {
    for (std::size_t i = 0; i < count; ++i) out[i] = stored[first + i];
  }
}

RowIndices make_row_sequence(std::size_t count) {
  RowIndices row_indices(count);
  std::iota(row_indices.begin(), row_indices.end(), RowIndex{0});
  return row_indices;
}

RowIndices repeat_rows(const RowCounts& multiplicities) {
  // Always writing a fixed number of copies, and more only when needed, avoids
  // one branch misprediction per row.
  constexpr std::size_t kUnconditionalCopies = 4;
  const std::size_t total = std::accumulate(
      multiplicities.begin(), multiplicities.end(), std::size_t{0});
  RowIndices row_indices(total + kUnconditionalCopies);
  RowIndex* next = row_indices.data();
  for (RowIndex row = 0; row < multiplicities.size(); ++row) {
    const std::size_t count = multiplicities[row];
    std::fill_n(next, kUnconditionalCopies, row);
    if (count > kUnconditionalCopies) std::fill_n(next, count, row);
    next += count;
  }
  row_indices.resize(total);
  return row_indices;
}

}  // namespace rosebud
