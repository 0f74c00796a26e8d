#pragma once

#include <cstddef>
#include <cstdint>

#include "base/values.h"

namespace rosebud {

struct RankedRow {
  RowIndex row;
  std::uint32_t rank;  // number of smaller values; equal for ties
};

// Exceeds every valid rank, and leaves the top bit free for a caller's flag.
constexpr std::uint32_t kMissingRank = 0x7fffffff;

// A radix sort of a column's rows. One sorter reuses its memory across columns.
class ColumnSorter {
 public:
  // Fills out[0, row_count) in ascending order of value, with ties in row order
  // and missing values last. Returns the number of non-missing values.
  std::size_t sort(const ValueView& column, std::size_t row_count,
                   RankedRow* out);

  // Sorts and ranks only the rows in `items`, none of which may be missing.
  void sort_observed(const ValueView& column, RankedRow* items,
                     std::size_t count);

 private:
  // `column` is a ValueView or a raw array of doubles.
  template <typename Values>
  void sort_run(const Values& column, RankedRow* items, std::size_t count,
                std::uint32_t first_rank);
  void sort_by_keys(RankedRow* items, std::size_t count, unsigned digit_bits);

  Buffer<RankedRow> scratch_;
  Buffer<std::uint32_t> offsets_;
};

}  // namespace rosebud
