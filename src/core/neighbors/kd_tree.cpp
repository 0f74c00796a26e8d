#include "neighbors/kd_tree.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <queue>
#include <utility>

namespace rosebud {
namespace {

constexpr std::size_t kAxisSampleSize = 64;
// Downweights the distance between box means in a node's search priority.
constexpr double kMeanDistanceDivisor = 16;

// Returns the axis of largest spread, estimated on a strided sample of
// `points`.
std::size_t find_widest_axis(const MetricSpace& space, const RowIndex* points,
                             std::size_t count) {
  std::vector<double> spreads(space.dimension());
  const std::size_t step = count / kAxisSampleSize;
  for (std::size_t i = step; i < count; i += step) {
    const double* const a = space[points[i]];
    const double* const b = space[points[(i + count / 2) % count]];
    for (std::size_t j = 0; j < spreads.size(); ++j)
      spreads[j] += std::sqrt(space.axis_squared_distance(j, a[j] - b[j]));
  }
  return std::max_element(spreads.begin(), spreads.end()) - spreads.begin();
}

}  // namespace

BoundingBox::BoundingBox(const MetricSpace& space, const RowIndex* points,
                         std::size_t count)
    : low(space.dimension(), kInfinity),
      high(space.dimension(), -kInfinity),
      mean(space.dimension()) {
  const double point_weight = 1 / static_cast<double>(count);
  for (std::size_t i = 0; i < count; ++i) {
    const double* const point = space[points[i]];
    for (std::size_t j = 0; j < low.size(); ++j) {
      low[j] = std::min(low[j], point[j]);
      high[j] = std::max(high[j], point[j]);
      mean[j] += point_weight * point[j];
    }
  }
}

BoundingBox::BoundingBox(const BoundingBox& a, const BoundingBox& b) {
  *this = a;
  for (std::size_t j = 0; j < low.size(); ++j) {
    low[j] = std::min(low[j], b.low[j]);
    high[j] = std::max(high[j], b.high[j]);
    mean[j] = (mean[j] + b.mean[j]) / 2;
  }
}

double BoundingBox::min_squared_distance(const MetricSpace& space,
                                         const BoundingBox& other) const {
  double total = 0;
  for (std::size_t j = 0; j < low.size(); ++j) {
    const double separation =
        std::max(low[j] - other.high[j], other.low[j] - high[j]);
    total +=
        space.axis_squared_distance(j, (separation + std::abs(separation)) / 2);
  }
  return total * (1 - 1e-12);  // margin for rounding error
}

KdTree::KdTree(const MetricSpace& space, RowIndices points, Runner& runner)
    : space_(space),
      points_(std::move(points)),
      leaves_(Blocks(points_.size(), kLeafSize).count()),
      nodes_(2 * leaves_.size() - 1) {
  build_subtree(0, {0, leaves_.size()}, runner);
}

void KdTree::build_subtree(std::size_t node, Range leaves, Runner& runner) {
  Node& current = nodes_[node];
  current.leaves = leaves;
  if (leaves.size() == 1) {
    build_leaf(node);
    return;
  }
  runner.checkpoint();
  RowIndex* const points = &points_[leaves.begin * kLeafSize];
  const std::size_t count = std::min(leaves.end * kLeafSize, points_.size()) -
                            leaves.begin * kLeafSize;
  const std::size_t half = leaves.size() / 2;
  current.axis = find_widest_axis(space_, points, count);
  {
    std::vector<std::pair<double, RowIndex>> keyed_points(count);
    for (std::size_t i = 0; i < count; ++i)
      keyed_points[i] = {space_[points[i]][current.axis], points[i]};
    auto* const middle = &keyed_points[half * kLeafSize];
    std::nth_element(
        keyed_points.data(), middle, keyed_points.data() + count,
        [](const auto& a, const auto& b) { return a.first < b.first; });
    current.threshold = middle->first;
    for (std::size_t i = 0; i < count; ++i) points[i] = keyed_points[i].second;
  }
  runner.for_each(2, count, [&](std::size_t side) {
    if (side == 0) {
      build_subtree(node + 1, {leaves.begin, leaves.begin + half}, runner);
    } else {
      build_subtree(get_right_child(node), {leaves.begin + half, leaves.end},
                    runner);
    }
  });
  current.bounds = BoundingBox(nodes_[node + 1].bounds,
                               nodes_[get_right_child(node)].bounds);
}

void KdTree::build_leaf(std::size_t node) {
  const std::size_t index = nodes_[node].leaves.begin;
  const Range range = Blocks(points_.size(), kLeafSize)[index];
  const RowIndex* const points = &points_[range.begin];
  const BoundingBox& bounds = nodes_[node].bounds =
      BoundingBox(space_, points, range.size());
  const std::vector<float> center(bounds.mean.begin(), bounds.mean.end());
  const std::vector<double> rounded(center.begin(), center.end());
  double max_squared_radius = 0;
  for (std::size_t i = 0; i < range.size(); ++i) {
    max_squared_radius =
        std::max(max_squared_radius,
                 space_.squared_distance(space_[points[i]], rounded.data()));
  }
  leaves_[index] = {points, range.size(), Panel(space_, points, range.size()),
                    center, std::sqrt(max_squared_radius)};
}

std::vector<KdTree::QueryGroup> KdTree::group_queries(const RowIndices& queries,
                                                      Runner& runner) const {
  RowIndices leaf_indices(queries.size());
  RowIndices starts(leaves_.size() + 1, 0);
  for (std::size_t i = 0; i < queries.size(); ++i) {
    runner.checkpoint_periodically(i);
    std::size_t node = 0;
    while (nodes_[node].leaves.size() > 1) {
      const bool goes_left =
          space_[queries[i]][nodes_[node].axis] < nodes_[node].threshold;
      node = goes_left ? node + 1 : get_right_child(node);
    }
    leaf_indices[i] = nodes_[node].leaves.begin;
    ++starts[leaf_indices[i] + 1];
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<Range> ranges;
  split_query_groups(0, starts, ranges);
  RowIndices sorted(queries.size());
  for (RowIndex i = 0; i < sorted.size(); ++i)
    sorted[starts[leaf_indices[i]]++] = i;

  std::vector<QueryGroup> groups;
  for (const Range range : ranges) {
    const RowIndices query_indices(sorted.data() + range.begin,
                                   sorted.data() + range.end);
    groups.push_back(
        {query_indices, gather_rows(leaf_indices.data(), query_indices)});
  }
  return groups;
}

void KdTree::split_query_groups(std::size_t node, const RowIndices& starts,
                                std::vector<Range>& groups) const {
  const Range leaves = nodes_[node].leaves;
  const Range query_range{starts[leaves.begin], starts[leaves.end]};
  if (query_range.size() > Panel::kMaxPoints && leaves.size() > 1) {
    split_query_groups(node + 1, starts, groups);
    split_query_groups(get_right_child(node), starts, groups);
    return;
  }
  for (std::size_t i = query_range.begin; i < query_range.end;
       i += Panel::kMaxPoints)
    groups.push_back({i, std::min(i + Panel::kMaxPoints, query_range.end)});
}

RowIndices KdTree::find_near_leaves(const BoundingBox& bounds,
                                    double max_squared_distance,
                                    std::size_t max_count) const {
  using Entry = std::pair<double, std::size_t>;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> queue;
  queue.emplace(0, 0);
  RowIndices near_leaves;
  while (!queue.empty() && near_leaves.size() < max_count) {
    const std::size_t node = queue.top().second;
    queue.pop();
    if (nodes_[node].leaves.size() == 1) {
      near_leaves.push_back(nodes_[node].leaves.begin);
      continue;
    }
    for (const std::size_t child : {node + 1, get_right_child(node)}) {
      const BoundingBox& other = nodes_[child].bounds;
      const double min_distance = bounds.min_squared_distance(space_, other);
      if (min_distance > max_squared_distance) continue;
      // In high dimensions most bounding boxes nearly touch, so the distance
      // between their means is more informative.
      queue.emplace(min_distance + space_.squared_distance(bounds.mean.data(),
                                                           other.mean.data()) /
                                       kMeanDistanceDivisor,
                    child);
    }
  }
  return near_leaves;
}

}  // namespace rosebud
