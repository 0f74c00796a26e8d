// Each query group is compared with the nearby leaves, and each query prunes
// leaves that cannot contain a better point. In low dimensions that prunes
// almost all. In high dimensions the search is a blocked scan, and a query that
// would exceed its budget scans only the leaves with the nearest centers.
#include "neighbors/search.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "neighbors/kd_tree.h"

namespace rosebud {
namespace {

// Leaves collected for a query group, as a multiple of one query's budget.
constexpr std::size_t kCandidateLeafFactor = 12;
constexpr std::size_t kMinComparisonsPerNeighbor = 32;
constexpr float kNoLimit = std::numeric_limits<float>::infinity();

// The neighbor search for one query group. Distances are multiplied by `sign`,
// so that smaller is always better.
class GroupSearch {
 public:
  GroupSearch(const MetricSpace& space, const KdTree& tree,
              const KdTree::QueryGroup& group, const RowIndices& queries,
              std::size_t k, float sign)
      : space_(space),
        tree_(tree),
        group_(group),
        points_(gather_rows(queries.data(), group.query_indices)),
        k_(k),
        sign_(sign),
        relative_tolerance_(1 +
                            2e-7 * static_cast<double>(space.dimension() + 8)),
        best_(points_.size() * k, {kInfinity, 0}),
        screen_limits_(points_.size(), kNoLimit),
        search_radii_(points_.size(), kNoLimit),
        center_limits_(points_.size(), kNoLimit) {
    coordinates_.reserve(points_.size() * space.dimension());
    for (const RowIndex point : points_) {
      const double* const coordinates = space[point];
      coordinates_.insert(coordinates_.end(), coordinates,
                          coordinates + space.dimension());
      double squared_norm = 0;
      for (std::size_t j = 0; j < space.numeric_axis_count(); ++j)
        squared_norm += coordinates[j] * coordinates[j];
      absolute_tolerances_.push_back(1e-15 + 3e-7 * std::sqrt(squared_norm));
    }
  }

  // `leaf_budget` is the number of leaves that each query may scan.
  void run(std::size_t leaf_budget, Runner& runner) {
    scan_containing_leaves();
    double max_squared_distance = sign_ > 0 ? 0 : kInfinity;
    for (std::size_t q = 0; q < points_.size(); ++q)
      max_squared_distance =
          std::max(max_squared_distance, get_kth_distance(q));
    const RowIndices near_leaves = tree_.find_near_leaves(
        BoundingBox(space_, points_.data(), points_.size()),
        max_squared_distance,
        sign_ > 0 ? kCandidateLeafFactor * leaf_budget : tree_.leaf_count());
    const Panel query_panel(space_, points_.data(), points_.size());
    if (near_leaves.size() > leaf_budget)
      set_center_limits(query_panel, near_leaves, leaf_budget);
    Panel::Distances center_distances;
    for (std::size_t first = 0; first < near_leaves.size();
         first += Panel::kBatchSize) {
      if (first % 16 == 0) runner.checkpoint();
      compute_center_distances(query_panel, near_leaves, first,
                               center_distances);
      for (std::size_t i = 0;
           i < Panel::kBatchSize && first + i < near_leaves.size(); ++i) {
        select_queries(near_leaves[first + i],
                       center_distances.by_query[i].data());
        scan_leaf(tree_[near_leaves[first + i]]);
      }
    }
    rescan_incomplete_queries(runner);
  }

  void write(Neighbors& neighbors) const {
    for (std::size_t i = 0; i < best_.size(); ++i) {
      neighbors[group_.query_indices[i / k_] * k_ + i % k_] = {
          sign_ * best_[i].squared_distance, best_[i].point};
    }
  }

 private:
  [[nodiscard]] double get_kth_distance(std::size_t q) const {
    return best_[q * k_ + k_ - 1].squared_distance;
  }

  void scan_containing_leaves() {
    // Queries are sorted by leaf, so each leaf is scanned once.
    for (RowIndex q = 0; q < points_.size();) {
      const RowIndex containing_leaf = group_.leaf_indices[q];
      active_.clear();
      while (q < points_.size() && group_.leaf_indices[q] == containing_leaf)
        active_.push_back(q++);
      scan_leaf(tree_[containing_leaf]);
    }
  }

  // Repeats the search over all leaves for queries with fewer than k neighbors.
  void rescan_incomplete_queries(Runner& runner) {
    active_.clear();
    for (RowIndex q = 0; q < points_.size(); ++q) {
      if (get_kth_distance(q) < kInfinity) continue;
      active_.push_back(q);
      std::fill_n(&best_[q * k_], k_, Neighbor{kInfinity, 0});
    }
    for (std::size_t b = 0; b < tree_.leaf_count() && !active_.empty(); ++b) {
      runner.checkpoint();
      scan_leaf(tree_[b]);
    }
  }

  void compute_center_distances(const Panel& query_panel,
                                const RowIndices& leaf_indices,
                                std::size_t first,
                                Panel::Distances& out) const {
    Panel::QueryBatch centers;
    for (std::size_t i = 0; i < centers.size(); ++i)
      centers[i] =
          tree_[leaf_indices[std::min(first + i, leaf_indices.size() - 1)]]
              .center.data();
    query_panel.compute_distances(centers, sign_, out);
  }

