// A k-d tree: points are partitioned into leaves by median splits.
#pragma once

#include <cstddef>
#include <vector>

#include "neighbors/panel.h"

namespace rosebud {

// The axis-aligned bounding box of a set of points.
struct BoundingBox {
  BoundingBox() = default;
  BoundingBox(const MetricSpace& space, const RowIndex* points,
              std::size_t count);
  BoundingBox(const BoundingBox& a, const BoundingBox& b);

  // A lower bound on the squared distance from this box to `other`.
  [[nodiscard]] double min_squared_distance(const MetricSpace& space,
                                            const BoundingBox& other) const;

  std::vector<double> low;
  std::vector<double> high;
  std::vector<double> mean;
};

class KdTree {
 public:
  static constexpr std::size_t kLeafSize = 128;

  struct Leaf {
    const RowIndex* points;
    std::size_t count;
    Panel panel;
    std::vector<float> center;
    double radius;
  };

  // A group of nearby queries: the index of each among all queries, and the
  // leaf that contains it.
  struct QueryGroup {
    RowIndices query_indices;
    RowIndices leaf_indices;
  };

  KdTree(const MetricSpace& space, RowIndices points, Runner& runner);

  const Leaf& operator[](std::size_t index) const { return leaves_[index]; }
  [[nodiscard]] std::size_t leaf_count() const { return leaves_.size(); }

  [[nodiscard]] std::vector<QueryGroup> group_queries(const RowIndices& queries,
                                                      Runner& runner) const;

  // Returns up to `max_count` leaves within `max_squared_distance` of `bounds`,
  // approximately nearest first.
  [[nodiscard]] RowIndices find_near_leaves(const BoundingBox& bounds,
                                            double max_squared_distance,
                                            std::size_t max_count) const;

 private:
  // Covers a range of leaves. The left child is the next node.
  struct Node {
    Range leaves{};
    BoundingBox bounds;
    std::size_t axis = 0;
    double threshold = 0;
  };

  [[nodiscard]] std::size_t get_right_child(std::size_t node) const {
    return node + nodes_[node].leaves.size() / 2 * 2;
  }
  void build_subtree(std::size_t node, Range leaves, Runner& runner);
  void build_leaf(std::size_t node);
  void split_query_groups(std::size_t node, const RowIndices& starts,
                          std::vector<Range>& groups) const;

  const MetricSpace& space_;
  RowIndices points_;
  std::vector<Leaf> leaves_;
  std::vector<Node> nodes_;
};

}  // namespace rosebud
