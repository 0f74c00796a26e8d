// Rows are radix-sorted on a short order-preserving key. The few rows with
// equal keys are sorted recursively, on a key scaled to their range. Each level
// consumes at least 23 of a value's 64 bits, so the recursion depth is at most
// four.
#include "base/sorting.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/order_keys.h"

namespace rosebud {
namespace {

constexpr std::size_t kMaxInsertionSortSize = 24;
constexpr std::size_t kMinWideDigitSize = 8192;
constexpr unsigned kDigitCount = 3;

template <typename Values>
void insertion_sort(const Values& column, RankedRow* items, std::size_t count,
                    std::uint32_t first_rank) {
  for (std::size_t i = 1; i < count; ++i) {
    const RankedRow item = items[i];
    std::size_t position = i;
    for (; position > 0 && column[items[position - 1].row] > column[item.row];
         --position) {
      items[position] = items[position - 1];
    }
    items[position] = item;
  }
  for (std::uint32_t i = 0; i < count; ++i) {
    const bool is_tied =
        i > 0 && column[items[i].row] == column[items[i - 1].row];
    items[i].rank = is_tied ? items[i - 1].rank : first_rank + i;
  }
}

}  // namespace

std::size_t ColumnSorter::sort(const ValueView& column, std::size_t row_count,
                               RankedRow* out) {
  std::size_t observed_count = 0;
  std::size_t missing_start = row_count;
  for (RowIndex row = 0; row < row_count; ++row) {
    out[std::isnan(column[row]) ? --missing_start : observed_count++] = {
        row, kMissingRank};
  }
  std::reverse(out + observed_count, out + row_count);
  sort_observed(column, out, observed_count);
  return observed_count;
}

void ColumnSorter::sort_observed(const ValueView& column, RankedRow* items,
                                 std::size_t count) {
  scratch_.resize(count);
  if (column.reals != nullptr && column.index == nullptr) {
    sort_run(column.reals, items, count, 0);
  } else {
    sort_run(column, items, count, 0);
  }
}

template <typename Values>
void ColumnSorter::sort_run(const Values& column, RankedRow* items,
                            std::size_t count, std::uint32_t first_rank) {
  if (count <= kMaxInsertionSortSize) {
    insertion_sort(column, items, count, first_rank);
    return;
  }
  KeyRange range;
  for (std::size_t i = 0; i < count; ++i) range.add(column[items[i].row]);
  if (range.low == range.high) {
    for (std::size_t i = 0; i < count; ++i) items[i].rank = first_rank;
    return;
  }

  const unsigned digit_bits = count < kMinWideDigitSize ? 8 : 11;
  const OrderKeys to_key(range, std::min(32U, kDigitCount * digit_bits));
  for (std::size_t i = 0; i < count; ++i) {
    scratch_[i] = {items[i].row, to_key(column[items[i].row])};
  }
  sort_by_keys(items, count, digit_bits);

  // Most rows with equal keys have equal values, which is tested branchlessly.
  const RowIndex fallback_row = items[0].row;
  std::uint32_t begin = 0;  // of the run with this key
  std::uint32_t key = std::exchange(items[0].rank, first_rank);
  for (std::uint32_t i = 1; i < count; ++i) {
    const std::uint32_t same_key_mask =
        0U - static_cast<std::uint32_t>(items[i].rank == key);
    const auto select_by_key = [=](std::uint32_t if_same,
                                   std::uint32_t if_different) {
      return (if_same & same_key_mask) | (if_different & ~same_key_mask);
    };
    begin = select_by_key(begin, i);
    key = items[i].rank;
    if (column[select_by_key(items[i].row, fallback_row)] ==
        column[select_by_key(items[begin].row, fallback_row)]) {
      items[i].rank = first_rank + begin;
      continue;
    }
    while (i + 1 < count && items[i + 1].rank == key) ++i;
    sort_run(column, items + begin, i + 1 - begin, first_rank + begin);
  }
}

// Moves `scratch_`, whose ranks hold the keys, into `items` in key order.
void ColumnSorter::sort_by_keys(RankedRow* items, std::size_t count,
                                unsigned digit_bits) {
  const std::size_t bucket_count = std::size_t{1} << digit_bits;
  const std::size_t mask = bucket_count - 1;
  offsets_.assign(kDigitCount * bucket_count, 0);
  std::uint32_t* const offsets = offsets_.data();
  RankedRow* source = scratch_.data();
  for (std::size_t i = 0; i < count; ++i) {
    const std::uint32_t key = source[i].rank;
    ++offsets[key & mask];
    ++offsets[bucket_count + ((key >> digit_bits) & mask)];
    ++offsets[2 * bucket_count + (key >> (2 * digit_bits))];
  }
  RankedRow* destination = items;
  for (unsigned digit = 0; digit < kDigitCount; ++digit) {
    std::uint32_t* const next = offsets + digit * bucket_count;
    std::uint32_t start = 0;
    for (std::size_t b = 0; b < bucket_count; ++b)
      start += std::exchange(next[b], start);
    const unsigned shift = digit * digit_bits;
    for (std::size_t i = 0; i < count; ++i) {
      const RankedRow item = source[i];
      destination[next[(item.rank >> shift) & mask]++] = item;
    }
    std::swap(source, destination);
  }
}

}  // namespace rosebud