  // Estimates for each query the distance that contains about `leaf_budget`
  // leaf centers, as the kSampleRank-th smallest distance in a sample.
  void set_center_limits(const Panel& query_panel,
                         const RowIndices& near_leaves,
                         std::size_t leaf_budget) {
    constexpr std::size_t kSampleRank = 4;
    RowIndices sample(kSampleRank * near_leaves.size() / leaf_budget);
    for (std::size_t i = 0; i < sample.size(); ++i)
      sample[i] =
          near_leaves[(2 * i + 1) * near_leaves.size() / (2 * sample.size())];
    std::vector<std::array<float, kSampleRank>> smallest(points_.size());
    for (auto& query_smallest : smallest) query_smallest.fill(kNoLimit);
    Panel::Distances distances;
    for (std::size_t i = 0; i < sample.size(); ++i) {
      if (i % Panel::kBatchSize == 0)
        compute_center_distances(query_panel, sample, i, distances);
      for (std::size_t q = 0; q < points_.size(); ++q) {
        float value = distances.by_query[i % Panel::kBatchSize][q];
        for (float& stored : smallest[q]) {
          const float lower = std::min(stored, value);
          value = std::max(stored, value);
          stored = lower;
        }
      }
    }
    for (std::size_t q = 0; q < points_.size(); ++q)
      center_limits_[q] = smallest[q].back();
  }

  void select_queries(RowIndex leaf_index, const float* center_distances) {
    const auto radius =
        static_cast<float>(tree_[leaf_index].radius * relative_tolerance_);
    active_.resize(points_.size());
    std::size_t count = 0;
    for (RowIndex q = 0; q < points_.size(); ++q) {
      const float max_distance = search_radii_[q] + radius;
      active_[count] = q;
      count += static_cast<unsigned>(
                   center_distances[q] <=
                   std::min(center_limits_[q], max_distance * max_distance)) &
               static_cast<unsigned>(group_.leaf_indices[q] != leaf_index);
    }
    active_.resize(count);
  }

  void scan_leaf(const KdTree::Leaf& leaf) {
    Panel::Distances distances;
    for (std::size_t first = 0; first < active_.size();
         first += Panel::kBatchSize) {
      const std::size_t count =
          std::min(Panel::kBatchSize, active_.size() - first);
      Panel::QueryBatch query_batch;
      for (std::size_t i = 0; i < query_batch.size(); ++i)
        query_batch[i] = &coordinates_[active_[first + std::min(i, count - 1)] *
                                       space_.dimension()];
      leaf.panel.compute_distances(query_batch, sign_, distances);
      for (std::size_t i = 0; i < count; ++i) {
        const RowIndex q = active_[first + i];
        if (distances.minima[i] <= screen_limits_[q])
          update_neighbors(q, leaf, distances.by_query[i].data());
      }
    }
  }

  // Computes exact distances for points that pass the screen; keeps the best k.
  void update_neighbors(RowIndex q, const KdTree::Leaf& leaf,
                        const float* approximate_distances) {
    Neighbor* const best = &best_[q * k_];
    float limit = screen_limits_[q];
    for (std::size_t i = 0; i < leaf.count; ++i) {
      if (approximate_distances[i] > limit || leaf.points[i] == points_[q])
        continue;
      const Neighbor candidate{
          sign_ * space_.squared_distance(space_[points_[q]],
                                          space_[leaf.points[i]]),
          leaf.points[i]};
      std::size_t position = k_ - 1;
      if (!(candidate < best[position])) continue;
      for (; position > 0 && candidate < best[position - 1]; --position)
        best[position] = best[position - 1];
      best[position] = candidate;
      if (get_kth_distance(q) < kInfinity) limit = update_screen_limit(q);
    }
  }

  // Sets the screening limit to the k-th distance plus a bound on
  // single-precision rounding error.
  float update_screen_limit(RowIndex q) {
    const double kth_distance = std::sqrt(sign_ * get_kth_distance(q));
    const double padded_distance =
        sign_ > 0
            ? (kth_distance + absolute_tolerances_[q]) * relative_tolerance_
            : std::max(0.0, kth_distance - absolute_tolerances_[q]) /
                  relative_tolerance_;
    if (sign_ > 0) search_radii_[q] = static_cast<float>(padded_distance);
    return screen_limits_[q] =
               sign_ * static_cast<float>(padded_distance * padded_distance);
  }

  const MetricSpace& space_;
  const KdTree& tree_;
  const KdTree::QueryGroup& group_;
  RowIndices points_;
  std::size_t k_;
  float sign_;
  double relative_tolerance_;
  Neighbors best_;
  RowIndices active_;  // queries that scan the current leaf
  // By query.
  std::vector<float> coordinates_;
  std::vector<double> absolute_tolerances_;
  std::vector<float> screen_limits_;  // on approximate squared distance
  std::vector<float> search_radii_;   // screen_limits_ before squaring
  std::vector<float> center_limits_;  // on squared distance to a leaf center
};

}  // namespace

Neighbors find_neighbors(const MetricSpace& space, const RowIndices& queries,
                         const RowIndices& candidates, std::size_t k,
                         Runner& runner, SearchMode mode) {
  if (queries.empty()) return {};
  const KdTree tree(space, space.limit_duplicates(candidates, k + 1, runner),
                    runner);
  const std::size_t comparison_count =
      mode == SearchMode::kApproximate
          ? kMinComparedPoints / 4
          : std::max({kMinComparedPoints, kMinComparisonsPerNeighbor * k,
                      kMaxExactPairs / queries.size()});
  const std::vector<KdTree::QueryGroup> groups =
      tree.group_queries(queries, runner);
  Neighbors neighbors(queries.size() * k);
  runner.for_each(
      groups.size(), queries.size() * candidates.size(), [&](std::size_t g) {
        GroupSearch search(space, tree, groups[g], queries, k,
                           mode == SearchMode::kFarthest ? -1 : 1);
        search.run(Blocks(comparison_count, KdTree::kLeafSize).count(), runner);
        search.write(neighbors);
      });
  return neighbors;
}

}  // namespace rosebud
