#include "data/normal_cells.h"

#include <algorithm>
#include <vector>

#include "base/normal.h"

namespace rosebud {

const std::uint32_t* get_cell_probabilities() {
  static const std::vector<std::uint32_t> table = [] {
    std::vector<std::uint32_t> probabilities(kCellCount);
    for (std::uint32_t cell = 0; cell < kCellCount; ++cell) {
      const double probability = normal_cdf(cell_to_score(cell));
      probabilities[cell] = static_cast<std::uint32_t>(
          std::min(probability * 0x1p32, 0x1p32 - 1));
    }
    return probabilities;
  }();
  return table.data();
}

Buffer<ScoreCell> compute_cells_by_rank(std::size_t count) {
  const std::uint32_t* probabilities = get_cell_probabilities();
  const double step =
      0x1p32 / static_cast<double>(std::max<std::size_t>(count, 1));
  Buffer<ScoreCell> cells(count);
  std::size_t cell = 1;
  for (std::uint32_t rank = 0; 2 * std::size_t{rank} < count; ++rank) {
    const auto target_probability =
        static_cast<std::uint32_t>((rank + 0.5) * step);
    while (probabilities[cell + 32] < target_probability) cell += 32;
    while (probabilities[cell] < target_probability) ++cell;
    cells[count - 1 - rank] = static_cast<ScoreCell>(kCellCount - 1 - cell);
    cells[rank] = static_cast<ScoreCell>(cell);
  }
  return cells;
}

}  // namespace rosebud
