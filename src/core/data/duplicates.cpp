#include "data/duplicates.h"

#include <cmath>
#include <cstdint>
#include <vector>

#include "base/order_keys.h"
#include "base/random.h"

namespace rosebud {

RowIndices find_duplicate_candidates(const ValueView& values,
                                     std::size_t row_count) {
  constexpr std::size_t kSlotsPerRow = 16;
  std::size_t slot_count = 64;
  while (slot_count < kSlotsPerRow * row_count) slot_count *= 2;
  const auto hash_row = [&](std::size_t row) {
    const double value = values[row];
    return Key(std::isnan(value) ? 1 : magnitude_bits(value)).child(0).value() &
           (slot_count - 1);
  };
  std::vector<bool> is_occupied(slot_count);
  std::vector<bool> has_collision(slot_count);
  for (std::size_t row = 0; row < row_count; ++row) {
    const std::size_t slot = hash_row(row);
    if (is_occupied[slot]) has_collision[slot] = true;
    is_occupied[slot] = true;
  }
  RowIndices candidates;
  for (RowIndex row = 0; row < row_count; ++row) {
    if (has_collision[hash_row(row)]) candidates.push_back(row);
  }
  return candidates;
}

}  // namespace rosebud
