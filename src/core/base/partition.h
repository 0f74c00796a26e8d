#pragma once

#include <algorithm>
#include <cstddef>

#include "base/buffer.h"
#include "base/parallel.h"

namespace rosebud {

// Branchless stable partition of `range`. Returns the index of the first item
// that satisfies `goes_right`.
template <typename Item, typename Predicate>
std::size_t partition_items(Buffer<Item>& items, Range range,
                            Predicate goes_right, Buffer<Item>& scratch) {
  scratch.resize(std::max(scratch.size(), range.size()));
  Item* left = items.data() + range.begin;
  Item* right = scratch.data();
  for (const Item *next = left, *end = left + range.size(); next != end;
       ++next) {
    const Item item = *next;
    const auto is_right = static_cast<std::size_t>(goes_right(item));
    *left = item;
    *right = item;
    left += 1 - is_right;
    right += is_right;
  }
  std::copy(scratch.data(), right, left);
  return left - items.data();
}

}  // namespace rosebud
