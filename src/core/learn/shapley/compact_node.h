#pragma once

#include <cmath>
#include <cstdint>
#include <vector>

#include "learn/description.h"

namespace rosebud {

// An ensemble's Node in a third of the memory. Node fetches dominate the time
// to explain a single row.
struct CompactNode {
  double score;
  double threshold;
  double limit;
  std::uint32_t column;
  std::uint16_t first_child;
  std::uint8_t branch_count;
  std::uint8_t if_missing;

  [[nodiscard]] int branch(double value) const {
    return std::isnan(value) ? if_missing
                             : static_cast<int>(value >= threshold) &
                                   static_cast<int>(!(value >= limit));
  }
};

// Returns an empty vector if a node is not representable as a CompactNode.
inline std::vector<CompactNode> make_compact_nodes(const Nodes& nodes) {
  std::vector<CompactNode> compact_nodes;
  compact_nodes.reserve(nodes.size());
  for (const Node& node : nodes) {
    const bool is_representable = node.branch_count == 2 &&
                                  node.routes.empty() && node.if_missing >= 0 &&
                                  node.first_child <= UINT16_MAX;
    if (node.branch_count > 0 && !is_representable) return {};
    compact_nodes.push_back({node.score, node.threshold, node.upper_limit,
                             static_cast<std::uint32_t>(node.column),
                             static_cast<std::uint16_t>(node.first_child),
                             static_cast<std::uint8_t>(node.branch_count),
                             static_cast<std::uint8_t>(node.if_missing)});
  }
  return compact_nodes;
}

}  // namespace rosebud
