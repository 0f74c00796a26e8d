// A normal score is quantized to 16 bits, as one of kCellCount equal-width
// cells on [-8, 8]. A table's scores then need a quarter of the memory of
// doubles.
#pragma once

#include <cstddef>
#include <cstdint>

#include "base/buffer.h"

namespace rosebud {

using ScoreCell = std::uint16_t;

constexpr std::size_t kCellCount = 65536;
constexpr double kCellsPerUnit = 4096;
constexpr double kMinNormalScore = -8;
constexpr ScoreCell kMissingCell = 0;

constexpr double cell_to_score(double cell) {
  return (cell + 0.5) / kCellsPerUnit + kMinNormalScore;
}

// The normal distribution function at each cell, in units of 2^-32.
const std::uint32_t* get_cell_probabilities();

// The rank, among `count` sorted values, of the quantile at `probability` (in
// units of 2^-32).
constexpr std::size_t quantile_rank(std::uint64_t probability,
                                    std::size_t count) {
  return (probability * count) >> 32;
}

// The cell of qnorm((rank + 0.5) / count), for each rank from 0.
Buffer<ScoreCell> compute_cells_by_rank(std::size_t count);

}  // namespace rosebud
