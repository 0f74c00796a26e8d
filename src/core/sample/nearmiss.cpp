// Zhang and Mani's NearMiss: undersampling by distance to the minority class.
#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

#include "base/errors.h"
#include "neighbors/search.h"
#include "sample/parents.h"
#include "sample/sizes.h"

namespace rosebud {
namespace {

// Returns the class to which distances are measured: the smallest that is not
// undersampled.
Label select_anchor_class(const ClassCounts& counts,
                          const ClassCounts& target_counts) {
  const auto get_sort_key = [&](Label label) {
    return std::pair(target_counts[label] < counts[label], counts[label]);
  };
  Label anchor = 0;
  for (std::size_t label = 1; label < counts.size(); ++label) {
    if (get_sort_key(label) < get_sort_key(anchor)) anchor = label;
  }
  return anchor;
}

struct NearMiss {
  Proportions proportions;
  std::size_t neighbor_count;
  std::size_t version;

  void check(const ClassCounts& counts) const {
    if (*std::min_element(counts.begin(), counts.end()) < neighbor_count) {
      throw InputError(
          "NearMiss with `neighbors` = " + std::to_string(neighbor_count) +
          " needs that many rows of each class, but was given " +
          format_class_counts(counts) + ".");
    }
  }

  [[nodiscard]] Draw select_rows(const Table& table, Runner& runner) const {
    const ClassCounts counts = table.class_counts();
    const ClassCounts target_counts =
        compute_undersampled_counts(counts, proportions);
    const ClassRows members = table.class_rows();
    const RowIndices& anchors =
        members[select_anchor_class(counts, target_counts)];
    const MetricSpace space(table, make_row_sequence(table.row_count), runner);
    RowCounts is_retained(table.row_count, 0);
    for (std::size_t label = 0; label < counts.size(); ++label) {
      const RowIndices& class_rows = members[label];
      for (const RowIndex row :
           target_counts[label] < class_rows.size()
               ? select_class_rows(space, class_rows, anchors,
                                   target_counts[label], runner)
               : class_rows)
        is_retained[row] = 1;
    }
    Draw draw{repeat_rows(is_retained)};
    draw.weights = normalize_class_weights(Subset(table, draw.parents).table());
    return draw;
  }

  [[nodiscard]] RowIndices select_class_rows(const MetricSpace& space,
                                             RowIndices row_indices,
                                             const RowIndices& anchors,
                                             std::size_t target_count,
                                             Runner& runner) const {
    if (version == 3) {
      RowCounts is_candidate(row_indices.back() + 1, 0);
      for (const Neighbor& neighbor :
           find_neighbors(space, anchors, row_indices, neighbor_count, runner))
        is_candidate[neighbor.point] = 1;
      row_indices = repeat_rows(is_candidate);
    }
    const Neighbors neighbors = find_neighbors(
        space, row_indices, anchors, neighbor_count, runner,
        version == 2 ? SearchMode::kFarthest : SearchMode::kNearest);
    std::vector<std::pair<double, RowIndex>> ranked;
    for (const RowIndex row : row_indices) ranked.emplace_back(0, row);
    for (std::size_t i = 0; i < neighbors.size(); ++i) {
      ranked[i / neighbor_count].first +=
          (version == 3 ? -1 : 1) * std::sqrt(neighbors[i].squared_distance);
    }
    row_indices.resize(std::min(target_count, row_indices.size()));
    std::nth_element(ranked.data(), ranked.data() + row_indices.size(),
                     ranked.data() + ranked.size());
    for (std::size_t i = 0; i < row_indices.size(); ++i)
      row_indices[i] = ranked[i].second;
    return row_indices;
  }
};

}  // namespace

Sampler make_nearmiss(const Settings& settings) {
  const NearMiss method{settings.get<Proportions>("share"),
                        settings.get_count("neighbors"),
                        settings.get_count("version")};
  return {[method](const ClassCounts& counts) { method.check(counts); },
          [method](const Table& table, Key /*key*/, Runner& runner) {
            return make_fixed_sampler(method.select_rows(table, runner));
          }};
}

}  // namespace rosebud
