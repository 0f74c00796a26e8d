#include "sample/neighborhood.h"

#include <algorithm>
#include <iterator>
#include <string>

#include "base/errors.h"
#include "sample/sizes.h"

namespace rosebud {
namespace {

template <typename Predicate>
RowIndices filter_rows(const RowIndices& row_indices, Predicate predicate) {
  RowIndices matches;
  std::copy_if(row_indices.begin(), row_indices.end(),
               std::back_inserter(matches), predicate);
  return matches;
}

}  // namespace

Neighborhood::Neighborhood(const Table& table, Runner& runner)
    : table_(table),
      space_(table, make_row_sequence(table.row_count), runner) {}

RowCounts Neighborhood::count_other_class_neighbors(
    const RowIndices& queries, const RowIndices& candidates, std::size_t k,
    Runner& runner) const {
  const Neighbors neighbors =
      find_neighbors(space_, queries, candidates, k, runner);
  RowCounts other_class_counts(queries.size(), 0);
  for (std::size_t i = 0; i < neighbors.size(); ++i) {
    if (table_.labels[neighbors[i].point] != table_.labels[queries[i / k]])
      ++other_class_counts[i / k];
  }
  return other_class_counts;
}

Label Neighborhood::find_largest_class(const RowIndices& row_indices) const {
  const ClassCounts counts = count_classes(table_, row_indices);
  return std::max_element(counts.begin(), counts.end()) - counts.begin();
}

// Returns the `class_rows` that may be misclassified. A row cannot be if
// `blocking_votes` same-class rows are nearer than its `majority_votes`-th
// other-class row. An approximate search proves that for most rows, and
// `other_class_rows` is small, so this is much cheaper than an exact search.
RowIndices Neighborhood::find_uncertain_rows(const RowIndices& class_rows,
                                             const RowIndices& other_class_rows,
                                             std::size_t k,
                                             Runner& runner) const {
  const std::size_t majority_votes = k / 2 + 1;
  const std::size_t blocking_votes = k - majority_votes + 1;
  if (other_class_rows.size() < majority_votes) return {};
  if (class_rows.size() <
      std::max(2 * other_class_rows.size(), kMinComparedPoints))
    return class_rows;
  const Neighbors same_class_neighbors =
      find_neighbors(space_, class_rows, class_rows, blocking_votes, runner,
                     SearchMode::kApproximate);
  const Neighbors other_class_neighbors = find_neighbors(
      space_, class_rows, other_class_rows, majority_votes, runner);
  RowIndices uncertain_rows;
  for (std::size_t i = 0; i < class_rows.size(); ++i) {
    if (other_class_neighbors[(i + 1) * majority_votes - 1] <
        same_class_neighbors[(i + 1) * blocking_votes - 1])
      uncertain_rows.push_back(class_rows[i]);
  }
  return uncertain_rows;
}

RowIndices Neighborhood::find_misclassified(const RowIndices& candidates,
                                            Label protected_class,
                                            std::size_t k,
                                            Runner& runner) const {
  const Label* const labels = table_.labels;
  RowIndices queries = filter_rows(
      candidates, [&](RowIndex row) { return labels[row] != protected_class; });
  const Label largest_class = find_largest_class(queries);
  const RowIndices class_rows = filter_rows(
      candidates, [&](RowIndex row) { return labels[row] == largest_class; });
  queries = subtract_rows(
      queries,
      subtract_rows(
          class_rows,
          find_uncertain_rows(class_rows, subtract_rows(candidates, class_rows),
                              k, runner)));
  const RowCounts other_class_counts =
      count_other_class_neighbors(queries, candidates, k, runner);
  RowIndices misclassified;
  for (std::size_t i = 0; i < queries.size(); ++i) {
    if (other_class_counts[i] > k / 2) misclassified.push_back(queries[i]);
  }
  return misclassified;
}

RowIndices Neighborhood::find_tomek_links(const RowIndices& candidates,
                                          Label protected_class,
                                          Runner& runner) const {
  // Every link has an endpoint outside the largest class, so only those rows
  // are queried.
  const Label* const labels = table_.labels;
  const Label largest_class = find_largest_class(candidates);
  const RowIndices queries = filter_rows(
      candidates, [&](RowIndex row) { return labels[row] != largest_class; });
  const Neighbors forward_neighbors =
      find_neighbors(space_, queries, candidates, 1, runner);
  RowIndices sources;
  RowIndices targets;
  for (std::size_t i = 0; i < queries.size(); ++i) {
    if (labels[forward_neighbors[i].point] == labels[queries[i]]) continue;
    sources.push_back(queries[i]);
    targets.push_back(forward_neighbors[i].point);
  }
  const Neighbors reverse_neighbors =
      find_neighbors(space_, targets, candidates, 1, runner);
  RowCounts is_linked(table_.row_count, 0);
  for (std::size_t i = 0; i < sources.size(); ++i) {
    if (reverse_neighbors[i].point == sources[i])
      is_linked[sources[i]] = is_linked[targets[i]] = 1;
  }
  return filter_rows(repeat_rows(is_linked), [&](RowIndex row) {
    return labels[row] != protected_class;
  });
}

RowIndices subtract_rows(const RowIndices& row_indices,
                         const RowIndices& excluded_rows) {
  RowIndices difference;
  std::set_difference(row_indices.begin(), row_indices.end(),
                      excluded_rows.begin(), excluded_rows.end(),
                      std::back_inserter(difference));
  return difference;
}

void check_neighbors(const ClassCounts& counts, std::size_t neighbor_count,
                     const char* method, const char* argument) {
  if (sum_counts(counts) <= neighbor_count) {
    throw InputError(std::string(method) + " with `" + argument +
                     "` = " + std::to_string(neighbor_count) +
                     " needs more rows than that, but was given " +
                     format_class_counts(counts) + ".");
  }
}

}  // namespace rosebud
