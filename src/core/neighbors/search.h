#pragma once

#include <cstddef>
#include <tuple>

#include "neighbors/space.h"

namespace rosebud {

struct Neighbor {
  double squared_distance;
  RowIndex point;

  bool operator<(const Neighbor& other) const {
    return std::tie(squared_distance, point) <
           std::tie(other.squared_distance, other.point);
  }
};

// The neighbors of query i are at [i * k, (i + 1) * k), best first.
using Neighbors = Buffer<Neighbor>;

enum class SearchMode {
  // Exact while query count * candidate count <= kMaxExactPairs. Above that,
  // each query is compared with kMaxExactPairs / query count points in the
  // nearest leaves, and with at least kMinComparedPoints.
  kNearest,
  kFarthest,    // same limits as kNearest
  kApproximate  // nearby points from a few leaves
};

constexpr std::size_t kMaxExactPairs = 625000000;
constexpr std::size_t kMinComparedPoints = 8192;

// Returns `k` neighbors per query from `candidates`, which must be ascending
// and contain `k` points other than the query. A point is never its own
// neighbor, but a duplicate of it can be; ties go to the lower index. Memory is
// linear in the number of points.
Neighbors find_neighbors(const MetricSpace& space, const RowIndices& queries,
                         const RowIndices& candidates, std::size_t k,
                         Runner& runner,
                         SearchMode mode = SearchMode::kNearest);

}  // namespace rosebud
